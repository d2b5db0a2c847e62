"""What a refund of a resale order does to its batches. Within a lot, the last allocation unwinds first."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from apps.catalog.lots import RECALLED_LOTS
from apps.catalog.models import Sku, StockFlow
from apps.catalog.stock import move_sku_stock
from apps.cloud.activities.inventory import Cause, Move, move_batch_stock
from apps.cloud.activities.models import Batch
from apps.cloud.resale import sales, shelf
from apps.cloud.resale.locks import lock_allocations, lock_sales
from apps.cloud.resale.models import Allocation, Progress, RefundAllocation
from apps.cloud.resale.sales import ORDERS_TO_COMPLETE
from apps.cloud.supply.pools import Pool
from apps.core.background.marks import mark
from apps.core.commands import Context, transact
from apps.core.invariants import totals
from apps.core.records import store_all
from apps.core.types.money import ZERO, split
from apps.orders.models import AfterSale, AfterSaleLine, Order
from apps.orders.policies import RefundPolicy
from apps.orders.rules import next_refund

FROZEN = Pool.AFTER_SALE_FROZEN


class ResaleRefunds(RefundPolicy):
    after_completion = True
    unwinds_last_first = True

    def lock_goods(self, ctx: Context, order: Order) -> None:
        lock_sales(order)
        lock_allocations(ctx, list(order.lines.values_list("pk", flat=True)), with_skus=True)

    def requested(self, ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
        lock_sales(request.order)
        allocations = lock_allocations(ctx, [refund_line.line_id for refund_line in refund_lines])
        for refund_line in refund_lines:
            kept = [
                allocation
                for allocation in reversed(allocations)
                if allocation.kept_qty and allocation.secondary_order_product_id == refund_line.line_id
            ]
            if refund_line.quantity:
                _freeze_units(ctx, request, refund_line, kept)
            else:
                _hold_amount(request, refund_line.goods_amount, kept)
        store_all(ctx, allocations)

    def dropped(self, ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
        """The units go to wherever their allocation has got to meanwhile."""
        lock_sales(request.order)
        rows = _thaw(ctx, request, refund_lines)
        allocations = [row.resale_allocation for row in rows]
        for row, allocation in zip(rows, allocations, strict=True):
            move_batch_stock(
                ctx, allocation.batch, [Move(FROZEN, allocation.pool, row.refund_qty, Cause.REFUND_VOID, row.pk)]
            )
        RefundAllocation.void.take_all(ctx, rows)
        store_all(ctx, allocations)

    def before_granting(self, ctx: Context, request: AfterSale) -> None:
        lock_sales(request.order)
        # With a lock order of its own, like a command's `prepare`.
        transact(ctx, lambda ctx: _spread_what_stays_sold(ctx, request))

    def granted(self, ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine]) -> None:
        rows = _thaw(ctx, request, refund_lines, with_skus=True)
        _lower_amounts(rows, refund_lines)
        resalable = Counter(
            {(each.line_id, row.lot_id): row.resalable_qty for each in refund_lines for row in each.lots.all()}
        )
        for row in rows:
            allocation = row.resale_allocation
            part = (row.secondary_order_product_id, allocation.batch.lot_id)
            row.resalable_qty = min(row.refund_qty, resalable[part])
            resalable[part] -= row.resalable_qty
            row.effective_at, row.after_final = ctx.now, allocation.batch.ownership_cutover_at is not None
            allocation.refunded_qty += row.refund_qty
            if row.refund_qty:
                _return_units(ctx, row, request.after_sale_no)
            if not row.after_final:
                allocation.allowance_amount += -row.allowance_used_amount if row.refund_qty else row.refund_goods_amount
            if allocation.status == Allocation.Status.EFFECTIVE and not row.after_final:
                _reverse_sale(ctx, row)
            allocation.store(ctx) if allocation.kept_qty else allocation.refund(ctx)
        RefundAllocation.complete.take_all(ctx, rows)
        batches = list({row.resale_allocation.batch for row in rows})
        store_all(ctx, batches)
        mark(RECALLED_LOTS, [batch.lot_id for batch in batches if batch.recalled_at], ctx.now)
        if request.order.status == Order.Status.RECEIVED:  # Nothing of it may be left to observe.
            mark(ORDERS_TO_COMPLETE, [request.order_id], ctx.now)


def _spread_what_stays_sold(ctx: Context, request: AfterSale) -> None:
    """For each batch whose sale `_reverse_sale` is about to take units from."""
    counted = RefundAllocation.objects.filter(
        secondary_refund_order=request,
        refund_qty__gt=0,
        resale_allocation__status=Allocation.Status.EFFECTIVE,
        batch__ownership_cutover_at=None,
    )
    units = totals(counted, "refund_qty", "batch")
    for batch in Batch.objects.filter(pk__in=list(units)).order_by("pk"):
        sales.spread_sold_units(ctx, batch, batch.net_effective_sold_qty - int(units[batch.pk]))


def _freeze_units(ctx: Context, request: AfterSale, refund_line: AfterSaleLine, kept: Sequence[Allocation]) -> None:
    taken: dict[Allocation, int] = {}
    wanted = Counter(dict(refund_line.lots.values_list("lot", "quantity")))
    for allocation in kept:
        if quantity := min(allocation.kept_qty, wanted[allocation.batch.lot_id]):
            taken[allocation] = quantity
            wanted[allocation.batch.lot_id] -= quantity
    line, quantities = refund_line.line, list(taken.values())
    paid = next_refund(line.paid_amount, line.quantity, line.refunded_qty, refund_line.quantity)
    given_before = paid - refund_line.goods_amount
    amounts = zip(split(paid, quantities), split(refund_line.subsidy_amount, quantities), strict=True)
    for (allocation, quantity), (goods, subsidy) in zip(taken.items(), amounts, strict=True):
        cut = min(goods, given_before)
        given_before -= cut
        # The line and its allocations round apart, and a refund must not raise a batch's sales by that fen.
        worth = allocation.sales_amount(allocation.kept_qty) - allocation.sales_amount(allocation.kept_qty - quantity)
        used = min(cut, allocation.allowance_amount, worth)
        row = _add_row(request, allocation, quantity, goods - cut, subsidy, used)
        allocation.frozen_qty = quantity
        move_batch_stock(ctx, allocation.batch, [Move(allocation.pool, FROZEN, quantity, Cause.REFUND_FREEZE, row.pk)])


def _hold_amount(request: AfterSale, amount: Decimal, kept: Sequence[Allocation]) -> None:
    """Each takes what its buyer paid for it, and the earliest takes the rest. No unit is frozen."""
    for allocation in kept:
        if part := amount if allocation is kept[-1] else min(amount, allocation.unrefunded_amount):
            _add_row(request, allocation, 0, part, ZERO, ZERO)
            amount -= part


def _lower_amounts(rows: Sequence[RefundAllocation], refund_lines: Sequence[AfterSaleLine]) -> None:
    """To what was approved. The rows are in the order that they were filled."""
    approved = {row.line_id: row.goods_amount for row in refund_lines if not row.quantity}
    for row in rows:
        if not row.refund_qty:
            row.refund_goods_amount = min(row.refund_goods_amount, approved[row.secondary_order_product_id])
            approved[row.secondary_order_product_id] -= row.refund_goods_amount


def _add_row(
    request: AfterSale, allocation: Allocation, quantity: int, goods: Decimal, subsidy: Decimal, used: Decimal
) -> RefundAllocation:
    return RefundAllocation.objects.create(
        secondary_refund_order=request,
        secondary_order_product_id=allocation.secondary_order_product_id,
        resale_allocation=allocation,
        batch=allocation.batch,
        refund_qty=quantity,
        refund_goods_amount=goods,
        platform_subsidy_reversal=subsidy,
        allowance_used_amount=used,
        idempotency_key=f"{request.pk}:{allocation.pk}",
    )


def _thaw(
    ctx: Context, request: AfterSale, refund_lines: Sequence[AfterSaleLine], *, with_skus: bool = False
) -> list[RefundAllocation]:
    allocations = {
        row.pk: row
        for row in lock_allocations(ctx, [refund_line.line_id for refund_line in refund_lines], with_skus=with_skus)
    }
    rows = ctx.lock(RefundAllocation.objects.filter(secondary_refund_order=request))
    for row in rows:
        row.resale_allocation = allocations[row.resale_allocation_id]
        row.resale_allocation.frozen_qty = 0
    return rows


def _return_units(ctx: Context, row: RefundAllocation, business_no: str) -> None:
    allocation, batch = row.resale_allocation, row.resale_allocation.batch
    home = Pool.PLATFORM_BUYBACK_STOCK if row.after_final else Pool.RESALE_AVAILABLE
    moves = [
        Move(FROZEN, home, row.resalable_qty, Cause.REFUND_RESTOCK, row.pk),
        Move(FROZEN, Pool.WRITTEN_OFF, row.refund_qty - row.resalable_qty, Cause.REFUND_WRITE_OFF, row.pk),
    ]
    move_batch_stock(ctx, batch, moves)
    if row.after_final and row.resalable_qty:
        buyback_sku = ctx.lock_row(Sku, batch.buyback_sku_id)
        move_sku_stock(
            ctx, buyback_sku, row.resalable_qty, StockFlow.Type.REFUND_RETURNED, business_no, lot_id=batch.lot_id
        )

    sold = allocation.status == Allocation.Status.EFFECTIVE
    back_on_sale, gone = (shelf.UNSELL, shelf.DROP_SOLD) if sold else (shelf.TAKE_BACK, shelf.DROP)
    on_sale = row.resalable_qty if batch.status == batch.Status.CONSIGNING else 0
    sku = ctx.lock_row(Sku, batch.resale_sku_id)
    shelf.shift(ctx, sku, back_on_sale, on_sale, business_no)
    shelf.shift(ctx, sku, gone, row.refund_qty - on_sale, business_no)


def _reverse_sale(ctx: Context, row: RefundAllocation) -> None:
    """Nobody is debited: the next node sees that it has overpaid, and withholds."""
    allocation, batch = row.resale_allocation, row.resale_allocation.batch
    left = allocation.sales_amount(allocation.kept_qty, allocation.allowance_amount)
    row.recognized_sales_reversal = allocation.recognized_sales_amount - left
    allocation.recognized_sales_amount -= row.recognized_sales_reversal
    allocation.reversed_qty += row.refund_qty
    allocation.net_effective_qty -= row.refund_qty
    batch.secondary_reversed_qty += row.refund_qty
    batch.net_effective_sold_qty -= row.refund_qty
    batch.confirmed_sales_amount -= row.recognized_sales_reversal
    sales.record_progress(ctx, batch, Progress.Trigger.REFUND, row.pk)
