// A flash purchase: choosing what becomes of the goods, and picking them up.
import { button, el, t } from "../phone/shell.js";
import { all, ask, label, withQuery } from "./client.js";
import { freightLink, freightScreen, parcelCards } from "./deliveries.js";
import { confirmed } from "./dialogs.js";
import { orderTabs, payLink } from "./orders.js";
import {
  bar,
  buttons,
  card,
  countdown,
  empty,
  facts,
  fen,
  headline,
  lineRow,
  lotNote,
  money,
  note,
  options,
  paged,
  section,
  split,
  sure,
  tag,
  traceLink,
  when,
  yuan,
} from "./parts.js";
import { openRecalls, recallCards, recallMark } from "./recalls.js";
import { refundCard } from "./refunds.js";
import { forBuyers, link, page, write } from "./router.js";
import { statements } from "./sales.js";

// What is left after a refund, since that is what a choice, a pickup and a holding are about.
const goods = ({ goods, purchase_unit_price, purchase_qty, net_qty, primary_refund_qty }) => [
  lineRow({ goods, unit_price: purchase_unit_price, quantity: net_qty > 0 ? net_qty : purchase_qty }),
  net_qty > 0 &&
    primary_refund_qty > 0 &&
    note(t("boughtAndRefunded", { bought: purchase_qty, count: primary_refund_qty, unit: goods.unit_code })),
];
// A pickup's own status also tells whether it is begun or overdue.
const status = ({ status, goods_status }) =>
  goods_status && goods_status !== "awaiting_pickup"
    ? label("goods_status", goods_status)
    : label("purchase_status", status);

async function purchases(query) {
  const recalls = await openRecalls();
  const draw = (purchase) =>
    link(
      "a.card",
      `purchase/${purchase.id}`,
      split(note(when(purchase.created_at)), tag(status(purchase), ["lost", "returned"].includes(purchase.goods_status))),
      recallMark(recalls.get(purchase.order_id)),
      goods(purchase),
    );
  const nothing = empty(t("noPurchases"));
  return page(t("purchases"), orderTabs("purchases"), await paged(withQuery("cloud/purchases", query), draw, nothing));
}

const choose = (purchase, disposition, more) =>
  write(
    `cloud/purchases/${purchase.id}/choice`,
    { disposition, choice_version: purchase.choice_version, expected_qty: purchase.net_qty, ...more },
    { next: `purchase/${purchase.id}`, answers: `cloud/purchases/${purchase.id}` },
  );

async function choosing(purchase) {
  const meaning = {
    shipping: t("wayShipping"),
    pickup: t("wayPickup", { days: purchase.pickup_days }),
    consign: t("wayConsign", { amount: money(purchase.worst_case_payout) }),
  };
  const way = options(purchase.choices.map((kind) => [kind, el("b", label("disposition", kind)), note(meaning[kind])]));
  const figures = { count: purchase.net_qty, unit: purchase.goods.unit_code, amount: money(purchase.worst_case_payout) };
  const proceed = async () => {
    if (way.value() !== "consign")
      location.hash = `#/${way.value() === "pickup" ? "pickup-point" : "ship"}/${purchase.id}`;
    else if (await confirmed(t("consignSure", figures), label("disposition", "consign"))) return choose(purchase, "consign");
  };
  return section(
    t("whatNext"),
    await countdown("chooseWithin", purchase.choice_deadline_at),
    way,
    button("button.primary", t("confirmChoice"), proceed),
  );
}

