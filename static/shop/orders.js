// Orders.
import { el, t } from "../phone/shell.js";
import { receiver } from "./addresses.js";
import { amounts } from "./checkout.js";
import { all, ask, label, withQuery } from "./client.js";
import { deliveryCard, parcelCards, unsentLots } from "./deliveries.js";
import { receiveButton } from "./parcels.js";
import { buttons, card, empty, facts, headline, lineRow, money, note, paged, section, split, sure, switcher, tag, when } from "./parts.js";
import { openRecalls, recallCards, recallMark } from "./recalls.js";
import { refundCard } from "./refunds.js";
import { forBuyers, link, page } from "./router.js";

// These kinds of order have a screen of their own: its route in the API, and its address.
const OWN_SCREEN = {
  cloud_primary: ["cloud/purchases", "purchase"],
  land: ["land-orders", "right/land"],
  adoption: ["adoption-orders", "right/adoption"],
};

const STAGES = { "": "allStages", to_pay: "toPayTab", to_ship: "toShipTab", to_receive: "toReceiveTab" };

export const stageLinks = () =>
  Object.entries(STAGES).map(([stage, words]) => [stage ? `orders?stage=${stage}` : "orders", t(words), stage]);

export function orderTabs(current) {
  const tabs = { orders: t("allOrders"), purchases: t("purchases"), holdings: t("holdings") };
  return switcher(
    "nav.switch",
    Object.entries(tabs).map(([name, text]) => [name, text, name === current]),
  );
}

const isTroubled = ({ goods_status }) => ["lost", "returned"].includes(goods_status);

/** An order counts a refund once it is granted, but a provider may take a while to pay it. */
function standing({ status, goods_status, refund_on_its_way }) {
  if (status === "refunded" && refund_on_its_way) return label("after_sale_status", "refunding");
  return goods_status ? label("goods_status", goods_status) : label("order_status", status);
}

const orderCard = (order, recall) =>
  link(
    "a.card",
    `order/${order.id}`,
    split(
      el("h3", OWN_SCREEN[order.business_type] ? label("business_type", order.business_type) : order.merchant_name),
      tag(standing(order), isTroubled(order)),
    ),
    order.refund_status === "pending" && tag(t("refundOpen"), true),
    recallMark(recall),
    order.lines.map(lineRow),
    split(note(when(order.created_at)), el("b", `${t("total")} ${money(order.pay_amount)}`)),
  );

async function orders({ stage = "" }) {
  if (!Object.keys(STAGES).includes(stage)) return "orders";
  const recalls = await openRecalls();
  const [list, { count }] = await Promise.all([
    paged(
      withQuery("orders", { stage }),
      (order) => orderCard(order, recalls.get(order.id)),
      empty(t(stage ? "noneAtStage" : "noOrders")),
    ),
    ask("cloud/purchases?status=awaiting_choice&page_size=1"),
  ]);
  const waiting = link("a.warning", "purchases?status=awaiting_choice", t("choicesWaiting", { count }));
  const stages = switcher("nav.tabs", stageLinks().map(([address, text, own]) => [address, text, own === stage]));
  stages.append(link("a", "refunds", t("afterSalesTab")));
  return page(t("myOrders"), orderTabs("orders"), stages, count > 0 && waiting, list);
}

export const payLink = (groupId) => link("a.button.primary", `pay/order/${groupId}`, t("goPay"));

async function payingWith(groupId) {
  const { orders, pay_amount } = await ask(`group-orders/${groupId}`);
  return orders.length > 1 && t("paidWithOthers", { count: orders.length - 1, amount: money(pay_amount) });
}

async function order(id) {
  const shown = await ask(`orders/${id}`);
  if (OWN_SCREEN[shown.business_type]) {
    const [route, address] = OWN_SCREEN[shown.business_type];
    return `${address}/${(await all(`${route}?order=${id}`)).find(({ order_id }) => order_id === shown.id).id}`;
  }
  const can = (action) => shown.actions.includes(action);
  const waits = shown.status === "pending_shipment" && shown.ship_due_at;
  const [refunds, deliveries] = await Promise.all(
    ["after-sales", "fulfillments"].map((route) => all(`${route}?order_id=${id}`)),
  );
  const replacing = deliveries.some(({ sequence_no, waiting_qty }) => sequence_no > 1 && waiting_qty > 0);
  const promise = shown.goods_status === "lost" ? t("lostIsRefunded") : replacing && t("willBeSentAgain");
  const next = promise || (waits && t(can("cancel_unshipped") ? "shipsLate" : "shipsBy", { time: when(shown.ship_due_at) }));
  const movable = deliveries.find(({ actions }) => actions.includes("address"));
  const moving = deliveries.flatMap(({ packages }) => packages).filter(({ status }) => status === "shipped");
  const appealable = refunds.find(({ can_appeal }) => can_appeal);
  return page(
    t("orderTitle"),
    headline(standing(shown), can("pay") ? await payingWith(shown.group_order_id) : next),
    await recallCards(id),
    appealable && link("a.warning", `refund/${appealable.id}`, t("mayAppeal", { time: when(appealable.appeal_ends_at) })),
    buttons(
      can("cancel_unshipped") &&
        sure("button.primary", t("cancelUnshipped"), t("cancelUnshippedSure"), `orders/${id}/cancel-unshipped`),
      can("refund") && !can("cancel_unshipped") &&
        link("a.button", `ask-refund/${id}`, t(shown.status === "refunded" ? "askFreight" : "askRefund")),
      can("pay") && payLink(shown.group_order_id),
      can("receive") && moving.length === 1 && receiveButton(`orders/${id}`),
      movable && link("a.button", `deliver-to/${movable.id}`, t("changeAddress")),
    ),
    deliveries.map((delivery) => [
      delivery.sequence_no > 1 && [el("h2", t("sentAgain")), deliveryCard(delivery)],
      parcelCards(delivery, moving.length > 1),
    ]),
    receiver(shown),
    section(
      shown.merchant_name,
      shown.lines.map(lineRow),
      deliveries.map(unsentLots),
      amounts(shown, [t("refunded"), !shown.refund_on_its_way && shown.refunded_amount > 0 && money(shown.refunded_amount)]),
    ),
    refunds.map(refundCard),
    card(
      facts(
        [t("orderNo"), shown.order_no],
        [t("orderedAt"), when(shown.created_at)],
        [t("refundUntil"), when(shown.after_sale_ends_at)],
        [t("yourNote"), shown.note],
      ),
    ),
  );
}

forBuyers({ orders, order });
