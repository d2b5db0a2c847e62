from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from apps.core.commands import BUYER, SYSTEM, Context, command
from apps.core.commands.forms import CommandForm, like, remark_field
from apps.core.freezes import Freeze, require_unfrozen
from apps.orders import normal
from apps.orders.commands.refund_requests import require_no_open_refund
from apps.orders.models import BusinessType, Order, OrderBinding, RefundStatus
from apps.orders.policies import ORDER_POLICIES
from apps.wallets.merchants import book_merchants


class ShipForm(CommandForm):
    prefill = True

    carrier = like(Order, "carrier", required=True)
    tracking_no = like(Order, "tracking_no", required=True)


class CorrectTrackingForm(ShipForm):
    reason = remark_field(_("Reason"), required=True)


@command("ORDER_SHIP", label=_("Ship"), perm="orders.ship_order", form=ShipForm, states=Order.ship.sources, usual=True)
def ship_order(ctx: Context, order: Order, *, carrier: str, tracking_no: str) -> None:
    require_unfrozen(Freeze.Flag.SHIPPING, order)
    require_no_open_refund(order)
    order.carrier, order.tracking_no, order.shipped_at = carrier, tracking_no, ctx.now
    order.receipt_due_at = ctx.now + timedelta(days=order.auto_receipt_days or 0)
    order.ship(ctx)
    ctx.emit("order.shipped", order)


@command(
    "ORDER_CORRECT_TRACKING",
    label=_("Correct tracking"),
    perm="orders.ship_order",
    form=CorrectTrackingForm,
    states=[Order.Status.SHIPPED],
)
def correct_tracking(ctx: Context, order: Order, *, carrier: str, tracking_no: str, reason: str) -> None:
    order.carrier, order.tracking_no = carrier, tracking_no
    order.store(ctx)


@command("ORDER_RECEIVE", label=_("Confirm receipt"), perm=BUYER, states=Order.receive.sources)
def confirm_receipt(ctx: Context, order: Order) -> None:
    order.received_at, order.after_sale_ends_at = ctx.now, ctx.now + timedelta(days=order.after_sale_days or 0)
    order.receive(ctx)
    bindings = ctx.lock(OrderBinding.objects.filter(order=order))
    ORDER_POLICIES[bindings[0].business_type].received(ctx, bindings)
    ctx.emit("order.received", order)


def complete_orders(ctx: Context, order_ids: Iterable[int]) -> None:
    """For a business line to call once nothing more can happen to these orders."""
    ready = Order.objects.filter(pk__in=order_ids, status__in=Order.complete.sources)
    _complete(ctx, ctx.lock(ready.exclude(refund_status=RefundStatus.OPEN)))


def _complete(ctx: Context, orders: Sequence[Order]) -> None:
    for order in orders:
        order.completed_at = ctx.now
    Order.complete.take_all(ctx, orders)


def releasable_orders(now: datetime) -> QuerySet[Order]:
    received = Order.objects.filter(status=Order.Status.RECEIVED, business_type=BusinessType.NORMAL)
    return (
        received.filter(after_sale_ends_at__lte=now)
        .exclude(refund_status=RefundStatus.OPEN)
        .exclude(appeal_ends_at__gt=now)
    )


@command("SYS_ORDER_RELEASE", label=_("Release the merchant's money"), perm=SYSTEM)
def release_orders(ctx: Context, *, ids: Sequence[int]) -> None:
    orders = ctx.lock(releasable_orders(ctx.now).filter(pk__in=ids))
    book_merchants(ctx, [normal.release(order) for order in orders])
    _complete(ctx, orders)
