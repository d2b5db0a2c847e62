"""Turns resale orders into a batch's progress, under its settlement lock.

The long part works on a draft: the batch as read under that lock, without its own. Orders go on meanwhile, and change
none of the columns that are then copied from the draft.
"""

from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal

from django.db.models import F, Q, QuerySet

from apps.cloud.activities.inventory import Cause, Move, move_batch_stock, units_in
from apps.cloud.activities.models import Batch
from apps.cloud.activities.rules import MILESTONES, reached_milestone
from apps.cloud.purchases.holdings import Holders
from apps.cloud.purchases.models import EQUIVALENT_PLACES
from apps.cloud.resale import shelf
from apps.cloud.resale.models import Allocation, Progress
from apps.cloud.supply.pools import Pool
from apps.core.commands import Context
from apps.core.records import bulk, store_all, undocumented
from apps.core.types.money import split
from apps.orders.models import RefundStatus

# The topic of marks on received resale orders.
ORDERS_TO_COMPLETE = "resale_orders"


def ripe_allocations(now: datetime) -> QuerySet[Allocation]:
    """Past their observation, with no refund open on their line.

    One that ends after the grace deadline waits for the platform to take it over.
    """
    counts = Q(platform_assumed=True) | Q(observation_ends_at__lte=F("batch__maturity_grace_deadline_at"))
    observed = Allocation.objects.filter(counts, status=Allocation.Status.OBSERVING, observation_ends_at__lte=now)
    return observed.exclude(secondary_order_product__binding__refund_status=RefundStatus.OPEN)


@dataclass
class Tally:
    """Sales that have taken effect, and that the batch, its pools and its shelf do not show yet."""

    draft: Batch
    units: int = 0
    moves: list[list[Move]] = field(default_factory=list)


def count_sales(ctx: Context, batch: Batch) -> Tally:
    """All that is ripe makes one progress step. `book_sales` must follow in the same transaction."""
    draft = Batch.objects.get(pk=batch.pk)
    ripe = list(ripe_allocations(ctx.now).filter(batch=draft).order_by("pk").values_list("pk", flat=True))
    tally, sold_before = Tally(draft), draft.net_effective_sold_qty
    for ids in bulk.chunks(ripe):
        allocations = ctx.lock(Allocation.objects.filter(pk__in=ids))
        moves = []
        for allocation in allocations:
            quantity = allocation.gross_effective_qty = allocation.net_effective_qty = allocation.kept_qty
            allocation.early_allowance_amount = allocation.allowance_amount
            allocation.recognized_sales_amount = allocation.sales_amount(quantity, allocation.allowance_amount)
            allocation.effective_at = ctx.now
            tally.units += quantity
            if not allocation.platform_assumed:
                draft.gross_effective_sold_qty += quantity
                draft.net_effective_sold_qty += quantity
                draft.confirmed_sales_amount += allocation.recognized_sales_amount
                moves.append(
                    Move(Pool.RESALE_OBSERVING, Pool.RESALE_SOLD, quantity, Cause.RESALE_EFFECTIVE, allocation.pk)
                )
        Allocation.take_effect.take_all(ctx, allocations)
        tally.moves.append(moves)
    if draft.net_effective_sold_qty != sold_before:
        spread_sold_units(ctx, draft, draft.net_effective_sold_qty)
        record_progress(ctx, draft, Progress.Trigger.RESALE_EFFECTIVE, ripe[-1])
        ctx.emit("batch.sales_recognised", draft, sold_qty=draft.net_effective_sold_qty)
    return tally


def book_sales(ctx: Context, batch: Batch, tally: Tally) -> None:
    """The batch and its resale SKU are locked. The caller stores the batch."""
    draft = tally.draft
    batch.gross_effective_sold_qty = draft.gross_effective_sold_qty
    batch.net_effective_sold_qty = draft.net_effective_sold_qty
    batch.confirmed_sales_amount = draft.confirmed_sales_amount
    for moves in tally.moves:
        move_batch_stock(ctx, batch, moves)
    shelf.shift(ctx, batch.resale_sku, shelf.SELL, tally.units, batch.batch_no)
    batch.current_milestone, batch.distributable_profit = draft.current_milestone, draft.distributable_profit


def record_progress(ctx: Context, batch: Batch, trigger: str, trigger_id: int) -> None:
    sold, previous = batch.net_effective_sold_qty, batch.current_milestone
    reached = reached_milestone(sold, batch.consign_qty)
    batch.current_milestone = max(previous, reached)
    batch.distributable_profit = batch.terms.distributable_profit(sold, batch.confirmed_sales_amount)
    if reached > previous:
        ctx.emit("batch.milestone_reached", batch, milestone=reached)
    step = Progress(
        batch=batch,
        trigger_type=trigger,
        trigger_id=trigger_id,
        effective_sold_qty=sold,
        consign_qty=batch.consign_qty,
        progress_rate=batch.progress_rate,
        confirmed_sales_amount=batch.confirmed_sales_amount,
        sold_principal_amount=batch.terms.principal_pool(sold),
        distributable_profit=batch.distributable_profit,
        previous_milestone=previous,
        reached_milestone=reached,
        crossed_milestones=[milestone for milestone in MILESTONES if previous < milestone <= reached],
        is_settlement_trigger=reached > previous,
        idempotency_key=f"{batch.pk}:{trigger}:{trigger_id}",
    )
    with undocumented.without_locking_parents():
        step.save()


def cut_over(ctx: Context, batch: Batch) -> None:
    """Orders still in flight become the platform's, and unsold units await their buyback.

    Units frozen by a refund stay so until it is decided. The batch is locked.
    """
    in_flight = list(batch.allocations.filter(status__in=Allocation.IN_FLIGHT).values_list("pk", flat=True))
    for ids in bulk.chunks(in_flight):
        allocations = ctx.lock(Allocation.objects.filter(pk__in=ids))
        for allocation in allocations:
            allocation.platform_assumed = True
            batch.platform_assumed_inflight_qty += allocation.kept_qty
        store_all(ctx, allocations)
    destinations = {
        Pool.RESALE_LOCKED: Pool.PLATFORM_ASSUMED,
        Pool.RESALE_OBSERVING: Pool.PLATFORM_ASSUMED,
        Pool.RESALE_AVAILABLE: Pool.BUYBACK_PENDING,
        Pool.CONSIGN_FROZEN: Pool.BUYBACK_PENDING,
    }
    move_batch_stock(
        ctx,
        batch,
        [Move(pool, to, units_in(batch, pool), Cause.CUTOVER, batch.pk) for pool, to in destinations.items()],
    )
    batch.ownership_cutover_at = ctx.now


def spread_sold_units(ctx: Context, batch: Batch, sold: int) -> None:
    holders = Holders(batch)
    shares = split(Decimal(sold), holders.weights, EQUIVALENT_PLACES)
    for holdings in holders.locked_chunks(ctx, "sold_equivalent_qty"):
        for position, holding in holdings.items():
            holding.sold_equivalent_qty = shares[position]
        store_all(ctx, list(holdings.values()))
