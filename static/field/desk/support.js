// Customer service: find an order or a buyer, and see how things stand.
import { button, el, form, show, t } from "../../phone/shell.js";
import { beijingTime, book, field, joined, site } from "../site.js";
import { askAddress, askRefund } from "./order_actions.js";
import { fact, group, item, money, pagedRows } from "./parts.js";

const ACTIONS = { refund: ["deskRefund", askRefund], address: ["deskAddress", askAddress] };

const time = (moment) => moment && beijingTime(moment);
const goodsOf = (line) => `${line.goods} × ${line.quantity} ${line.unit_code}`;

function orderRows(query, back) {
  const draw = (order) =>
    item(
      order.lines.map(goodsOf).join("; "),
      [joined(order.status_label, money(order.pay_amount), time(order.created_at)), order.order_no],
      () => openOrder(order.id, back),
    );
  return pagedRows("orders", query, draw);
}

async function find(q = "") {
  const here = () => find(q);
  const seesBuyers = site.me.permissions.includes("accounts.view_user");
  const drawBuyer = (buyer) =>
    item(buyer.name || buyer.username, [joined(buyer.username, buyer.phone)], () => openBuyer(buyer.id, here));
  const buyers = q && seesBuyers ? await pagedRows("buyers", { q }, drawBuyer) : [];
  const orders = await orderRows({ q }, here);
  const box = { label: t(seesBuyers ? "deskFindAny" : "deskFindOrder"), type: "search", maxLength: 150, value: q };
  show(
    { title: t("deskSupport"), back: site.home },
    form({ q: box }, t("deskFind"), (typed) => find(typed.q?.trim())),
    group("deskBuyers", buyers),
    group(q ? "deskOrders" : "deskLatest", orders),
    !buyers.length && !orders.length && el("p", t(q ? "deskNoMatch" : "deskNoOrders")),
  );
}

function orderCard(order) {
  const amount = (word, value) => Number(value) > 0 && fact(word, money(value));
  return el(
    "section.card",
    el("p.big", order.status_label),
    el("p", el("small", joined(order.order_no, order.merchant))),
    order.lines.map((line) => el("p", el("strong", goodsOf(line)), el("small", money(line.paid_amount)))),
    fact("deskAmount", money(order.pay_amount)),
    amount("deskFreight", order.freight_amount),
    amount("deskRefunded", order.refunded_amount),
    fact("deskPaidAt", time(order.paid_at)),
    order.status === "pending_shipment" && fact("deskShipBy", time(order.ship_due_at)),
    fact("deskShippedAt", joined(time(order.shipped_at), order.carrier, order.tracking_no)),
    fact("deskReceivedAt", time(order.received_at)),
  );
}

const receiverFact = (name, phone, address) => fact("deskReceiver", `${name} ${phone}\n${address}`);

const receiverCard = ({ name, phone, address, note }) =>
  el("section.card", receiverFact(name, phone, address), fact("deskBuyersNote", note));

const deliveryCard = (delivery) =>
  el(
    "section.card",
    el("p", el("strong", joined(delivery.goods_name, delivery.status_label)), el("small", delivery.fulfillment_no)),
    delivery.receiver_name && receiverFact(delivery.receiver_name, delivery.receiver_phone, delivery.receiver_address),
    delivery.packages.map((parcel) => el("p", joined(parcel.status_label, parcel.carrier, parcel.tracking_no))),
  );

function waitingCard(request, back) {
  const withdraw = async () => {
    const label = `${t("deskWithdraw")}: ${request.approval_no}`;
    await book(`approvals/${request.id}/withdraw`, {}, label, { told: () => t("deskWithdrawn") });
    await back();
  };
  return el(
    "section.card",
    el("p.warning", t("deskAddressWaits")),
    request.sentences.map((sentence) => el("p", sentence)),
    el("p", el("small", joined(request.approval_no, request.requested_by, time(request.created_at)))),
    request.can_withdraw && button("button", t("deskWithdraw"), withdraw),
  );
}

const afterSaleCard = (request) =>
  el(
    "section.card",
    el("p", el("strong", joined(request.status_label, money(request.amount)))),
    el("p", request.reason, el("small", joined(request.after_sale_no, time(request.created_at)))),
  );

async function openOrder(id, back) {
  const order = await field(`orders/${id}`);
  const here = () => openOrder(id, back);
  const offer = ([word, ask]) => button("button", t(word), () => ask(order, here));
  show(
    { title: t("deskOrder"), back },
    orderCard(order),
    order.receiver && receiverCard(order.receiver),
    order.waiting_address && waitingCard(order.waiting_address, here),
    group("deskDeliveries", order.deliveries.map(deliveryCard)),
    group("deskAfterSales", order.after_sales.map(afterSaleCard)),
    order.actions.map((name) => offer(ACTIONS[name])),
    order.buyer_id && button("button", t("deskSeeBuyer"), () => openBuyer(order.buyer_id, here)),
  );
}

const noteCard = (note) =>
  el("section.card", el("p", note.text, el("small", joined(note.author, time(note.created_at)))));

async function openBuyer(id, back) {
  const buyer = await field(`buyers/${id}`);
  const here = () => openBuyer(id, back);
  const orders = site.me.permissions.includes("orders.view_order") ? await orderRows({ buyer_id: id }, here) : [];
  const write = async (typed) => {
    await book(`buyers/${id}/notes`, typed, `${t("deskNote")}: ${buyer.username}`, { told: () => t("deskNoted") });
    await here();
  };
  const text = { label: t("deskNoteLabel"), rows: 2, maxLength: 1000, required: true };
  show(
    { title: t("deskBuyer"), back },
    el(
      "section.card",
      el("p", el("strong", buyer.name || buyer.username), el("small", joined(buyer.username, buyer.phone))),
      fact("deskJoined", time(buyer.date_joined)),
    ),
    !buyer.is_active && el("p.warning", t("deskDisabled")),
    buyer.can_note && form({ text }, t("deskNote"), write),
    group("deskNotes", buyer.notes.map(noteCard)),
    group("deskOrders", orders),
  );
}

export default [{ perm: "orders.view_order", label: "deskSupport", open: find }];
