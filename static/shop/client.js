// The buyer API. A write goes through the outbox, and stays `unanswered` there until the server has judged it.
import { noteServerTime, serverClock } from "../phone/http.js";
import { clear, mention } from "../phone/message.js";
import { deliver as deliverLetter, giveUp, kept } from "../phone/outbox.js";
import { el, newKey, Refusal, send, t } from "../phone/shell.js";

const ROOT = "/api/v1/";
// An order that went through by itself minutes later would be a surprise, so after these the buyer decides.
const ATTEMPTS = 3;
const CROWDED_PATIENCE_MS = 600_000;
const PASSED_ON_MS = 5000;
const CLOCK_TIMEOUT_MS = 3000;
const CLOCK_TRUSTED_MS = 120_000;

/** A request that was turned away because of a crowd did nothing. It is sent again while the buyer stays on its screen. */
async function inTurn(request) {
  const [until, screen] = [Date.now() + CROWDED_PATIENCE_MS, location.hash];
  const notice = el("span", t("inLine"));
  try {
    for (;;) {
      try {
        return await request();
      } catch (error) {
        if (error.code !== "THROTTLED" || Date.now() > until) throw error;
        const seconds = error.details?.wait;
        if (seconds) mention(notice);
        await new Promise((wake) => {
          setTimeout(wake, (seconds ? seconds + Math.random() : 1 + Math.random() * 3) * 1000);
          if (seconds) addEventListener("hashchange", wake, { once: true });
        });
        if (seconds && location.hash !== screen) throw new Refusal({ message: error.message, code: "ABANDONED" });
      }
    }
  } finally {
    if (notice.isConnected) clear();
  }
}

/** @type {Map<string, { answer: any, until: number }>} */
const passedOn = new Map();

/** This screen already has what the next one would ask for at `path`. It serves once, and only straight away. */
export function passOn(path, answer) {
  passedOn.set(path, { answer, until: Date.now() + PASSED_ON_MS });
}

/** For a request that changes nothing, or does no harm when repeated. */
export async function ask(path, body, method = "POST") {
  const passed = passedOn.get(path);
  if (passedOn.delete(path) && !body && Date.now() < passed.until) return passed.answer;
  passedOn.clear();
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

const basics = JSON.parse(document.getElementById("basics").textContent);
const { labels } = basics;
/** Whose shop this is. */
export let site = basics.site;

export async function reloadSite() {
  site = await ask("site");
}

export const label = (group, code) => labels[group][code] ?? code;
export const labelled = (group) => Object.entries(labels[group]);

/** How far the server's clock is ahead of the phone's, in milliseconds. Without an answer, what was last known. */
export async function clockOffset() {
  if (Math.abs(Date.now() - serverClock.heard) >= CLOCK_TRUSTED_MS) {
    const answer = await send(`${ROOT}clock`, undefined, undefined, CLOCK_TIMEOUT_MS).catch(() => null);
    noteServerTime(answer?.now);
  }
  return serverClock.ahead;
}
