"""From a ledger row to the holder's wallet."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Model, QuerySet
from django.utils.translation import gettext_lazy as _

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Holding
from apps.cloud.settlement.models import Buyback, LedgerRow
from apps.cloud.settlement.rules import BUYBACK, PRINCIPAL, PROFIT, RECALL_CREDIT
from apps.core.commands import SYSTEM, Context, command
from apps.core.freezes import Freeze, frozen_ids, without_frozen
from apps.core.records import store_all
from apps.core.records.bulk import among
from apps.wallets.models import Bill, FinancialPosting
from apps.wallets.postings import Entry, Posted, PostingSource, post

POSTING = Freeze.Flag.POSTING
SOURCE = FinancialPosting.Source.USER_LEDGER
BILL_TYPES: dict[str, str] = {
    PRINCIPAL: Bill.Type.CLOUD_PRINCIPAL,
    PROFIT: Bill.Type.CLOUD_PROFIT,
    BUYBACK: Bill.Type.CLOUD_BUYBACK,
    RECALL_CREDIT: Bill.Type.CLOUD_ADJUSTMENT,
    LedgerRow.Type.CREDIT_ADJUSTMENT: Bill.Type.CLOUD_ADJUSTMENT,
    LedgerRow.Type.DEBIT_REVERSAL: Bill.Type.CLOUD_REVERSAL,
}
# The holding's column that totals each type once it is posted.
PAID_COLUMNS = {
    PRINCIPAL: "returned_principal",
    PROFIT: "settled_profit",
    BUYBACK: "buyback_amount",
    RECALL_CREDIT: "recall_credit_amount",
}
# How a row came about. Posting neither reads nor changes these.
WORKINGS = (
    "created_at",
    "cumulative_effective_qty",
    "cumulative_due_amount",
    "historical_ledger_amount",
    "pending_posting_amount",
    "rounding_adjustment_amount",
    "calculation_snapshot",
    "platform_cost_policy_snapshot",
    "idempotency_key",
)


def postable() -> QuerySet[LedgerRow]:
    ready = LedgerRow.objects.filter(ledger_status=LedgerRow.Status.POSTABLE)
    return without_frozen(ready, POSTING, "holding", "batch")


def _frozen(model: type[Model], ids: set[int]) -> set[int]:
    """By range, which is one look into the index. It may give others too."""
    frozen = frozen_ids(model, POSTING).filter(target_id__range=(min(ids, default=0), max(ids, default=0)))
    return set(frozen.values_list("target_id", flat=True))


@dataclass(frozen=True)
class Locked:
    """Ledger rows, and what their posting changes."""

    holdings: dict[int | None, Holding]
    buybacks: list[Buyback]
    rows: list[LedgerRow]

    def free(self) -> set[int]:
        """The rows that `postable` would give."""
        ready = [row for row in self.rows if row.ledger_status == LedgerRow.Status.POSTABLE]
        rows = _frozen(LedgerRow, {row.pk for row in ready})
        holdings = _frozen(Holding, {row.holding_id for row in ready if row.holding_id})
        batches = _frozen(Batch, {row.batch_id for row in ready})
        return {
            row.pk for row in ready if not (row.pk in rows or row.holding_id in holdings or row.batch_id in batches)
        }

    def note_results(self, ctx: Context, results: Mapping[int, Posted]) -> None:
        settled = []
        for row in self.rows:
            if not (result := results.get(row.pk)):
                continue
            row.posting_id, row.balance_bill_id, row.posting_status = result.posting_id, result.bill_id, result.status
            if result.status == FinancialPosting.Status.VOID:
                row.posting_status = LedgerRow.PostingStatus.UNPOSTED
                row.status_before_freeze = ""
                row.write_off(ctx)
            elif result.bill_id:
                row.settled_at = ctx.now
                settled.append(row)
                if (holding := self.holdings.get(row.holding_id)) and (column := PAID_COLUMNS.get(row.counts_as)):
                    setattr(holding, column, getattr(holding, column) + row.signed_amount)
        LedgerRow.settle.take_all(ctx, settled)
        store_all(ctx, self.rows)
        store_all(ctx, list(self.holdings.values()))
        credited = [row for row in settled if row.signed_amount > 0]
        paid = {row.corrects_id or row.pk for row in credited}
        complete_buybacks(ctx, [row for row in self.buybacks if row.ledger_id in paid and not row.completed_at])
        if credited:
            ctx.emit("ledger.posted", credited[0], ledger_ids=[row.pk for row in credited])
        for row in settled:
            if row.signed_amount < 0:
                ctx.emit("ledger.reversed", row)


def lock_rows(ctx: Context, ids: Collection[int]) -> Locked:
    rows = LedgerRow.objects.filter(pk__in=among(ids))
    keys = list(rows.values_list("pk", "holding", "corrects", "ledger_type"))
    holdings = Holding.objects.filter(pk__in=among({holding for _pk, holding, _first, _kind in keys if holding}))
    paying = {first or pk for pk, _holding, first, kind in keys if first or kind == BUYBACK}
    buybacks = Buyback.objects.filter(ledger__in=among(paying)) if paying else Buyback.objects.none()
    return Locked(
        {holding.pk: holding for holding in ctx.lock(holdings.only("version", "updated_at", *PAID_COLUMNS.values()))},
        ctx.lock(buybacks.defer("calculation_snapshot")),
        ctx.lock(rows.defer(*WORKINGS)),
    )


class UserLedgerSource(PostingSource):
    def lock_postable(self, ctx: Context, ids: Collection[int]) -> set[int]:
        return lock_rows(ctx, ids).free()

    def note_results(self, ctx: Context, results: Mapping[int, Posted]) -> None:
        lock_rows(ctx, results).note_results(ctx, results)


@command("CW_USER_POSTING", label=_("Post to the wallet"), perm=SYSTEM)
def post_ledger_rows(ctx: Context, *, ids: Sequence[int]) -> None:
    locked = lock_rows(ctx, ids)
    free = locked.free()
    entries = [_entry(row) for row in locked.rows if row.pk in free and not row.posting_id]
    locked.note_results(ctx, post(ctx, SOURCE, entries))


def _entry(row: LedgerRow) -> Entry:
    reverses = row.calculation_snapshot["reversed_posting_id"] if row.signed_amount < 0 else None
    # Corrections are numbered, so that one posting can be reversed again on other grounds.
    version = row.calculation_version if reverses else row.version
    return Entry(row.pk, version, row.user_id, row.signed_amount, BILL_TYPES[row.ledger_type], row.ledger_no, reverses)


def complete_buybacks(ctx: Context, buybacks: Sequence[Buyback]) -> None:
    for buyback in buybacks:
        buyback.completed_at = ctx.now
    Buyback.succeed.take_all(ctx, buybacks)
