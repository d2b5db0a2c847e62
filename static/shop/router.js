// Addresses such as #/sale/3?quantity=2 lead to screens. A screen is an async function of the address's parts and
// its query. It gives `page(title, ...content)`, or another address to show instead.
import { button, el, forgetToken, isSignedIn, newKey, rethrow, say, show, t } from "../phone/shell.js";
import { deliver, dropUnanswered, passOn, unanswered, withQuery } from "./client.js";
import { confirmed } from "./dialogs.js";
import { arrive, forget, returnToPlace } from "./memory.js";

const NOTICE_MS = 3000;
const FRESH_MS = 5000;
const main = document.getElementById("screen");
const tabs = document.getElementById("tabs");
const screens = new Map();
export const SHOP_NAME = document.title;
let turn = 0;

export const forAnyone = (more) => Object.entries(more).forEach(([name, draw]) => screens.set(name, draw));

export function forBuyers(more) {
  for (const [name, draw] of Object.entries(more)) {
    screens.set(name, (...parts) => (isSignedIn() ? draw(...parts) : withQuery("sign-in", { next: here() })));
  }
}

export const page = (title, ...content) => ({ title, content });
export const here = () => location.hash.replace(/^#\/?/, "");
export const link = (selector, address, ...children) => Object.assign(el(selector, children), { href: `#/${address}` });

function parse(address) {
  const [path, query] = address.split("?");
  return { path, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** This address with some of its query changed. */
export function varied(changes, address = here()) {
  const { path, query } = parse(address);
  return withQuery(path, { ...query, ...changes });
}

// The first page of a visit, such as a shared link, has nothing of the shop behind it.
const back = () => (history.state?.first ? go("") : history.back());

function put({ title, content }) {
  // WeChat names a shared page by this.
  document.title = title === SHOP_NAME ? title : `${title} - ${SHOP_NAME}`;
  for (const tab of tabs.children) tab.ariaCurrent = tab.getAttribute("href") === `#/${parse(here()).path}` ? "page" : null;
  show({ title, back: !tabs.querySelector("[aria-current]") && back }, content);
  tabs.hidden = Boolean(main.querySelector(".bar"));
}

const trouble = (text, ...ways) => page(SHOP_NAME, el("div.empty", el("p", text), ways));
const notFound = () => trouble(t("notFound"), link("a.button", "", t("toHome")));

function inDoubt(request) {
  const leave = () => {
    dropUnanswered();
    return go("orders");
  };
  return trouble(
    t("inDoubt"),
    button("button.primary", t("retry"), () => finish(request)),
    button("button.quiet", t("leaveIt"), leave),
  );
}

async function draw() {
  if (unanswered()) return inDoubt(unanswered());
  const { path, query } = parse(here());
  const [name, ...parts] = path.split("/");
  if (!screens.has(name) || !parts.every((part) => /^\w+$/.test(part))) return notFound();
  try {
    return (await screens.get(name)(...parts, query)) ?? notFound();
  } catch (error) {
    if (error.status === 404) return notFound();
    if (error.code === "PHONE_REQUIRED") return withQuery("phone", { next: here() });
    if (error.status === 401 && isSignedIn()) forgetToken();
    if (!("status" in error)) rethrow(error);
    return trouble(error.message, button("button.primary", t("retry"), refresh));
  }
}

/** Draw this address again. What is on screen stays until then. */
export async function refresh() {
  const mine = ++turn;
  main.ariaBusy = "true";
  const drawn = await draw();
  if (mine !== turn) return;
  if (typeof drawn === "string") return go(drawn);
  put(drawn);
  returnToPlace();
  main.ariaBusy = null;
}

export const loadingPage = () => page(SHOP_NAME, el("div.empty.loading", t("loading")));

export function open({ afresh = false } = {}) {
  arrive({ afresh });
  put(loadingPage());
  scrollTo(0, 0);
  return refresh();
}

/** Show another address in place of this one, so that Back never returns to a form that was sent. */
export function go(address) {
  const samePage = parse(address).path === parse(here()).path;
  history.replaceState(history.state, "", `#/${address}`);
  return samePage ? refresh() : open({ afresh: true });
}

export function notify(text) {
  const words = el("span", text);
  say(true, words);
  setTimeout(() => words.isConnected && (words.parentNode.hidden = true), NOTICE_MS);
}

async function finish(request) {
  let needsPhone = false;
  const answer = await deliver(request).catch(async (error) => {
    needsPhone = error.code === "PHONE_REQUIRED";
    if (needsPhone) return null;
    if (error.code === "PAY_AT_ONCE" && (await confirmed(`${error.message}\n${t("payAtOnceSure")}`))) {
      return deliver({ ...request, body: { ...request.body, pay_now: true }, key: newKey() });
    }
    if (error.code === "TOO_MANY_UNPAID") await go("orders");
    // A refusal may mean that the screen is out of date, but a form keeps what was typed.
    if (unanswered() || !main.querySelector("form")) await refresh();
    throw error;
  });
  if (needsPhone) return go(withQuery("phone", { next: here() }));
  if (!answer) return refresh();
  if (request.draft) forget(request.draft);
  const value = (_, path) => path.split(".").reduce((within, name) => within[name], answer);
  const filled = (text) => text.replace(/(?:\{|%7B)([\w.]+)(?:\}|%7D)/g, value);
  // The answer to a request that was sent again is the first one's, and may be out of date.
  if (request.answers && Date.now() - request.at < FRESH_MS) passOn(filled(request.answers), answer);
  await go(filled(request.next));
  if (request.done) notify(request.done);
}

/** POST once, whatever the connection does. Then show `next`, whose {fields} come from the answer, and say `done`.
 * `draft` is what to `forget` once it has gone through. `answers` is the route that would give the same answer. */
export const write = (path, body = {}, { next = here(), done = undefined, draft = undefined, answers = "" } = {}) =>
  unanswered() ? refresh() : finish({ path, body, key: newKey(), next, done, draft, answers, at: Date.now() });

/** Run `tick` now and then, for as long as `node` is on screen, but never while its last run is unfinished. */
export function whileShown(node, everyMs, tick) {
  let running = false;
  const run = async () => {
    running = true;
    try {
      await tick();
    } finally {
      running = false;
    }
  };
  const timer = setInterval(
    () => (node.isConnected ? document.hidden || running || run() : clearInterval(timer)),
    everyMs,
  );
}
