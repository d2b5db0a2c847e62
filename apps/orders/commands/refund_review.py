"""What staff decide about an after-sale request."""

from collections.abc import Mapping
from datetime import timedelta
from decimal import Decimal

from django.utils.translation import gettext_lazy as _

from apps.catalog.lots import RECALLED_LOTS
from apps.catalog.models import Lot
from apps.core import errors
from apps.core.background.marks import mark
from apps.core.commands import Context, command, require_second_person
from apps.core.commands.figures import says
from apps.core.commands.forms import ReasonForm
from apps.core.defaults import BusinessDefaults
from apps.core.display import money
from apps.core.errors import BusinessError
from apps.core.records import store_all
from apps.core.scopes.domains import Domain
from apps.core.types.money import FEN
from apps.orders import figures
from apps.orders.asking import require_amount_within
from apps.orders.commands.coupons import give_back_coupon
from apps.orders.forms import ApproveRefundForm, ApproveReturnForm, ReceiveReturnForm
from apps.orders.goods import tell_of_refund
from apps.orders.goodwill import DAY, is_past_the_daily_limit, lock_actor
from apps.orders.models import AfterSale, AfterSaleLot, BusinessType, Order, RefundStatus
from apps.orders.policies import refunds_of
from apps.orders.refunded_lots import share_resalable
from apps.orders.refunding import (
    drop,
    lock_for_granting,
    lock_lines,
    lock_refund_lines,
    note_refund_status,
    usually_resalable,
)
from apps.orders.returned_lots import ByLot, name_returned_lots
from apps.orders.shipping import shipping
from apps.payments.refunding import request_refund

REVIEW = "orders.review_aftersale"
LONGEST_ADDRESS = AfterSale._meta.get_field("return_address").max_length or 0
RETURN_WITHIN = timedelta(days=7)
WITH_PAYMENT = ("order__group_order", "order__group_order__payment", "order")
# Order line id -> units that are in the warehouse and fit for sale.
Resalable = Mapping[int, int] | None


def note_review(ctx: Context, request: AfterSale, *, with_freight: bool = False) -> None:
    request.reviewed_by, request.reviewed_at, request.review_remark = ctx.user, ctx.now, ctx.reason
    request.merchant_due_at = None
    if ctx.user.is_staff and request.order.is_a_merchants:
        ctx.emit("after_sale.ruled", request)
    request.freight_amount = request.freight_to_refund(with_freight)
    request.amount = request.goods_amount + request.freight_amount


def _refundable_as_it_is(request: AfterSale) -> bool:
    """Also a return, once the platform has taken it over from a merchant who will not sign for the goods."""
    if request.status == AfterSale.Status.RETURNING:
        return request.with_platform and request.order.business_type == BusinessType.NORMAL
    return request.kind == AfterSale.Kind.MONEY_ONLY


@command(
    "AFTER_SALE_APPROVE_REFUND",
    label=_("Approve the refund"),
    perm=REVIEW,
    form=ApproveRefundForm,
    hint=_("The money goes back at once, the way that it came."),
    states=AfterSale.grant.sources.only(*AfterSale.AWAITING_SELLER),
    when=_refundable_as_it_is,
    parents=WITH_PAYMENT,
    lock_first=lock_actor,
    figures=figures.of_paying,
    in_bulk=True,
    usual=[AfterSale.Status.PENDING_REVIEW],
)
def approve_refund(
    ctx: Context,
    request: AfterSale,
    *,
    resalable: Resalable = None,
    amounts: Mapping[int, Decimal] | None = None,
    with_freight: bool = False,
    remark: str = "",
) -> None:
    """`amounts` has, by order line id, what is approved of an amount without units. The usual is all of it."""
    require_second_person(ctx, request.requested_by_id)
    if not refunds_of(request.order).by_amount:
        _settle_amounts(ctx, request, amounts or {})
    note_review(ctx, request, with_freight=with_freight)
    if ctx.user.is_staff and request.requested_by_id == request.user_id and not refunds_of(request.order).by_amount:
        _limit_gifts(ctx, request)
    _grant(ctx, request, resalable)


