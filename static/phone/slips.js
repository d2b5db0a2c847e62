// Guards against a gloved hand: the second half of a double tap, and a Back that would leave the page.
import { byId, el } from "./dom.js";
import { isBusy } from "./turns.js";

const SHIELD_MS = 450;
const SPARE_ENTRIES = 5;

// The spot that was tapped stays covered until the next screen has been up for a moment.
const shield = el("div.shield");
let lifting;

function liftSoon() {
  clearTimeout(lifting);
  lifting = setTimeout(() => isBusy() || shield.remove(), SHIELD_MS);
}

addEventListener("click", (event) => {
  if (!event.detail || !(event.target instanceof HTMLButtonElement)) return;
  Object.assign(shield.style, { left: `${event.clientX}px`, top: `${event.clientY}px` });
  document.body.append(shield);
  liftSoon();
});
document.addEventListener("idle", liftSoon);

// Browsers skip history entries that were added without a tap or a key, so several are laid in while there is one.
const depth = () => history.state?.depth ?? 0;
let lastDepth = depth();

function layInEntries() {
  while (depth() < SPARE_ENTRIES) history.pushState({ depth: depth() + 1 }, "");
  lastDepth = depth();
}

addEventListener("click", (event) => event.isTrusted && layInEntries(), true);
addEventListener("keydown", (event) => event.key === "Enter" && layInEntries(), true);

addEventListener("popstate", () => {
  const backwards = depth() < lastDepth;
  lastDepth = depth();
  if (!backwards || isBusy() || byId("screen").inert) return;
  if (byId("back").hidden) history.go(-depth() - 1);
  else byId("back").click();
});
