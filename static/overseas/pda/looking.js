// Looking up a pallet, a slot, a product or a carton.
import { scanning } from "../../phone/scanner.js";
import { button, el, t } from "../../phone/shell.js";
import { cartonsButton, contents, palletCard, photoButton, slotCard } from "./cards.js";
import { startMove } from "./moving.js";
import { receive } from "./receiving.js";
import { book, listed, lookUp, refuse, site, standAt, withReason } from "./site.js";

const may = (permission) => site.me.permissions.includes(`inventory.${permission}`);

export function lookUpScreen(...found) {
  standAt("lookUp");
  scanning({ title: t("lookUp"), back: site.home, prompt: t("scanAnything"), scan: find }, found);
}

function foundPallet(pallet, again) {
  const code = pallet.palletCode;
  const told = () => t("misplacedReported", { code });
  const report = (body) =>
    book(`pallets/${pallet.id}/report-misplaced`, body, `${t("misplaced")}: ${code}`, { told }).then(again);
  const isSound = ["PENDING", "COMPLETED"].includes(pallet.putawayStatus);
  return palletCard(
    pallet,
    pallet.canMove &&
      may("move_by_pda") &&
      button("button", t("move"), () => startMove(code, { title: t("move"), show: () => lookUpScreen() })),
    pallet.location && may("view_inboundplan") && cartonsButton(t("palletCartons"), { palletId: pallet.id }),
    pallet.location && may("report_pallet") && photoButton(`pallets/${pallet.id}/photos`, code, again),
    isSound && may("report_pallet") && withReason(t("misplaced"), report),
  );
}

function foundCarton(carton, again) {
  const { cartonCode, palletCode } = carton;
  return el(
    "section.card",
    el(
      "p",
      el("strong", `${cartonCode} · ${carton.statusLabel}`),
      el("small", `${carton.containerNo} · ${carton.customerName}`),
    ),
    el("p", contents(carton), el("small", carton.skuName)),
    palletCode && button("button", t("receivedOn", { code: palletCode }), () => find(palletCode)),
    !palletCode && button("button", t("openPlan", { code: carton.containerNo }), () => receive(carton.planId)),
    may("receive_goods") && photoButton(`cartons/${carton.id}/photos`, cartonCode, again),
  );
}

export async function find(code) {
  lookUpScreen(); // What was found before must not stay on the screen if this code is refused.
  const nothing = (error) => (error.code === "NOT_FOUND" ? { pallets: [] } : Promise.reject(error));
  const { location, pallets } = await lookUp(code).catch(nothing);
  const cartons = may("view_inboundplan") ? await listed("cartons", { code, pageSize: "10" }) : [];
  if (!location && !pallets.length && !cartons.length) throw refuse("nothingFound", { code });
  const again = () => find(code);
  lookUpScreen(
    location && slotCard(location),
    pallets.map((pallet) => foundPallet(pallet, again)),
    cartons.map((carton) => foundCarton(carton, again)),
  );
}
