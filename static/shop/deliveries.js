// Deliveries of every kind of order: the address, the freight and the parcels.
import { button, el, form, t } from "../phone/shell.js";
import { addressChoice, receiver } from "./addresses.js";
import { quoted } from "./checkout.js";
import { ask } from "./client.js";
import { parcelCard, receiveButton } from "./parcels.js";
import {
  bar,
  buttons,
  empty,
  facts,
  headline,
  lotNote,
  money,
  note,
  paged,
  price,
  section,
  split,
  tag,
  when,
} from "./parts.js";
import { forBuyers, link, page, write } from "./router.js";

/** A harvest is shown in the unit that its plan promised. */
const unitOf = (delivery) => delivery.shown_unit ?? { name: delivery.unit_name, per_unit: 1 };
const scaled = (quantity, factor) => Number((quantity * factor).toFixed(3));
const amount = (delivery, quantity) => `${scaled(quantity, unitOf(delivery).per_unit)} ${unitOf(delivery).name}`;
const itemLine = (delivery, item, quantity) =>
  `${item.goods_name} × ${delivery.shown_unit ? amount(delivery, quantity) : `${Number(quantity)} ${item.unit_name}`}`;
const parcelsOf = (delivery) => delivery.packages.filter(({ status }) => status !== "cancelled");

export const freightLink = (purpose, id, due) =>
  link("a.button.primary", `pay/${purpose}/${id}`, t("payFreight", { amount: money(due) }));

/** Choose an address, see what `route` quotes for it, and `confirm` both. */
export async function freightScreen(route, query, confirm) {
  const address = await addressChoice(query);
  const quote = address.id && (await quoted(`${route}/freight-quote`, { address_id: address.id }));
  const title = t("confirmAddress");
  if (!quote || quote.refusal) return page(title, address.node, quote && el("p.warning", quote.refusal));
  const due =
    quote.freight_amount > 0
      ? el("div", note(t("freight")), price(quote.freight_amount))
      : el("b.gain", t("noFreight"));
  const send = () => confirm({ address_id: address.id, quote_hash: quote.quote_hash });
  return page(title, address.node, bar(due, button("button.primary", t("sendHere"), send)));
}

const deliverTo = (id, query) =>
  freightScreen(`fulfillments/${id}`, query, (body) =>
    write(`fulfillments/${id}/address`, body, { next: `delivery/${id}` }),
  );

export const deliveryCard = (delivery) =>
  link(
    "a.card",
    `delivery/${delivery.id}`,
    split(
      el("h3", `${delivery.goods_name} ${amount(delivery, delivery.planned_qty)}`),
      tag(delivery.status_label, delivery.status === "after_sale"),
    ),
    delivery.returned_qty > 0 && note(t("notArrived", { quantity: amount(delivery, delivery.returned_qty) })),
    note(`${when(delivery.created_at)} · ${delivery.fulfillment_no}`),
  );

async function deliveries() {
  const nothing = empty(t("noDeliveries"));
  return page(t("deliveries"), await paged("fulfillments", deliveryCard, nothing));
}

/** A card for each of a delivery's parcels. With `receivable`, each that is on its way has its own button. */
export const parcelCards = (delivery, receivable = true) =>
  parcelsOf(delivery).map((parcel) =>
    parcelCard(
      { ...parcel, is_refunded: delivery.refunded_qty >= Number(delivery.planned_qty) },
      amount(delivery, parcel.quantity),
      (item) => itemLine(delivery, item, item.quantity),
      receivable && parcel.status === "shipped" && receiveButton(`packages/${parcel.id}`),
    ),
  );

/** The lots of what is not sent yet. Those of the rest are on their parcels. */
export const unsentLots = (delivery) =>
  delivery.items
    .filter(({ waiting_qty }) => waiting_qty > 0)
    .map((item) => lotNote(item.lot, itemLine(delivery, item, item.waiting_qty)));

function splitting(delivery) {
  const { name, per_unit } = unitOf(delivery);
  const step = delivery.whole_units ? 1 : 0.001 * Math.max(1, per_unit);
  const quantity = {
    label: `${t("quantity")} (${name})`,
    required: true,
    type: "number",
    min: step,
    step,
  };
  const send = ({ quantity }) =>
    write(`fulfillments/${delivery.id}/split`, { quantity: scaled(quantity, 1 / per_unit) }, { next: "deliveries" });
  return el("details", el("summary", t("splitTitle")), note(t("splitCost")), form({ quantity }, t("splitOff"), send));
}

async function delivery(id) {
  const shown = await ask(`fulfillments/${id}`);
  const can = (action) => shown.actions.includes(action);
  const needsAddress = shown.status === "awaiting_address";
  const due = shown.freight_order?.status === "unpaid" && shown.freight_order;
  const mustAct = needsAddress || (shown.status === "awaiting_freight" && !due);
  const whole = can("receive") && parcelsOf(shown).length === 1;
  const next = mustAct ? t("needAddress") : shown.status === "pending_dispatch" && t("beingPacked");
  return page(
    t("deliveryTitle"),
    headline(shown.status_label, next),
    buttons(
      can("address") &&
        link(
          mustAct ? "a.button.primary" : "a.button",
          `deliver-to/${id}`,
          mustAct ? t("confirmAddress") : t("changeAddress"),
        ),
      due && freightLink("farm_output_freight", due.id, due.freight_amount),
      whole && receiveButton(`fulfillments/${id}`),
    ),
    parcelCards(shown, !whole),
    receiver(shown),
    section(
      shown.goods_name,
      unsentLots(shown),
      facts(
        [t("quantity"), amount(shown, shown.planned_qty)],
        [t("notSent"), shown.waiting_qty > 0 && amount(shown, shown.waiting_qty)],
        [t("addressBy"), needsAddress && when(shown.address_due_at)],
        [t("deliveryNo"), shown.fulfillment_no],
      ),
    ),
    can("split") && splitting(shown),
    link("a.button", `order/${shown.order_id}`, t("seeOrder")),
  );
}

forBuyers({ deliveries, delivery, "deliver-to": deliverTo });
