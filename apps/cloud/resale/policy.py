"""What placing, paying, cancelling or receiving a resale order does to its batches."""

from collections import Counter
from collections.abc import Collection, Sequence
from datetime import timedelta

from django.db.models import Q
from django.utils.translation import gettext as _

from apps.catalog import lots
from apps.catalog.models import Lot, Sku, StockFlow
from apps.catalog.stock import move_sku_stock, shortage
from apps.cloud.activities.inventory import Cause, Move, move_batch_stock
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Holding
from apps.cloud.resale import shelf
from apps.cloud.resale.locks import lock_allocations
from apps.cloud.resale.models import Allocation, ResaleStock
from apps.cloud.resale.refunds import ResaleRefunds
from apps.cloud.resale.sales import ORDERS_TO_COMPLETE
from apps.cloud.supply.pools import Pool
from apps.core.background.marks import mark
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.freezes import frozen_ids
from apps.core.types.money import split
from apps.orders.models import FinancePolicy, Order, OrderBinding, OrderLine
from apps.orders.policies import OrderPolicy
from apps.orders.shipping import Taken


class ResalePolicy(OrderPolicy):
    finance = FinancePolicy.FARM_MANAGED
    stock = OrderBinding.StockPolicy.CLOUD_RESALE
    fulfillment = OrderBinding.FulfillmentPolicy.NORMAL
    refunds = ResaleRefunds()
    sells_stock_source = Sku.StockSource.CLOUD_ONLY

    def reserve(self, ctx: Context, lines: Sequence[OrderLine]) -> list[ResaleStock]:
        """The batch that matures first sells first."""
        selling = Batch.objects.filter(
            resale_sku__in=[line.sku_id for line in lines],
            status=Batch.Status.CONSIGNING,
            maturity_at__gt=ctx.now,
            remaining_qty__gt=0,
        )
        # By id: a locking search would also wait for the SKU's batches that are starting or being bought back.
        # The SKUs' locks keep these on sale meanwhile, but a recall can bring their maturity forward.
        batches = ctx.lock_where(Batch, id=set(selling.values_list("pk", flat=True)))
        batches = sorted(
            (batch for batch in batches if batch.maturity_at and batch.maturity_at > ctx.now),
            key=lambda batch: (batch.maturity_at, batch.pk),
        )
        # Read under the batches' locks, which whoever freezes or recalls one holds.
        held = Q(pk__in=frozen_ids(Batch, lots.SALE)) | lots.stopped(lots.SALE, ctx.now)
        stopped = set(Batch.objects.filter(held, pk__in=[batch.pk for batch in batches]).values_list("pk", flat=True))
        batches = [batch for batch in batches if batch.pk not in stopped]
        return [
            _allocate(ctx, line, [batch for batch in batches if batch.resale_sku_id == line.sku_id]) for line in lines
        ]

    def lots_taken(self, orders: Sequence[Order]) -> list[Taken]:
        rows = Allocation.objects.filter(secondary_order__in=orders).select_related("batch__lot").order_by("pk")
        units: Counter[tuple[int, int, Lot]] = Counter()
        for row in rows:
            units[row.secondary_order_id, row.batch.resale_sku_id, row.batch.lot] += row.allocated_qty
        return [Taken(*key, count) for key, count in units.items()]

    def earns_from(self, user_id: int, sku_ids: Collection[int]) -> set[int]:
        holdings = Holding.objects.filter(user=user_id, batch__resale_sku__in=sku_ids)
        return set(holdings.exclude(batch__status=Batch.Status.CLOSED).values_list("batch__resale_sku", flat=True))

    def paid(self, ctx: Context, bindings: Sequence[OrderBinding]) -> None:
        Allocation.pay.take_all(ctx, _lock_allocations(ctx, bindings))

    def cancelled(self, ctx: Context, bindings: Sequence[OrderBinding]) -> None:
        allocations = _lock_allocations(ctx, bindings, with_skus=True)
        for allocation in allocations:
            batch, quantity, order_no = allocation.batch, allocation.allocated_qty, allocation.secondary_order.order_no
            pools = (Pool.RESALE_LOCKED, Pool.RESALE_AVAILABLE)
            if allocation.platform_assumed:
                pools = (Pool.PLATFORM_ASSUMED, Pool.PLATFORM_BUYBACK_STOCK)
                sku = ctx.lock_row(Sku, batch.buyback_sku_id)
                move_sku_stock(ctx, sku, quantity, StockFlow.Type.BUYBACK, order_no, lot_id=batch.lot_id)
            move_batch_stock(ctx, batch, [Move(*pools, quantity, Cause.RESALE_RELEASE, allocation.pk)])
            event = shelf.RESTOCK if batch.status == Batch.Status.CONSIGNING else shelf.DROP
            shelf.shift(ctx, ctx.lock_row(Sku, batch.resale_sku_id), event, quantity, order_no)
        Allocation.release.take_all(ctx, allocations)

    def received(self, ctx: Context, bindings: Sequence[OrderBinding]) -> None:
        allocations = [allocation for allocation in _lock_allocations(ctx, bindings) if allocation.kept_qty]
        for allocation in allocations:
            batch = allocation.batch
            allocation.observation_ends_at = ctx.now + timedelta(days=batch.rule_snapshot["secondary_after_sale_days"])
            if not allocation.platform_assumed:
                quantity = allocation.kept_qty - allocation.frozen_qty
                move = Move(Pool.RESALE_LOCKED, Pool.RESALE_OBSERVING, quantity, Cause.RESALE_RECEIVE, allocation.pk)
                move_batch_stock(ctx, batch, [move])
        Allocation.observe.take_all(ctx, allocations)
        first_end = min(filter(None, (each.observation_ends_at for each in allocations)), default=ctx.now)
        mark(ORDERS_TO_COMPLETE, [binding.order_id for binding in bindings], first_end)


