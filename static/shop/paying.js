// Choosing how to pay an order or its freight.
import { button, el, t } from "../phone/shell.js";
import { ask, withQuery } from "./client.js";
import { bar, card, countdown, fen, money, note, options, section, split, sure, when, yuan } from "./parts.js";
import { forBuyers, here, link, page, write } from "./router.js";

const freight = (row) => ({ amount: row.freight_amount, until: row.expired_at });
const PAYABLE = {
  order: {
    route: "group-orders",
    read: (row) => ({ amount: row.pay_amount, until: row.expires_at }),
    after: ({ orders }) => (orders.length > 1 ? "orders" : `order/${orders[0].id}`),
  },
  purchase: {
    route: "cloud/purchases",
    read: ({ group_order }) => ({ amount: group_order.pay_amount, until: group_order.expires_at }),
    after: (row) => `purchase/${row.id}`,
  },
  farm_cloud_freight: { route: "cloud/freight-orders", read: freight, after: (row) => `purchase/${row.purchase_id}` },
  farm_output_freight: {
    route: "farm/freight-orders",
    read: freight,
    after: (row) => `delivery/${row.fulfillment_id}`,
  },
};
const WORKS_IN = {
  wechat_jsapi: "inWeChat",
  wechat_h5: "inBrowser",
  alipay_wap: "inBrowser",
  alipay_qr: "inBrowser",
  wechat_qr: "onComputer",
};

const isOnline = ({ method }) => method !== "balance";

/** The online methods that work in this browser. If there is none, `elsewhere` says where one does. */
export async function onlineMethods(known = undefined) {
  const online = known ?? (await ask("payment-methods?for=browser")).filter(isOnline);
  const others = online.length ? [] : (await ask("payment-methods")).map(({ method }) => method);
  const best = Object.keys(WORKS_IN).find((method) => others.includes(method));
  return { online, elsewhere: best && t(WORKS_IN[best]) };
}

function whyNotBalance(wallet, amount) {
  if (fen(wallet.owed)) return t("owed", { amount: money(wallet.owed) });
  if (wallet.held_until) return t("heldUntil", { time: when(wallet.held_until) });
  return fen(wallet.balance) < fen(amount) && t("short", { amount: money(wallet.balance) });
}

/** A warning, if an order could only lapse: the balance is held for days, and no other way to pay is set up. */
export async function whyUnpayable(amount, known = undefined) {
  const wallet = known ?? (await ask("wallet"));
  if (!(wallet.held_until && fen(amount) > 0)) return null;
  const { online, elsewhere } = await onlineMethods();
  return online.length || elsewhere ? null : el("p.warning", t("heldUntil", { time: when(wallet.held_until) }));
}

/** One payment covers all the orders of a checkout, which a buyer who comes from one of them does not expect. */
function ordersPaid({ orders }) {
  const names = (order) => order.lines.map(({ goods, quantity }) => `${goods.product_name} × ${quantity}`).join("、");
  const row = (order) =>
    el(
      "div",
      split(el("h3", order.merchant_name), el("b", money(order.pay_amount))),
      note(names(order)),
      note(order.order_no),
    );
  return card(orders.length > 1 && el("p.sent", t("paidTogether", { count: orders.length })), orders.map(row));
}

const purchasePaid = ({ goods, purchase_qty, order_no }) =>
  card(el("div", el("h3", `${goods.product_name} × ${purchase_qty}`), note(order_no)));

async function parcelPaid({ purchase_id, fulfillment_id, address }) {
  const shown = await ask(purchase_id ? `cloud/purchases/${purchase_id}` : `fulfillments/${fulfillment_id}`);
  return section(
    shown.goods?.product_name ?? shown.goods_name,
    note(`${address.name} ${address.phone}`),
    note(`${address.region} ${address.detail}`),
  );
}

function cancelling(purpose, row, path) {
  if (purpose === "farm_cloud_freight") return sure("button.quiet", t("cancelShipping"), t("cancelShippingSure"), path);
  const count = purpose === "purchase" ? 1 : row.orders?.length;
  if (count > 1) return sure("button.quiet", t("cancelOrders", { count }), t("cancelOrdersSure", { count }), path);
  return count === 1 && sure("button.quiet", t("cancelOrder"), t("cancelSure"), path);
}

function methodChoice({ online, elsewhere }, wallet, amount) {
  const problem = fen(amount) > 0 && whyNotBalance(wallet, amount);
  const balance = ["balance", t("balance"), note(t("available", { amount: money(wallet.balance) }))];
  const others = fen(amount) > 0 ? online.map(({ method, name }) => [method, name]) : [];
  const choice = options(problem ? others : [balance, ...others]);
  const lacking = yuan(fen(amount) + fen(wallet.owed) - fen(wallet.balance));
  const topUp = link("a.button", withQuery("top-up", { amount: lacking, next: here() }), t("topUp"));
  const advice = problem && [
    online.length ? note(problem) : el("p.warning", problem),
    elsewhere && el("p", elsewhere),
    !wallet.held_until && !elsewhere && topUp,
  ];
  return { choice, node: section(t("payWith"), choice, advice) };
}

async function pay(purpose, id) {
  if (!Object.keys(PAYABLE).includes(purpose)) return null;
  const { route, read, after } = PAYABLE[purpose];
  const [row, { wallet, methods: offered }] = await Promise.all([ask(`${route}/${id}`), ask("ways-to-pay")]);
  const online = offered.filter(isOnline);
  if (row.status !== "unpaid") return after(row);
  const { amount, until } = read(row);
  const methods = whyNotBalance(wallet, amount) ? await onlineMethods(online) : { online, elsewhere: "" };
  const { choice, node } = methodChoice(methods, wallet, amount);
  const isGoods = ["order", "purchase"].includes(purpose);
  // A purchase's own route takes only the balance.
  const payable = purpose === "purchase" ? `group-orders/${row.group_order.id}` : `${route}/${id}`;
  const send = () => {
    const method = choice.value();
    if (method !== "balance") return write(`${payable}/pay`, { method }, { next: "cashier/{payment.id}?start=1" });
    return write(`${route}/${id}/pay`, { method }, { next: after(row), done: t("paid"), answers: `${route}/${id}` });
  };
  const describe = { order: ordersPaid, purchase: purchasePaid }[purpose] ?? parcelPaid;
  const disabled = !choice.value();
  return page(
    t("payTitle"),
    el("section.card.center", note(isGoods ? t("toPay") : t("freight")), el("span.price.big", money(amount))),
    await countdown(isGoods ? "payWithin" : "payFreightWithin", until),
    await describe(row),
    node,
    cancelling(purpose, row, `${payable}/cancel`),
    bar(Object.assign(button("button.primary", t("payAmount", { amount: money(amount) }), send), { disabled })),
  );
}

forBuyers({ pay });
