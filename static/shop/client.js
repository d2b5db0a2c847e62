// The buyer API. A write is kept on the phone, with its idempotency key, until the server has answered it.
import { KNOWN, Refusal, isFinal, newKey, send, t } from "../phone/shell.js";

const ROOT = "/api/v1/";
const UNANSWERED = `${KNOWN}unanswered`;
const PAUSES_MS = [500, 1500];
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
export async function ask(path, body) {
  try {
    return await inTurn(() => send(ROOT + path, body, body && newKey()));
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal({ message: t("noConnection") });
  }
}

export const withQuery = (path, query) => `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(query)}`;

/** The whole of a list that is known to be short. */
export const all = async (path) => (await ask(withQuery(path, { page_size: 100 }))).results;

export const unanswered = () => JSON.parse(localStorage.getItem(UNANSWERED));
export const dropUnanswered = () => localStorage.removeItem(UNANSWERED);

/** Gives the answer to `{ path, body, key }`, or null if none came. It then stays `unanswered`, also over a reload. */
export async function deliver(request) {
  let inDoubt = unanswered()?.key === request.key;
  localStorage.setItem(UNANSWERED, JSON.stringify(request));
  for (const pause of [0, ...PAUSES_MS]) {
    await new Promise((wake) => setTimeout(wake, pause));
    try {
      const answer = await send(ROOT + request.path, request.body, request.key);
      dropUnanswered();
      return answer;
    } catch (error) {
      if (error instanceof Refusal) {
        // "Too many requests" on a second attempt says nothing of how the first one ended.
        if (isFinal(error) || !inDoubt) dropUnanswered();
        // Signing in again forgets what the phone kept.
        else if (error.status === 401) error.message = t("checkOrders");
        throw error;
      }
      inDoubt = true;
    }
  }
  return null;
}

let labels;

export async function loadLabels() {
  labels ??= await ask("labels");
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
