// The buyer API. A write goes through the outbox, and stays `unanswered` there until the server has judged it.
import { deliver as deliverLetter, giveUp, kept } from "../phone/outbox.js";
import { newKey, Refusal, send, t } from "../phone/shell.js";

const ROOT = "/api/v1/";
// An order that went through by itself minutes later would be a surprise, so after these the buyer decides.
const ATTEMPTS = 3;
const CROWDED_PATIENCE_MS = 180_000;
const CLOCK_TIMEOUT_MS = 3000;

/** Many buyers can share one address. A request that was turned away for that did nothing, and is sent again. */
async function inTurn(request) {
  const until = Date.now() + CROWDED_PATIENCE_MS;
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (error.code !== "THROTTLED" || Date.now() > until) throw error;
    }
    await new Promise((wake) => setTimeout(wake, 1000 + Math.random() * 3000));
  }
}

/** For a request that changes nothing, or does no harm when repeated. */
export async function ask(path, body, method = "POST") {
  try {
    return await inTurn(() => send(ROOT + path, body, body && newKey(), undefined, method));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal({ message: t("noConnection") });
  }
}

export const withQuery = (path, query) => `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(query)}`;

/** The whole of a list that is known to be short. */
export const all = async (path) => (await ask(withQuery(path, { page_size: 100 }))).results;

export const unanswered = () => kept()[0];

export function dropUnanswered() {
  for (const { key } of kept()) giveUp(key);
}

// The shop does not know whether the same buyer signs in next.
document.addEventListener("signedout", dropUnanswered);

/** Gives the answer to `{ path, body, key }`, or null if none came. It then stays `unanswered`, also over a reload. */
export async function deliver(request) {
  try {
    const attempt = (post) => post(ROOT + request.path, request.body, request.key);
    return await deliverLetter(request, { attempts: ATTEMPTS, attempt });
  } catch (error) {
    if (error.code === "NO_ANSWER") return null;
    if (error.status === 401 && error.inDoubt) Object.assign(error, { message: t("checkOrders"), inDoubt: false });
    throw error;
  }
}

let labels;
/** Whose shop this is. Every screen can rely on it. */
export let site;

export async function reloadSite() {
  site = await ask("site");
}

export async function loadBasics() {
  [labels] = await Promise.all([labels ?? ask("labels"), site ?? reloadSite()]);
}

export const label = (group, code) => labels[group][code] ?? code;
export const labelled = (group) => Object.entries(labels[group]);

let lastOffset = 0;

/** How far the server's clock is ahead of the phone's, in milliseconds. Without an answer, what was last known. */
export async function clockOffset() {
  const asked = Date.now();
  const answer = await send(`${ROOT}clock`, undefined, undefined, CLOCK_TIMEOUT_MS).catch(() => null);
  if (answer) lastOffset = Date.parse(answer.now) - (asked + Date.now()) / 2;
  return lastOffset;
}
