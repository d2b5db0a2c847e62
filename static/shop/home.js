// The shop window: the home page, search, and a product.
import { act, button, el, form, isSignedIn, t } from "../phone/shell.js";
import { all, ask, withQuery } from "./client.js";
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
  paged,
  picture,
  price,
  section,
  split,
  stepper,
  tag,
} from "./parts.js";
import { KINDS, planTile } from "./plans.js";
import { forAnyone, link, page, varied, write } from "./router.js";
import { saleCard } from "./sales.js";

const ON_HOME = 6;

const productTile = ({ id, image, name, merchant_name, price: lowest }) =>
  link("a.tile", `product/${id}`, picture(image, name), el("div", el("h3", name), note(merchant_name), price(lowest)));

function searchBox(value = "") {
  const words = t("searchFor");
  const q = { type: "search", placeholder: words, ariaLabel: words, maxLength: 50, value };
  const node = form({ q }, t("search"), (query) => (location.hash = `#/${withQuery("products", query)}`));
  node.className = "search";
  node.firstChild.style.flex = 1;
  return node;
}

function shelf(title, { results, next }, tile, address) {
  const rest = next && link("a", address, note(t("seeAll")));
  return results.length > 0 && [split(el("h2", title), rest), el("div.grid", results.map(tile))];
}

async function home() {
  const first = (path) => ask(withQuery(path, { page_size: ON_HOME }));
  const [sales, offers, products, land, adoption] = await Promise.all([
    all("cloud/activities"),
    ...["coupon-offers", "products", "land-plans", "adoption-plans"].map(first),
  ]);
  const open = sales
    .filter(({ phase }) => phase !== "ended")
    .sort((a, b) => Date.parse(a.start_at) - Date.parse(b.start_at));
  const shelves = [
    open.length > 0 && [el("h2", t("flashSales")), open.map(saleCard)],
    shelf(t("products"), products, productTile, "products"),
    shelf(KINDS.land.title(), land, planTile("land"), "plans/land"),
    shelf(KINDS.adoption.title(), adoption, planTile("adoption"), "plans/adoption"),
  ];
  return page(
    document.title,
    searchBox(),
    el("div.banner", el("h2", t("slogan")), note(t("sloganMore"))),
    offers.count > 0 && el("nav.card.links", link("a", "coupons", tag(t("coupons")), t("couponsWaiting"))),
    shelves.some(Boolean) ? shelves : empty(t("shopEmpty"), null),
  );
}

async function products({ q = "" }) {
  const nothing = empty(t("noMatch"));
  return page(t("products"), searchBox(q), await paged(withQuery("products", { q }), productTile, nothing, "div.grid"));
}

function origin({ profile, materials }) {
  return (
    (profile || materials.length > 0) &&
    section(
      t("originTitle"),
      facts(
        [t("producer"), profile?.producer],
        [t("origin"), profile?.origin],
        ...materials.map(({ name, issuer, material_no }) => [
          name,
          [issuer, material_no].filter(Boolean).join(" · ") || "✓",
        ]),
      ),
      profile?.public_description && el("p", profile.public_description),
    )
  );
}

function ordering(goods, skus) {
  const left = (sku) => t("inStock", { count: sku.stock, unit: goods.unit_code });
  const variant = options(
    skus.map((sku) => [sku.id, `${sku.name} ${money(sku.price)}`, note(left(sku)), keepsNote(sku.keeps_until)]),
  );
  const quantity = stepper(1, Math.min(goods.max_quantity, Math.max(...skus.map(({ stock }) => stock))));
  const add = () =>
    isSignedIn()
      ? write("cart", { sku_id: variant.value(), quantity: quantity.value() }, { done: t("added") })
      : (location.hash = `#/${withQuery("sign-in", { next: varied({ add: variant.value(), count: quantity.value() }) })}`);
  return [
    card(variant, split(el("span", t("quantity")), quantity)),
    bar(
      link("a.button", "cart", t("cart")),
      button("button", t("addToCart"), add),
      button(
        "button.primary",
        t("buyNow"),
        () => (location.hash = `#/checkout?lines=${variant.value()}x${quantity.value()}`),
      ),
    ),
  ];
}

async function traceLink(id) {
  const trace = await ask(`products/${id}/trace`).catch((error) =>
    error.status === 404 ? null : Promise.reject(error),
  );
  const words = t("seeTrace");
  return trace && el("nav.card.links", Object.assign(el("a", words), { href: `/t/${trace.public_code}` }));
}

/** What a guest asked to add before signing in. It leaves the address first, so that a reload does not add it again. */
function addWanted(id, sku_id, quantity) {
  history.replaceState(history.state, "", `#/product/${id}`);
  setTimeout(() => act(() => write("cart", { sku_id, quantity }, { done: t("added") })));
}

async function product(id, { add, count }) {
  const goods = await ask(`products/${id}`);
  if (add && isSignedIn()) addWanted(id, add, count);
  const skus = goods.skus.filter(({ stock }) => stock > 0);
  return page(
    goods.name,
    gallery(goods.images, goods.name),
    card(goods.price && el("span.price.big", money(goods.price)), el("h2", goods.name), note(goods.merchant_name)),
    skus.length ? ordering(goods, skus) : empty(t(goods.suspended ? "productSuspended" : "productGone")),
    goods.description && section(t("details"), el("p", goods.description)),
    origin(goods),
    goods.profile && (await traceLink(id)),
  );
}

forAnyone({ "": home, products, product });
