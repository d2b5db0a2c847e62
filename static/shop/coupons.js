// Claiming coupons, and those in hand.
import { button, el, t } from "../phone/shell.js";
import { all } from "./client.js";
import { card, day, empty, money, note, paged, split } from "./parts.js";
import { forBuyers, page, write } from "./router.js";

export const couponText = (coupon) => [
  el("b", `${money(coupon.amount)} ${coupon.name}`),
  note(
    t(coupon.min_spend > 0 ? "couponTerms" : "couponAny", {
      least: money(coupon.min_spend),
      day: day(coupon.valid_to),
    }),
  ),
];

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

forBuyers({ coupons });
