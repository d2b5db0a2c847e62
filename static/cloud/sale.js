// Says in figures what the sale would do, while it is typed. The server works all of it out again.
const form = /** @type {HTMLFormElement} */ (document.querySelector("form.fc-page"));
const rows = /** @type {HTMLElement[]} */ ([...form.querySelectorAll("tr[data-lowest]")]);

/** @returns {HTMLInputElement} */
const cell = (row, column) => row.querySelector(`[data-column=${column}]`);
/** Whole hundredths, of yuan or of percent, so that no sum is a fen out. */
const hundredths = (text) => BigInt(Math.max(0, Math.round(Math.min(Number(text) || 0, 1e12) * 100)));
const yuan = (fen) =>
  fen < 0n ? `-${yuan(-fen)}` : `¥${(fen / 100n).toLocaleString("en")}.${String(fen % 100n).padStart(2, "0")}`;
/** @type {(fen: bigint, rate: bigint) => bigint} */
const atRate = (fen, rate) => (fen * rate + 5000n) / 10000n;
const reveal = (holder, name, applies) =>
  holder.querySelector(`[data-if=${name}]`)?.toggleAttribute("hidden", !applies);

const DAY = 86_400_000;
/** Both are the shop's local times, so the browser's own zone must not count. */
const moment = (text) => Date.parse(`${text}Z`);

function daysPastSellBy(row) {
  const days = Number(form.choice_days_default.value) + Number(form.expected_sale_days.value);
  if (!row.dataset.sellBy) return 0;
  return Math.ceil((moment(form.end_at.value) + days * DAY - moment(row.dataset.sellBy)) / DAY);
}

/** The platform's results if every unit is taken home, resold or bought back, the worst first. */
function outcomes(row, /** @type {bigint} */ price, /** @type {bigint} */ quantity, /** @type {bigint} */ buyback) {
  const takenHome = (price - hundredths(row.dataset.cost)) * quantity;
  const margin = (hundredths(row.dataset.resale) - price) * quantity;
  const holders = margin > 0n ? atRate(margin, hundredths(form.user_profit_rate.value)) : 0n;
  return [takenHome, takenHome + margin - holders, takenHome - buyback].sort((one, other) => Number(one - other));
}

function update() {
  const rate = hundredths(form.buyback_rate.value);
  const ships = form.supports_shipping.checked;
  const units = new Map();
  let [count, sales, cash, worst, best] = [0, 0n, 0n, 0n, 0n];
  for (const row of rows) {
    const chosen = cell(row, "offer").checked;
    const price = hundredths(cell(row, "activity_unit_price").value);
    const quantity = hundredths(cell(row, "activity_qty").value) / 100n;
    const isUnusual = price < hundredths(row.dataset.lowest) || price > hundredths(row.dataset.highest);
    reveal(row, "unusual", chosen && price > 0n && isUnusual);
    reveal(row, "excess", chosen && quantity > BigInt(row.dataset.free));
    reveal(row, "shipped", chosen && ships);
    const over = daysPastSellBy(row);
    reveal(row, "late", chosen && over > 0);
    row.querySelector("[data-days-over]")?.replaceChildren(String(over));
    if (!chosen) continue;
    count += 1;
    units.set(row.dataset.unit, (units.get(row.dataset.unit) ?? 0n) + quantity);
    sales += price * quantity;
    const buyback = atRate(price * quantity, rate);
    const [lowest, , highest] = outcomes(row, price, quantity, buyback);
    cash += buyback;
    if (!price) continue;
    worst += lowest;
    best += highest;
  }
  const goods = [...units].map(([unit, quantity]) => `${quantity} ${unit}`).join(" + ") || "0";
  const figures = { count, goods, sales: yuan(sales), cash: yuan(cash), worst: yuan(worst), best: yuan(best) };
  for (const [name, text] of Object.entries(figures)) {
    form.querySelector(`[data-figure=${name}]`).textContent = String(text);
  }
  reveal(form, "unshipped", !ships);
}

form.addEventListener("input", (event) => {
  const input = /** @type {HTMLInputElement} */ (event.target);
  if (input.dataset.column === "activity_unit_price" && input.value) cell(input.closest("tr"), "offer").checked = true;
  update();
});
addEventListener("pageshow", update);
update();
