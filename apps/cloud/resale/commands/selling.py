from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from apps.cloud.activities.inventory import Cause, Move, move_batch_stock
from apps.cloud.activities.maturity import set_maturity
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.holdings import settling_first
from apps.cloud.resale import sales, shelf
from apps.cloud.supply.pools import Pool
from apps.core import errors
from apps.core.commands import SYSTEM, Context, command
from apps.orders.commands import complete_orders

WITH_SKU = ("resale_sku",)


@command(
    "SYS_CW_RESALE_PUBLISH",
    label=_("Put on resale"),
    perm=SYSTEM,
    states=[Batch.Status.CONSIGNING],
    when=lambda batch: batch.resale_stock_id is None,
    parents=WITH_SKU,
)
def publish_resale(ctx: Context, batch: Batch) -> None:
    move_batch_stock(
        ctx,
        batch,
        [Move(Pool.CONSIGN_FROZEN, Pool.RESALE_AVAILABLE, batch.consign_qty, Cause.RESALE_PUBLISH, batch.pk)],
    )
    batch.resale_stock_id = shelf.stock_of(ctx, batch.resale_sku).pk
    batch.store(ctx)
    shelf.shift(ctx, batch.resale_sku, shelf.PUBLISH, batch.consign_qty, batch.batch_no)


@command(
    "SYS_CW_RESALE_EFFECTIVE",
    label=_("Count effective resales"),
    perm=SYSTEM,
    lock_first=settling_first,
    prepare=sales.count_sales,
    parents=WITH_SKU,
)
def recognise_sales(ctx: Context, batch: Batch) -> None:
    sales.book_sales(ctx, batch, ctx.prepared)
    if batch.changes():
        batch.store(ctx)


@command("SYS_CW_BATCH_MATURE", label=_("Reach maturity"), perm=SYSTEM, states=Batch.mature.sources, parents=WITH_SKU)
def mature_batch(ctx: Context, batch: Batch) -> None:
    """Unsold units go off sale. Orders already placed have the grace period to take effect."""
    assert batch.maturity_at
    if ctx.now < batch.maturity_at:  # Its lot may have been given an earlier date since the start.
        set_maturity(batch, batch.maturity_at)
    if ctx.now < batch.maturity_at:
        raise errors.illegal_state(batch)
    batch.mature(ctx)
    shelf.shift(ctx, batch.resale_sku, shelf.WITHDRAW, batch.remaining_qty, batch.batch_no)
    ctx.emit("batch.matured", batch)


@command("SYS_CW_RESALE_COMPLETE", label=_("Complete resale orders"), perm=SYSTEM)
def complete_resale_orders(ctx: Context, *, ids: Sequence[int]) -> None:
    complete_orders(ctx, ids)
