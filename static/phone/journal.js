// What became of each scan and each booking on this device. It outlasts a reload, so nothing ends unreported.
import { newKey } from "./http.js";

/**
 * A line starts as "waiting", and is "sending" while its booking has no answer. It ends as "booked"; "read", if it only
 * led to another screen or a question; "refused"; "dropped", unsent; or "unknown", sent but never answered.
 *
 * @typedef {object} Line
 * @property {string} id Also the key of its booking.
 * @property {number} at
 * @property {string} text
 * @property {string} state
 * @property {string} [cause]
 * @property {boolean} [unseen] It went wrong, and nobody has confirmed reading that.
 */

const JOURNAL = `journal:${location.pathname}`;
const LINES_KEPT = 200;

export const journal = new EventTarget();

/** @returns {Line[]} */
export const lines = () => JSON.parse(localStorage.getItem(JOURNAL)) ?? [];
export const unseen = () => lines().filter((line) => line.unseen);
export const waiting = () => lines().filter((line) => line.state === "waiting");

/** @param {Line} line */
const isOpen = (line) => line.unseen || ["waiting", "sending"].includes(line.state);

/** @param {Line[]} all */
function save(all) {
  const recent = all.filter((line, index) => isOpen(line) || index >= all.length - LINES_KEPT);
  localStorage.setItem(JOURNAL, JSON.stringify(recent));
  journal.dispatchEvent(new Event("change"));
}

/** Gives the new line's id. */
export function note(text) {
  const id = newKey();
  save([...lines(), { id, at: Date.now(), text, state: "waiting" }]);
  return id;
}

/**
 * @param {string} id
 * @param {Partial<Line>} changes
 */
export function amend(id, changes) {
  save(lines().map((line) => (line.id === id ? { ...line, ...changes } : line)));
}

export const stateOf = (id) => lines().find((line) => line.id === id)?.state;
export const markSeen = () => save(lines().map((line) => ({ ...line, unseen: false })));

/** The next person learns only what is still to be settled. */
export const forgetSettled = () => save(lines().filter(isOpen));
