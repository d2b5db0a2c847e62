import { Refusal, button, el, say, t } from "../../phone/shell.js";
import { scanning } from "../../phone/scanner.js";
import { listed, lookUp, overflowWarning, palletCard, pda, placeName, refuse, site, withReason } from "./site.js";

async function scannedPallet(code) {
  const pallet = (await lookUp(code)).pallets.find(({ palletCode }) => palletCode === code);
  if (!pallet) throw refuse("notAPallet", { code });
  return pallet;
}

async function startMove(code, back) {
  const pallet = await scannedPallet(code);
  if (!pallet.canMove) throw new Refusal({ message: pallet.blockMessage });
  await chooseSlot(pallet, back);
  say(true, pallet.palletCode);
}

export async function putAway() {
  const waiting = await listed("pallets", { locationType: "VIRTUAL" });
  const item = (pallet) =>
    button("button.item", [pallet.palletCode, el("small", pallet.blockMessage)], () => startMove(pallet.palletCode, putAway));
  scanning(
    { title: t("putAway"), back: site.home, prompt: t("scanPallet"), scan: (code) => startMove(code, putAway) },
    waiting.length ? waiting.map(item) : el("p", t("nothingWaits")),
  );
}

export function choosePallet() {
  scanning({ title: t("move"), back: site.home, prompt: t("scanPallet"), scan: (code) => startMove(code, choosePallet) });
}

async function chooseSlot(pallet, back, offerOverride = false) {
  const [suggestion] = await pda(`warehouses/${site.id}/suggestions`, { palletIds: [pallet.id] });
  const slot = suggestion.location;
  const again = (offer) => chooseSlot(pallet, back, offer);

  async function moveTo(locationCode, more) {
    let move;
    try {
      move = await pda(`pallets/${pallet.id}/move`, { locationCode, palletVersion: pallet.palletVersion, ...more });
    } catch (error) {
      if (error.code === "VERSION_CONFLICT") await back();
      else if (error.status === 409) await again(error.code === "NORMAL_AVAILABLE" && site.canOverride);
      throw error;
    }
    Object.assign(site, (await pda("warehouses")).find(({ id }) => id === site.id));
    await back();
    const done = `${move.statusLabel}: ${pallet.palletCode} → ${placeName(move.target)}`;
    say(true, done, move.target.sharedOverflow && site.overflow.warningMessage ? `\n${site.overflow.warningMessage}` : "");
  }

  async function block(body) {
    await pda(`locations/${slot.id}/report-blocked`, body);
    await again();
    say(true, t("blockedReported", { code: slot.locationCode }));
  }

  scanning(
    { title: pallet.palletCode, back, prompt: t("scanSlot"), scan: (code) => moveTo(code) },
    slot
      ? el("section.card", el("small", t("suggested")), el("p.big", placeName(slot)), slot.sharedOverflow ? t("noFreeSlot") : slot.zoneCode)
      : el("p.warning", suggestion.blockMessage),
    slot?.sharedOverflow && overflowWarning(),
    offerOverride && withReason(t("override"), (body) => moveTo("A0", { override: true, ...body })),
    slot && !slot.sharedOverflow && withReason(t("suggestionBlocked"), block),
    palletCard(pallet),
  );
}

function slotCard(place, ...more) {
  const state = place.enabled ? t(place.status) : t("disabled");
  return el("section.card", el("p.big", placeName(place)), el("small", `${place.zoneCode} · ${state}`), more);
}

export function lookUpScreen(found = { pallets: [] }) {
  const report = (pallet) => async (body) => {
    await pda(`pallets/${pallet.id}/report-misplaced`, body);
    lookUpScreen(await lookUp(pallet.palletCode));
    say(true, t("misplacedReported"));
  };
  const card = (pallet) =>
    palletCard(
      pallet,
      pallet.canMove && button("button", t("move"), () => startMove(pallet.palletCode, () => lookUpScreen())),
      ["PENDING", "COMPLETED"].includes(pallet.putawayStatus) && withReason(t("misplaced"), report(pallet)),
    );
  async function scan(code) {
    lookUpScreen();
    lookUpScreen(await lookUp(code));
    say(true, code);
  }
  scanning(
    { title: t("lookUp"), back: site.home, prompt: t("scanAnything"), scan },
    found.location && slotCard(found.location),
    found.pallets.map(card),
  );
}

export function reportBlocked(place) {
  async function scan(code) {
    const { location } = await lookUp(code);
    if (!location) throw refuse("notASlot", { code });
    reportBlocked(location);
    say(true, code);
  }
  async function report(body) {
    await pda(`locations/${place.id}/report-blocked`, body);
    reportBlocked();
    say(true, t("blockedReported", { code: place.locationCode }));
  }
  scanning(
    { title: t("reportBlocked"), back: site.home, prompt: t("scanBlocked"), scan },
    place && slotCard(place, Object.assign(withReason(t("reportBlocked"), report), { open: true })),
  );
}
