from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal

from django.db.models import Exists, F, OuterRef, Q, QuerySet

from apps.catalog.models import StockFlow
from apps.cloud.activities.models import Batch, PoolBalance
from apps.cloud.purchases.models import Holding
from apps.cloud.resale.models import Progress
from apps.cloud.settlement.commands.posting import PAID_COLUMNS
from apps.cloud.settlement.ledger import COUNTED, HOLDERS_BUYBACKS
from apps.cloud.settlement.models import Buyback, LedgerRow, OperatingCost
from apps.cloud.settlement.recalls import CREDITS
from apps.cloud.settlement.recounting import Dues
from apps.cloud.settlement.rules import BUYBACK, FINAL, PRINCIPAL, PROFIT, RECALL_CREDIT, TYPES
from apps.cloud.supply.pools import Pool
from apps.core.invariants import ONE, Page, Problems, compare, invariant, recomputes, scan, walk
from apps.wallets.models import SIGNED, Direction, FinancialPosting

TERMS = "purchase_unit_price settlement_mode user_profit_rate buyback_rate"
SETTLED = LedgerRow.objects.filter(ledger_status__in=LedgerRow.POSTED)


@invariant
@recomputes(Holding)
def holdings_total_their_ledger_rows() -> Problems:
    for page in scan(Holding.objects.all(), " ".join(["recognized_profit", *PAID_COLUMNS.values()])):
        written, posted = (page.totals(rows, SIGNED, "holding", "counts_as") for rows in (COUNTED, SETTLED))
        for holding in page:
            paid = {column: posted[holding.pk, kind] for kind, column in PAID_COLUMNS.items()}
            yield from compare(holding, recognized_profit=written[holding.pk, PROFIT], **paid)


@invariant
def ledger_rows_stay_within_their_dues() -> Problems:
    """Recomputes each node from its progress step. No row may take its type past what was due then."""
    triggers = Progress.objects.filter(Q(is_settlement_trigger=True) | Q(trigger_type=Progress.Trigger.FINAL))
    for batches in scan(Batch.objects.filter(Exists(LedgerRow.objects.filter(batch=OuterRef("pk")))), TERMS):
        sizes = _sizes(batches)
        columns = "trigger_type reached_milestone effective_sold_qty confirmed_sales_amount"
        steps = batches.grouped(triggers, "batch_id", columns)
        for batch in batches:
            nodes = {}
            for step in steps[batch.pk]:
                milestone = FINAL if step.trigger_type == Progress.Trigger.FINAL else str(step.reached_milestone)
                sales = step.effective_sold_qty, step.confirmed_sales_amount
                nodes[milestone] = Dues(batch.terms, sizes[batch.pk], *sales, milestone)
            yield from _within_dues(batch.pk, nodes)
    for row in walk(COUNTED.filter(ledger_type__in=TYPES, holding__isnull=False).exclude(batch=F("holding__batch"))):
        yield row, "belongs to no node that pays its type"


def _within_dues(batch_id: int, nodes: dict[str, Dues]) -> Problems:
    columns = "batch_id ledger_type counts_as milestone amount direction calculation_snapshot"
    for page in scan(Holding.objects.filter(batch=batch_id), "initial_qty"):
        written = page.grouped(COUNTED, "holding_id", columns)
        for holding in page:
            dues = {milestone: node.of_next(holding.initial_qty) for milestone, node in nodes.items()}
            running: dict[str, Decimal] = defaultdict(Decimal)
            for row in (row for row in written[holding.pk] if row.batch_id == batch_id):
                running[row.counts_as] += row.signed_amount
                if row.ledger_type not in TYPES:
                    continue
                if (due := dues.get(row.milestone, {}).get(row.ledger_type)) is None:
                    yield row, "belongs to no node that pays its type"
                elif running[row.counts_as] > due:
                    yield row, f"brings its type to {running[row.counts_as]}, above the {due} due"
                yield from compare(row, amount=Decimal(row.calculation_snapshot["amount"]))


def _sizes(batches: Page) -> dict[int, dict[int, int]]:
    """By batch, how many of its holdings there are of each quantity."""
    sizes: dict[int, dict[int, int]] = defaultdict(dict)
    for (batch_id, quantity), count in batches.totals(Holding.objects.all(), ONE, "batch", "initial_qty").items():
        sizes[batch_id][quantity] = count
    return sizes


def _with_final_dues(batches: QuerySet[Batch]) -> Iterator[tuple[Batch, Dues]]:
    for page in scan(batches):
        sizes = _sizes(page)
        for batch in page:
            sales = batch.net_effective_sold_qty, batch.confirmed_sales_amount
            yield batch, Dues(batch.terms, sizes[batch.pk], *sales, FINAL)


