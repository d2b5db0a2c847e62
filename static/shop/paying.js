// Choosing how to pay an order or its freight.
import { button, el, t } from "../phone/shell.js";
import { ask, withQuery } from "./client.js";
import { bar, countdown, fen, money, note, options, section, sure, when, yuan } from "./parts.js";
import { forBuyers, here, link, page, write } from "./router.js";

const freight = (row) => ({ amount: row.freight_amount, until: row.expired_at, number: row.freight_order_no });
const PAYABLE = {
  order: {
    route: "group-orders",
    read: (row) => ({ amount: row.pay_amount, until: row.expires_at, number: row.group_order_no }),
    after: ({ orders }) => (orders.length > 1 ? "orders" : `order/${orders[0].id}`),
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
export async function onlineMethods() {
  const online = (await ask("payment-methods?for=browser")).filter(isOnline);
  const others = online.length ? [] : (await ask("payment-methods")).map(({ method }) => method);
  const best = Object.keys(WORKS_IN).find((method) => others.includes(method));
  return { online, elsewhere: best && t(WORKS_IN[best]) };
}

function whyNotBalance(wallet, amount) {
  if (fen(wallet.owed)) return t("owed", { amount: money(wallet.owed) });
  if (wallet.held_until) return t("heldUntil", { time: when(wallet.held_until) });
  return fen(wallet.balance) < fen(amount) && t("short", { amount: money(wallet.balance) });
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
  const [row, wallet, methods] = await Promise.all([ask(`${route}/${id}`), ask("wallet"), onlineMethods()]);
  if (row.status !== "unpaid") return after(row);
  const { amount, until, number } = read(row);
  const { choice, node } = methodChoice(methods, wallet, amount);
  const send = () => {
    const method = choice.value();
    const then =
      method === "balance" ? { next: after(row), done: t("paid") } : { next: "cashier/{payment.id}?start=1" };
    return write(`${route}/${id}/pay`, { method }, then);
  };
  const disabled = !choice.value();
  return page(
    t("payTitle"),
    el(
      "section.card.center",
      note(purpose === "order" ? t("toPay") : t("freight")),
      el("span.price.big", money(amount)),
      note(number),
    ),
    await countdown("payWithin", until),
    node,
    purpose !== "farm_output_freight" &&
      sure("button.quiet", t("cancelOrder"), t("cancelSure"), `${route}/${id}/cancel`),
    bar(Object.assign(button("button.primary", t("payAmount", { amount: money(amount) }), send), { disabled })),
  );
}

forBuyers({ pay });
