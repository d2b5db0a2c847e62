from operator import attrgetter
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.notifications.letters import Letter, Letters, notice
from apps.notifications.receivers import merchant_staff, platform_staff
from apps.notifications.registry import Audience
from apps.orders.models import AfterSale, GroupOrder, Order, UserCoupon
from apps.orders.shipping import shipment_of


def _numbers(group: GroupOrder) -> str:
    """Those that the buyer finds among their orders."""
    return "、".join(order.order_no for order in sorted(group.orders.all(), key=attrgetter("pk")))


@notice(
    "order.paid",
    Audience.BUYER,
    _("Payment received"),
    _("Order {order_no} is paid: ¥{amount}."),
    once=True,
    in_sets=("orders",),
)
def paid(ctx: Context, group: GroupOrder, payload: dict[str, Any]) -> Letters:
    yield Letter(group.user_id, group, {"order_no": _numbers(group), "amount": group.pay_amount})


@notice(
    "order.lapsed",
    Audience.BUYER,
    _("Your order has lapsed"),
    _("Order {order_no} was not paid in time, and is cancelled."),
    on="order.cancelled",
)
def lapsed(ctx: Context, group: GroupOrder, payload: dict[str, Any]) -> Letters:
    if payload.get("lapsed"):
        yield Letter(group.user_id, group, {"order_no": _numbers(group)})


@notice(
    "order.shipped",
    Audience.BUYER,
    _("Your order is on its way"),
    _("Order {order_no} was sent with {carrier}, tracking number {tracking_no}."),
)
def shipped(ctx: Context, order: Order, payload: dict[str, Any]) -> Letters:
    """For each of its parcels."""
    sent = shipment_of(order)._replace(**payload)
    values = {"order_no": order.order_no, "carrier": sent.carrier, "tracking_no": sent.tracking_no}
    yield Letter(order.user_id, order, values, sent.tracking_no)


def _sellers(order: Order, row: Order | AfterSale, perm: str) -> list[int]:
    """The staff who must act on `row`, and those of its merchant who may see it."""
    view = f"orders.view_{row._meta.model_name}"
    return platform_staff(perm, row) + ([] if order.merchant.is_platform else merchant_staff(order.merchant, view, row))


def _shippers(order: Order) -> list[int]:
    if order.is_a_merchants:
        return merchant_staff(order.merchant, "orders.view_order", order)
    return platform_staff("orders.ship_order", order)


@notice(
    "order.to_ship",
    Audience.SELLERS,
    _("A new order"),
    _("Order {order_no} is paid and waits to be shipped."),
    on="order.paid",
    in_sets=("orders",),
)
def to_ship(ctx: Context, group: GroupOrder, payload: dict[str, Any]) -> Letters:
    for order in group.orders.all():
        for user_id in _shippers(order) if order.ships_itself else ():
            yield Letter(user_id, order, {"order_no": order.order_no})


@notice(
    "after_sale.requested",
    Audience.SELLERS,
    _("A refund was requested"),
    _("A refund of ¥{amount} was requested for order {order_no}: {reason}"),
)
def refund_requested(ctx: Context, request: AfterSale, payload: dict[str, Any]) -> Letters:
    values = {"order_no": request.order.order_no, "amount": request.amount, "reason": request.reason}
    for user_id in [] if request.appeal_of_id else _sellers(request.order, request, "orders.review_aftersale"):
        yield Letter(user_id, request, values)


@notice(
    "after_sale.appealed",
    Audience.SELLERS,
    _("A buyer has appealed"),
    _("The buyer of order {order_no} appeals against the merchant's rejection, and the platform will decide: {reason}"),
    on="after_sale.requested",
)
def appealed(ctx: Context, request: AfterSale, payload: dict[str, Any]) -> Letters:
    for user_id in _sellers(request.order, request, "orders.review_aftersale") if request.appeal_of_id else []:
        yield Letter(user_id, request, {"order_no": request.order.order_no, "reason": request.reason})


@notice(
    "after_sale.ruled",
    Audience.MERCHANT,
    _("The platform has decided a refund request"),
    _("The platform has decided the request of ¥{amount} for order {order_no}: {outcome}."),
)
def ruled(ctx: Context, request: AfterSale, payload: dict[str, Any]) -> Letters:
    values = {"order_no": request.order.order_no, "amount": request.amount, "outcome": request.get_status_display()}
    for user_id in merchant_staff(request.order.merchant, "orders.view_aftersale", request):
        yield Letter(user_id, request, values, occasion=request.status)


@notice(
    "after_sale.escalated",
    Audience.SELLERS,
    _("A refund request went to the platform"),
    _("The merchant did not settle the request for order {order_no} in time, so the platform decides it."),
)
def escalated(ctx: Context, request: AfterSale, payload: dict[str, Any]) -> Letters:
    for user_id in _sellers(request.order, request, "orders.review_aftersale"):
        yield Letter(user_id, request, {"order_no": request.order.order_no})


