// A product's page.
import { act, button, el, isSignedIn, t } from "../phone/shell.js";
import { ask, withQuery } from "./client.js";
import {
  bar,
  card,
  empty,
  facts,
  gallery,
  keepsNote,
  money,
  note,
  options,
  richText,
  section,
  split,
  stepper,
} from "./parts.js";
import { forAnyone, link, page, varied, write } from "./router.js";
import { shareLink } from "./sharing.js";

const visit = (address) => {
  location.hash = `#/${address}`;
};

function origin({ profile, materials }) {
  const papers = materials.map(({ name, issuer, material_no }) => [
    name,
    [issuer, material_no].filter(Boolean).join(" · ") || "✓",
  ]);
  return (
    (profile || materials.length > 0) &&
    section(
      t("originTitle"),
      facts([t("producer"), profile?.producer], [t("origin"), profile?.origin], ...papers),
      profile?.public_description && el("p", profile.public_description),
    )
  );
}

const addToCart = (sku_id, quantity) => write("cart", { sku_id, quantity }, { done: t("added") });

/** The variant and the quantity are in the address, so that they last over a redraw, a sign-in and Back. */
function ordering(goods, skus, shownPrice, query) {
  const most = (sku) => Math.min(goods.max_quantity, sku.stock);
  const cheapest = skus.find((sku) => sku.price === goods.price) ?? skus[0];
  const first = skus.find(({ id }) => String(id) === query.sku) ?? cheapest;
  const chosen = () => ({ sku: variant.value().id, count: quantity.value() });
  const keep = () => history.replaceState(history.state, "", `#/${withQuery(`product/${goods.id}`, chosen())}`);
  const quantity = stepper(Math.max(1, Math.min(Number(query.count) || 1, most(first))), most(first), {
    onchange: keep,
  });
  const left = (sku) => t("inStock", { count: sku.stock, unit: goods.unit_code });
  const variant = options(
    skus.map((sku) => [sku, `${sku.name} ${money(sku.price)}`, note(left(sku)), keepsNote(sku.keeps_until)]),
    first,
    (sku) => {
      shownPrice.textContent = money(sku.price);
      quantity.limit(most(sku));
    },
  );
  shownPrice.textContent = money(first.price);
  const add = () => {
    const { sku, count } = chosen();
    if (isSignedIn()) return addToCart(sku, count);
    return visit(withQuery("sign-in", { next: varied({ sku, count, add: 1 }) }));
  };
  return [
    card(variant, split(el("span", t("quantity")), quantity)),
    bar(
      link("a.button.counted", "cart", t("cart")),
      button("button", t("addToCart"), add),
      button("button.primary", t("buyNow"), () => visit(`checkout?lines=${chosen().sku}x${chosen().count}`)),
    ),
  ];
}

async function traceLink(id) {
  const trace = await ask(`products/${id}/trace`).catch((error) =>
    error.status === 404 ? null : Promise.reject(error),
  );
  return trace && Object.assign(el("a", t("seeTrace")), { href: `/t/${trace.public_code}` });
}

/** What a guest asked to add before signing in. It leaves the address first, so that a reload does not add it again. */
function addWanted(id, { sku, count }) {
  history.replaceState(history.state, "", `#/${withQuery(`product/${id}`, { sku, count })}`);
  setTimeout(() => act(() => addToCart(sku, count)));
}

export const merchantLink = (id, name) => link("a", `merchant/${id}`, name, note(t("visitMerchant")));
export const description = (html) => html && el("section.card.described", el("h2", t("details")), richText(html));

async function product(id, query) {
  const goods = await ask(`products/${id}`);
  if (query.add && isSignedIn()) addWanted(id, query);
  const skus = goods.skus.filter(({ stock }) => stock > 0);
  const shownPrice = el("span.price.big");
  return page(
    goods.name,
    gallery(goods.images, goods.name),
    card(
      split(shownPrice, shareLink("product", id)),
      el("h2", goods.name),
      goods.description && el("p.summary", goods.description),
    ),
    skus.length
      ? ordering(goods, skus, shownPrice, query)
      : empty(t(goods.suspended ? "productSuspended" : "productGone")),
    el("nav.card.links", merchantLink(goods.merchant, goods.merchant_name), goods.profile && (await traceLink(id))),
    origin(goods),
    description(goods.details),
  );
}

forAnyone({ product });
