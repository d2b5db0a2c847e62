// The cart, by shop, and its badge.
import { button, el, isSignedIn, say, t } from "../phone/shell.js";
import { all, ask } from "./client.js";
import { recall, remember } from "./memory.js";
import { empty, fen, goodsRow, money, note, price, split, stepper, yuan } from "./parts.js";
import { forBuyers, here, link, page, refresh, write } from "./router.js";

const MOST_ON_BADGE = 99;
// After these the cart may have changed.
const RECOUNT_ON = /^(product|pay\/order|order)\b/;

let counted = null;

function showCount(count) {
  counted = count;
  const text = count > MOST_ON_BADGE ? `${MOST_ON_BADGE}+` : String(count || "");
  for (const node of document.querySelectorAll(".counted")) node.setAttribute("data-count", text);
}

const countOf = (lines) => lines.reduce((sum, line) => sum + Number(line.quantity), 0);

document.addEventListener("signedout", () => showCount(null));
document.addEventListener("screen", async () => {
  showCount(counted);
  const isDue = counted === null || RECOUNT_ON.test(here());
  if (!isDue || !isSignedIn() || document.querySelector(".loading")) return;
  const inCart = await ask("cart/count").catch(() => null);
  if (inCart && isSignedIn()) showCount(Number(inCart.quantity));
});

let saving = Promise.resolve();

/** The screen shows a new quantity at once. Saves go in turn, and each sends whatever it shows by then. */
function saveQuantity(line) {
  saving = saving.then(async () => {
    const { quantity } = line;
    if (quantity === line.saved) return;
    try {
      await ask(`cart/${line.id}/quantity`, { quantity });
      line.saved = quantity;
    } catch (error) {
      line.showSaved();
      say(false, `${t("quantityUnsaved", line.goods)} ${error.message}`);
      // A refusal means that the stock has changed.
      if (error.status && here() === "cart") refresh();
    }
  });
}

const canBuy = (line) => line.for_sale && Number(line.stock) >= Number(line.quantity);
const unticked = () => recall("unticked") ?? [];
const isChosen = (line) => canBuy(line) && !unticked().includes(line.id);

/** A checkbox for one line or for several. Its `update()` shows how they stand. */
function tick(lines, ariaLabel, onchange) {
  const node = Object.assign(el("input"), { type: "checkbox", ariaLabel });
  const ids = lines.map(({ id }) => id);
  node.onchange = () => {
    remember("unticked", [...unticked().filter((id) => !ids.includes(id)), ...(node.checked ? [] : ids)]);
    onchange();
  };
  node.update = () => {
    node.disabled = !lines.some(canBuy);
    node.checked = !node.disabled && lines.filter(canBuy).every(isChosen);
  };
  return node;
}

function cartLine(line, update) {
  const problem = el("p.warning", line.for_sale ? t("tooFew", { count: line.stock }) : t("offSale"));
  const show = (quantity) => {
    line.quantity = line.stepper.querySelector("input").value = quantity;
    problem.hidden = canBuy(line);
    update();
  };
  const onchange = (quantity) => {
    show(quantity);
    saveQuantity(line);
  };
  line.showSaved = () => show(line.saved);
  const remove = () => saving.then(() => write("cart/remove", { sku_ids: [line.sku_id] }));
  problem.hidden = canBuy(line);
  line.stepper =
    line.for_sale && line.stock > 0 && stepper(line.quantity, Math.min(line.stock, line.max_quantity), { onchange });
  return [
    el(
      "div.row",
      tick([line], line.goods.product_name, update),
      el("div", link("a", `product/${line.product_id}`, goodsRow(line.goods, price(line.unit_price)))),
    ),
    problem,
    split(button("button.quiet", t("remove"), remove), line.stepper),
  ];
}

function shopCard(lines, update) {
  const [{ merchant_id, merchant_name }] = lines;
  const name = link("a", `merchant/${merchant_id}`, el("h3", `${merchant_name} ›`));
  return el(
    "section.card",
    el("div.row", tick(lines, merchant_name, update), name),
    lines.map((line) => cartLine(line, update)),
  );
}

/** Lines that can share a checkout. */
function basket(title, lines, recount) {
  const total = el("span.price");
  const proceed = button("button.primary", t("checkOut"), () => {
    for (const line of lines) if (line.stepper) line.stepper.value();
    const wanted = lines.filter(isChosen).map((line) => `${line.sku_id}x${line.quantity}`);
    location.hash = `#/checkout?cart=1&lines=${wanted}`;
  });
  const update = () => {
    const chosen = lines.filter(isChosen);
    total.textContent = money(yuan(chosen.reduce((sum, line) => sum + fen(line.unit_price) * line.quantity, 0)));
    proceed.disabled = !chosen.length;
    for (const box of node.querySelectorAll("[type=checkbox]")) box.update();
    recount();
  };
  const shops = [...new Set(lines.map(({ merchant_id }) => merchant_id))].map((id) =>
    lines.filter(({ merchant_id }) => merchant_id === id),
  );
  const node = el(
    "div.stack",
    title && el("h2", title),
    shops.map((own) => shopCard(own, update)),
    el("div.card.summing", split(el("div", total, note(t("beforeFreight"))), proceed)),
  );
  update();
  return node;
}

async function cart() {
  await saving;
  const lines = (await all("cart")).map((line) => ({ ...line, saved: line.quantity }));
  const recount = () => showCount(countOf(lines));
  const titles = { normal: "", cloud_resale: t("consignedGoods") };
  const baskets = Object.entries(titles).map(([type, title]) => {
    const own = lines.filter(({ business_type }) => business_type === type);
    return own.length > 0 && basket(title, own, recount);
  });
  recount();
  return page(t("cart"), lines.length ? baskets : empty(t("cartEmpty")));
}

forBuyers({ cart });
