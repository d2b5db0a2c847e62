// The pieces that screens are made of. Data only ever becomes text.
import { button, el, say, t } from "../phone/shell.js";
import { ask, clockOffset, label, withQuery } from "./client.js";
import { confirmed } from "./dialogs.js";
import { pagesShown } from "./memory.js";
import { go, link, refresh, whileShown, write } from "./router.js";

const REDRAW_PAUSE_MS = 2000;

export const money = (amount) => (amount.startsWith("-") ? `-¥${amount.slice(1)}` : `¥${amount}`);
export const signed = (amount) => (amount.startsWith("-") ? el("b", money(amount)) : el("b.gain", `+${money(amount)}`));
export const price = (amount) => el("span.price", money(amount));
/** For showing only. Every amount that is paid comes from the server. */
export const fen = (amount) => Math.round(amount * 100);
export const yuan = (count) => (count / 100).toFixed(2);
export const percent = (basisPoints) => `${basisPoints / 100}%`;
export const measure = (quantity, unit) => `${Number(quantity)} ${label("unit", unit)}`;
/** Beijing time. Sweden happens to write it as China does. */
export const when = (moment) =>
  moment && new Date(moment).toLocaleString("sv", { timeZone: "Asia/Shanghai" }).slice(0, 16);
export const day = (moment) => moment && when(moment).slice(0, 10);

export const card = (...children) => el("section.card", children);
export const section = (title, ...children) => card(el("h2", title), children);
export const split = (...children) => el("div.split", children);
export const tag = (text, isTrouble = false) => el(isTrouble ? "span.tag.trouble" : "span.tag", text);
export const note = (text) => text && el("small", text);
export const bar = (...children) => el("div.bar", children);
export const buttons = (...children) => el("div.buttons", children);
export const empty = (text, way = link("a.button", "", t("toHome"))) => el("div.empty", el("p", text), way);
export const headline = (status, text) => el("div.banner", el("h2", status), text && el("p", text));
export const meter = (value, max) => Object.assign(el("progress"), { max, value });

/** Pairs of name and value. One without a value is left out. */
export const facts = (...pairs) =>
  el(
    "dl.facts",
    pairs.filter((pair) => pair?.[1]).map(([name, value]) => [el("dt", name), el("dd", value)]),
  );

/** One of ours comes in 160, 400 or 800 pixels, which is twice as wide as it is shown. */
export const sized = (address, width) => (address.startsWith("/") ? `${address}?w=${width}` : address);

export function picture(address, name, width = 160) {
  const blank = el("span.picture", [...name][0]);
  if (!address) return blank;
  const image = el("img.picture");
  return Object.assign(image, { loading: "lazy", src: sized(address, width), alt: "", onerror: () => image.replaceWith(blank) });
}

export const gallery = (addresses, name) =>
  addresses.some(Boolean) &&
  el(
    "div.gallery",
    addresses.filter(Boolean).map((address) => picture(address, name, 800)),
  );
export const row = (image, name, ...lines) => el("div.row", picture(image, name), el("div", el("h3", name), lines));
export const goodsRow = (goods, ...lines) => row(goods.image, goods.product_name, note(goods.sku_name), lines);
export const keepsNote = (day) => day && note(t("keepsUntil", { day }));
export const lotNote = (lot, ...before) =>
  lot && el(lot.is_recalled ? "p.warning" : "small", [...before, lot.text].join(" · "));
export const traceLink = (href) => href && Object.assign(el("a.button", t("seeOrigin")), { href });
export const lineRow = ({ goods, unit_price, quantity, keeps_until, refunded_qty = "0" }) =>
  goodsRow(
    goods,
    keepsNote(keeps_until),
    split(el("span", money(unit_price)), note(`× ${quantity}`)),
    Number(refunded_qty) > 0 && note(t("unitsRefunded", { count: refunded_qty, unit: goods.unit_code })),
  );

