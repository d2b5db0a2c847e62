// Receiving a container: its pallets, their cartons, and finishing.
import { scanning } from "../../phone/scanner.js";
import { button, el, form, t } from "../../phone/shell.js";
import { cartonLines, cartonsButton, photoButton } from "./cards.js";
import { bookCarton, describeCarton, undoScreen, unusualScreen } from "./cartons.js";
import { ask, book, chooseDocument, confirming, item, listed, reason, site, standAt, tapping } from "./site.js";

/** A late carton's label, or its container's, finds a finished plan too. */
async function finishedPlans(code) {
  const plans = await listed("inbound-plans", { status: "INBOUND_COMPLETED", code });
  const cartons = plans.length ? [] : await listed("cartons", { status: "EXPECTED,MISSING", code });
  return [...plans, ...(await Promise.all(cartons.slice(0, 5).map(({ planId }) => ask(`inbound-plans/${planId}`))))];
}

export const plans = () =>
  chooseDocument({
    path: "inbound-plans",
    statuses: "PLANNED,RECEIVING",
    words: { title: "receive", prompt: "scanContainer", unknown: "noPlan" },
    describe: (plan) => [plan.containerNo, `${plan.customerName} · ${plan.statusLabel}`],
    open: receive,
    otherwise: finishedPlans,
  });

const progress = (plan) =>
  el("p", `${plan.customerName} · ${t("progress", { done: plan.scannedCount, all: plan.cartonCount })}`);
const cartonsOn = (plan, code) => t("cartonsOnPallet", { count: plan.unpostedCartons[code] ?? 0 });
const isOpen = (plan, code) => plan.openPallets.some(({ palletCode }) => palletCode === code);

function bookStep(plan, action, body, word) {
  const label = `${t(word)}: ${plan.containerNo}`;
  return book(`inbound-plans/${plan.id}/${action}`, body, label);
}

/** With `palletCode`, the pallet that is being stacked; `last` is the carton that went onto it last. */
export async function receive(id, palletCode = "", last = null) {
  const plan = await ask(`inbound-plans/${id}`);
  if (isOpen(plan, palletCode) && plan.status === "RECEIVING") return stack(plan, palletCode, last);
  standAt("plan", id);
  if (plan.status === "RECEIVING") return choosePallet(plan);
  const header = { title: plan.containerNo, back: plans };
  const then = (action, word) => (body) => bookStep(plan, action, body ?? {}, word).then(() => receive(id));
  const arrive = button("button.primary", t("arrive"), then("arrive", "arrive"));
  if (plan.status === "PLANNED") return tapping({ ...header, why: "arriveFirst" }, progress(plan), arrive);
  const reopen =
    plan.status === "INBOUND_COMPLETED" && form({ reason: reason() }, t("reopen"), then("reopen", "reopen"));
  tapping({ ...header, why: "planClosed" }, el("p.warning", plan.statusLabel), progress(plan), reopen);
}

function choosePallet(plan) {
  async function add(palletCode) {
    const told = (added) =>
      t(added.isNew ? "newPalletBegun" : added.alreadyPlaced ? "alreadyPlaced" : "palletBegun", {
        pallet: added.palletCode,
        slot: added.locationCode,
      });
    const label = `${t("addPallet")} ${palletCode}`;
    const added = await book(`inbound-plans/${plan.id}/add-pallet`, { palletCode }, label, { told });
    await receive(plan.id, added.palletCode);
  }
  const entry = ({ palletCode }) => item(palletCode, cartonsOn(plan, palletCode), () => receive(plan.id, palletCode));
  const missing = plan.cartonCount - plan.scannedCount;
  scanning(
    { title: plan.containerNo, back: plans, prompt: t("scanPallet"), scan: add },
    progress(plan),
    plan.openPallets.map(entry),
    button("button", t("newPallet"), () => add("")),
    missing && missingButton(plan),
    !Object.keys(plan.unpostedCartons).length && button("button", t("finish"), () => finish(plan.id)),
  );
}

function missingButton(plan) {
  const label = t("stillMissing", { count: plan.cartonCount - plan.scannedCount });
  return cartonsButton(label, { planId: plan.id, status: "EXPECTED" });
}

async function finish(id) {
  const plan = await ask(`inbound-plans/${id}`);
  const count = plan.cartonCount - plan.scannedCount;
  confirming(
    {
      title: plan.containerNo,
      back: () => receive(id),
      label: count ? t("finishShort", { count }) : t("finishSure"),
      action: () => bookStep(plan, "complete", { acceptShortage: count > 0 }, "finish").then(plans),
    },
    progress(plan),
    count && [el("p.warning", t("willBeMissing", { count })), await cartonLines({ planId: id, status: "EXPECTED" })],
  );
}

const stacking = (plan, palletCode) => ({
  plan,
  palletCode,
  done: (carton = null) => receive(plan.id, palletCode, carton),
});

function stack(plan, palletCode, last) {
  const at = stacking(plan, palletCode);
  const back = () => at.done(last);

  async function scan(code) {
    if (!isOpen(plan, code)) return bookCarton(at, { cartonCode: code });
    await receive(plan.id, code);
    return t("nowStacking", { code });
  }

  async function post() {
    const told = ({ receipt }) => {
      if (!receipt) return t("nothingPosted", { code: palletCode });
      const damage = receipt.damagedQty === "0" ? "" : ` · ${t("ofWhichDamaged", { count: receipt.damagedQty })}`;
      return t("posted", { code: palletCode, cartons: receipt.cartonCount, units: receipt.receivedQty }) + damage;
    };
    await book(`inbound-plans/${plan.id}/post-pallet`, { palletCode }, `${t(word)}: ${palletCode}`, { told });
    await receive(plan.id);
  }

  const isEmpty = !plan.unpostedCartons[palletCode];
  const word = isEmpty ? "leaveEmpty" : "post";
  const { palletId } = plan.openPallets.find((open) => open.palletCode === palletCode);
  const cartons = cartonsButton(t("palletCartons"), { planId: plan.id, palletId });
  standAt("plan", plan.id, palletCode);
  scanning(
    { title: plan.containerNo, back: () => receive(plan.id), prompt: t("scanCarton"), scan },
    el("section.card", el("p.big", palletCode), cartonsOn(plan, palletCode), progress(plan)),
    button(isEmpty ? "button" : "button.primary", t(word), post),
    button("button", t("unusualCarton"), () => unusualScreen(at)),
    last && button("button", t("correctCarton", { code: last.cartonCode }), () => describeCarton(at, last.cartonCode)),
    last && last.damagedQty !== "0" && photoButton(`cartons/${last.id}/photos`, last.cartonCode, back),
    !isEmpty && [button("button", t("undo"), () => undoScreen(at, last)), cartons],
    plan.cartonCount > plan.scannedCount && missingButton(plan),
  );
}

/** After a reload, the next carton must still be asked about rather than booked in full. */
export async function resumeUnusual(id, palletCode) {
  const plan = await ask(`inbound-plans/${id}`);
  if (!isOpen(plan, palletCode) || plan.warehouseId !== site.id) return receive(id);
  unusualScreen(stacking(plan, palletCode));
}
