// Browsing by category, and searching goods, sales and plans.
import { el, form, t } from "../phone/shell.js";
import { all, ask, withQuery } from "./client.js";
import { productGrid } from "./goods.js";
import { empty, switcher } from "./parts.js";
import { KINDS, planTile } from "./plans.js";
import { forAnyone, page } from "./router.js";
import { openSales, saleCard } from "./sales.js";

export function searchBox(value = "") {
  const words = t("searchFor");
  const q = { type: "search", placeholder: words, ariaLabel: words, maxLength: 50, value };
  const node = form({ q }, t("search"), (query) => {
    location.hash = `#/${withQuery("products", query)}`;
  });
  node.className = "search";
  return node;
}

async function found(q) {
  const plans = Object.keys(KINDS).map(async (kind) => {
    const own = await all(withQuery(`${kind}-plans`, { q }));
    return own.length > 0 && [el("h2", KINDS[kind].title()), el("div.grid", own.map(planTile(kind)))];
  });
  const [sales, goods, ...shelves] = await Promise.all([openSales({ q }), productGrid({ q }, null), ...plans]);
  const parts = [
    sales.length > 0 && [el("h2", t("flashSales")), sales.map(saleCard)],
    ...shelves,
    goods && [el("h2", t("products")), goods],
  ];
  return page(t("search"), searchBox(q), parts.some(Boolean) ? parts : empty(t("noMatch")));
}

function categoryTabs(categories, chosen) {
  const isChosen = ({ id }) => String(id) === chosen;
  const main = categories.find((each) => isChosen(each) || each.children.some(isChosen));
  const tab = ({ id, name }, isCurrent) => [`products?category=${id}`, name, isCurrent];
  const mains = switcher("nav.chips", [
    ["products", t("allGoods"), !chosen],
    ...categories.map((each) => tab(each, each === main)),
  ]);
  // A tab far to the right would otherwise be out of sight.
  requestAnimationFrame(() => {
    mains.scrollLeft = (mains.querySelector("[aria-current]")?.offsetLeft ?? 0) - mains.clientWidth / 2;
  });
  const whole = main && tab({ id: main.id, name: t("allGoods") }, isChosen(main));
  return [
    categories.length > 0 && mains,
    main?.children.length > 0 &&
      switcher("nav.chips.lesser", [whole, ...main.children.map((each) => tab(each, isChosen(each)))]),
  ];
}

async function products({ q = "", category = "", featured = "" }) {
  if (q.trim()) return found(q);
  const [categories, goods] = await Promise.all([
    featured ? [] : ask("categories"),
    productGrid({ category, featured }, empty(t("categoryEmpty"))),
  ]);
  return page(t(featured ? "featured" : "products"), searchBox(), categoryTabs(categories, category), goods);
}

forAnyone({ products });
