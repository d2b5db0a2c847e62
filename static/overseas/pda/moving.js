// Putting pallets away and moving them: the pallet, then the slot in which it now stands.
import { scanning } from "../../phone/scanner.js";
import { el, Refusal, t } from "../../phone/shell.js";
import { overflowWarning, palletCard, placeName, slotCard } from "./cards.js";
import { ask, book, item, listed, lookUp, refuse, scannedPallet, site, standAt, withReason } from "./site.js";

/** @typedef {{ title: string, show: () => any }} Start The screen at which a move began, and to which it returns. */

/** @param {Start} from */
export async function startMove(code, from) {
  const pallet = await scannedPallet(code);
  if (!pallet.canMove) throw new Refusal({ message: pallet.blockMessage });
  await chooseSlot(pallet, from);
  return t("nowTheSlot", { code });
}

/** @param {Start} from */
const palletPrompt = (from, ...content) =>
  scanning(
    { title: from.title, back: site.home, prompt: t("scanPallet"), scan: (code) => startMove(code, from) },
    content,
  );

export async function putAway() {
  const from = { title: t("putAway"), show: putAway };
  const waiting = await listed("pallets", { locationType: "VIRTUAL" });
  const entry = ({ palletCode, blockMessage }) => item(palletCode, blockMessage, () => startMove(palletCode, from));
  standAt("putAway");
  palletPrompt(from, waiting.length ? waiting.map(entry) : el("p", t("nothingWaits")));
}

export function choosePallet() {
  standAt("move");
  palletPrompt({ title: t("move"), show: choosePallet });
}

async function warnOfOverflow() {
  const warehouses = await ask("warehouses");
  site.overflow = warehouses.find(({ id }) => id === site.id).overflow;
  document.getElementById("screen").prepend(overflowWarning());
}

/** However it ends, the next scan is a pallet again: a slot must never go to a pallet that was left behind. */
async function move(pallet, from, body) {
  const { id, palletCode, palletVersion } = pallet;
  const told = ({ statusLabel, target }) => `${statusLabel}: ${palletCode} → ${placeName(target)}`;
  const advice = () => t("palletAgain");
  palletPrompt(from);
  let moved;
  try {
    moved = await book(`pallets/${id}/move`, { ...body, palletVersion }, `${palletCode} → ${body.locationCode}`, {
      told,
      advice,
    });
  } catch (error) {
    const override = ({ reason }) => move(pallet, from, { locationCode: "A0", override: true, reason });
    if (error.code === "NORMAL_AVAILABLE" && site.canOverride)
      palletPrompt(from, palletCard(pallet, withReason(t("override"), override)));
    else if (error.status === 409) await from.show();
    throw error;
  }
  await from.show();
  if (moved.target.sharedOverflow) await warnOfOverflow();
}

const reportSlot = (slot, body) =>
  book(`locations/${slot.id}/report-blocked`, body, `${t("reportBlocked")}: ${slot.locationCode}`, {
    told: () => t("blockedReported", { code: slot.locationCode }),
  });

async function chooseSlot(pallet, from) {
  const [{ location: slot, blockMessage }] = await ask(`warehouses/${site.id}/suggestions`, { palletIds: [pallet.id] });
  const block = (body) => reportSlot(slot, body).then(() => chooseSlot(pallet, from));
  const hint = () => (slot.sharedOverflow ? t("noFreeSlot") : slot.zoneCode);
  scanning(
    {
      title: pallet.palletCode,
      back: from.show,
      prompt: t("scanSlot"),
      scan: (locationCode) => move(pallet, from, { locationCode }),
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