@notice(
    "order.cancelled_unshipped",
    Audience.SELLERS,
    _("An order was cancelled: do not ship it"),
    _("Order {order_no} was not shipped in time. Its buyer cancelled it, and was refunded."),
)
def cancelled_unshipped(ctx: Context, order: Order, payload: dict[str, Any]) -> Letters:
    for user_id in _shippers(order):
        yield Letter(user_id, order, {"order_no": order.order_no})


@notice(
    "after_sale.appealable",
    Audience.BUYER,
    _("You can appeal to the platform"),
    _("If you disagree with the merchant about order {order_no}, open the request and appeal before {deadline}."),
    on="after_sale.rejected",
)
def appealable(ctx: Context, request: AfterSale, payload: dict[str, Any]) -> Letters:
    if request.appeal_ends_at:
        yield from _to_its_buyer(request, deadline=request.appeal_ends_at)


@notice(
    "after_sale.lowered",
    Audience.BUYER,
    _("A lower refund was approved"),
    _("For order {order_no}, ¥{amount} was approved, which is less than you asked for: {reason}"),
)
def lowered(ctx: Context, request: AfterSale, payload: dict[str, Any]) -> Letters:
    return _to_its_buyer(request, amount=request.amount, reason=request.review_remark)


@notice(
    "after_sale.rest_appealable",
    Audience.BUYER,
    _("You can appeal to the platform"),
    _("If you disagree with the merchant about order {order_no}, open the request and appeal before {deadline}."),
    on="after_sale.lowered",
)
def rest_appealable(ctx: Context, request: AfterSale, payload: dict[str, Any]) -> Letters:
    if request.appeal_ends_at:
        yield from _to_its_buyer(request, deadline=request.appeal_ends_at)


def _to_its_buyer(request: AfterSale, **values: object) -> Letters:
    yield Letter(request.user_id, request, {"order_no": request.order.order_no, **values})


@notice(
    "after_sale.return_requested",
    Audience.BUYER,
    _("Please send the goods back"),
    _("Your return for order {order_no} was approved. Send the goods before {deadline} to: {address}"),
)
def return_requested(ctx: Context, request: AfterSale, payload: dict[str, Any]) -> Letters:
    return _to_its_buyer(request, deadline=request.return_due_at, address=request.return_address)


@notice(
    "after_sale.rejected",
    Audience.BUYER,
    _("Your refund request was rejected"),
    _("Your refund request for order {order_no} was rejected: {reason}"),
)
def refund_rejected(ctx: Context, request: AfterSale, payload: dict[str, Any]) -> Letters:
    return _to_its_buyer(request, reason=request.review_remark)


@notice(
    "after_sale.sent_again",
    Audience.BUYER,
    _("Your goods will be sent again"),
    _("Instead of a refund, the goods of order {order_no} will be sent again, free of charge. {remark}"),
)
def sent_again(ctx: Context, request: AfterSale, payload: dict[str, Any]) -> Letters:
    return _to_its_buyer(request, remark=request.review_remark)


@notice(
    "after_sale.lapsed",
    Audience.BUYER,
    _("Your return has lapsed"),
    _("The goods of order {order_no} were not sent back in time, so your request is closed."),
)
def return_lapsed(ctx: Context, request: AfterSale, payload: dict[str, Any]) -> Letters:
    return _to_its_buyer(request)


@notice(
    "after_sale.refunded",
    Audience.BUYER,
    _("Your refund was paid"),
    _("¥{amount} for order {order_no} was refunded the way that you paid."),
)
def refunded(ctx: Context, request: AfterSale, payload: dict[str, Any]) -> Letters:
    if not (request.refund and request.refund.was_diverted):
        yield from _to_its_buyer(request, amount=request.amount)


@notice(
    "coupon.granted",
    Audience.BUYER,
    _("You have a new coupon"),
    _("You were given the coupon {name}, worth ¥{amount}. Use it before {deadline}."),
)
def coupon_granted(ctx: Context, coupon: UserCoupon, payload: dict[str, Any]) -> Letters:
    yield Letter(coupon.user_id, coupon, {"name": coupon.name, "amount": coupon.amount, "deadline": coupon.valid_to})


@notice(
    "order.address_corrected",
    Audience.ACCOUNT_HOLDER,
    _("An order's address was corrected"),
    _("Customer service corrected the address of order {order_no}. Please check it on the order."),
)
def address_corrected(ctx: Context, order: Order, payload: dict[str, Any]) -> Letters:
    sellers = merchant_staff(order.merchant, "orders.ship_order", order) if order.paid_at else []
    for user_id in (order.user_id, *sellers):
        yield Letter(user_id, order, {"order_no": order.order_no}, str(payload["version"]))
