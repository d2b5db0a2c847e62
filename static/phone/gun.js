// A scanner gun types like a keyboard, into whatever has the focus. This takes its scans back out of a screen's fields.
import { isSignedIn } from "./http.js";

// A gun's keys follow each other far faster than this, and a person's do not.
const GAP_MS = 80;
const SHORTEST_CODE = 3;
const LONGEST_NUMBER = 9;

/** What has been typed into one field without a pause. */
let run = { field: null, before: "", text: "", at: 0, inOnePiece: false };
// An input event is stamped when the page gets round to it, but a key when it was pressed.
let pressedAt = null;

/** @type {(target: any) => boolean} */
export const isField = (target) => target.matches("main :is(textarea, input:not([type=checkbox], [type=file]))");

// A scan is welcome in a search, and a password that is filled in at once is no scan.
const isWatched = (field) => isSignedIn() && isField(field) && !["search", "password"].includes(field.type);

function setValue(field, value) {
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function takeBack() {
  const { field, before, text } = run;
  run = { ...run, field: null };
  setValue(field, before);
  return text;
}

/**
 * @param {(start: string) => void} goOn Gets the start of a scan whose rest is still to come.
 * @param {(code: string) => void} finish Gets a whole scan.
 */
export function watchFields(goOn, finish) {
  addEventListener("beforeinput", (event) => {
    /** @type {any} */
    const field = event.target;
    const at = pressedAt ?? event.timeStamp;
    pressedAt = null;
    if (!isWatched(field) || event.inputType !== "insertText") return;
    const inOnePiece = event.data.length > 1;
    if (run.field !== field || at - run.at > GAP_MS || (run.inOnePiece && !inOnePiece)) {
      run = { field, before: field.value, text: "", at, inOnePiece };
    }
    Object.assign(run, { text: run.text + event.data, at });
    if (field.type === "number" && (/[^\d.]/.test(run.text) || run.text.length > LONGEST_NUMBER)) {
      event.preventDefault();
      field.blur();
      goOn(takeBack());
    }
  });

  addEventListener("keyup", () => {
    pressedAt = null;
  });

  addEventListener("keydown", (event) => {
    /** @type {any} */
    const field = event.target;
    pressedAt = event.timeStamp;
    if (event.key !== "Enter" || event.isComposing || !isWatched(field)) return;
    const isScan = run.field === field && event.timeStamp - run.at <= GAP_MS && run.text.length >= SHORTEST_CODE;
    // Only a tap sends a form: a slow gun's Enter cannot be told from a person's.
    if (isScan || field.tagName === "INPUT") event.preventDefault();
    if (!isScan) return field.tagName === "INPUT" && field.blur();
    const code = takeBack();
    if (field.classList.contains("scannable")) setValue(field, code);
    else finish(code);
  });
}
