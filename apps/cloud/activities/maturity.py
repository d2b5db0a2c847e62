"""When a batch's resale ends, and when its last orders must have finished. The caller stores the locked batch."""

from datetime import datetime, timedelta

from apps.catalog.lots import RECALLED_LOTS
from apps.catalog.models import Lot
from apps.cloud.activities.models import Batch
from apps.core.background.marks import mark
from apps.core.commands import Context


def set_maturity(batch: Batch, planned: datetime) -> None:
    """No later than its lot's sell-by, and not before its start."""
    assert batch.consign_start_at
    sell_by_at = Lot.objects.get(pk=batch.lot_id).sell_by_at
    batch.maturity_at = max(batch.consign_start_at, min(planned, sell_by_at or planned))
    grace = timedelta(days=batch.rule_snapshot["maturity_resolution_days"])
    batch.maturity_grace_deadline_at = batch.maturity_at + grace


def note_recall(ctx: Context, batch: Batch) -> None:
    """If its lot is recalled, a batch that has started is due for its final node now."""
    lot = Lot.objects.get(pk=batch.lot_id)
    if batch.recalled_at or not lot.is_recalled:
        return
    # The recall was the lot's last change. What happened to the batch since then happened because of it.
    batch.recalled_at = min(lot.updated_at, ctx.now)
    mark(RECALLED_LOTS, [lot.pk], ctx.now)
    if batch.status in Batch.SETTLING:
        assert batch.maturity_at
        assert batch.maturity_grace_deadline_at
        batch.maturity_at = min(batch.maturity_at, ctx.now)
        batch.maturity_grace_deadline_at = min(batch.maturity_grace_deadline_at, ctx.now)
    if batch.is_ended_by_recall:
        ctx.emit("batch.recalled", batch)
