// One parcel: its carrier, its number and its way.
import { el, plainButton, t } from "../phone/dom.js";
import { copyText } from "../tracking/copy.js";
import { buttons, card, facts, lotNote, note, split, sure, tag, traceLink, when } from "./parts.js";
import { notify } from "./router.js";

const STEPS_IN_VIEW = 3;

const step = ({ at, text }) => el("div.entry", note(when(at)), el("p", text));

function way({ state_name, steps }) {
  const earlier = steps.slice(STEPS_IN_VIEW);
  return [
    el("h3", state_name),
    steps.slice(0, STEPS_IN_VIEW).map(step),
    earlier.length > 0 && el("details", el("summary", t("earlierSteps")), el("div.stack", earlier.map(step))),
  ];
}

function numberButtons(parcel, number) {
  const lookUp = { href: parcel.tracking_url, target: "_blank", rel: "noopener noreferrer" };
  return buttons(
    plainButton(t("copyNumber"), async () => (await copyText(number)) && notify(t("numberCopied"))),
    Object.assign(el("a.button", t("lookUpNumber")), lookUp),
  );
}

export const receiveButton = (path) => sure("button.primary", t("receive"), t("receiveSure"), `${path}/receive`);

const receipt = ({ receive_due_at }) =>
  note(receive_due_at ? t("autoReceive", { time: when(receive_due_at) }) : t("receiptWaits"));

/** `parcel` is one of a delivery's `packages`. `contents` sums it up, `itemLine` words an item, `actions` end the card. */
export function parcelCard(parcel, contents, itemLine, ...actions) {
  const number = parcel.tracking_no && el("span", parcel.tracking_no);
  const title = [t("parcel"), contents].filter(Boolean).join(" · ");
  return card(
    split(el("h2", title), tag(parcel.status_label, parcel.status === "returned")),
    parcel.items.map((item) => [note(itemLine(item)), lotNote(item.lot)]),
    facts(
      [t("carrier"), parcel.carrier_name],
      [t("trackingNo"), number],
      [t("shippedAt"), when(parcel.shipped_at)],
      [t("receivedAt"), when(parcel.received_at)],
    ),
    number && numberButtons(parcel, number),
    traceLink(parcel.trace_url),
    parcel.way && way(parcel.way),
    parcel.status === "shipped" && !parcel.is_refunded && receipt(parcel),
    actions,
  );
}
