// Scans and taps take turns. What a scan means depends on how the one before it ended, so a refusal drops all that wait.
import { ROOT, t } from "./dom.js";
import { isSignedIn, Refusal } from "./http.js";
import { amend, lines, note, stateOf, waiting } from "./journal.js";
import { clear, complaint, drawStop, isStopped, mention, say, sound } from "./message.js";
import { deliver, kept, Unanswered } from "./outbox.js";

/**
 * @typedef {object} Turn
 * @property {() => any} action For a scan, a text that it gives is shown.
 * @property {string} [line] The scan's line in the journal.
 * @property {string} [booked] What it booked, in words.
 * @property {boolean} [awaitsApproval] It was filed, and takes effect only when a second person confirms it.
 * @property {Error} [reported] A refusal that the journal has already.
 */

/** @type {Turn[]} */
const turns = [];
export const isBusy = () => turns.length > 0;

/** The id of whoever is signed in, once a page knows it. */
export const account = { id: undefined };

/** For a fault of our own, which belongs in the console but must not stop the page. */
export function rethrow(error) {
  setTimeout(() => {
    throw error;
  });
}

/** @param {any} error */
export function explained(error) {
  if (error.code === "TOO_OLD") return t("tooOld");
  if (error instanceof Unanswered) return t(error.inDoubt ? "noVerdict" : "offline");
  return error.inDoubt
    ? `${error.message} ${t(error.status === 401 ? "askedAfterSignIn" : "noVerdict")}`
    : error.message;
}

function dropWaiting(cause = "") {
  waiting().forEach(({ id }, index) => {
    amend(id, { state: "dropped", unseen: true, cause: index ? "" : cause });
  });
}

function refuse(line, error, advice = "") {
  const state = error.inDoubt && stateOf(line) === "sending" ? "unknown" : "refused";
  amend(line, { state, cause: `${explained(error)} ${advice}`.trim(), unseen: true });
  dropWaiting();
  sound(false);
}

/** @param {Turn} turn */
function fail(turn, error) {
  if (error === turn.reported || error.code === "ABANDONED") return;
  if (stateOf(turn.line) === "waiting") return refuse(turn.line, error);
  const cause = turn.booked ? t("bookedBut", { text: turn.booked, cause: explained(error) }) : explained(error);
  if (waiting().length) dropWaiting(cause);
  if (isStopped()) sound(false);
  else say(false, cause);
}

/** @param {Turn} turn */
async function take(turn) {
  if (turn.line && stateOf(turn.line) !== "waiting") return;
  clear();
  try {
    const text = await turn.action();
    const wasRead = stateOf(turn.line) === "waiting";
    if (wasRead) amend(turn.line, { state: "read" });
    if (complaint()) dropWaiting(complaint());
    else if (turn.booked && !turn.awaitsApproval && !waiting().length) say(true, turn.booked);
    else if (turn.booked || wasRead) mention(turn.booked ?? text);
  } catch (error) {
    fail(turn, error);
    if (error.status === 401 && isSignedIn()) document.dispatchEvent(new Event("expired"));
    if (!(error instanceof Refusal || error instanceof Unanswered)) rethrow(error);
  }
}

/** @param {Turn} turn */
async function join(turn) {
  if (turns.push(turn) > 1) return;
  document.body.ariaBusy = "true";
  await null;
  for (; turns.length; turns.shift()) await take(turns[0]);
  document.body.ariaBusy = null;
  document.dispatchEvent(new Event("idle"));
}

/** Run `action` after all that wait. A refusal is shown and heard. */
export const act = (action) => void join({ action });

/** A second tap while the first is at work is a slip, unlike a second scan. */
export function tap(action) {
  if (!isBusy() && !isStopped()) act(action);
}

/** `text` is what the journal shows of the scan. */
export function scanned(text, action) {
  const line = note(text);
  if (!isStopped() && !complaint()) return void join({ action, line });
  dropWaiting(isStopped() ? "" : complaint());
  sound(false);
}

async function settle(letter, { told = null, question = "", advice = null } = {}) {
  const [turn] = turns;
  amend(letter.key, { state: "sending", text: letter.label });
  try {
    const answer = await deliver(letter);
    turn.awaitsApproval = answer?.code === "AWAITING_APPROVAL";
    const words = turn.awaitsApproval ? answer.message : told?.(answer);
    turn.booked = words ?? t("done", letter);
    amend(letter.key, { state: "booked", text: words ?? letter.label });
    return answer;
  } catch (error) {
    if (question && error.code === question) amend(letter.key, { state: "read" });
    else refuse(letter.key, error, advice?.(error) || "");
    turn.reported = error;
    throw error;
  }
}

/**
 * A write, from within a turn. It is journalled, and its turn ends in a green message.
 *
 * @param {string} path Below the page's API.
 * @param {object} body
 * @param {string} label What is asked for, in words that also fit its refusal. After a reload it is all that can be said.
 * @param {object} [options]
 * @param {(answer: any) => string} [options.told] Words the answer.
 * @param {(refusal: Refusal) => string} [options.advice] What to do about a refusal on this screen.
 * @param {string} [options.question] A refusal with this code stops nothing: the caller puts it to the person.
 */
export function book(path, body, label, options) {
  const [{ line }] = turns;
  const key = stateOf(line) === "waiting" ? line : note(label);
  return settle({ key, path: ROOT + path, body, label, owner: account.id }, options);
}

/** When the page opens: scans that were waiting are not replayed, since the screen that they were meant for is gone. */
export function reportInterrupted() {
  const unanswered = new Set(kept().map(({ key }) => key));
  for (const { id, state } of lines()) {
    if (state === "sending" && !unanswered.has(id))
      amend(id, { state: "unknown", cause: t("noVerdict"), unseen: true });
  }
  if (waiting().length) dropWaiting(t("reloaded"));
  drawStop();
}

/** From within a turn, once the page knows who is signed in: finish what they were booking when it closed. */
export async function resume(id) {
  account.id = id;
  for (const letter of kept().filter(({ owner, background }) => owner === id && !background)) {
    await settle(letter).catch((error) => error.status === 401 && Promise.reject(error));
  }
}
