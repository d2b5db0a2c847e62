// Plans for renting land and for adopting an animal.
import { button, el, t } from "../phone/shell.js";
import { ask, label, withQuery } from "./client.js";
import { afterConsent } from "./consent.js";
import {
  bar,
  card,
  day,
  empty,
  facts,
  gallery,
  measure,
  money,
  note,
  options,
  paged,
  percent,
  picture,
  price,
  section,
  split,
} from "./parts.js";
import { whyUnpayable } from "./paying.js";
import { forAnyone, forBuyers, link, page, write } from "./router.js";
import { shareLink } from "./sharing.js";

export const KINDS = {
  land: { title: () => t("rentLand"), mine: () => t("myPlot") },
  adoption: { title: () => t("adopt"), mine: () => t("myAnimal") },
};

/** A screen whose address starts with one of the kinds. */
export const ofKind =
  (draw) =>
  (kind, ...parts) =>
    Object.keys(KINDS).includes(kind) ? draw(kind, ...parts) : null;

const cover = (plan) => plan.terms.cover_image || plan.breed?.image || plan.farm.cover_image;
const days = (count) => t("days", { count });
export const area = (size, unit) => size && `${Number(size)} ${label("area_unit", unit)}`;

export const planTile = (kind) => (plan) =>
  link(
    "a.tile",
    `plan/${kind}/${plan.id}`,
    picture(cover(plan), plan.name, 400),
    el(
      "div",
      el("h3", plan.name),
      note(`${days(plan.terms.term_days)} · ${measure(plan.terms.promised_qty, plan.terms.promised_unit)}`),
      price(plan.terms.price),
    ),
  );

async function plans(kind) {
  const nothing = empty(t("noPlans"));
  return page(KINDS[kind].title(), await paged(`${kind}-plans`, planTile(kind), nothing, "div.grid"));
}

export const planTerms = (terms) => [
  facts(
    [t("area"), area(terms.area, terms.area_unit)],
    [t("term"), days(terms.term_days)],
    [t("seasonStart"), day(terms.season_start_at)],
    [t("promised"), measure(terms.promised_qty, terms.promised_unit)],
    [t("minimum"), terms.minimum_qty > 0 && measure(terms.minimum_qty, terms.promised_unit)],
    [t("freight"), terms.freight_included ? t("included") : t("freightExtra")],
    [t("servicePart"), percent(terms.service_rate)],
    [t("mayBeLate"), terms.delay_tolerance_days > 0 && days(terms.delay_tolerance_days)],
  ),
  terms.delivery_rules && el("div", el("h3", t("deliveryRules")), el("p", terms.delivery_rules)),
  terms.exception_rules && el("div", el("h3", t("exceptionRules")), el("p", terms.exception_rules)),
  note(t("cancelFree")),
];

export const farmCard = (farm) =>
  section(farm.name, note(farm.address), farm.introduction && el("p", farm.introduction));

async function plan(kind, id) {
  const shown = await ask(`${kind}-plans/${id}`);
  const grows = (crop) => note(t("growsIn", { variety: crop.variety, count: crop.cycle_days }));
  const crop = shown.crops && options(shown.crops.map((each) => [each.id, el("b", each.name), grows(each)]));
  const proceed = () =>
    (location.hash = `#/${withQuery(`order-plan/${kind}/${id}`, crop ? { crop: crop.value() } : {})}`);
  const open = shown.left_qty > 0;
  return page(
    shown.name,
    gallery([cover(shown)], shown.name),
    card(
      split(el("span.price.big", money(shown.terms.price)), shareLink(kind, id)),
      split(el("h2", shown.name), note(t("placesLeft", { count: shown.left_qty }))),
      shown.introduction && el("p", shown.introduction),
      shown.breed && note(`${shown.breed.name} · ${shown.breed.output_name}`),
    ),
    crop && section(t("chooseCrop"), crop),
    section(t("planTerms"), planTerms(shown.terms)),
    farmCard(shown.farm),
    bar(
      price(shown.terms.price),
      Object.assign(button("button.primary", open ? t("buyNow") : t("planFull"), proceed), { disabled: !open }),
    ),
  );
}

async function orderPlan(kind, id, query) {
  const shown = await ask(`${kind}-plans/${id}`);
  const crop = shown.crops?.find((each) => String(each.id) === query.crop);
  if (shown.crops && !crop) return `plan/${kind}/${id}`;
  const order = () =>
    write(
      `${kind}-orders`,
      { plan_id: id, plan_version: shown.version, crop_id: crop?.id },
      { next: "pay/order/{group_order.id}" },
    );
  const unpayable = await whyUnpayable(shown.terms.price);
  return page(
    t("checkoutTitle"),
    unpayable,
    section(shown.name, note(`${shown.farm.name} · ${(crop ?? shown.breed).name}`), planTerms(shown.terms)),
    card(el("p", t("addressLater"))),
    bar(
      price(shown.terms.price),
      Object.assign(button("button.primary", t("agreeAndOrder"), order), { disabled: Boolean(unpayable) }),
    ),
  );
}

forAnyone({ plans: ofKind(plans), plan: ofKind(plan) });
forBuyers({ "order-plan": afterConsent(ofKind(orderPlan)) });
