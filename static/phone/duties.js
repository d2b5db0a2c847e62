// Keeps an open page in step with its user's duties. It only refreshes screens: the server checks every request itself.
import { button, el, isSignedIn, send, t } from "./shell.js";

const EVERY_MS = 30_000;
/** The answer of GET me that the page was drawn from, or that was read since. */
let seen;

/** What stands in for the answer of GET me when it is refused. */
export function shutOut(error) {
  if (error.status !== 403) throw error;
  return { scope_version: null, permissions: [], duties: [], closed: error.details?.workspaces_closed };
}

/** A page hands over each `me` that it reads. */
export function noteDuties(me) {
  seen = me;
}

/** Why a page has nothing to offer to `me`. */
export function nothingOffered(me) {
  const isClosed = me.closed || me.duties.some(({ workspace }) => workspace && !me.workspaces.includes(workspace));
  return el("p.warning", t(isClosed ? "workspaceClosed" : "noDuty"));
}

/** What the server says now, or nothing without an answer. */
async function readAccess() {
  try {
    return await send("/api/field/v1/me");
  } catch (error) {
    return [401, 403].includes(error.status) ? shutOut({ status: 403 }) : undefined;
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
  const sentence = el("p");
  const notice = Object.assign(el("section.warning", sentence, refresh), { hidden: true, role: "status" });
  screen.before(notice);
  let hasTyped = false;
  let isReduced = false;

  const onMenu = () => document.getElementById("back").hidden;
  const isScanning = () => [...document.querySelectorAll("input")].some((input) => input.id === "code" && input.value);
  const isOccupied = () =>
    hasTyped || isScanning() || document.body.ariaBusy || document.querySelector("#message.bad:not([hidden])");

  async function check() {
    const before = seen;
    if (!before || !isSignedIn() || document.hidden) return;
    const now = await readAccess();
    // The page may have read a later answer meanwhile.
    if (!now || seen !== before) return;
    if (!differs(before, now)) return;
    seen = now;
    isReduced ||= hasLost(before, now);
    sentence.textContent = t(isReduced ? "dutiesLost" : "dutiesChanged");
    notice.hidden = false;
    if (!isOccupied() && (onMenu() || isReduced)) refresh.click();
  }

  new MutationObserver(() => {
    // A later screen of the same task may still hold what was typed.
    if (!onMenu()) return;
    hasTyped = false;
    isReduced = false;
    notice.hidden = true;
  }).observe(screen, { childList: true });
  screen.addEventListener("input", ({ target }) => {
    hasTyped ||= !(target instanceof HTMLInputElement && target.type === "search");
  });
  document.addEventListener("signedout", () => noteDuties(undefined));
  document.addEventListener("visibilitychange", check);
  addEventListener("online", check);
  setInterval(check, EVERY_MS);
}
