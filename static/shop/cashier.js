// One online payment: opening it at its provider, and waiting for the money.
import { button, el, KNOWN, say, t } from "../phone/shell.js";
import { ask, withQuery } from "./client.js";
import { card, empty, money, note } from "./parts.js";
import { forBuyers, go, link, notify, page, refresh, varied, whileShown } from "./router.js";
import { askWeChat, forgetPayer, openSheet, payer, signInWays } from "./wechat.js";

const CHECK_EVERY_MS = 4000;
const AFTER_TOP_UP = `${KNOWN}afterTopUp`;
const openChecks = {};

/** The timer and "I have paid" share a check that is still open. */
function check(id) {
  openChecks[id] ??= ask(`payments/${id}/check`, {}).finally(() => delete openChecks[id]);
  return openChecks[id];
}

/** Where a top-up leads. A provider's page returns to an address without it, so it is kept for this one payment. */
function afterTopUp(id, next) {
  if (next) localStorage.setItem(AFTER_TOP_UP, JSON.stringify({ [id]: next }));
  return JSON.parse(localStorage.getItem(AFTER_TOP_UP))?.[id] ?? "";
}

/** The part of the screen that opens the payment. A provider's link lasts minutes, so it is fetched for each try. */
function launcher(payment, payAgain) {
  const isCode = payment.method.endsWith("_qr");
  const node = el("div.stack.center");
  const show = (...content) => node.replaceChildren(...content.filter(Boolean));
  const offer = (problem = "") =>
    show(problem && el("p.warning", problem), button("button.primary", t("openCashier"), launch));

  function showCode({ qr_image, expires_in }) {
    const image = Object.assign(el("img.code"), { src: qr_image, alt: t("qrCode") });
    show(image, el("p", t(payment.method === "wechat_qr" ? "scanWithWeChat" : "scanWithAlipay")));
    const staleAt = Date.now() + (expires_in - 60) * 1000;
    whileShown(image, CHECK_EVERY_MS, () => Date.now() > staleAt && launch());
  }

  async function showSheet(call) {
    show(el("p", t("finishInWeChat")));
    const outcome = await openSheet(call);
    if (!node.isConnected) return;
    if (outcome === "ok") return refresh();
    if (outcome !== "cancel") forgetPayer();
    offer(t(outcome === "cancel" ? "sheetClosed" : "sheetFailed"));
  }

  async function launch({ mayLeave = true } = {}) {
    show(el("p", t("loading")));
    try {
      if (payment.method === "wechat_jsapi" && !payer() && (await signInWays()).wechat) {
        return await askWeChat({ purpose: "payer", next: varied({ start: 1 }), otherwise: varied({ start: "" }) });
      }
      const opened = await ask(`payments/${payment.id}/launch`, { payer: payer() });
      if (!node.isConnected) return;
      if (opened.qr_image) return showCode(opened);
      if (opened.jsapi) return void showSheet(opened.jsapi);
      offer();
      if (mayLeave) location.href = opened.redirect_url;
    } catch (error) {
      if (error.code === "ILLEGAL_STATE") return refresh();
      if (error.code === "PAYER_UNKNOWN") forgetPayer();
      if (!["PAYMENT_CLOSED", "TOO_LITTLE_TIME"].includes(error.code)) return offer(error.message);
      await go(payAgain);
      say(false, error.message);
    }
  }

  offer();
  return { node, isCode, launch };
}

/** The buyer may just have paid, so this must not look like a failure. */
function unheard() {
  const node = empty(t("outcomeUnknown"), button("button.primary", t("lookAgain"), refresh));
  whileShown(node, CHECK_EVERY_MS, refresh);
  return page(t("payTitle"), node);
}

async function cashier(id, { start = "", next = "" }) {
  const payment = await check(id).catch((error) => (error.status ? Promise.reject(error) : null));
  if (!payment) return unheard();
  const isTopUp = payment.purpose === "top_up";
  const order = isTopUp ? afterTopUp(id, next) : `pay/${payment.purpose}/${payment.source_id}`;
  const payAgain = isTopUp ? withQuery("top-up", { amount: payment.amount, next: order }) : order;
  const title = t(payment.method.startsWith("wechat") ? "wechatPay" : "alipay");
  if (payment.status === "succeeded" && payment.accepted) {
    notify(t(isTopUp ? "toppedUp" : "paid"));
    return order || "wallet";
  }
  if (payment.status !== "pending") {
    const outcome = t(payment.status === "succeeded" ? "paidLate" : "paymentClosed");
    return page(title, empty(outcome, link("a.button", order || "wallet", t("goOn"))));
  }

  const { node, isCode, launch } = launcher(payment, payAgain);
  if (start || isCode) {
    // Once, so that coming back from the provider does not send the buyer there again.
    history.replaceState(history.state, "", `#/${varied({ start: "" })}`);
    setTimeout(() => node.isConnected && launch({ mayLeave: Boolean(start) }));
  }
  const hasEnded = async () => (await check(id)).status !== "pending";
  whileShown(node, CHECK_EVERY_MS, async () => (await hasEnded().catch(() => false)) && node.isConnected && refresh());
  const havePaid = async () => ((await hasEnded()) ? refresh() : say(false, t("nothingArrived")));
  return page(
    title,
    el("section.card.center", el("span.price.big", money(payment.amount)), node, note(t("waitingForPayment"))),
    card(button("button", t("havePaid"), havePaid), link("a.button", payAgain, t("otherMethod"))),
  );
}

forBuyers({ cashier });