def _settle_amounts(ctx: Context, request: AfterSale, approved: Mapping[int, Decimal]) -> None:
    asked = request.goods_amount
    for refund_line in lock_refund_lines(ctx, request, lock_lines(ctx, request.order)):
        if refund_line.quantity:
            continue
        amount = approved.get(refund_line.line_id, refund_line.goods_amount)
        if not FEN <= amount <= refund_line.goods_amount:
            message = _("%(line)s: approve from ¥0.01 to the ¥%(asked)s that was asked for, or reject the request.")
            raise errors.invalid(message % {"line": refund_line, "asked": money(refund_line.goods_amount)})
        require_amount_within(request.order, refund_line.line, amount)  # A handover may have been taken back since.
        refund_line.declined_amount, refund_line.goods_amount = refund_line.goods_amount - amount, amount
        request.goods_amount -= refund_line.declined_amount
        refund_line.store(ctx)
    if request.goods_amount < asked:
        if not ctx.reason:
            raise errors.invalid(_("Say in the remark why you approve less. The buyer reads it."))
        _say_no(ctx, request)
        ctx.emit("after_sale.lowered", request)


def _say_no(ctx: Context, request: AfterSale) -> None:
    """To all of a request or a part of it. A merchant's no can be appealed."""
    if not ctx.user.is_merchant_staff:
        return
    if not request.merchant_may_reject():
        message = _(
            "Only the platform can reject this: it has taken the request over, or the goods were sent back."
            " Tell customer service why you disagree."
        )
        raise BusinessError("PLATFORM_DECIDES", message, status=403)
    ends_at = ctx.now + timedelta(days=BusinessDefaults.load().appeal_days)
    request.appeal_ends_at = request.order.appeal_ends_at = ends_at


def gives_too_much(ctx: Context, request: AfterSale) -> bool:
    today = AfterSale.objects.filter(reviewed_by=ctx.user, reviewed_at__gt=ctx.now - DAY, kept_amount__gt=0)
    given = today.values_list("kept_amount", flat=True)
    return bool(request.kept_amount) and is_past_the_daily_limit([request.kept_amount, *given])


def _limit_gifts(ctx: Context, request: AfterSale) -> None:
    """A buyer's request is no second person: the reviewer may be that buyer."""
    order = request.order
    refund_lines = request.lines.select_related("line")
    if not any(refund_line.quantity for refund_line in refund_lines):
        request.kept_amount = request.freight_amount
    for refund_line in refund_lines:
        if not refund_line.quantity:
            request.kept_amount += refund_line.goods_amount
        on_hand = refunds_of(order).units_on_hand(order, refund_line.line)
        request.kept_amount += max(0, refund_line.quantity - on_hand) * refund_line.line.unit_price
    if gives_too_much(ctx, request):
        concern = _(
            "%(buyer)s would get %(amount)s back for order %(order)s, though no goods are known to have come back."
            " That is past what one person may give in a day."
        )
        ctx.ask_second_person(Domain.FINANCE, concern, buyer=request.user, amount=money(request.amount), order=order)


@command(
    "AFTER_SALE_APPROVE_RETURN",
    label=_("Approve the return"),
    perm=REVIEW,
    form=ApproveReturnForm,
    hint=_("The buyer has seven days to send the goods. The money goes back when they are received."),
    states=AfterSale.ask_for_goods.sources,
    when=lambda request: request.kind == AfterSale.Kind.GOODS_BACK,
    parents=("order",),
    figures=figures.of_paying,
    in_bulk=True,
    usual=True,
)
def approve_return(
    ctx: Context, request: AfterSale, *, return_address: str = "", with_freight: bool = False, remark: str = ""
) -> None:
    require_second_person(ctx, request.requested_by_id)
    note_review(ctx, request, with_freight=with_freight)
    return_address = return_address or refunds_of(request.order).return_address(request.order)
    if not 0 < len(return_address) <= LONGEST_ADDRESS:
        raise errors.invalid(_("There is no usable return address. Approve this one on its own page, and type one."))
    request.return_address, request.return_due_at = return_address, ctx.now + RETURN_WITHIN
    request.ask_for_goods(ctx)
    ctx.emit("after_sale.return_requested", request)


