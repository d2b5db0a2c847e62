// Consigned goods: how far their batch has sold, and why each payout is what it is.
import { el, t } from "../phone/shell.js";
import { ask, label } from "./client.js";
import { orderTabs } from "./orders.js";
import {
  card,
  day,
  empty,
  facts,
  goodsRow,
  meter,
  money,
  note,
  paged,
  percent,
  section,
  signed,
  split,
  tag,
  when,
} from "./parts.js";
import { forBuyers, link, page } from "./router.js";
import { subjectNote } from "./wallet.js";

function status(holding) {
  if (holding.status === "pending") return t("notStarted");
  const waits = holding.status === "completed" && holding.awaited_amount > 0;
  return label("holding_status", waits ? "settling" : holding.status);
}

function summary(holding) {
  const { batch } = holding;
  const sold = { sold: batch.net_effective_sold_qty, all: batch.consign_qty, rate: percent(batch.progress_rate) };
  const held = t("held", {
    count: holding.initial_qty,
    unit: batch.goods.unit_code,
    amount: money(holding.total_principal),
  });
  return [
    goodsRow(batch.goods, el("span", held), tag(status(holding))),
    batch.consign_start_at && el("div", meter(batch.progress_rate, 10_000), note(t("batchSold", sold))),
  ];
}

async function holdings() {
  const nothing = empty(t("noHoldings"));
  const list = await paged(
    "cloud/holdings",
    (holding) => link("a.card", `holding/${holding.id}`, summary(holding)),
    nothing,
  );
  return page(t("holdings"), orderTabs("holdings"), list);
}

function why(payout, holding) {
  if (payout.grounds) return payout.grounds;
  if (!holding) return "";
  const terms = {
    price: money(holding.unit_principal),
    share: percent(holding.user_profit_rate),
    rate: percent(holding.buyback_rate),
  };
  const cause = {
    principal: t("whyPrincipal", terms),
    profit: t("whyProfit", terms),
    buyback: t("whyBuyback", terms),
    recall_credit: t("whyRecallCredit", terms),
  };
  const node = payout.milestone === "final" ? t("atEnd") : t("atMilestone", { rate: `${payout.milestone}%` });
  return cause[payout.ledger_type] && `${node} ${cause[payout.ledger_type]}`;
}

/** Only what has reached the balance looks like money received. */
function payoutAmount({ signed_amount, ledger_status }) {
  if (["settled", "reversed"].includes(ledger_status)) return signed(signed_amount);
  const amount = el(ledger_status === "void" ? "s" : "span", money(signed_amount));
  return el("small", amount, " ", label("ledger_status", ledger_status));
}

function payoutEntry(payout, holding) {
  const isCorrection = !["principal", "profit", "buyback", "recall_credit"].includes(payout.ledger_type);
  const states = { settled: t("inWallet"), postable: t("onItsWay"), pending_check: t("onItsWay") };
  const sums = {
    due: money(payout.cumulative_due_amount ?? ""),
    earlier: money(payout.historical_ledger_amount ?? ""),
  };
  const withheld = (payout.cumulative_due_amount - payout.historical_ledger_amount - payout.amount).toFixed(2);
  const arithmetic = !isCorrection &&
    payout.holding_id && [
      payout.historical_ledger_amount > 0 && note(t("dueSoFar", sums)),
      withheld > 0 && note(t("withheld", { amount: money(withheld) })),
    ];
  return el(
    "div.entry",
    split(
      el("h3", isCorrection ? t("correction") : label("ledger_type", payout.ledger_type)),
      payoutAmount(payout),
    ),
    !holding && subjectNote(payout),
    el("p", why(payout, holding)),
    arithmetic,
    note(
      `${when(payout.settled_at ?? payout.created_at)} · ${states[payout.ledger_status] ?? label("ledger_status", payout.ledger_status)}`,
    ),
  );
}

const noPayouts = () => note(t("noPayouts"));

const priceParts = ({ total_principal, recall_parts }) => ({
  paid: money(total_principal),
  principal: money(recall_parts.principal),
  buyback: money(recall_parts.buyback),
  credit: money(recall_parts.credit),
});

async function holding(id) {
  const shown = await ask(`cloud/holdings/${id}`);
  const payouts = await paged(`cloud/ledger?holding_id=${id}`, (payout) => payoutEntry(payout, shown), noPayouts());
  return page(
    t("holdingTitle"),
    shown.batch.recall_message && el("p.warning", shown.batch.recall_message),
    card(
      summary(shown),
      note(shown.batch.is_ended_by_recall ? t("holdingRecalled") : t("countsWhen")),
      shown.recall_parts && el("p", t("priceBack", priceParts(shown))),
    ),
    card(
      facts(
        [t("principalBack"), money(shown.returned_principal)],
        [t("profitPaid"), money(shown.settled_profit)],
        [t("boughtBack"), shown.buyback_amount > 0 && money(shown.buyback_amount)],
        [label("ledger_type", "recall_credit"), shown.recall_credit_amount > 0 && money(shown.recall_credit_amount)],
        [t("awaited"), shown.awaited_amount > 0 && money(shown.awaited_amount)],
        [t("payoutMode"), label("settlement_mode", shown.settlement_mode)],
        [t("resaleUntil"), day(shown.batch.maturity_at)],
        [t("settledBy"), day(shown.batch.maturity_grace_deadline_at)],
      ),
    ),
    section(t("payouts"), payouts),
    el("nav.card.links", link("a", "wallet", t("wallet")), link("a", `purchase/${shown.purchase_id}`, t("seeOrder"))),
  );
}

async function payouts() {
  const source = (payout) => (payout.holding_id ? `holding/${payout.holding_id}` : `pickup/${payout.pickup_id}`);
  return page(
    t("payouts"),
    await paged("cloud/ledger", (payout) => link("a.card", source(payout), payoutEntry(payout)), card(noPayouts())),
  );
}

forBuyers({ holdings, holding, payouts });