def _allocate(ctx: Context, line: OrderLine, batches: Sequence[Batch]) -> ResaleStock:
    sku = line.stocked_sku
    if shelf.stock_of(ctx, sku).status == ResaleStock.Status.PAUSED:
        raise BusinessError("RESALE_PAUSED", _("Sales of %(sku)s are paused.") % {"sku": line})
    taken: dict[Batch, int] = {}
    for batch in batches:
        if quantity := min(batch.remaining_qty, line.quantity - sum(taken.values())):
            taken[batch] = quantity
    if (found := sum(taken.values())) < line.quantity:
        raise BusinessError("INSUFFICIENT_STOCK", shortage(line, found, line.quantity))
    stock = shelf.shift(ctx, sku, shelf.ORDER, line.quantity, line.order.order_no)
    periods = [batch.rule_snapshot["secondary_after_sale_days"] for batch in taken]
    line.order.after_sale_days = max(line.order.after_sale_days or 0, *periods)
    quantities = list(taken.values())
    paid, subsidy = split(line.paid_amount, quantities), split(line.subsidy_amount, quantities)
    for position, (batch, quantity) in enumerate(taken.items()):
        allocation = Allocation.objects.create(
            secondary_group_order_id=line.order.group_order_id,
            secondary_order=line.order,
            secondary_order_product=line,
            resale_stock=stock,
            batch=batch,
            allocated_qty=quantity,
            goods_paid_amount=paid[position],
            platform_subsidy_amount=subsidy[position],
        )
        move_batch_stock(
            ctx, batch, [Move(Pool.RESALE_AVAILABLE, Pool.RESALE_LOCKED, quantity, Cause.RESALE_LOCK, allocation.pk)]
        )
    return stock


def _lock_allocations(ctx: Context, bindings: Sequence[OrderBinding], *, with_skus: bool = False) -> list[Allocation]:
    return lock_allocations(ctx, [binding.order_product_id for binding in bindings], with_skus=with_skus)
