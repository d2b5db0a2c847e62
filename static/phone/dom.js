// Words and elements.

/** @type {(id: string) => any} */
export const byId = (id) => document.getElementById(id);

/** Where the routes of this page's own API begin. */
export const ROOT = document.body.dataset.api;

/**
 * A phrase from the page's `words`, with its {placeholders} filled.
 *
 * @param {string} id
 * @returns {string}
 */
export function t(id, values = {}) {
  const phrase = byId("words").content.getElementById(id).textContent;
  return phrase.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

/**
 * @param {string} timeZone
 * @param {string | number} moment
 */
export function timeIn(timeZone, moment) {
  /** @type {Intl.DateTimeFormatOptions} */
  const parts = { year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit" };
  return new Date(moment).toLocaleString(document.documentElement.lang, { ...parts, timeZone });
}

/** @param {any[]} children */
export const present = (children) => children.flat(Infinity).filter(Boolean);

/**
 * `el("p.big", "text")`. Strings only ever become text.
 *
 * @param {string} selector
 * @returns {any}
 */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...present(children));
  return node;
}

/** A button that works even while the page is busy. */
export const plainButton = (label, onclick) => Object.assign(el("button", label), { type: "button", onclick });

/** With `options`, pairs of value and label, it is a select; with `rows`, a text area. */
export function control({ options = null, ...properties }) {
  const choices = (options ?? []).map(([value, label]) => new Option(label, value));
  return Object.assign(el(options ? "select" : properties.rows ? "textarea" : "input", choices), properties);
}

/** @type {(form: HTMLFormElement) => Record<string, any>} */
export const filled = (form) => Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== ""));
