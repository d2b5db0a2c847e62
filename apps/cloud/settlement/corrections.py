"""What a holder's ledger lacks, and the rows that correct it. To write, lock as `LedgerTarget` does."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Q

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.holdings import Holders
from apps.cloud.purchases.models import Holding
from apps.cloud.resale.models import Progress
from apps.cloud.settlement.ledger import COUNTED
from apps.cloud.settlement.models import Buyback, LedgerRow
from apps.cloud.settlement.rules import FINAL, PROFIT, Node
from apps.core.commands import Context
from apps.core.freezes import lift_freezes
from apps.core.invariants import totals
from apps.core.types import snapshots
from apps.core.types.money import ZERO
from apps.wallets.models import SIGNED, Direction, FinancialPosting


@dataclass(frozen=True)
class Standing:
    due: Decimal
    recorded: Decimal
    # No later settlement will work the amount out again.
    is_final: bool


def standing(row: LedgerRow) -> Standing:
    """Of the row's type before the final node, and of its whole holding after it."""
    if row.holding_id is None:
        first = row.corrects or row
        recorded = totals(COUNTED.filter(Q(pk=first.pk) | Q(corrects=first)), SIGNED, "counts_as")
        return Standing(first.amount, sum(recorded.values(), ZERO), True)
    batch, holding = Batch.objects.get(pk=row.batch_id), Holding.objects.get(pk=row.holding_id)
    holders = Holders(batch)
    position = holders.ids.index(holding.pk)
    recorded = totals(COUNTED.filter(holding=holding), SIGNED, "counts_as")

    def node(step: Progress, milestone: str) -> Node:
        return Node(batch.terms, holders.weights, step.effective_sold_qty, step.confirmed_sales_amount, milestone)

    if batch.ownership_cutover_at:
        dues = node(batch.progress.get(trigger_type=Progress.Trigger.FINAL), FINAL).dues
        due = sum(shares[position] for shares in dues.values()) + holding.platform_risk_absorbed_amount
        due += holding.recall_credit_due
        to_come = sum(
            Buyback.objects.filter(holding=holding, executed_at=None).values_list("payable_amount", flat=True)
        )
        return Standing(due - to_come, sum(recorded.values(), ZERO), True)
    # Neither ahead of the last node, nor for sales that were refunded since.
    last = batch.progress.get(is_settlement_trigger=True, reached_milestone=batch.settled_milestone)
    payouts = [node(step, row.milestone).payout(position, recorded) for step in (last, batch.progress.latest("pk"))]
    missing = min(payout.amounts.get(row.counts_as, ZERO) for payout in payouts)
    own = recorded[row.counts_as] + ZERO
    return Standing(own + missing, own, False)


def void_row(ctx: Context, row: LedgerRow) -> None:
    _recognise(ctx, row, -row.amount)
    lift_freezes(ctx, target=row)
    if row.posting_id:
        posting = ctx.lock_row(FinancialPosting, row.posting_id)
        posting.next_retry_at = None
        posting.void(ctx)
    row.posting_status, row.status_before_freeze = LedgerRow.PostingStatus.UNPOSTED, ""
    row.void(ctx)


def write_correction(
    ctx: Context, row: LedgerRow, amount: Decimal, *, counts: bool, facts: dict[str, Any]
) -> LedgerRow:
    """A negative amount takes back `row`. Two people have agreed to it, so it posts whatever its size."""
    first = row.corrects or row
    version = first.calculation_version + first.corrections.count() + 1
    facts = {**facts, "amount": abs(amount), "reversed_posting_id": row.posting_id if amount < 0 else None}
    correction = LedgerRow.objects.create(
        **{name: getattr(row, name) for name in ("user_id", "holding_id", "pickup_id", "batch_id", "milestone")},
        corrects=first,
        counts_as=row.counts_as if counts else "",
        ledger_type=LedgerRow.Type.CREDIT_ADJUSTMENT if amount > 0 else LedgerRow.Type.DEBIT_REVERSAL,
        direction=Direction.CREDIT if amount > 0 else Direction.DEBIT,
        amount=abs(amount),
        cumulative_effective_qty=row.cumulative_effective_qty,
        cumulative_due_amount=Decimal(facts["due"]),
        historical_ledger_amount=Decimal(facts["recorded"]),
        pending_posting_amount=ZERO,
        calculation_version=version,
        calculation_snapshot=snapshots.freeze(facts, source_version=row.version, now=ctx.now),
        platform_cost_policy_snapshot=row.platform_cost_policy_snapshot,
        ledger_status=LedgerRow.Status.POSTABLE,
        idempotency_key=f"correction:{first.pk}:{version}",
    )
    _recognise(ctx, correction, amount)
    return correction


def _recognise(ctx: Context, row: LedgerRow, amount: Decimal) -> None:
    if row.counts_as == PROFIT:
        holding = ctx.lock_row(Holding, row.holding_id)
        holding.recognized_profit += amount
        holding.store(ctx)
