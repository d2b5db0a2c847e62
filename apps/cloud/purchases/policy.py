"""What paying or cancelling a flash order does to its batch and quota."""

from collections.abc import Sequence
from typing import Any

from django.db.models import F

from apps.catalog.models import Lot
from apps.cloud.activities.inventory import Cause, Move, move_batch_stock
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Purchase, UserQuota
from apps.cloud.purchases.refunds.policy import FlashRefunds
from apps.cloud.supply.pools import Pool
from apps.core.commands import Context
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
        lots: Any = Lot.objects.filter(batches__purchases__order=order).annotate(
            sku_id=F("batches__source_value"), units=F("batches__purchases__purchase_qty")
        )
        return [Taken(order.pk, lot.sku_id, lot, lot.units) for lot in lots]

    def handover(self, orders: Sequence[Order]) -> Handover | None:
        purchase = Purchase.objects.get(order__in=orders)
        if purchase.status == Purchase.Status.AWAITING_CHOICE:
            return None
        if purchase.disposition == Purchase.Disposition.SHIPPING:
            return shipping().handover(orders)
        return Handover(Way.PICKUP if purchase.disposition == Purchase.Disposition.PICKUP else Way.NO_PARCEL)

    def paid(self, ctx: Context, bindings: Sequence[OrderBinding]) -> None:
        purchase, batch, quota = _lock(ctx, bindings)
        quota.paid_qty += purchase.purchase_qty
        batch.gross_paid_qty += purchase.purchase_qty
        batch.net_paid_qty += purchase.purchase_qty
        _free_unpaid_units(ctx, purchase, batch, quota, Pool.PAID_WAITING_CHOICE, Cause.ORDER_PAID)
        purchase.payable_is_behind = True
        purchase.pay(ctx)

    def cancelled(self, ctx: Context, bindings: Sequence[OrderBinding]) -> None:
        purchase, batch, quota = _lock(ctx, bindings)
        _free_unpaid_units(ctx, purchase, batch, quota, Pool.ACTIVITY_AVAILABLE, Cause.ORDER_RELEASE)
        purchase.cancel(ctx)


def _lock(ctx: Context, bindings: Sequence[OrderBinding]) -> tuple[Purchase, Batch, UserQuota]:
    (binding,) = bindings
    purchase = ctx.lock_row(Purchase, binding.aggregate_id)
    batch = ctx.lock_row(Batch, purchase.batch_id)
    (quota,) = ctx.lock(UserQuota.objects.filter(activity_sku=purchase.activity_sku_id, user=purchase.user_id))
    return purchase, batch, quota


def _free_unpaid_units(ctx: Context, purchase: Purchase, batch: Batch, quota: UserQuota, pool: str, cause: str) -> None:
    quota.locked_unpaid_qty -= purchase.purchase_qty
    quota.store(ctx)
    move_batch_stock(ctx, batch, [Move(Pool.PRIMARY_UNPAID_LOCKED, pool, purchase.purchase_qty, cause, purchase.pk)])
