// What every phone page shares: screens, buttons, forms and signing in. A page imports the rest of this folder's
// basics from here too.
import { byId, control, el, filled, present, t } from "./dom.js";
import { authorization, forgetPerson, isSignedIn, keepToken, Refusal, send } from "./http.js";
import { forgetSettled } from "./journal.js";
import { sounds } from "./message.js";
import { insist, stopSending } from "./outbox.js";
import { account, act, reportInterrupted, tap } from "./turns.js";

export { el, filled, plainButton, t, timeIn } from "./dom.js";
export { isSignedIn, KNOWN, keepToken, newKey, Refusal, send } from "./http.js";
export { say } from "./message.js";
export { insist as api } from "./outbox.js";
export { act, book, rethrow } from "./turns.js";

/** What a page may set before `start`: whether messages are heard, and the screen for whoever is not signed in. */
export const manner = { sounds: true, signedOut: askPassword };

/** @param {{ title: string, back?: () => any }} header */
export function show({ title, back }, ...children) {
  byId("title").textContent = title;
  byId("back").hidden = !back;
  byId("back").onclick = () => tap(back);
  byId("screen").replaceChildren(...present(children));
  document.dispatchEvent(new Event("screen"));
}

/** @type {(selector: string, label: any, action: () => any) => HTMLButtonElement} */
export const button = (selector, label, action) =>
  Object.assign(el(selector, label), { type: "button", onclick: () => tap(action) });

/** `fields` maps each name to its label and the input's properties. `submit` gets the values. */
export function form(fields, label, submit) {
  const inputs = Object.entries(fields).map(([name, { label, ...properties }]) =>
    el("label", label, control({ name, autocomplete: "off", ...properties })),
  );
  const node = el("form", inputs, label && el("button.primary", label));
  // The API has its own names for the fields.
  const inFormsWords = (error) => {
    const names = error.code === "INVALID_INPUT" ? Object.keys(error.details ?? {}) : [];
    const told = (name) => t("fieldProblem", { field: fields[name].label, problem: error.details[name].join(" ") });
    if (names.length && names.every((name) => name in fields)) error.message = names.map(told).join(" ");
    throw error;
  };
  node.onsubmit = (event) => {
    event.preventDefault();
    if (submit) tap(async () => Promise.resolve(submit(filled(node))).catch(inFormsWords));
  };
  return node;
}

/** A file that only the signed-in may read, as an address for an image or video. */
export async function download(path) {
  const offline = () => Promise.reject(new Refusal({ message: t("offline") }));
  const reply = await fetch(path, { headers: authorization() }).catch(offline);
  if (!reply.ok) throw new Refusal(await reply.json(), reply.status);
  return URL.createObjectURL(await reply.blob());
}

let home;

function askPassword() {
  const fields = {
    username: { label: t("username"), required: true, autocomplete: "username", autocapitalize: "none" },
    password: { label: t("password"), required: true, autocomplete: "current-password", type: "password" },
  };
  const signIn = async (credentials) => {
    try {
      keepToken((await insist("/api/v1/auth/login", credentials)).token);
    } catch (error) {
      if (error.code !== "CODE_REQUIRED") throw error;
      const code = { label: t("oneTimeCode"), required: true, autocomplete: "one-time-code", inputMode: "numeric" };
      const withCode = (typed) => signIn({ ...credentials, ...typed });
      return show({ title: document.title }, form({ code }, t("signIn"), withCode));
    }
    await home();
  };
  show({ title: document.title }, form(fields, t("signIn"), signIn));
}

export function forgetToken() {
  stopSending();
  forgetPerson();
  forgetSettled();
  account.id = undefined;
  document.dispatchEvent(new Event("signedout"));
  manner.signedOut();
}

document.addEventListener("expired", forgetToken);

async function signOut() {
  await send("/api/v1/auth/logout", {}).catch(() => {});
  forgetToken();
}

export const signOutButton = () => button("button", t("signOut"), signOut);

/** `first` shows the first screen after signing in. */
export function start(first) {
  home = first;
  sounds.on = manner.sounds;
  byId("language").onclick = (event) => {
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS.
    document.cookie = `django_language=${event.target.dataset.language}; path=/; max-age=31536000; samesite=lax`;
    location.reload();
  };
  reportInterrupted();
  act(isSignedIn() ? home : manner.signedOut);
}