@command(
    "AFTER_SALE_RECEIVE",
    label=_("Receive the goods and refund"),
    perm="orders.receive_aftersale",
    form=ReceiveReturnForm,
    hint=_("The money goes back at once, the way that it came."),
    states=AfterSale.send_back.sources,
    parents=WITH_PAYMENT,
    figures=figures.of_paying,
    usual=True,
)
def receive_return(
    ctx: Context, request: AfterSale, *, resalable: Resalable = None, lots: ByLot | None = None, remark: str = ""
) -> None:
    name_returned_lots(ctx, request, lots or {})
    _grant(ctx, request, resalable)


@command(
    "AFTER_SALE_REJECT",
    label=_("Reject"),
    perm=REVIEW,
    form=ReasonForm,
    hint=_("The buyer reads the reason, and can appeal a merchant's rejection to the platform."),
    states=AfterSale.reject.sources,
    hidden_from=lambda user, request: user.is_merchant_staff and not request.merchant_may_reject(),
    parents=("order",),
    danger=True,
    figures=says(_("The ¥%(amount)s that was asked for is not refunded.")),
    in_bulk=True,
    rare=False,
)
def reject_after_sale(ctx: Context, request: AfterSale, *, reason: str) -> None:
    _say_no(ctx, request)
    note_review(ctx, request)
    request.reject(ctx)
    drop(ctx, request)
    ctx.emit("after_sale.rejected", request)


def grant_without_review(ctx: Context, request: AfterSale, resalable: Resalable = None) -> None:
    """For a business line whose own rules have decided. The group, its payment and the order are locked."""
    request.reviewed_by, request.reviewed_at = ctx.actor, ctx.now
    _grant(ctx, request, resalable)


def _grant(ctx: Context, request: AfterSale, resalable: Resalable) -> None:
    order, group = request.order, request.order.group_order
    lines = lock_lines(ctx, order)
    refund_lines = lock_refund_lines(ctx, request, lines)
    for refund_line in refund_lines:
        refund_line.resalable_qty = (resalable or {}).get(refund_line.line_id, usually_resalable(request, refund_line))
        if not 0 <= refund_line.resalable_qty <= refund_line.quantity:
            message = _("%(line)s: more units cannot go back in stock than are refunded.")
            raise errors.invalid(message % {"line": refund_line})
        refund_line.line.refunded_qty += refund_line.quantity
        refund_line.line.refunded_amount += refund_line.goods_amount
        refund_line.line.store(ctx)
        refund_line.store(ctx)
        store_all(ctx, share_resalable(request, refund_line))
    tell_of_refund(ctx, request, refund_lines)
    order.refunded_amount += request.amount
    order.refunded_freight_amount += request.freight_amount
    note_refund_status(ctx, order, lines)
    in_full = order.refund_status == RefundStatus.FULL and order.status != Order.Status.REFUNDED
    if (
        in_full and order.kept_freight_amount
    ):  # A return may outlast the period, and the freight can still be asked for.
        ends_at = ctx.now + timedelta(days=order.after_sale_days or 0)
        order.after_sale_ends_at = max(order.after_sale_ends_at or ends_at, ends_at)
    if in_full and not group.orders.exclude(pk=order.pk).exclude(status=Order.Status.REFUNDED).exists():
        give_back_coupon(ctx, group)
    refunds_of(order).before_granting(ctx, request)
    if order.ships_itself:
        lock_for_granting(ctx, order)
        shipping().withdraw(ctx, request, refund_lines)
    refunds_of(order).granted(ctx, request, refund_lines)
    order.refund(ctx) if in_full else order.store(ctx)
    if order.ships_itself:
        shipping().follow(ctx, order)

    request.granted_at, request.merchant_due_at = ctx.now, None
    request.grant(ctx)
    recalled = AfterSaleLot.objects.filter(refund_line__in=refund_lines, lot__status=Lot.Status.RECALLED)
    mark(RECALLED_LOTS, recalled.values_list("lot", flat=True), ctx.now)
    assert group.payment
    request.refund = request_refund(
        ctx, group.payment, request.amount, origin_id=request.pk, origin_no=request.after_sale_no, reason=request.reason
    )
    if request.changes():  # A refund to the balance has already succeeded, and stored it.
        request.store(ctx)
