// How slots, pallets and cartons are shown.
import { openDraft } from "../../phone/drafts.js";
import { button, el, t } from "../../phone/shell.js";
import { localTime, query, site } from "./site.js";

const BUCKETS = ["receivingQty", "availableQty", "holdQty", "allocatedQty", "pickedQty"];
const PARTS_OF_HOLD = ["damagedQty", "missingQty"];

export const placeName = (place) =>
  place ? ({ SHARED_OVERFLOW: t("a0"), VIRTUAL: t("receivingArea") }[place.locationType] ?? place.locationCode) : "–";

export function overflowWarning() {
  const { warningMessage, palletCount, limit } = site.overflow;
  return warningMessage && el("p.warning", `${warningMessage} (${palletCount} / ${limit})`);
}

export const product = ({ skuCode, skuName }) => `${skuCode} ${skuName}`;

export function stockOf(position) {
  const figures = (names) =>
    names.filter((name) => position[name] !== "0").map((name) => `${t(name)} ${position[name]}`);
  const parts = figures(PARTS_OF_HOLD).join(", ");
  return `${figures(BUCKETS).join(", ")}${parts && ` (${parts})`}`;
}

export const origin = (position) => `${position.customerCode} · ${localTime(position.receivedAt)}`;

export const goods = (position) => el("p", `${product(position)}: ${stockOf(position)}`, el("small", origin(position)));

export const palletCard = (pallet, ...more) =>
  el(
    "section.card",
    el("p", el("strong", `${pallet.palletCode} · ${placeName(pallet.location)}`), el("small", pallet.putawayLabel)),
    pallet.positions.map(goods),
    pallet.blockMessage && el("p.warning", pallet.blockMessage),
    more,
  );

export function slotCard(place, ...more) {
  const state = place.enabled ? t(place.status) : t("disabled");
  return el("section.card", el("p.big", placeName(place)), el("small", `${place.zoneCode} · ${state}`), more);
}

/** What a carton held, or should hold, with any difference and damage. */
export function contents({ skuCode, expectedQty, receivedQty, damagedQty }) {
  if (receivedQty === "0") return `${skuCode} × ${expectedQty}`;
  const difference = expectedQty === "0" ? t("unlisted") : t("listedAs", { count: expectedQty });
  const notes = [
    receivedQty !== expectedQty && difference,
    damagedQty !== "0" && t("ofWhichDamaged", { count: damagedQty }),
  ];
  return [`${skuCode} × ${receivedQty}`, ...notes.filter(Boolean)].join(" · ");
}

/** The first hundred cartons that `filters` leave. */
export async function cartonLines(filters) {
  const { results, count } = await query("cartons", filters);
  const line = (carton) =>
    el("p", el("strong", carton.cartonCode), el("small", `${contents(carton)} · ${carton.statusLabel}`));
  const rest = count > results.length && el("small", t("firstOf", { shown: results.length, count }));
  return el("section.card", count ? [results.map(line), rest] : t("noCartons"));
}

/** A button that gives way to the cartons that `filters` leave. */
export function cartonsButton(label, filters) {
  const node = button("button", label, async () => node.replaceWith(await cartonLines(filters)));
  return node;
}

/** The photos wait on the device like any draft, so a slow upload holds up no scan. */
export function photoButton(path, code, back) {
  const fields = { remark: { label: t("whatIsDamaged"), rows: 2, maxLength: 500 } };
  const draft = {
    title: t("damageOf", { code }),
    path,
    about: ["overseas_warehouse", site.id],
    fields,
    back,
    repeats: true,
  };
  return button("button", t("photograph", { code }), () => openDraft(draft));
}
