// Paying an order or its freight, from the balance or through a provider.
import { KNOWN, button, el, isSignedIn, t } from "../phone/shell.js";
import { ask, label } from "./client.js";
import { bar, card, countdown, empty, fen, money, note, options, section, sure, when } from "./parts.js";
import { forBuyers, here, link, notify, page, refresh, whileShown, write } from "./router.js";

const AWAITED = `${KNOWN}payment`;
const CHECK_EVERY_MS = 4000;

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

/** The address of the payment that the buyer left for a provider's page, once. */
export function awaitedPayment() {
  const address = isSignedIn() && localStorage.getItem(AWAITED);
  localStorage.removeItem(AWAITED);
  return address || "";
}

/** Those that a browser can use. */
export const methods = async () => (await ask("payment-methods")).filter(({ method }) => method !== "wechat_mini");

function methodChoice(offered, wallet, amount) {
  const enough = fen(wallet.balance) >= fen(amount) && !fen(wallet.owed) && !wallet.held_until;
  const usable = offered.filter(({ method }) => (method === "balance" ? enough : fen(amount) > 0));
  const available = note(t("available", { amount: money(wallet.balance) }));
  const choice = options(usable.map(({ method, name }) => [method, name, method === "balance" && available]));
  const short = fen(wallet.owed)
    ? t("owed", { amount: money(wallet.owed) })
    : t(wallet.held_until ? "heldUntil" : "short", { amount: money(wallet.balance), time: when(wallet.held_until) });
  const warning = !enough && fen(amount) > 0 && [el("p.warning", short), !wallet.held_until && link("a.button", "top-up", t("topUp"))];
  return { choice, node: section(t("payWith"), choice, warning) };
}

async function pay(purpose, id) {
  if (!Object.hasOwn(PAYABLE, purpose)) return null;
  const { route, read, after } = PAYABLE[purpose];
  const [row, wallet, offered] = await Promise.all([ask(`${route}/${id}`), ask("wallet"), methods()]);
  if (row.status !== "unpaid") return after(row);
  const { amount, until, number } = read(row);
  const { choice, node } = methodChoice(offered, wallet, amount);
  const send = () => {
    const method = choice.value() ?? "balance";
    const then = method === "balance" ? { next: after(row), done: t("paid") } : { next: "cashier/{payment.id}" };
    return write(`${route}/${id}/pay`, { method }, then);
  };
  const disabled = !choice.value() && fen(amount) > 0;
  const question = t("cancelSure");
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
    purpose !== "farm_output_freight" && sure("button.quiet", t("cancelOrder"), question, `${route}/${id}/cancel`),
    bar(Object.assign(button("button.primary", t("payAmount", { amount: money(amount) }), send), { disabled })),
  );
}

const openChecks = {};

async function cashier(id) {
  // The timer and "I have paid" share a check that is still open.
  const check = () => (openChecks[id] ??= ask(`payments/${id}/check`, {}).finally(() => delete openChecks[id]));
  const payment = await check();
  const isTopUp = payment.purpose === "top_up";
  const source = isTopUp ? "wallet" : `pay/${payment.purpose}/${payment.source_id}`;
  const title = label("payment_method", payment.method);
  const goOn = link("a.button", source, t("goOn"));
  if (payment.status === "succeeded" && payment.accepted) {
    notify(t("paid"));
    return source;
  }
  if (payment.status === "succeeded") return page(title, empty(t("paidLate"), goOn));
  if (payment.status !== "pending") return page(title, empty(t("paymentClosed"), goOn));
  const { redirect_url, qr_image } = await ask(`payments/${id}/launch`, {});
  const leave = () => {
    localStorage.setItem(AWAITED, here());
    location.href = redirect_url;
  };
  const node = el(
    "section.card.center",
    el("span.price.big", money(payment.amount)),
    qr_image && [Object.assign(el("img.code"), { src: qr_image, alt: title }), el("p", t("scanToPay"))],
    redirect_url && button("button.primary", t("openCashier"), leave),
    note(t("waitingForPayment")),
  );
  whileShown(node, CHECK_EVERY_MS, () =>
    check().then(
      ({ status }) => status !== "pending" && node.isConnected && refresh(),
      () => {},
    ),
  );
  return page(
    title,
    node,
    card(button("button", t("havePaid"), refresh), link("a.button", isTopUp ? "top-up" : source, t("otherMethod"))),
  );
}

forBuyers({ pay, cashier });
