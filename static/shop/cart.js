// The cart, the checkout and coupons.
import { act, button, el, t } from "../phone/shell.js";
import { addressChoice } from "./addresses.js";
import { all, ask } from "./client.js";
import {
  bar,
  card,
  day,
  empty,
  facts,
  fen,
  goodsRow,
  lineRow,
  money,
  note,
  options,
  paged,
  price,
  section,
  split,
  stepper,
  yuan,
} from "./parts.js";
import { forBuyers, go, here, link, page, varied, write } from "./router.js";

const unticked = new Set();
const canBuy = (line) => line.for_sale && Number(line.stock) >= Number(line.quantity);

function cartLine(line, retotal) {
  const tick = Object.assign(el("input"), {
    type: "checkbox",
    ariaLabel: line.goods.product_name,
    disabled: !canBuy(line),
  });
  tick.checked = canBuy(line) && !unticked.has(line.id);
  tick.onchange = () => {
    if (!unticked.delete(line.id)) unticked.add(line.id);
    retotal();
  };
  const onchange = (quantity) => act(() => write(`cart/${line.id}/quantity`, { quantity }));
  const problem = line.for_sale ? t("tooFew", { count: line.stock }) : t("offSale");
  return [
    el(
      "div.row",
      tick,
      el("div", link("a", `product/${line.product_id}`, goodsRow(line.goods, price(line.unit_price)))),
    ),
    !canBuy(line) && el("p.warning", problem),
    split(
      button("button.quiet", t("remove"), () => write("cart/remove", { sku_ids: [line.sku_id] })),
      stepper(line.quantity, line.stock, { onchange }),
    ),
  ];
}

function basket(title, lines) {
  const chosen = () => lines.filter((line) => canBuy(line) && !unticked.has(line.id));
  const total = el("span.price");
  const wanted = () => chosen().map((line) => `${line.sku_id}x${line.quantity}`);
  const proceed = button(
    "button.primary",
    t("checkOut"),
    () => (location.hash = `#/checkout?cart=1&lines=${wanted()}`),
  );
  const retotal = () => {
    total.textContent = money(yuan(chosen().reduce((sum, line) => sum + fen(line.unit_price) * line.quantity, 0)));
    proceed.disabled = !chosen().length;
  };
  retotal();
  return section(
    title,
    lines.map((line) => cartLine(line, retotal)),
    split(el("div", total, note(t("beforeFreight"))), proceed),
  );
}

async function cart() {
  const lines = await all("cart");
  const titles = { normal: t("products"), cloud_resale: t("consignedGoods") };
  const baskets = Object.entries(titles).map(([type, title]) => {
    const own = lines.filter(({ business_type }) => business_type === type);
    return own.length > 0 && basket(title, own);
  });
  return page(t("cart"), lines.length ? baskets : empty(t("cartEmpty")));
}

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

const couponText = (coupon) => [
  el("b", `${money(coupon.amount)} ${coupon.name}`),
  note(
    t(coupon.min_spend > 0 ? "couponTerms" : "couponAny", {
      least: money(coupon.min_spend),
      day: day(coupon.valid_to),
    }),
  ),
];
const remark = Object.assign(el("input"), { maxLength: 200 });

async function checkout(query) {
  const title = t("checkoutTitle");
  const address = await addressChoice(query);
  if (!address.id) return page(title, address.node);
  const lines = (query.lines ?? "")
    .split(",")
    .map((line) => line.split("x"))
    .map(([sku_id, quantity]) => ({ sku_id, quantity }));
  const wanted = { lines, address_id: address.id, coupon_id: Number(query.coupon) || null };
  const quote = await quoted("group-orders/quote", wanted);
  if (quote.refusal && wanted.coupon_id) return varied({ coupon: "" });
  if (quote.refusal) return page(title, address.node, empty(quote.refusal, link("a.button", "cart", t("cart"))));
  const coupons = [[null, t("noCoupon")], ...quote.usable_coupons.map((coupon) => [coupon.id, couponText(coupon)])];
  const order = async () => {
    const shown = quote.orders
      .flatMap((part) => part.lines)
      .map(({ sku_id, quantity, keeps_until }) => ({ sku_id, quantity, keeps_until }));
    const seen = { lines: shown, expected_amount: quote.pay_amount };
    const body = { ...wanted, ...seen, note: remark.value, from_cart: Boolean(query.cart) };
    await write("group-orders", body, { next: "pay/order/{id}" });
    if (!here().startsWith("phone")) remark.value = "";
  };
  return page(
    title,
    address.node,
    quote.orders.map((part) => section(part.merchant_name, part.lines.map(lineRow))),
    coupons.length > 1 &&
      section(
        t("coupons"),
        options(coupons, wanted.coupon_id, (coupon) => go(varied({ coupon: coupon ?? "" }))),
      ),
    card(el("label", t("remark"), remark), amounts(quote)),
    bar(price(quote.pay_amount), button("button.primary", t("placeOrder"), order)),
  );
}

async function coupons() {
  const [offers, had] = await Promise.all([all("coupon-offers"), all("coupons")]);
  const open = offers.filter(
    (offer) => had.filter(({ offer_id }) => offer_id === offer.id).length < offer.per_user_limit,
  );
  const claim = (offer) =>
    button("button.primary", t("claim"), () => write("coupons", { offer_id: offer.id }, { done: t("claimed") }));
  return page(
    t("coupons"),
    open.map((offer) => card(split(el("div", couponText(offer)), claim(offer)))),
    el("h2", t("myCoupons")),
    await paged("coupons?usable=true", (coupon) => card(el("div", couponText(coupon))), empty(t("noCoupons"))),
  );
}

forBuyers({ cart, checkout, coupons });
