// What the shop remembers: the place on each screen of the history, and what one buyer typed or ticked.
import { KNOWN, newKey } from "../phone/http.js";

const PLACES = "shop:places";
const PLACES_KEPT = 30;

/** @typedef {{ id: string, top: number, pages: Record<string, number> }} Place */

/** @type {Place[]} */
let places = JSON.parse(sessionStorage.getItem(PLACES)) ?? [];
/** @type {Place} */
let place;
let isDrawn = false;

history.scrollRestoration = "manual";

function leave() {
  if (isDrawn) place.top = scrollY;
  isDrawn = false;
}

/** Before a screen is opened. After Back or a reload, its entry in the history has a place already. */
export function arrive({ afresh = false } = {}) {
  leave();
  const known = !afresh && places.find(({ id }) => id === history.state?.place);
  place = known || { id: newKey(), top: 0, pages: {} };
  places = [...places.filter((other) => other !== place), place].slice(-PLACES_KEPT);
  history.replaceState({ ...history.state, place: place.id }, "");
}

/** Once the screen is there, with the pages that it had. */
export function returnToPlace() {
  if (!isDrawn) scrollTo(0, place.top);
  isDrawn = true;
}

/** How many pages of each list this screen shows. */
export const pagesShown = () => place.pages;

addEventListener("pagehide", () => {
  if (isDrawn) place.top = scrollY;
  sessionStorage.setItem(PLACES, JSON.stringify(places));
});

// These last over a reload and a detour to WeChat, and end when the buyer signs out. No screen keeps such state itself.
export const recall = (name) => JSON.parse(localStorage.getItem(KNOWN + name));
export const remember = (name, value) => localStorage.setItem(KNOWN + name, JSON.stringify(value));
export const forget = (name) => localStorage.removeItem(KNOWN + name);

/**
 * An input that starts with what was last typed into it, if that was `about` the same.
 *
 * @param {HTMLInputElement} input
 */
export function keepingDraft(input, name, about) {
  const draft = recall(name);
  input.value = draft?.about === about ? draft.text : "";
  input.oninput = () => remember(name, { about, text: input.value });
  return input;
}