async function purchase(id) {
  const shown = await ask(`cloud/purchases/${id}`);
  const waits = shown.status === "consign_pending" && t("consignWaits");
  const freight = shown.freight_status === "paid" ? fen(shown.freight_amount) : 0;
  return page(
    t("purchases"),
    headline(status(shown), waits),
    shown.may_be_recalled && (await recallCards(shown.order_id)),
    buttons(
      shown.status === "unpaid" && payLink(shown.group_order.id),
      shown.freight_due &&
        freightLink("farm_cloud_freight", shown.current_freight_order_id, shown.freight_due),
      shown.holding_id && link("a.button.primary", `holding/${shown.holding_id}`, t("seeHolding")),
      shown.pickup_id && link("a.button.primary", `pickup/${shown.pickup_id}`, t("seePickup")),
      shown.fulfillment_id && link("a.button.primary", `delivery/${shown.fulfillment_id}`, t("follow")),
    ),
    shown.choices.length > 0 && (await choosing(shown)),
    shown.fulfillment_id && parcelCards(await ask(`fulfillments/${shown.fulfillment_id}`), false),
    card(
      goods(shown),
      facts(
        [t("goodsAmount"), money(shown.principal_amount)],
        [t("freight"), freight > 0 && money(yuan(freight))],
        [t("total"), el("b", money(yuan(fen(shown.principal_amount) + freight)))],
        [t("orderNo"), shown.order_no],
        [t("orderedAt"), when(shown.created_at)],
      ),
    ),
    shown.after_sale_ids.length > 0 && (await all(`after-sales?order_id=${shown.order_id}`)).map(refundCard),
    el("details", el("summary", t(shown.primary_refund_qty > 0 ? "termsBeforeRefund" : "agreedTerms")), statements(shown.confirmation)),
    shown.refundable_qty > 0 &&
      link("a.button", `ask-refund/${shown.order_id}`, t("askRefund")),
  );
}

async function ship(id, query) {
  const { choice_version } = await ask(`cloud/purchases/${id}`);
  const route = `cloud/purchases/${id}`;
  return freightScreen(route, query, (body) =>
    write(`${route}/freight-orders`, { ...body, choice_version }, { next: "pay/farm_cloud_freight/{id}" }),
  );
}

const place = (point) => [
  el("b", point.name),
  note(point.address),
  note(point.business_hours_text),
];

async function pickupPoint(id) {
  const shown = await ask(`cloud/purchases/${id}`);
  if (!shown.choices.includes("pickup")) return `purchase/${id}`;
  const point = options(shown.pickup_points.map((each) => [each.id, place(each)]));
  return page(
    t("choosePoint"),
    card(point),
    bar(button("button.primary", t("pickUpHere"), () => choose(shown, "pickup", { pickup_point_id: point.value() }))),
  );
}

async function voucher(id) {
  const { qr_code, voucher_code } = await ask(`cloud/pickups/${id}/voucher`);
  const question = t("reissueSure");
  return el(
    "section.card.center",
    Object.assign(el("img.code"), { src: qr_code, alt: t("voucher") }),
    el("h2", voucher_code),
    note(t("voucherCare")),
    sure("button.quiet", t("reissue"), question, `cloud/pickups/${id}/reissue`),
  );
}

async function pickup(id) {
  const shown = await ask(`cloud/pickups/${id}`);
  const overdue = shown.actions.includes("ship");
  const units = (count) => count > 0 && `${count} ${shown.goods.unit_code}`;
  return page(
    t("voucher"),
    headline(label("pickup_status", shown.status), overdue && t("overdue")),
    overdue && link("a.button.primary", `ship/${shown.purchase_id}`, t("shipRest")),
    shown.actions.includes("voucher") && (await voucher(id)),
    section(
      shown.goods.product_name,
      facts(
        [t("toCollect"), units(shown.remaining_qty)],
        [t("collected"), units(shown.verified_qty)],
        [t("collectBy"), when(shown.expires_at)],
      ),
      lotNote(shown.lot),
      traceLink(shown.trace_url),
    ),
    card(el("div", place(shown.pickup_point))),
    link("a.button", `purchase/${shown.purchase_id}`, t("seeOrder")),
  );
}

forBuyers({ purchases, purchase, ship, "pickup-point": pickupPoint, pickup });
