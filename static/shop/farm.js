// "My plot" and "my animal": what was allocated, its deliveries, its diary and its refunds.
import { el, form, t } from "../phone/shell.js";
import { all, ask, label, withQuery } from "./client.js";
import { deliveryCard } from "./deliveries.js";
import { payLink } from "./orders.js";
import {
  buttons,
  card,
  day,
  empty,
  facts,
  gallery,
  headline,
  measure,
  meter,
  money,
  note,
  paged,
  row,
  section,
  sized,
  split,
  tag,
  when,
} from "./parts.js";
import { KINDS, area, farmCard, ofKind, planTerms } from "./plans.js";
import { quoteBox } from "./quotes.js";
import { recallCards } from "./recalls.js";
import { openOffers } from "./remedies.js";
import { reasonField, refundCard } from "./refunds.js";
import { forBuyers, link, page, write } from "./router.js";
import { shareLink } from "./sharing.js";

const cover = (right) =>
  right.animal?.image || right.breeding_batch?.image || right.terms.cover_image || right.farm.cover_image;
const refundNames = () => ({
  cancel: t("cancelRight"),
  give_up: t("giveUp"),
  end_early: t("endEarly"),
});

function progress(right) {
  const values = { done: Number(right.delivered_qty), all: measure(right.promised_qty, right.promised_unit) };
  return el("div", meter(right.delivered_qty, right.promised_qty), note(t("deliveredOf", values)));
}

async function farm() {
  const draw = (kind) => (right) =>
    link(
      "a.card",
      `right/${kind}/${right.id}`,
      row(
        cover(right),
        right.terms.name,
        note(`${right.farm.name} · ${right.product_name}`),
        tag(label("right_status", right.status)),
      ),
      progress(right),
    );
  const lists = Object.entries(KINDS).map(async ([kind, { title, mine }]) => {
    const nothing = card(empty(t("noRights"), link("a.button", `plans/${kind}`, title())));
    return [el("h2", mine()), await paged(`${kind}-orders`, draw(kind), nothing)];
  });
  const waiting = ["awaiting_address", "awaiting_freight"].map((status) => all(`fulfillments?status=${status}`));
  const [shelves, due, offers] = await Promise.all([Promise.all(lists), Promise.all(waiting), openOffers()]);
  const todo = [...offers, ...due.flat().map(deliveryCard)];
  return page(t("myFarm"), todo.length > 0 && [el("h2", t("waitingForYou")), todo], shelves);
}

const allocated = ({ plot, animal, breeding_batch, terms }) => [
  [t("plot"), plot && `${plot.zone_name} ${plot.plot_no}`],
  [t("area"), plot && area(plot.occupied_area, plot.area_unit)],
  [t("soil"), plot?.soil],
  [t("whereabouts"), plot?.location_note],
  [t("earTag"), animal && (animal.ear_tag || animal.asset_no)],
  [
    t("health"),
    animal &&
      (animal.status === "on_farm"
        ? label("health_status", animal.health_status)
        : label("animal_status", animal.status)),
  ],
  [t("herd"), breeding_batch?.name],
  [t("shares"), breeding_batch && terms.share_qty],
];

const photo = (href) =>
  Object.assign(el("a", Object.assign(el("img"), { loading: "lazy", src: sized(href, 400), alt: t("photo") })), {
    href,
    target: "_blank",
  });
const video = (src) => Object.assign(el("video"), { controls: true, playsInline: true, preload: "metadata", src });
const diaryEntry = (record) =>
  el(
    "div.entry",
    split(el("h3", record.event_type.name), note(when(record.occurred_at))),
    el("p", record.content),
    note(record.materials.map(({ name, quantity, unit }) => `${name} ${quantity} ${unit}`).join(" · ")),
    el("div.photos", record.photos.map(photo)),
    record.videos.map(video),
    shareLink("diary", record.share_key),
  );
const replacement = (past) =>
  past.replacement_reason &&
  note(t("replaced", { asset: past.asset, day: day(past.start_at), reason: past.replacement_reason }));

