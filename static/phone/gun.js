// A scanner gun types like a keyboard, into whatever has the focus. This takes its scans back out of a screen's fields.
import { isSignedIn } from "./http.js";

// Putting the keypad down and taking the gun up is a longer pause than any within a scan.
const PAUSE_MS = 300;
const GUN_MS_PER_KEY = 60;
const SHORTEST_CODE = 3;
// However slowly it came, nobody types a quantity like this and then Enter.
const NO_QUANTITY = /[^\d.]|\d{6}/;

/** What has been typed into one field without a pause. */
let run = { field: null, before: "", text: "", began: 0, at: 0, inOnePiece: false };
// An input event is stamped when the page gets round to it, but a key when it was pressed.
let pressedAt = null;

/** @type {(target: any) => boolean} */
export const isField = (target) => target.matches("main :is(textarea, input:not([type=checkbox], [type=file]))");

// A scan is welcome in a search, and a password that is filled in at once is no scan.
const isWatched = (field) => isSignedIn() && isField(field) && !["search", "password"].includes(field.type);

export function setValue(field, value) {
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

/** Whether `text`, begun at `began` and ended by an Enter at `now`, came too fast for fingers. */
export const isGunFast = (text, began, now) =>
  text.length >= SHORTEST_CODE && now - began <= text.length * GUN_MS_PER_KEY;

function endsAScan(field, now) {
  if (run.field !== field || now - run.at > PAUSE_MS) return false;
  const isCode = field.type === "number" && run.text.length >= SHORTEST_CODE && NO_QUANTITY.test(run.text);
  return isCode || isGunFast(run.text, run.began, now);
}

/** @param {(code: string) => void} deliver */
export function watchFields(deliver) {
  addEventListener("beforeinput", (event) => {
    /** @type {any} */
    const field = event.target;
    const at = pressedAt ?? event.timeStamp;
    pressedAt = null;
    if (!isWatched(field) || event.inputType !== "insertText") return;
    const inOnePiece = event.data.length > 1;
    if (run.field !== field || at - run.at > PAUSE_MS || run.inOnePiece !== inOnePiece) {
      run = { field, before: field.value, text: "", began: at, at, inOnePiece };
    }
    Object.assign(run, { text: run.text + event.data, at });
  });

  addEventListener("keyup", () => {
    pressedAt = null;
  });

  addEventListener("keydown", (event) => {
    /** @type {any} */
    const field = event.target;
    pressedAt = event.timeStamp;
    if (event.key !== "Enter" || event.isComposing || !isWatched(field)) return;
    const isScan = endsAScan(field, event.timeStamp);
    // Only a tap sends a form: a slow gun's Enter cannot always be told from a person's.
    if (isScan || field.tagName === "INPUT") event.preventDefault();
    if (!isScan) return field.tagName === "INPUT" && field.blur();
    const takesIt = field.classList.contains("scannable");
    run.field = null;
    setValue(field, takesIt ? run.text : run.before);
    if (!takesIt) deliver(run.text);
  });
}
