// Putting pallets away and moving them: the pallet, then the slot in which it now stands.
import { scanning } from "../../phone/scanner.js";
import { el, Refusal, t } from "../../phone/shell.js";
import { overflowWarning, palletCard, placeName, slotCard } from "./cards.js";
import { ask, book, item, listed, lookUp, refuse, scannedPallet, site, standAt, withReason } from "./site.js";

export async function startMove(code, back) {
  const pallet = await scannedPallet(code);
  if (!pallet.canMove) throw new Refusal({ message: pallet.blockMessage });
  await chooseSlot(pallet, back);
  return t("nowTheSlot", { code });
}

const palletPrompt = (title, back, again, ...content) =>
  scanning({ title, back, prompt: t("scanPallet"), scan: (code) => startMove(code, again) }, content);

export async function putAway() {
  const waiting = await listed("pallets", { locationType: "VIRTUAL" });
  const entry = ({ palletCode, blockMessage }) => item(palletCode, blockMessage, () => startMove(palletCode, putAway));
  standAt("putAway");
  palletPrompt(t("putAway"), site.home, putAway, waiting.length ? waiting.map(entry) : el("p", t("nothingWaits")));
}

export function choosePallet() {
  standAt("move");
  palletPrompt(t("move"), site.home, choosePallet);
}

/** However it ends, the next scan is a pallet again: a slot must never go to a pallet that was left behind. */
async function move(pallet, back, body) {
  palletPrompt(t("move"), site.home, back);
  const label = `${pallet.palletCode} → ${body.locationCode}`;
  const told = ({ statusLabel, target }) => `${statusLabel}: ${pallet.palletCode} → ${placeName(target)}`;
  try {
    const { target } = await book(
      `pallets/${pallet.id}/move`,
      { ...body, palletVersion: pallet.palletVersion },
      label,
      { told },
    );
    if (target.sharedOverflow)
      Object.assign(site, await ask("warehouses").then((all) => all.find(({ id }) => id === site.id)));
    await back();
    if (target.sharedOverflow) document.getElementById("screen").prepend(overflowWarning() || "");
  } catch (error) {
    if (error.code === "NORMAL_AVAILABLE" && site.canOverride) {
      const override = ({ reason }) => move(pallet, back, { locationCode: "A0", override: true, reason });
      palletPrompt(t("move"), back, back, palletCard(pallet, withReason(t("override"), override)));
    }
    throw error;
  }
}

const reportSlot = (slot, body) =>
  book(`locations/${slot.id}/report-blocked`, body, `${t("reportBlocked")}: ${slot.locationCode}`, {
    told: () => t("blockedReported", { code: slot.locationCode }),
  });

async function chooseSlot(pallet, back) {
  const [{ location: slot, blockMessage }] = await ask(`warehouses/${site.id}/suggestions`, { palletIds: [pallet.id] });
  const block = (body) => reportSlot(slot, body).then(() => chooseSlot(pallet, back));
  const hint = () => (slot.sharedOverflow ? t("noFreeSlot") : slot.zoneCode);
  scanning(
    {
      title: pallet.palletCode,
      back,
      prompt: t("scanSlot"),
      scan: (locationCode) => move(pallet, back, { locationCode }),
    },
    slot
      ? el("section.card", el("small", t("suggested")), el("p.big", placeName(slot)), hint())
      : el("p.warning", blockMessage),
    slot?.sharedOverflow && overflowWarning(),
    slot && !slot.sharedOverflow && withReason(t("suggestionBlocked"), block),
    palletCard(pallet),
  );
}

export function reportBlocked(place = null) {
  async function scan(code) {
    reportBlocked(); // The slot before must not stay on the screen if this code is refused.
    const { location } = await lookUp(code);
    if (!location) throw refuse("notASlot", { code });
    reportBlocked(location);
  }
  const report = (body) => reportSlot(place, body).then(() => reportBlocked());
  standAt("reportBlocked");
  scanning(
    { title: t("reportBlocked"), back: site.home, prompt: t("scanBlocked"), scan },
    place && slotCard(place, Object.assign(withReason(t("reportBlocked"), report), { open: true })),
  );
}