async function right(kind, id) {
  const route = `${kind}-orders/${id}`;
  const [shown, batches, deliveries, diary] = await Promise.all([
    ask(route),
    ask(`${route}/production-batches`),
    paged(`${route}/deliveries`, deliveryCard, null),
    paged(`${route}/timeline`, diaryEntry, note(t("noDiary"))),
  ]);
  const refunds = shown.refunds.length ? await all(`after-sales?order_id=${shown.order_id}`) : [];
  const some = (quantity) => quantity > 0 && measure(quantity, shown.promised_unit);
  const ways = Object.entries(refundNames()).filter(([way]) => shown.actions.includes(way));
  const next = shown.status === "pending_allocation" && t("beingAllocated");
  return page(
    KINDS[kind].mine(),
    headline(label("right_status", shown.status), next),
    await recallCards(shown.order_id),
    await openOffers(shown.order_id),
    shown.actions.includes("pay") && payLink(shown.group_order.id),
    card(
      row(cover(shown), shown.terms.name, note(`${shown.farm.name} · ${shown.product_name}`)),
      progress(shown),
      facts(
        ...allocated(shown),
        [t("stage"), batches[batches.length - 1]?.current_stage?.name],
        [t("term"), shown.term_start_at && `${day(shown.term_start_at)} – ${day(shown.term_end_at)}`],
        [t("expected"), shown.remaining_qty > 0 && day(shown.expected_output_at)],
        [t("awaitsYou"), some(shown.awaiting_buyer_qty)],
        [t("beingReadied"), some((shown.on_the_way_qty - shown.awaiting_buyer_qty - shown.in_transit_qty).toFixed(3))],
        [t("onTheWay"), some(shown.in_transit_qty)],
        [t("refunded"), some(shown.refunded_unfulfilled_qty)],
      ),
      shown.history.map(replacement),
    ),
    deliveries && [el("h2", t("deliveries")), deliveries],
    section(t("diary"), diary),
    shown.plot?.sketch_image && section(t("sketch"), gallery([shown.plot.sketch_image], shown.plot.plot_no)),
    refunds.map(refundCard),
    farmCard(shown.farm),
    el(
      "details",
      el("summary", t("agreedTerms")),
      el(
        "div.stack",
        facts([t("orderNo"), shown.right_no], [t("total"), money(shown.terms.price)]),
        planTerms(shown.terms),
      ),
    ),
    buttons(ways.map(([way, name]) => link("a.button", `right-refund/${kind}/${id}/${way}`, name))),
  );
}

async function rightRefund(kind, id, way) {
  if (!Object.keys(refundNames()).includes(way)) return null;
  const route = `${kind}-orders/${id}`;
  const shown = await ask(route);
  if (!shown.actions.includes(way)) return `right/${kind}/${id}`;
  const meaning = {
    cancel: t("cancelMeans"),
    give_up: t("giveUpMeans"),
    end_early: t("endEarlyMeans"),
  };
  const quantity = {
    label: `${t("quantity")} (${label("unit", shown.promised_unit)})`,
    required: true,
    inputMode: "decimal",
    placeholder: t("atMost", { count: Number(shown.remaining_qty) }),
    oninput: () => quote.outdated(),
  };
  const typed = () => node.elements.quantity.value.normalize("NFKC").replace("。", ".").trim();
  const asked = () => (way === "give_up" ? typed() && { quantity: typed() } : {});
  const quote = quoteBox(
    asked,
    async (request) => {
      if (way === "give_up" && !(/^\d+(\.\d{1,3})?$/.test(typed()) && typed() > 0)) throw new Error(t("oddQuantity"));
      return ask(withQuery(`${route}/refund-quote`, { ...request, kind: way }));
    },
    (figures) =>
      facts(
        [t("givenUp"), measure(figures.quantity, shown.promised_unit)],
        [t("refundAmount"), el("span.price", money(figures.amount))],
      ),
  );
  const send = async ({ reason }) => {
    await quote.requireSeen();
    return write(`${route}/${way.replace("_", "-")}`, { reason, ...asked() }, { next: `right/${kind}/${id}` });
  };
  const node = form({ ...(way === "give_up" && { quantity }), reason: reasonField() }, t("sendRequest"), send);
  node.elements.reason.parentNode.before(quote, note(meaning[way]));
  await quote.update();
  return page(refundNames()[way], card(node));
}

forBuyers({ farm, right: ofKind(right), "right-refund": ofKind(rightRefund) });
