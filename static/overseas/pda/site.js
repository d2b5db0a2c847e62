// The warehouse in which the operator works, and what several screens show of it.
import { Refusal, api, el, form, t } from "../../phone/shell.js";

export const site = {};
export const pda = (path, body) => api(`/api/pda/v1/${path}`, body);
export const refuse = (id, values) => new Refusal({ message: t(id, values) });
export const lookUp = (code) => pda(`warehouses/${site.id}/lookup?code=${encodeURIComponent(code)}`);

/** The oldest hundred; an operator scans for any other. */
export const listed = async (path, filters) =>
  (await pda(`${path}?${new URLSearchParams({ warehouseId: site.id, pageSize: 100, ...filters })}`)).results;

export function localTime(moment) {
  const parts = { year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit" };
  const zone = { timeZone: site.timeZone, timeZoneName: "short" };
  return new Date(moment).toLocaleString(document.documentElement.lang, { ...parts, ...zone });
}

export const placeName = (place) =>
  place ? { SHARED_OVERFLOW: t("a0"), VIRTUAL: t("receivingArea") }[place.locationType] ?? place.locationCode : "–";

export function overflowWarning() {
  const { warningMessage, palletCount, limit } = site.overflow;
  return warningMessage && el("p.warning", `${warningMessage} (${palletCount} / ${limit})`);
}

export const folded = (summary, ...content) => el("details", el("summary", summary), content);

export const withReason = (label, submit) =>
  folded(label, form({ reason: { label: t("reason"), required: true, maxLength: 500 } }, t("confirm"), submit));

function goods(position) {
  const buckets = ["receivingQty", "availableQty", "holdQty", "allocatedQty", "pickedQty"];
  const held = buckets.filter((name) => position[name] !== "0").map((name) => `${t(name)} ${position[name]}`);
  const origin = `${position.customerCode} · ${localTime(position.receivedAt)}`;
  return el("p", `${position.skuCode} ${position.skuName}: ${held.join(", ")}`, el("small", origin));
}

export const palletCard = (pallet, ...more) =>
  el(
    "section.card",
    el("p", el("strong", `${pallet.palletCode} · ${placeName(pallet.location)}`), el("small", pallet.putawayLabel)),
    pallet.positions.map(goods),
    pallet.blockMessage && el("p.warning", pallet.blockMessage),
    more,
  );