@invariant
def closed_batches_paid_their_final_dues() -> Problems:
    for batch, dues in _with_final_dues(Batch.objects.filter(status=Batch.Status.CLOSED, consign_qty__gt=0)):
        for page in scan(batch.holdings.all(), "initial_qty platform_risk_absorbed_amount recall_credit_due"):
            written = page.totals(COUNTED, SIGNED, "holding", "batch")
            for holding in page:
                owed = sum(dues.of_next(holding.initial_qty).values()) + holding.platform_risk_absorbed_amount
                owed += holding.recall_credit_due
                if written[holding.pk, batch.pk] != owed:
                    yield holding, f"its ledger rows total {written[holding.pk, batch.pk]}, expected {owed}"


@invariant
def recall_credits_make_up_the_purchase_price() -> Problems:
    for batch, dues in _with_final_dues(Batch.objects.filter(recall_credited_at__isnull=False)):
        if not batch.is_ended_by_recall:
            yield batch, "has recall credits, but no recall ended it"
        for page in scan(batch.holdings.all(), "initial_qty recall_credit_due"):
            written = page.totals(CREDITS, "amount", "holding")
            for holding in page:
                paid, due = holding.initial_qty * batch.purchase_unit_price, dues.of_next(holding.initial_qty)
                missing = max(paid - due[PRINCIPAL] - due[BUYBACK], Decimal(0))
                yield from compare(holding, recall_credit_due=missing)
                if written[holding.pk] != missing:
                    yield holding, f"was credited {written[holding.pk]} for the recall, expected {missing}"
    credited = Q(pk__in=CREDITS.values("holding")) | ~Q(recall_credit_due=0)
    for holding in walk(Holding.objects.filter(credited, batch__recall_credited_at=None)):
        yield holding, "has a recall credit, but its batch has none"


@invariant
def ledger_rows_settle_through_one_posting() -> Problems:
    posted = Q(
        posting__status=FinancialPosting.Status.SUCCEEDED,
        posting__source_id=F("pk"),
        posting__amount=F("amount"),
        posting__direction=F("direction"),
        posting__target_id=F("user"),
        posting__crm_bill_id=F("balance_bill"),
    )
    for row in walk(SETTLED.exclude(posted)):
        yield row, "is settled, but not by a matching posting"
    paid = FinancialPosting.objects.filter(
        source_type=FinancialPosting.Source.USER_LEDGER, status=FinancialPosting.Status.SUCCEEDED
    )
    for posting in walk(paid.exclude(ledger_row__ledger_status__in=LedgerRow.POSTED)):
        yield posting, "succeeded, but its ledger row is not settled"


@invariant
def buybacks_match_what_was_unsold() -> Problems:
    bought_back = StockFlow.objects.filter(flow_type=StockFlow.Type.BUYBACK)
    for page in scan(Batch.objects.filter(ownership_cutover_at__isnull=False)):
        due, planned = page.sums(HOLDERS_BUYBACKS, ("buyback_amount", "physical_qty"), "batch")
        taken = page.totals(HOLDERS_BUYBACKS.filter(executed_at__isnull=False), "physical_qty", "batch")
        pending = page.totals(PoolBalance.objects.filter(pool_code=Pool.BUYBACK_PENDING), "qty", "batch")
        stocked = page.totals(bought_back, "change_qty", "business_no", by="batch_no")
        for batch in page:
            yield from compare(batch, buyback_qty=taken[batch.pk])
            if due[batch.pk] != (pool := batch.terms.buyback_pool(batch.unsold_qty)):
                yield batch, f"its buybacks total {due[batch.pk]}, expected {pool}"
            if not planned[batch.pk] == pending[batch.pk] + stocked[batch.batch_no] <= batch.unsold_qty:
                yield batch, f"its buybacks cover {planned[batch.pk]} units, unlike its pools and the platform's stock"


@invariant
def executed_buybacks_were_reviewed_and_paid() -> Problems:
    executed = Buyback.objects.filter(executed_at__isnull=False)
    for buyback in walk(executed.filter(Q(reviewed_by__isnull=True) | Q(reviewed_by=F("prepared_by")))):
        yield buyback, "was not reviewed by a second person"
    for buyback in walk(
        executed.exclude(Q(ledger__amount=F("payable_amount")) | Q(payable_amount=0, ledger__isnull=True))
    ):
        yield buyback, "its amount and its ledger row disagree"
    for row in walk(LedgerRow.objects.filter(ledger_type=BUYBACK, buyback__executed_at__isnull=True)):
        yield row, "belongs to no executed buyback"


@invariant
def batches_total_their_operating_costs() -> Problems:
    for page in scan(Batch.objects.all(), "platform_operating_cost_amount"):
        costs = page.totals(OperatingCost.objects.all(), "amount", "batch")
        for batch in page:
            yield from compare(batch, platform_operating_cost_amount=costs[batch.pk])


@invariant
def only_adjustments_debit_a_holder() -> Problems:
    """So neither an operating cost nor a trading loss reaches a holder's ledger."""
    payouts = (*TYPES, RECALL_CREDIT)
    ordinary = Q(ledger_type__in=payouts, counts_as=F("ledger_type"), direction=Direction.CREDIT, corrects=None)
    for row in walk(LedgerRow.objects.exclude(ordinary | (Q(corrects__isnull=False) & ~Q(ledger_type__in=payouts)))):
        yield row, "is neither a payout nor the correction of one"
