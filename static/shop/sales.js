// A flash sale, and the terms that a buyer accepts before ordering.
import { button, el, t } from "../phone/shell.js";
import { all, ask, label, passOn, withQuery } from "./client.js";
import { afterConsent } from "./consent.js";
import {
  bar,
  card,
  countdown,
  empty,
  facts,
  gallery,
  goodsRow,
  keepsNote,
  meter,
  money,
  note,
  percent,
  price,
  row,
  section,
  split,
  stepper,
  tag,
  when,
} from "./parts.js";
import { whyUnpayable } from "./paying.js";
import { description, merchantLink } from "./product.js";
import { forAnyone, forBuyers, link, page, refresh, whileShown, write } from "./router.js";
import { shareLink } from "./sharing.js";

const STOCK_EVERY_MS = 10_000;
const BALANCE_FRESH_MS = 60_000;

const leftOf = (offer) => t("left", { left: offer.available_qty, all: offer.activity_qty });
const cover = (offer) => offer.cover_image || offer.goods.image;

const usualPrice = ({ usual_price }) => usual_price && el("small.usual", t("usualPrice"), el("s", money(usual_price)));

/** Those that are running or have yet to begin, the earliest first. */
export const openSales = async (query = {}) =>
  (await all(withQuery("cloud/activities", { open: true, ...query }))).sort(
    (a, b) => Date.parse(a.start_at) - Date.parse(b.start_at),
  );

export function saleCard({ id, name, phase, start_at, skus }) {
  const state = phase === "running" ? t("onNow") : t("startsAt", { time: when(start_at).slice(5) });
  const [offer] = skus;
  const others = skus.length > 1 ? t("andOthers", { count: skus.length }) : "";
  return link(
    "a.card",
    `sale/${id}`,
    split(el("h3", name), tag(state)),
    row(
      cover(offer),
      offer.title,
      split(note(`${offer.goods.sku_name} ${others}`), note(leftOf(offer))),
      el("div", price(offer.activity_unit_price), usualPrice(offer)),
    ),
  );
}

function ordering(sale, offer) {
  if (sale.phase === "ended") return null;
  if (offer.available_qty === "0") return el("p.warning", t("soldOut"));
  const quantity = stepper(1, Math.min(offer.available_qty, offer.per_user_limit));
  const words = sale.phase === "running" ? t("grab") : t("readTerms");
  return split(
    quantity,
    button("button.primary", words, () => (location.hash = `#/terms/${sale.id}/${offer.id}/${quantity.value()}`)),
  );
}

function offerCards(sale, offer, stock) {
  const ways = ["shipping", "pickup", "consign"].filter((way) => offer[`supports_${way}`]);
  const limit = t("limit", { count: offer.per_user_limit, unit: offer.goods.unit_code });
  const terms = {
    days: offer.expected_sale_days,
    share: percent(offer.user_profit_rate),
    rate: percent(offer.buyback_rate),
  };
  return [
    el("div.low", gallery([cover(offer)], offer.title)),
    card(
      split(el("div", el("span.price.big", money(offer.activity_unit_price)), usualPrice(offer)), shareLink("sale", sale.id)),
      el("div", el("h2", offer.title), note(`${offer.goods.sku_name} · ${limit}`), keepsNote(offer.keeps_until)),
      offer.description && el("p.summary", offer.description),
      el(
        "div.tags",
        ways.map((way) => tag(label("disposition", way))),
      ),
      String(ways) === "consign" && el("p.warning", t("consignOnly")),
      stock,
      ordering(sale, offer),
    ),
    section(
      t("howConsign"),
      el("p", t("consignStory", terms)),
      el("p.warning", offer.buyback_rate < 10_000 ? t("mayLose") : t("noPromise")),
      facts(
        [t("payoutMode"), label("settlement_mode", offer.settlement_mode)],
        [t("chooseBy"), when(offer.choice_deadline_at)],
      ),
    ),
  ];
}

async function sale(id) {
  const shown = await ask(`cloud/activities/${id}`);
  // It comes when it comes: the buying must not wait for it.
  const described = el("div.stack");
  const describe = ({ merchant_id, merchant_name, details }) =>
    el("div.stack", el("nav.card.links", merchantLink(merchant_id, merchant_name)), description(details));
  ask(`cloud/activities/${id}/descriptions`).then((products) => described.append(...products.map(describe)), () => {});
  const stockOf = (offer) => [meter(offer.available_qty, offer.activity_qty), note(leftOf(offer))];
  const stocks = shown.skus.map((offer) => el("div", stockOf(offer)));
  const state = ({ phase, skus }) => String([phase, skus.map((offer) => offer.available_qty === "0")]);
  const clock =
    shown.phase === "ended"
      ? empty(t("saleEnded"))
      : await (shown.phase === "running" ? countdown("endsIn", shown.end_at) : countdown("startsIn", shown.start_at));
  const follow = (fresh) => {
    if (!clock.isConnected) return;
    if (state(fresh) !== state(shown)) return refresh();
    fresh.skus.forEach((offer, n) => stocks[n].replaceChildren(...stockOf(offer)));
  };
  if (shown.phase === "running")
    whileShown(clock, STOCK_EVERY_MS, () => ask(`cloud/activities/${id}`).then(follow, () => {}));
  return page(
    shown.name,
    clock,
    shown.requires_verified_phone && note(t("needsPhone")),
    shown.skus.map((offer, n) => offerCards(shown, offer, stocks[n])),
    described,
  );
}

export const statements = (terms) =>
  el(
    "ol.terms",
    terms.statements.map((sentence) => el("li", sentence)),
  );

async function terms(saleId, activity_sku_id, quantity) {
  const title = t("termsTitle");
  const offer = await ask("cloud/confirmations", { activity_sku_id, quantity }).catch((error) => {
    if (![400, 403, 409].includes(error.status) || error.code === "PHONE_REQUIRED") throw error;
    return { refusal: error.message };
  });
  if (offer.refusal) return page(title, empty(offer.refusal, link("a.button", `sale/${saleId}`, t("backToSale"))));
  const early = Boolean(offer.opens_at);
  const unpayable = await whyUnpayable(offer.amount, offer.ways_to_pay.wallet);
  let freshUntil = Date.now() + BALANCE_FRESH_MS;
  // The buyer may spend or top up elsewhere meanwhile.
  for (const leaving of ["blur", "visibilitychange"]) addEventListener(leaving, () => (freshUntil = 0), { once: true });
  const order = () => {
    const { confirmation_token, ways_to_pay } = offer;
    if (Date.now() < freshUntil) passOn("ways-to-pay", ways_to_pay);
    return write("cloud/purchases", { confirmation_token }, { next: "pay/purchase/{id}", answers: "cloud/purchases/{id}" });
  };
  return page(
    title,
    unpayable,
    early && (await countdown("startsIn", offer.opens_at)),
    card(goodsRow(offer.goods, keepsNote(offer.keeps_until), note(`× ${offer.quantity}`))),
    section(t("pleaseRead"), statements(offer)),
    card(facts([t("youPay"), money(offer.amount)], [t("worstCase"), el("b", money(offer.worst_case_payout))])),
    bar(price(offer.amount), Object.assign(button("button.primary", t("agreeAndOrder"), order), { disabled: early || Boolean(unpayable) })),
  );
}

forAnyone({ sale });
forBuyers({ terms: afterConsent(terms) });
