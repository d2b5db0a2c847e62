from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.notifications.posting import Letter, Letters, notice
from apps.notifications.registry import Audience
from apps.orders.models import GroupOrder, Order


@notice("order.paid", Audience.BUYER, _("Payment received"), _("Order {order_no} is paid: ¥{amount}."))
def paid(ctx: Context, group: GroupOrder, payload: dict[str, Any]) -> Letters:
    yield Letter(group.user_id, group, {"order_no": group.group_order_no, "amount": group.pay_amount})


@notice(
    "order.lapsed",
    Audience.BUYER,
    _("Your order has lapsed"),
    _("Order {order_no} was not paid in time, and is cancelled."),
    on="order.cancelled",
)
def lapsed(ctx: Context, group: GroupOrder, payload: dict[str, Any]) -> Letters:
    if payload.get("lapsed"):
        yield Letter(group.user_id, group, {"order_no": group.group_order_no})


@notice(
    "order.shipped",
    Audience.BUYER,
    _("Your order is on its way"),
    _("Order {order_no} was sent with {carrier}, tracking number {tracking_no}."),
)
def shipped(ctx: Context, order: Order, payload: dict[str, Any]) -> Letters:
    values = {"order_no": order.order_no, "carrier": order.carrier, "tracking_no": order.tracking_no}
    yield Letter(order.user_id, order, values)
