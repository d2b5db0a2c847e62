// Counting a slot, a pallet or a zone. The books' figure is shown only after a count that differs from it.
import { scanning } from "../../phone/scanner.js";
import { el, form, t } from "../../phone/shell.js";
import { origin, product } from "./cards.js";
import { ask, book, confirming, item, refuse, site, standAt, units } from "./site.js";

const MOST_UNITS = 99_999_999;

const zoneName = (code) => ({ OVERFLOW: t("a0"), RECEIVING: t("receivingArea") })[code] ?? code;
const sheetOf = (code) => ask(`warehouses/${site.id}/count-sheet?code=${encodeURIComponent(code)}`);

export async function chooseCount() {
  const zones = await ask(`warehouses/${site.id}/zones`);
  standAt("count");
  scanning(
    { title: t("count"), back: site.home, prompt: t("scanToCount"), scan: (code) => count(code, chooseCount) },
    zones.map(({ zoneCode }) => item(zoneName(zoneCode), t("countZone"), () => walkZone(zoneCode))),
  );
}

export async function walkZone(zone) {
  const { lines, lineCount, countedCount } = await sheetOf(zone);
  const places = new Map(lines.filter(({ counted }) => !counted).map((line) => [line.palletCode, line.locationCode]));
  const again = () => walkZone(zone);
  standAt("zone", zone);
  scanning(
    {
      title: `${t("count")} · ${zoneName(zone)}`,
      back: chooseCount,
      prompt: t("scanToCount"),
      scan: (code) => count(code, again),
    },
    el("p", t("countProgress", { done: countedCount, all: lineCount })),
    [...places].map(([pallet, slot]) => item(slot, pallet, () => count(pallet, again))),
  );
}

async function count(code, back, goOnWhenDone = false) {
  const { lines, isZone } = await sheetOf(code);
  if (isZone) return walkZone(code);
  if (goOnWhenDone && lines.every(({ counted }) => counted)) return back();
  const forms = [];

  function card(line) {
    const node = countForm(
      line,
      () => draw(),
      () => count(code, back, true),
    );
    forms.push(node);
    const heading = el("p", el("strong", `${line.locationCode} · ${line.palletCode}`), el("small", origin(line)));
    const body = line.awaitsApproval ? el("p.warning", t("countWaits")) : node;
    return el(
      "section.card",
      heading,
      el("p.big", product(line)),
      line.counted && el("small.mark", t("countedAlready")),
      body,
    );
  }

  function scan(next) {
    if (forms.some(({ elements }) => elements.countedQty.value)) throw refuse("countFirst");
    return count(next, back);
  }

  const cards = lines.map(card);
  const draw = () =>
    scanning(
      { title: `${t("count")} · ${code}`, back, prompt: t("scanToCount"), scan },
      cards.length ? cards : el("p.card", t("nothingBooked")),
    );
  draw();
  return t("notBookedYet", { code });
}

function countForm(line, back, done) {
  const limits = { min: 0, max: MOST_UNITS };
  const fields = {
    countedQty: units("unitsCounted", { ...limits, required: true }),
    damagedQty: units("damagedUnits", { ...limits, required: line.damagedQty !== "0" }),
    ...(line.merelyHeldQty !== "0" && { heldQty: units("unitsHeld", { ...limits, required: true }) }),
  };
  const save = async (values) => {
    const label = t("counted", { pallet: line.palletCode, sku: line.skuCode, count: values.countedQty });
    const told = ({ status }) => `${t("done", { label })} · ${t(status === "PENDING" ? "countWaits" : "countAgrees")}`;
    try {
      await book(`positions/${line.id}/count`, { ...values, version: line.version }, label, { told });
    } catch (error) {
      if (error.code === "VERSION_CONFLICT") await done();
      throw error;
    }
    await done();
  };
  return form(fields, t("bookCount"), (values) => {
    const books = line.standingQty - line.missingQty;
    if (Number(values.countedQty) === books) return save(values);
    const question = {
      title: t("count"),
      back,
      label: t("differenceSure", { count: values.countedQty }),
      action: () => save(values),
    };
    confirming(
      question,
      el("p", product(line)),
      el("p.warning", t("countDiffers", { count: values.countedQty, books })),
    );
  });
}
