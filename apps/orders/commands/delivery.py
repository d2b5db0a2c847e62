from collections.abc import Iterable
from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.core.commands import BUYER, Context, command
from apps.core.commands.forms import CommandForm, like, remark_field
from apps.orders.models import Order, OrderBinding
from apps.orders.policies import POLICIES


class ShipForm(CommandForm):
    prefill = True

    carrier = like(Order, "carrier", required=True)
    tracking_no = like(Order, "tracking_no", required=True)


class CorrectTrackingForm(ShipForm):
    reason = remark_field(_("Reason"), required=True)


@command("ORDER_SHIP", label=_("Ship"), perm="orders.ship_order", form=ShipForm, states=Order.ship.sources)
def ship_order(ctx: Context, order: Order, *, carrier: str, tracking_no: str) -> None:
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
    order.received_at = ctx.now
    order.receive(ctx)
    bindings = ctx.lock(OrderBinding.objects.filter(order=order))
    if received := POLICIES[bindings[0].business_type].received:
        received(ctx, bindings)
    ctx.emit("order.received", order)


def complete_orders(ctx: Context, order_ids: Iterable[int]) -> None:
    """For a business line to call once nothing more can happen to these orders."""
    orders = ctx.lock(Order.objects.filter(pk__in=order_ids, status__in=Order.complete.sources))
    for order in orders:
        order.completed_at = ctx.now
    Order.complete.take_all(ctx, orders)
