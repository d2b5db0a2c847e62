// The shop's own dialogs. iOS 15.0 has no <dialog>, and the browser's show the site's address as their title.
import { el, plainButton, t } from "../phone/dom.js";
import { isBusy } from "../phone/turns.js";

/** @type {(() => void) | null} */
let dismiss = null;

addEventListener("hashchange", () => dismiss?.());
addEventListener("keydown", (event) => event.key === "Escape" && dismiss?.());

/**
 * Gives the value of the answer that is tapped. The first answer is the safe one, which dismissing it also gives.
 *
 * @param {any} content
 * @param {[any, string][]} answers Each is a value and its label.
 */
export function dialog(content, answers) {
  dismiss?.();
  const { body } = document;
  const opener = /** @type {HTMLElement} */ (document.activeElement);
  return new Promise((resolve) => {
    const close = (value) => {
      backdrop.remove();
      dismiss = null;
      if (isBusy()) body.ariaBusy = "true";
      opener?.focus({ preventScroll: true });
      resolve(value);
    };
    const choices = answers.map(([value, label]) => plainButton(label, () => close(value)));
    if (choices.length > 1) choices[choices.length - 1].className = "primary";
    const box = el("div.dialog", el("div.stack", content), el("div.buttons", choices));
    box.setAttribute("role", "alertdialog");
    box.ariaModal = "true";
    box.onkeydown = (event) => keepFocusWithin(box, event);
    const backdrop = el("div.backdrop", box);
    // Not on the second half of the double tap that opened it.
    backdrop.addEventListener("click", (event) => event.target === backdrop && event.detail < 2 && dismiss());
    dismiss = () => close(answers[0][0]);
    // Its turn waits for the buyer now, not the buyer for the shop.
    body.ariaBusy = null;
    body.append(backdrop);
    choices[0].focus({ preventScroll: true });
  });
}

function keepFocusWithin(box, event) {
  if (event.key !== "Tab") return;
  const stops = [...box.querySelectorAll("a, button")];
  const next = stops.indexOf(document.activeElement) + (event.shiftKey ? stops.length - 1 : 1);
  stops[next % stops.length].focus();
  event.preventDefault();
}

/** @returns {Promise<boolean>} */
export const confirmed = (question, yes = t("yesGoOn")) =>
  dialog(typeof question === "string" ? el("p", question) : question, [
    [false, t("notNow")],
    [true, yes],
  ]);

export const inform = (...content) => dialog(content, [[null, t("close")]]);
