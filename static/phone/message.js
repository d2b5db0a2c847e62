// The message under the header, and its sound. A refusal that stopped the queue stays until it is confirmed.
import { byId, el, plainButton, present, t } from "./dom.js";
import { journal, lines, markSeen, unseen } from "./journal.js";

export const sounds = { on: true };
const box = byId("message");
let audio;

/** @param {boolean} good */
export function sound(good) {
  if (!sounds.on) return;
  audio ??= new AudioContext();
  audio.resume();
  const tone = new OscillatorNode(audio, good ? { frequency: 1400 } : { frequency: 180, type: "square" });
  tone.connect(new GainNode(audio, { gain: 0.3 })).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + (good ? 0.1 : 0.5));
  if (!good) navigator.vibrate?.(300);
}

function put(className, ...content) {
  Object.assign(box, { hidden: !className, className }).replaceChildren(...present(content));
}

export const isStopped = () => unseen().length > 0;
/** The text of a red message that nobody has dealt with yet. */
export const complaint = () => (!box.hidden && box.className === "bad" ? box.firstChild.textContent : "");

export function clear() {
  if (!isStopped()) put("");
}

/** Green, or red. */
export function say(good, ...content) {
  if (isStopped()) return;
  put(good ? "good" : "bad", content);
  sound(good);
}

/** Neither: a scan was understood, and nothing is booked yet. */
export function mention(text) {
  if (isStopped()) return;
  put("plain", text);
  sound(true);
}

export function drawStop() {
  const trouble = unseen();
  byId("screen").inert = trouble.length > 0;
  if (!trouble.length) return box.classList.contains("stop") && put("");
  const dropped = trouble.filter(({ state }) => state === "dropped");
  const verdict = ({ state, text, cause = "" }) =>
    el("p", state !== "dropped" && el("small", `${t(`lineIs_${state}`)}: ${text}`), cause);
  const last = lines()
    .filter(({ state }) => state === "booked")
    .pop();
  put(
    "bad stop",
    el(
      "div",
      trouble.filter(({ cause }) => cause).map(verdict),
      dropped.length &&
        el("p", t("dropped", { count: dropped.length, codes: dropped.map(({ text }) => text).join(", ") })),
      dropped.length && last && el("small", t("lastBooked", last)),
    ),
    plainButton(t("understood"), markSeen),
  );
}

let drawn = "";
journal.addEventListener("change", () => {
  // Drawing it anew under a finger would swallow the tap.
  const now = JSON.stringify(lines().filter((line) => line.unseen || line.state === "booked"));
  if (now !== drawn) drawStop();
  drawn = now;
});
