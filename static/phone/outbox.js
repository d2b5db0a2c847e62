// Safe resending, for every phone page. A write is kept on the phone before it is sent, and sent again under the same
// idempotency key until the server has judged it. So it counts once, whatever the connection or a reload does.
import { newKey, Refusal, send } from "./http.js";

/**
 * @typedef {object} Letter
 * @property {string} key The idempotency key.
 * @property {string} path
 * @property {object} [body]
 * @property {string} [label] What it is, in the person's words.
 * @property {number} [owner] Keys are per account, so under another one it would count again.
 * @property {number} [doubtedSince] When the first attempt began whose outcome is unknown.
 * @property {boolean} [background] Nobody waits for it, so it also outlasts maintenance and a crowd.
 *
 * @typedef {object} Sending
 * @property {Letter} letter
 * @property {number} failures
 * @property {string} problem What the server last said, if it asked for patience.
 * @property {() => void} wake
 * @property {(reason: Error) => void} stop
 */

const KEPT = `outbox:${location.pathname}:`;
const PAUSES_MS = [500, 1500, 3000, 5000, 10_000, 20_000];
// The server forgets a key after seven days.
const SAFE_TO_RESEND_MS = 6 * 86_400_000;

/** Sending has stopped without a verdict. Its `code` is NO_ANSWER, GIVEN_UP, SIGNED_OUT or TOO_OLD. */
export class Unanswered extends Error {
  inDoubt = true;

  /** @param {string} code */
  constructor(code) {
    super(code);
    this.code = code;
  }
}

/** Says "change" whenever `kept()` or `underway` would give something else. */
export const outbox = new EventTarget();
const changed = () => outbox.dispatchEvent(new Event("change"));

/** @type {Map<string, Sending>} */
export const underway = new Map();

/** @returns {Letter[]} */
export const kept = () =>
  Object.keys(localStorage)
    .filter((name) => name.startsWith(KEPT))
    .map((name) => JSON.parse(localStorage.getItem(name)));

/** @param {Letter} letter */
function store(letter) {
  localStorage.setItem(KEPT + letter.key, JSON.stringify(letter));
  changed();
}

/** @param {string} key */
function forget(key) {
  localStorage.removeItem(KEPT + key);
  changed();
}

/**
 * Put it in line without sending it yet. One that is there already keeps its history.
 *
 * @param {Letter} letter
 * @returns {Letter}
 */
export function keep(letter) {
  const merged = { ...letter, doubtedSince: kept().find(({ key }) => key === letter.key)?.doubtedSince };
  store(merged);
  return merged;
}

/** The server did not judge the request itself, which may work later. */
const passing = (refusal) => [401, 429, 503].includes(refusal.status) || refusal.code === "BUSY";

/**
 * @param {Letter} letter
 * @param {(post: typeof send) => Promise<any>} attempt
 * @param {number} attempts
 * @param {(letter: Letter) => void} remember
 */
async function untilJudged(letter, attempt, attempts, remember) {
  /** @type {Sending} */
  const sending = { letter, failures: 0, problem: "", wake: () => {}, stop: () => {} };
  let reason;
  const stopped = new Promise((_, reject) => {
    sending.stop = (why) => {
      reason = why;
      reject(why);
    };
  });
  /** @type {typeof send} */
  const post = (...request) => (reason ? Promise.reject(reason) : send(...request));
  underway.set(letter.key, sending);
  try {
    for (;;) {
      const before = letter.doubtedSince;
      if (Date.now() - before > SAFE_TO_RESEND_MS) throw new Unanswered("TOO_OLD");
      letter.doubtedSince ??= Date.now();
      remember(letter);
      try {
        return await Promise.race([attempt(post), stopped]);
      } catch (error) {
        if (error instanceof Unanswered) throw error;
        sending.problem = error instanceof Refusal ? error.message : "";
        if (error instanceof Refusal) {
          letter.doubtedSince = before;
          remember(letter);
          // Access is checked before the key is looked up, so losing it says nothing of an earlier attempt.
          error.inDoubt = Boolean(before) && [401, 403, 404].includes(error.status);
          if (error.status === 401 || !passing(error) || !(before || letter.background)) throw error;
        }
      }
      sending.failures += 1;
      if (sending.failures >= attempts) throw new Unanswered("NO_ANSWER");
      changed();
      const pause = new Promise((wake) => {
        sending.wake = () => wake(null);
        setTimeout(wake, PAUSES_MS[Math.min(sending.failures, PAUSES_MS.length) - 1]);
      });
      await Promise.race([pause, stopped]);
    }
  } finally {
    underway.delete(letter.key);
    changed();
  }
}

/**
 * Gives the server's answer, or throws its `Refusal`. The letter stays on the phone, to be delivered again, only if its
 * attempts ran out or its sender must sign in first.
 *
 * @param {Letter} letter
 * @param {{ attempts?: number, attempt?: (post: typeof send) => Promise<any> }} [options] `attempt` is for a write that
 *   takes several requests.
 */
export async function deliver(letter, { attempts = Infinity, attempt } = {}) {
  const mine = keep(letter);
  try {
    const answer = await untilJudged(
      mine,
      attempt ?? ((post) => post(mine.path, mine.body, mine.key)),
      attempts,
      store,
    );
    forget(mine.key);
    return answer;
  } catch (error) {
    const awaitsSignIn = error.status === 401 && (error.inDoubt || mine.background);
    if (!awaitsSignIn && !["NO_ANSWER", "SIGNED_OUT"].includes(error.code)) forget(mine.key);
    throw error;
  }
}

/**
 * The same persistence for a request that must not be kept: it only reads, or it holds a password.
 *
 * @param {string} path
 * @param {object} [body]
 */
export async function insist(path, body) {
  const key = newKey();
  try {
    return await untilJudged({ key, path }, (post) => post(path, body, body && key), Infinity, changed);
  } catch (error) {
    error.inDoubt = false; // Nothing is booked this way.
    throw error;
  }
}

/** Cut every pause short. */
export function hurry() {
  for (const sending of underway.values()) sending.wake();
}

/** @param {string} key */
export function giveUp(key) {
  underway.get(key)?.stop(new Unanswered("GIVEN_UP"));
  forget(key);
}

/** Nothing may go on under the next person's token. */
export function stopSending() {
  for (const sending of underway.values()) sending.stop(new Unanswered("SIGNED_OUT"));
}

addEventListener("online", hurry);
