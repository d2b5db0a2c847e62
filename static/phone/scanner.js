// The scan field, fed by a scanner gun, the keyboard or the camera. No scan is ignored: a screen that takes none refuses it.
import { offerCamera } from "./camera.js";
import { byId, t } from "./dom.js";
import { isField, watchFields } from "./gun.js";
import { isSignedIn, Refusal } from "./http.js";
import { clear } from "./message.js";
import { show } from "./shell.js";
import { scanned } from "./turns.js";
import "./queue.js";
import "./slips.js";

const bar = byId("scan");
const field = byId("code");

/** @param {string} code */
function unasked(code) {
  /** @type {NodeListOf<HTMLInputElement>} */
  const inputs = document.querySelectorAll("main input.scannable");
  if (inputs.length !== 1) throw new Refusal({ message: t("noScanHere") });
  inputs[0].value = code;
  inputs[0].dispatchEvent(new Event("input", { bubbles: true }));
}

let onScan = unasked;
let hidesCodes = false;

/** @param {string} text */
function deliver(text) {
  const code = text.normalize("NFKC").trim().toUpperCase();
  const shown = hidesCodes ? `…${code.slice(-4)}` : code.slice(0, 60);
  // The handler is chosen when the scan's turn comes: the scan before it may change the screen.
  if (code) scanned(shown, async () => (await onScan(code)) ?? shown);
}

/**
 * A screen that takes scans. `scan` may give a text to show. With `secret`, the journal does not keep the codes.
 *
 * @param {{ title: string, back?: () => any, prompt: string, scan: (code: string) => any, secret?: boolean }} header
 */
export function scanning({ prompt, scan, secret = false, ...header }, ...children) {
  show(header, ...children);
  onScan = scan;
  hidesCodes = secret;
  bar.hidden = false;
  bar.querySelector("label").textContent = prompt;
  field.focus({ preventScroll: true });
}

document.addEventListener("screen", () => {
  bar.hidden = true;
  onScan = unasked;
  hidesCodes &&= isSignedIn();
});

// Only Enter ends a scan, however many bursts it arrives in.
function finish(event) {
  event.preventDefault();
  deliver(field.value);
  field.value = "";
}

/** The field collects a scan even while it is hidden. */
function goOn(text) {
  field.value += text;
  field.focus({ preventScroll: true });
}

bar.addEventListener("submit", finish);
watchFields(goOn, deliver);

addEventListener("keydown", (event) => {
  if (!isSignedIn() || event.target === field || isField(event.target)) return;
  if (event.key === "Enter" && field.value) return finish(event);
  const isTyped = event.key.length === 1 && !(event.ctrlKey || event.metaKey || event.altKey);
  if (!isTyped || (event.key === " " && !field.value)) return;
  event.preventDefault();
  goOn(event.key);
});

document.addEventListener("click", (event) => {
  if (!(event.target instanceof Element) || event.target.closest("main label")) return;
  field.focus({ preventScroll: true });
});

// Whoever taps a red message, or the camera, has seen it.
for (const id of ["message", "camera"]) byId(id).addEventListener("click", clear);

field.inputMode = localStorage.getItem("keyboard") ?? "none";
byId("keyboard").onclick = () => {
  field.inputMode = field.inputMode === "none" ? "text" : "none";
  localStorage.setItem("keyboard", field.inputMode);
  field.blur();
};

offerCamera(deliver);
