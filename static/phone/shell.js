// What every phone page shares: words, screens, messages with a sound, the API client and signing in.

const TOKEN = `token:${location.pathname}`;
/** Starts the keys of whatever else is kept for the person who is signed in. */
export const KNOWN = `known:${location.pathname}:`;
const TIMEOUT_MS = 20_000;
const PAUSES_MS = [500, 1500];
const byId = (id) => document.getElementById(id);

/** What a page may set before `start`: whether messages are heard, and the screen for whoever is not signed in. */
export const manner = { sounds: true, signedOut: askPassword };

/** A phrase from the page's `words`, with its {placeholders} filled. */
export function t(id, values = {}) {
  return byId("words").content.getElementById(id).textContent.replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

export function timeIn(timeZone, moment, more = {}) {
  const parts = { year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit" };
  return new Date(moment).toLocaleString(document.documentElement.lang, { ...parts, timeZone, ...more });
}

const present = (children) => children.flat(Infinity).filter(Boolean);

/** `el("p.big", "text")`. Strings only ever become text. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  node.append(...present(children));
  return node;
}

export function show({ title, back }, ...children) {
  byId("title").textContent = title;
  byId("back").hidden = !back;
  byId("back").onclick = () => tap(back);
  byId("screen").replaceChildren(...present(children));
  document.dispatchEvent(new Event("screen"));
}

let audio;

function sound(good) {
  audio ??= new AudioContext();
  audio.resume();
  const tone = new OscillatorNode(audio, good ? { frequency: 1400 } : { frequency: 180, type: "square" });
  tone.connect(new GainNode(audio, { gain: 0.3 })).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + (good ? 0.1 : 0.5));
  if (!good) navigator.vibrate?.(300);
}

export function say(good, ...content) {
  Object.assign(byId("message"), { hidden: false, className: good ? "good" : "bad" }).replaceChildren(...content);
  if (manner.sounds) sound(good);
}

let queue = Promise.resolve();
let waiting = 0;

/** Actions run one after another, so a fast scanner loses nothing. A refusal is shown and heard. */
export function act(action) {
  waiting += 1;
  document.body.ariaBusy = "true";
  queue = queue.then(async () => {
    byId("message").hidden = true;
    try {
      await action();
    } catch (error) {
      if (error.status === 401 && isSignedIn()) forgetToken();
      say(false, error.message);
      if (!(error instanceof Refusal)) reportError(error);
    }
    if (!--waiting) document.body.ariaBusy = null;
  });
}

// A second tap while the first is at work is a slip, unlike a second scan.
const tap = (action) => waiting || act(action);

export function button(selector, label, action) {
  return Object.assign(el(selector, label), { type: "button", onclick: () => tap(action) });
}

/** With `options`, pairs of value and label, it is a select; with `rows`, a text area. */
function control({ options, ...properties }) {
  const choices = (options ?? []).map(([value, label]) => new Option(label, value));
  return Object.assign(el(options ? "select" : properties.rows ? "textarea" : "input", choices), properties);
}

/** `fields` maps each name to its label and the input's properties. `submit` gets the values. */
export function form(fields, label, submit) {
  const inputs = Object.entries(fields).map(([name, { label, ...properties }]) =>
    el("label", label, control({ name, autocomplete: "off", ...properties })),
  );
  const node = el("form", inputs, label && el("button.primary", label));
  node.onsubmit = (event) => {
    event.preventDefault();
    if (submit) tap(() => submit(filled(node)));
  };
  return node;
}

export const filled = (node) => Object.fromEntries([...new FormData(node)].filter(([, value]) => value !== ""));

export class Refusal extends Error {
  constructor({ code, message, details }, status) {
    super(message);
    Object.assign(this, { code, status, details });
  }
}

/** False if the request may yet have worked, or may work later: the server did not judge the request itself. */
export const isFinal = (error) =>
  error instanceof Refusal && ![401, 429, 503].includes(error.status) && error.code !== "BUSY";

// Not crypto.randomUUID(), which a page served over plain HTTP does not have.
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** One attempt. Throws a `Refusal` if the server said no, and anything else if its answer is unknown. */
export async function send(path, body, key, timeoutMs = TIMEOUT_MS) {
  const token = localStorage.getItem(TOKEN);
  const headers = { "Accept-Language": document.documentElement.lang };
  const isUpload = body instanceof FormData;
  if (!isUpload) headers["Content-Type"] = "application/json";
  if (token) headers.Authorization = `Bearer ${token}`;
  if (key) headers["Idempotency-Key"] = key;
  const timeout = new AbortController();
  setTimeout(() => timeout.abort(), timeoutMs);
  const request = body ? { method: "POST", body: isUpload ? body : JSON.stringify(body) } : {};
  const reply = await fetch(path, { ...request, headers, signal: timeout.signal });
  const answer = reply.status === 204 ? null : await reply.json();
  if (reply.status >= 500 && answer.code !== "MAINTENANCE") throw new Error(reply.statusText);
  if (!reply.ok) throw new Refusal(answer, reply.status);
  return answer;
}

/** A file that only the signed-in may read, as an address for an image or video. */
export async function download(path) {
  const headers = { Authorization: `Bearer ${localStorage.getItem(TOKEN)}` };
  const reply = await fetch(path, { headers }).catch(() => Promise.reject(new Refusal({ message: t("offline") })));
  if (!reply.ok) throw new Refusal(await reply.json(), reply.status);
  return URL.createObjectURL(await reply.blob());
}

/** GET, or POST with a `body`. Until an answer comes it is sent again under the same key. */
export async function api(path, body) {
  const key = body && newKey();
  for (let attempt = 0; ; attempt += 1) {
    try {
      return await send(path, body, key);
    } catch (error) {
      if (error instanceof Refusal && (error.status !== 503 || !attempt)) throw error;
    }
    await new Promise((again) => {
      if (attempt < PAUSES_MS.length) setTimeout(again, PAUSES_MS[attempt]);
      else say(false, t("offline"), Object.assign(el("button", t("retry")), { onclick: again }));
    });
    byId("message").hidden = true;
  }
}

let home;

export const isSignedIn = () => Boolean(localStorage.getItem(TOKEN));
export const keepToken = (token) => localStorage.setItem(TOKEN, token);

function askPassword() {
  const fields = {
    username: { label: t("username"), required: true, autocomplete: "username", autocapitalize: "none" },
    password: { label: t("password"), required: true, autocomplete: "current-password", type: "password" },
  };
  const signIn = async (credentials) => {
    try {
      keepToken((await api("/api/v1/auth/login", credentials)).token);
    } catch (error) {
      if (error.code !== "CODE_REQUIRED") throw error;
      const code = { label: t("oneTimeCode"), required: true, autocomplete: "one-time-code", inputMode: "numeric" };
      return show({ title: document.title }, form({ code }, t("signIn"), (typed) => signIn({ ...credentials, ...typed })));
    }
    await home();
  };
  show({ title: document.title }, form(fields, t("signIn"), signIn));
}

export function forgetToken() {
  for (const key of Object.keys(localStorage)) if (key === TOKEN || key.startsWith(KNOWN)) localStorage.removeItem(key);
  document.dispatchEvent(new Event("signedout"));
  manner.signedOut();
}

export const signOutButton = () =>
  button("button", t("signOut"), () => send("/api/v1/auth/logout", {}).catch(() => {}).then(forgetToken));

/** `first` shows the first screen after signing in. */
export function start(first) {
  home = first;
  byId("language").onclick = (event) => {
    document.cookie = `django_language=${event.target.dataset.language}; path=/; max-age=31536000; samesite=lax`;
    location.reload();
  };
  act(isSignedIn() ? home : manner.signedOut);
}
