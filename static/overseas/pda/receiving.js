import { button, el, filled, form, say, show, t } from "../../phone/shell.js";
import { scanning } from "../../phone/scanner.js";
import { chooseDocument, folded, pda } from "./site.js";

export const plans = () =>
  chooseDocument({
    path: "inbound-plans",
    statuses: "PLANNED,RECEIVING",
    words: { title: "receive", prompt: "scanContainer", unknown: "noPlan" },
    name: (plan) => plan.containerNo,
    open: receive,
  });

/** `palletCode` is the pallet being stacked, and `last` the carton that Undo takes back. */
async function receive(id, palletCode, last) {
  const plan = await pda(`inbound-plans/${id}`);
  const post = (action, body = {}) => pda(`inbound-plans/${id}/${action}`, body);
  const header = { title: plan.containerNo, back: palletCode ? () => receive(id) : plans };
  const progress = el("p", `${plan.customerName} · ${t("progress", { done: plan.scannedCount, all: plan.cartonCount })}`);
  const cartonsOn = (code) => t("cartonsOnPallet", { count: plan.unpostedCartons[code] ?? 0 });

  async function arrive() {
    await post("arrive");
    await receive(id);
    say(true, t("arrived"));
  }

  async function addPallet(code) {
    const added = await post("add-pallet", { palletCode: code });
    await receive(id, added.palletCode);
    say(true, added.alreadyPlaced ? t("alreadyPlaced", { pallet: added.palletCode, slot: added.locationCode }) : added.palletCode);
  }

  async function finish(acceptShortage) {
    await post("complete", { acceptShortage });
    await plans();
    say(true, t("finished"));
  }

  if (plan.status === "PLANNED") return show(header, progress, button("button.primary", t("arrive"), arrive));
  if (!palletCode) {
    const missing = plan.cartonCount - plan.scannedCount;
    const item = ({ palletCode }) => button("button.item", [palletCode, el("small", cartonsOn(palletCode))], () => receive(id, palletCode));
    return scanning(
      { ...header, prompt: t("scanPallet"), scan: addPallet },
      progress,
      plan.openPallets.map(item),
      button("button", t("newPallet"), () => addPallet("")),
      missing
        ? folded(t("finish"), button("button", t("finishShort", { count: missing }), () => finish(true)))
        : button("button.primary", t("finish"), () => finish(false)),
    );
  }

  const units = { type: "number", inputMode: "numeric" };
  const differences = form(
    {
      cartonCode: { label: t("cartonCode"), required: true, value: "" },
      quantity: { label: t("unitsInCarton"), min: 1, ...units },
      damagedQty: { label: t("damagedUnits"), min: 0, ...units },
      skuCode: { label: t("unlistedSku") },
    },
    t("confirm"),
    ({ cartonCode }) => scanCarton(cartonCode),
  );
  const unusual = folded(t("unusualCarton"), differences);

  async function scanCarton(cartonCode) {
    if (plan.openPallets.some((open) => open.palletCode === cartonCode)) return addPallet(cartonCode);
    let carton;
    try {
      carton = await post("scan", { ...filled(differences), palletCode, cartonCode });
    } catch (error) {
      if (error.code === "CARTON_UNKNOWN") {
        differences.elements.cartonCode.value = cartonCode;
        unusual.open = true;
      }
      throw error;
    }
    await receive(id, palletCode, carton.cartonCode);
    say(true, `${carton.cartonCode}: ${carton.skuCode} × ${carton.receivedQty}`);
  }

  async function undo({ cartonCode }) {
    await post("undo-scan", { cartonCode });
    await receive(id, palletCode);
    say(true, t("undone", { code: cartonCode }));
  }

  async function postStock() {
    await post("post-pallet", { palletCode });
    await receive(id);
    say(true, t("posted", { code: palletCode }));
  }

  scanning(
    { ...header, prompt: t("scanCarton"), scan: scanCarton },
    el("section.card", el("p.big", palletCode), cartonsOn(palletCode), progress),
    button("button.primary", t("post"), postStock),
    unusual,
    folded(t("undo"), form({ cartonCode: { label: t("cartonCode"), required: true, value: last ?? "" } }, t("confirm"), undo)),
  );
}
