// Keeps an open page in step with its user's duties. It only refreshes screens: the server checks every request itself.
import { button, el, isSignedIn, send, t } from "./shell.js";

const EVERY_MS = 30_000;
const SHUT_OUT = { id: null, scope_version: null, permissions: [], duties: [] };

/** What the server says now, or nothing without an answer. */
async function readAccess() {
  try {
    return await send("/api/field/v1/me");
  } catch (error) {
    return [401, 403].includes(error.status) ? SHUT_OUT : undefined;
  }
}

// A duty that begins or ends by its period changes no version.
const holdings = (access) => [...access.permissions, ...access.duties.map(({ label }) => label)];
const differs = (one, other) =>
  one.scope_version !== other.scope_version || `${holdings(one)}` !== `${holdings(other)}`;
const hasLost = (before, after) => holdings(before).some((held) => !holdings(after).includes(held));

/**
 * When the duties change, show `home` afresh: at once if the menu is open or something was taken away.
 * Whoever is typing, waiting for an answer or reading a refusal is only told, and goes there when ready.
 */
export function watchDuties(home) {
  const screen = document.getElementById("screen");
  const refresh = button("button", t("dutiesRefresh"), home);
  const notice = Object.assign(el("section.warning", el("p", t("dutiesChanged")), refresh), {
    hidden: true,
    role: "status",
  });
  screen.before(notice);
  let seen;
  let hasTyped = false;

  const onMenu = () => document.getElementById("back").hidden;
  const isScanning = () => [...document.querySelectorAll("input")].some((input) => input.id === "code" && input.value);
  const isOccupied = () =>
    hasTyped || isScanning() || document.body.ariaBusy || document.querySelector("#message.bad:not([hidden])");

  async function check() {
    if (!isSignedIn() || document.hidden) return;
    const now = await readAccess();
    if (!now || !isSignedIn()) return;
    const before = seen ?? now;
    seen = now;
    if (!differs(before, now)) return;
    notice.hidden = false;
    if (!isOccupied() && (onMenu() || hasLost(before, now))) refresh.click();
  }

  new MutationObserver(() => {
    // A later screen of the same task may still hold what was typed.
    if (onMenu()) {
      hasTyped = false;
      notice.hidden = true;
    }
    if (!isSignedIn()) seen = undefined;
    if (!seen) check();
  }).observe(screen, { childList: true });
  screen.addEventListener("input", () => {
    hasTyped = true;
  });
  document.addEventListener("visibilitychange", check);
  addEventListener("online", check);
  setInterval(check, EVERY_MS);
}
