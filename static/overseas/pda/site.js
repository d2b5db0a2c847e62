// The warehouse in which the operator works, and what several screens show of it.
import { scanning } from "../../phone/scanner.js";
import { Refusal, api, button, el, form, say, show, t, timeIn } from "../../phone/shell.js";

export const site = {};
export const pda = (path, body) => api(`/api/pda/v1/${path}`, body);
export const refuse = (id, values) => new Refusal({ message: t(id, values) });
export const lookUp = (code) => pda(`warehouses/${site.id}/lookup?code=${encodeURIComponent(code)}`);

/** The oldest hundred; an operator scans for any other. */
export const listed = async (path, filters) =>
  (await pda(`${path}?${new URLSearchParams({ warehouseId: site.id, pageSize: 100, ...filters })}`)).results;

/** Lists the open plans or orders, to tap or scan one. `words` are the ids of its phrases. */
export async function chooseDocument({ path, statuses, words, name, open }) {
  const again = () => chooseDocument({ path, statuses, words, name, open });
  const item = (row) => button("button.item", [name(row), el("small", `${row.customerName} · ${row.statusLabel}`)], () => open(row.id));
  async function scan(code) {
    const found = await listed(path, { status: statuses, code });
    if (!found.length) throw refuse(words.unknown, { code });
    if (found.length === 1) await open(found[0].id);
    else show({ title: code, back: again }, found.map(item));
    say(true, code);
  }
  const waiting = await listed(path, { status: statuses });
  scanning(
    { title: t(words.title), back: site.home, prompt: t(words.prompt), scan },
    waiting.length ? waiting.map(item) : el("p", t("nothingWaits")),
  );
}

const localTime = (moment) => timeIn(site.timeZone, moment, { timeZoneName: "short" });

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
