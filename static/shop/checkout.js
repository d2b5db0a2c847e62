// Confirming a shop order.
import { button, el, t } from "../phone/shell.js";
import { addressChoice } from "./addresses.js";
import { ask } from "./client.js";
import { afterConsent } from "./consent.js";
import { couponText } from "./coupons.js";
import { keepingDraft } from "./memory.js";
import { bar, card, empty, facts, lineRow, money, options, price, section } from "./parts.js";
import { whyUnpayable } from "./paying.js";
import { forBuyers, go, link, page, varied, write } from "./router.js";

const NO_COUPON = "none";
const REMARK = "remark";

export const amounts = (order, ...more) =>
  facts(
    [t("goodsAmount"), money(order.goods_amount)],
    [t("freight"), money(order.freight_amount)],
    [t("coupons"), order.subsidy_amount > 0 && money(`-${order.subsidy_amount}`)],
    [t("total"), el("b", money(order.pay_amount))],
    ...more,
  );

/** A quote, or else the `refusal` that stands in its way. */
export const quoted = (path, body) =>
  ask(path, body).catch((error) =>
    [400, 409].includes(error.status) ? { refusal: error.message } : Promise.reject(error),
  );

/** With the coupon that the buyer chose, while that one applies, and otherwise with the best. */
async function withCoupon(goods, choice) {
  const plain = await quoted("group-orders/quote", goods);
  const chosen = plain.usable_coupons?.find(({ id }) => String(id) === choice)?.id;
  const coupon_id = choice === NO_COUPON ? null : (chosen ?? plain.best_coupon_id ?? null);
  const wanted = { ...goods, coupon_id };
  return { wanted, quote: coupon_id ? await quoted("group-orders/quote", wanted) : plain };
}

async function checkout(query) {
  const title = t("checkoutTitle");
  const toCart = link("a.button", "cart", t("cart"));
  if (!/^\d+x\d+(,\d+x\d+)*$/.test(query.lines ?? "")) return page(title, empty(t("nothingChosen"), toCart));
  const address = await addressChoice(query);
  if (!address.id) return page(title, address.node);
  const lines = query.lines
    .split(",")
    .map((line) => line.split("x"))
    .map(([sku_id, quantity]) => ({ sku_id, quantity }));
  const { wanted, quote } = await withCoupon({ lines, address_id: address.id }, query.coupon);
  if (quote.refusal) return page(title, address.node, empty(quote.refusal, toCart));
  const coupons = [...quote.usable_coupons.map((coupon) => [coupon.id, couponText(coupon)]), [null, t("noCoupon")]];
  const remark = keepingDraft(Object.assign(el("input"), { maxLength: 200 }), REMARK, query.lines);
  const unpayable = await whyUnpayable(quote.pay_amount);
  const order = () => {
    const shown = quote.orders
      .flatMap((part) => part.lines)
      .map(({ sku_id, quantity, keeps_until }) => ({ sku_id, quantity, keeps_until }));
    const seen = { lines: shown, expected_amount: quote.pay_amount };
    const body = { ...wanted, ...seen, note: remark.value, from_cart: Boolean(query.cart) };
    return write("group-orders", body, { next: "pay/order/{id}", draft: REMARK });
  };
  return page(
    title,
    unpayable,
    address.node,
    quote.orders.map((part) => section(part.merchant_name, part.lines.map(lineRow))),
    coupons.length > 1 &&
      section(
        t("coupons"),
        options(coupons, wanted.coupon_id, (coupon) => go(varied({ coupon: coupon ?? NO_COUPON }))),
      ),
    card(el("label", t("remark"), remark), amounts(quote)),
    bar(
      price(quote.pay_amount),
      Object.assign(button("button.primary", t("placeOrder"), order), { disabled: Boolean(unpayable) }),
    ),
  );
}

forBuyers({ checkout: afterConsent(checkout) });
