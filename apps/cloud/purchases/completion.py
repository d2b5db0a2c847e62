"""A purchase is complete once every unit is with its buyer, consigned, refunded or bought back."""

from datetime import datetime, timedelta

from apps.cloud.purchases.models import Purchase
from apps.core.commands import Context
from apps.orders.commands import complete_orders
from apps.orders.models import Order


def start_observation(purchase: Purchase, completed_at: datetime) -> None:
    purchase.primary_completed_at = completed_at
    observation = timedelta(days=purchase.rule_snapshot["primary_after_sale_days"])
    purchase.primary_settlement_eligible_at = completed_at + observation
    purchase.payable_is_behind = True


def complete_purchase(ctx: Context, purchase: Purchase) -> None:
    """The caller has locked its order, and then the purchase. One with no unit left ends as refunded."""
    start_observation(purchase, ctx.now)
    if not purchase.net_qty:
        purchase.refund(ctx)
        return
    purchase.hand_over(ctx)
    complete_orders(ctx, [purchase.order_id])
    ctx.emit("purchase.completed", purchase)


def reopen_purchase(ctx: Context, purchase: Purchase) -> None:
    """Undo a completion, under the same locks. The caller takes the purchase's next transition."""
    purchase.primary_completed_at = purchase.primary_settlement_eligible_at = None
    purchase.payable_is_behind = True
    order = ctx.lock_row(Order, purchase.order_id)
    if order.status == Order.Status.COMPLETED:
        order.completed_at = None
        order.reopen(ctx)
    ctx.emit("purchase.reopened", purchase)
