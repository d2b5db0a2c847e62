"""Freezes on a batch, a holding or a ledger row. The freeze is the fact; statuses and the resale shelf follow it."""

from collections.abc import Collection

from django.db import models
from django.db.models import QuerySet

from apps.catalog.models import Sku
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Holding
from apps.cloud.resale import shelf
from apps.cloud.settlement.models import Buyback, LedgerRow
from apps.core.commands import Context
from apps.core.freezes import Freeze, is_frozen, lift_freezes, place_freeze

POSTING = Freeze.Flag.POSTING
Freezable = Batch | Holding | LedgerRow


def freeze(
    ctx: Context, row: Freezable, *, reason: str, source: models.Model | None = None, flags: Collection[str] = ()
) -> None:
    """Stops its settlement and, for a batch, its sale, unless `flags` say otherwise. No `source` means by hand."""
    row = _lock(ctx, row)
    for flag in flags or ([Freeze.Flag.ALLOCATION, POSTING] if isinstance(row, Batch) else [POSTING]):
        place_freeze(ctx, row, flag, reason=reason, source=source)
    follow_freezes(ctx, row)


def unfreeze(ctx: Context, row: Freezable, *, source: models.Model | None = None) -> None:
    """Lifts what `source` placed. The row stays frozen while another freeze is left."""
    row = _lock(ctx, row)
    lift_freezes(ctx, source=source, target=row)
    follow_freezes(ctx, row)


def live_freezes(row: models.Model) -> QuerySet[Freeze]:
    return Freeze.objects.filter(target_type=row._meta.label_lower, target_id=row.pk, lifted_at=None)


def frozen_by_hand(row: models.Model) -> bool:
    return live_freezes(row).filter(source_type="").exists()


def follow_freezes(ctx: Context, row: Freezable) -> None:
    row = _lock(ctx, row)
    if isinstance(row, Batch):
        shelf.follow_freeze(ctx, row)
        row.store(ctx)
    elif isinstance(row, Holding):
        _follow_holding(ctx, row)
    else:
        _follow_ledger_row(ctx, row)


def _lock(ctx: Context, row: Freezable) -> Freezable:
    if isinstance(row, Batch):
        ctx.lock_row(Sku, row.resale_sku_id)
    return ctx.lock_row(type(row), row.pk)


def _follow_holding(ctx: Context, holding: Holding) -> None:
    if is_frozen(POSTING, holding):
        if holding.status in Holding.freeze.sources:
            holding.freeze(ctx)
    elif holding.status == Holding.Status.FROZEN:
        if Batch.objects.filter(pk=holding.batch_id, ownership_cutover_at=None).exists():
            holding.resume(ctx)
        elif Buyback.objects.filter(holding=holding, executed_at=None).exists():
            holding.await_buyback(ctx)
        else:
            holding.complete(ctx)


def _follow_ledger_row(ctx: Context, row: LedgerRow) -> None:
    if is_frozen(POSTING, row):
        if row.status in LedgerRow.freeze.sources:
            row.status_before_freeze = row.status
            row.freeze(ctx)
    elif row.status == LedgerRow.Status.FROZEN and (before := row.status_before_freeze):
        row.status_before_freeze = ""
        row.thaw(ctx) if before == LedgerRow.Status.POSTABLE else row.return_to_review(ctx)
