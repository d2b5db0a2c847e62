"""What paying or cancelling a flash order does to its batch and quota."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F, QuerySet

from apps.catalog import lots
from apps.catalog.models import Lot
from apps.cloud.activities.inventory import Cause, Move, lock_for_sale, move_batch_stock
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.quotas import lock_quota
from apps.cloud.purchases.refunds.policy import FlashRefunds
from apps.cloud.supply.pools import Pool
from apps.core.commands import Context
from apps.core.records import direct
from apps.orders.models import FinancePolicy, Order, OrderBinding
from apps.orders.policies import OrderPolicy
from apps.orders.shipping import Taken, shipping
from apps.payments.handovers import Handover, Way


class FlashPolicy(OrderPolicy):
    finance = FinancePolicy.FARM_MANAGED
    stock = OrderBinding.StockPolicy.CLOUD_PRIMARY
    fulfillment = OrderBinding.FulfillmentPolicy.DEFERRED_CHOICE
    refunds = FlashRefunds()

    def lots_taken(self, orders: Sequence[Order]) -> list[Taken]:
        (order,) = orders
        bought: Any = Lot.objects.filter(batches__purchases__order=order).annotate(
            sku_id=F("batches__source_value"), units=F("batches__purchases__purchase_qty")
        )
        return [Taken(order.pk, lot.sku_id, lot, lot.units) for lot in bought]

    def handover(self, orders: Sequence[Order]) -> Handover | None:
        purchase = Purchase.objects.get(order__in=orders)
        if purchase.status == Purchase.Status.AWAITING_CHOICE:
            return None
        if purchase.disposition == Purchase.Disposition.SHIPPING:
            return shipping().handover(orders)
        return Handover(Way.PICKUP if purchase.disposition == Purchase.Disposition.PICKUP else Way.NO_PARCEL)

    def lots_of(self, orders: Sequence[Order]) -> list[Lot]:
        (order,) = orders
        return _lots_bought(order.pk)

    def paid(self, ctx: Context, bindings: Sequence[OrderBinding]) -> None:
        purchase = _end_unpaid(ctx, bindings, paid=True)
        purchase.payable_is_behind = True
        purchase.pay(ctx)
        ctx.do_last(lambda: _count_as_paid(ctx, purchase))

    def cancelled(self, ctx: Context, bindings: Sequence[OrderBinding]) -> None:
        purchase = _end_unpaid(ctx, bindings, paid=False)
        batch = ctx.lock_row(Batch, purchase.batch_id)
        move_batch_stock(ctx, batch, [_from_unpaid(purchase, Pool.ACTIVITY_AVAILABLE, Cause.ORDER_RELEASE)])
        purchase.cancel(ctx)


@direct.prepared(*lots.DECISIVE)
def _lots_bought(order_id: int) -> QuerySet[Lot]:
    return Lot.objects.filter(batches__purchases__order=order_id)


def _end_unpaid(ctx: Context, bindings: Sequence[OrderBinding], *, paid: bool) -> Purchase:
    (binding,) = bindings
    purchase = binding.locked_aggregate = ctx.lock_row(Purchase, binding.aggregate_id)
    quota = lock_quota(ctx, purchase)
    quota.locked_unpaid_qty -= purchase.purchase_qty
    quota.paid_qty += purchase.purchase_qty if paid else 0
    quota.store(ctx)
    return purchase


def _count_as_paid(ctx: Context, purchase: Purchase) -> None:
    batch = lock_for_sale(ctx, purchase.batch_id)
    batch.gross_paid_qty += purchase.purchase_qty
    batch.net_paid_qty += purchase.purchase_qty
    move_batch_stock(ctx, batch, [_from_unpaid(purchase, Pool.PAID_WAITING_CHOICE, Cause.ORDER_PAID)])


def _from_unpaid(purchase: Purchase, pool: str, cause: str) -> Move:
    return Move(Pool.PRIMARY_UNPAID_LOCKED, pool, purchase.purchase_qty, cause, purchase.pk)
