// The warehouse in which the operator works, its API, and the pieces that several screens are made of.
import { ROOT } from "../../phone/dom.js";
import { scanning } from "../../phone/scanner.js";
import { api, button, el, form, KNOWN, Refusal, t, timeIn } from "../../phone/shell.js";

export { book } from "../../phone/shell.js";

const PLACE = `${KNOWN}place`;

/** One row of GET warehouses, with `home` and `me`, the answer of GET me. */
export const site = {};

/** For a request that books nothing. */
export const ask = (path, body = undefined) => api(ROOT + path, body);
export const refuse = (id, values = {}) => new Refusal({ message: t(id, values) });

export const query = (path, filters) =>
  ask(`${path}?${new URLSearchParams({ warehouseId: site.id, pageSize: "100", ...filters })}`);
/** The first hundred; an operator scans for any other. */
export const listed = async (path, filters) => (await query(path, filters)).results;
export const lookUp = (code) => ask(`warehouses/${site.id}/lookup?code=${encodeURIComponent(code)}`);

export async function scannedPallet(code) {
  const pallet = (await lookUp(code)).pallets.find(({ palletCode }) => palletCode === code);
  if (!pallet) throw refuse("notAPallet", { code });
  return pallet;
}

/** Where a reload comes back to: a name from main.js, and its arguments. Never the middle of a two-scan step. */
export const standAt = (...place) => sessionStorage.setItem(PLACE, JSON.stringify(place));
export const lastPlace = () => JSON.parse(sessionStorage.getItem(PLACE)) ?? [];
document.addEventListener("signedout", () => standAt());

/** A screen that waits for a tap. A scan there is refused with `why`, and leaves the form as it is. */
export function tapping({ title, back, why = "tapFirst" }, ...content) {
  const scan = () => Promise.reject(refuse(why));
  scanning({ title, back, prompt: t(why), scan }, content);
}

/** Says what is about to happen. `label` must be ticked first, so that no stray tap can be the confirmation. */
export function confirming({ title, back, label, action }, ...content) {
  const sure = form({ sure: { label, type: "checkbox", required: true } }, t("confirm"), () => action());
  tapping({ title, back }, el("section.card", content, sure), button("button", t("notYet"), back));
}

export const item = (name, detail, action) => button("button.item", [name, el("small", detail)], action);
export const reason = () => ({ label: t("reason"), required: true, maxLength: 500 });
export const withReason = (label, submit, value = "") =>
  el("details", el("summary", label), form({ reason: { ...reason(), value } }, t("confirm"), submit));
export const units = (word, limits) => ({ label: t(word), type: "number", inputMode: "numeric", ...limits });
export const localTime = (moment) => timeIn(site.timeZone, moment);

/**
 * Lists the open plans, orders or loads, to tap or scan one. `words` are the ids of its phrases.
 *
 * @param {object} kind
 * @param {string} kind.path
 * @param {string} kind.statuses
 * @param {{ title: string, prompt: string, unknown: string }} kind.words
 * @param {(row: any) => [string, string]} kind.describe Its name, and a line below that.
 * @param {(id: number) => Promise<void>} kind.open
 * @param {(code: string) => Promise<any[]>} [kind.otherwise] What a code finds when nothing open has it.
 */
export async function chooseDocument(kind) {
  const { path, statuses, words, describe, open, otherwise } = kind;
  const entry = (row) => item(...describe(row), () => open(row.id));
  async function scan(code) {
    let found = await listed(path, { status: statuses, code });
    if (!found.length && otherwise) found = await otherwise(code);
    if (!found.length) throw refuse(words.unknown, { code });
    if (found.length === 1) await open(found[0].id);
    else tapping({ title: code, back: () => chooseDocument(kind), why: "chooseOne" }, found.map(entry));
  }
  const waiting = await listed(path, { status: statuses });
  standAt(words.title);
  scanning(
    { title: t(words.title), back: site.home, prompt: t(words.prompt), scan },
    waiting.length ? waiting.map(entry) : el("p", t("nothingWaits")),
  );
}