/** The one place where data becomes markup. It takes only what the server has sanitised. */
export const richText = (html) => html && Object.assign(el("div.rich"), { innerHTML: html });

/** Tabs of `[address, text, isCurrent]`. Switching leaves no entry in the history. */
export const switcher = (selector, tabs) =>
  el(
    selector,
    tabs.map(([address, text, isCurrent]) =>
      Object.assign(link("a", address, text), {
        ariaCurrent: isCurrent ? "page" : null,
        onclick: (event) => {
          event.preventDefault();
          go(address);
        },
      }),
    ),
  );

/** A button that asks before it posts. */
export const sure = (selector, text, question, ...request) =>
  button(selector, text, async () => (await confirmed(question, text)) && write(...request));

/** Radio buttons for `[value, ...content]`. The node's `value()` is the chosen one. */
export function options(choices, chosen = choices[0]?.[0], onchange = null) {
  const name = `choice${Math.random()}`;
  const inputs = choices.map(([value]) =>
    Object.assign(el("input"), { type: "radio", name, checked: value === chosen }),
  );
  const node = el(
    "div",
    choices.map(([, ...content], n) => el("label.option", inputs[n], el("div", content))),
  );
  node.value = () => choices[inputs.findIndex((input) => input.checked)]?.[0];
  node.onchange = () => onchange?.(node.value());
  return node;
}

/** A whole number from `least` to `most`. The node's `value()` is that number, and `limit(most)` moves the top. */
export function stepper(value, most, { least = 1, onchange = null } = {}) {
  const input = Object.assign(el("input"), { type: "number", inputMode: "numeric", value, ariaLabel: t("quantity") });
  const set = (wanted) => {
    if (Number(wanted) > Number(most)) say(false, t("atMost", { count: most }));
    input.value = Math.max(least, Math.min(most, Math.trunc(wanted) || 0));
    onchange?.(input.value);
  };
  const step = (sign, by) =>
    Object.assign(el("button", sign), { type: "button", onclick: () => set(Number(input.value) + by) });
  input.onchange = () => set(input.value);
  const limit = (top) => {
    most = top;
    set(input.value);
  };
  // iOS leaves the focus in an input when a button is tapped, so its change has not been told yet.
  const typed = () => (document.activeElement === input && input.blur(), input.value);
  return Object.assign(el("div.stepper", step("−", -1), input, step("+", 1)), { value: typed, limit });
}

/** A list's first page, or as many as it showed before, with a button for each further one. */
export async function paged(path, draw, nothing, selector = "div.stack") {
  const [list, shown] = [el(selector), pagesShown()];
  const load = async (page, more) => {
    const { results, next } = await ask(withQuery(path, { page }));
    more?.remove();
    list.append(...results.map(draw));
    shown[path] = Math.max(page, shown[path] ?? 1);
    if (!next) return;
    if (page < shown[path]) return load(page + 1);
    const further = button("button", t("more"), () => load(page + 1, further));
    list.append(further);
  };
  await load(1);
  return list.children.length ? list : nothing;
}

/** Counts down on the server's clock in the phrase `words`, and draws the screen again at zero. */
export async function countdown(words, moment) {
  const offset = await clockOffset();
  const node = el("p.countdown");
  const left = () => Math.max(0, Math.ceil((Date.parse(moment) - Date.now() - offset) / 1000));
  // Drawn at zero already: the record was read just before the moment, or its job has yet to run.
  let redrawAt = left() ? 0 : Date.now() + REDRAW_PAUSE_MS;
  const tick = () => {
    const days = Math.floor(left() / 86_400);
    const clock = new Date(left() * 1000).toISOString().slice(11, 19);
    node.textContent = t(words, { time: days ? t("daysAndTime", { days, clock }) : clock });
    if (!left() && Date.now() >= redrawAt) {
      redrawAt = Infinity;
      refresh();
    }
  };
  tick();
  whileShown(node, 250, tick);
  return node;
}
