// The home page.
import { el, t } from "../phone/shell.js";
import { footer } from "./about.js";
import { ask, site } from "./client.js";
import { productTile } from "./goods.js";
import { empty, note, picture, sized, split, tag } from "./parts.js";
import { KINDS, planTile } from "./plans.js";
import { forAnyone, link, page, SHOP_NAME, whileShown } from "./router.js";
import { saleCard } from "./sales.js";
import { searchBox } from "./search.js";

const CATEGORIES_ON_HOME = 9;
const SLIDE_EVERY_MS = 5000;
const OPENS = { product: "product", sale: "sale", land_plan: "plan/land", adoption_plan: "plan/adoption" };

function carousel(banners) {
  const slide = ({ kind, target_id, image, title, subtitle, shows_title }, n) =>
    link(
      "a.slide",
      `${OPENS[kind]}/${target_id}`,
      Object.assign(el("img"), {
        src: sized(image, 800),
        alt: shows_title ? "" : title,
        loading: n ? "lazy" : "eager",
      }),
      shows_title && el("div", el("h2", title), note(subtitle)),
      banners.length > 1 && el("span", `${n + 1} / ${banners.length}`),
    );
  const node = el("div.slides", banners.map(slide));
  let moves = !matchMedia("(prefers-reduced-motion: reduce)").matches;
  node.onpointerdown = () => {
    moves = false;
  };
  whileShown(node, SLIDE_EVERY_MS, () => {
    const next = (Math.round(node.scrollLeft / node.clientWidth) + 1) % banners.length;
    if (moves) node.scrollTo({ left: next * node.clientWidth, behavior: "smooth" });
  });
  return node;
}

function categoryIcons(categories) {
  const icon = ({ id, name, image }) => link("a", `products?category=${id}`, picture(image, name), name);
  const rest = link("a", "products", el("span.picture", "···"), t("allGoods"));
  const node = el("nav.card.icons", categories.slice(0, CATEGORIES_ON_HOME).map(icon), rest);
  // One row of up to six, or two even ones.
  const count = node.children.length;
  node.style.gridTemplateColumns = `repeat(${count > 6 ? Math.ceil(count / 2) : count}, minmax(0, 1fr))`;
  return categories.length > 0 && node;
}

async function home() {
  const { sales, banners, categories, has_coupons, with_more, ...lists } = await ask("home");
  const shelf = (title, name, tile, address) => {
    const rest = with_more.includes(name) && link("a", address, note(t("seeAll")));
    return lists[name].length > 0 && [split(el("h2", title), rest), el("div.grid", lists[name].map(tile))];
  };
  const shelves = [
    sales.length > 0 && [el("h2", t("flashSales")), el("div.swiping", sales.map(saleCard))],
    shelf(t("featured"), "featured", productTile, "products?featured=true"),
    shelf(t("products"), "products", productTile, "products"),
    shelf(KINDS.land.title(), "land_plans", planTile("land"), "plans/land"),
    shelf(KINDS.adoption.title(), "adoption_plans", planTile("adoption"), "plans/adoption"),
  ];
  return page(
    SHOP_NAME,
    el("div.masthead", site.logo && link("a", "about", picture(site.logo, site.name)), searchBox()),
    banners.length ? carousel(banners) : el("div.banner", el("h2", site.name), note(site.slogan || t("slogan"))),
    categoryIcons(categories),
    has_coupons && el("nav.card.links", link("a", "coupons", tag(t("coupons")), t("couponsWaiting"))),
    shelves.some(Boolean) ? shelves : empty(t("shopEmpty"), null),
    site.is_demo && el("p.sent", t("thisIsADemo")),
    footer(),
  );
}

forAnyone({ "": home });
