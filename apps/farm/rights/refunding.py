"""Refunds of a right. They travel as after-sale requests of its order, with an amount worked out here."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from apps.core import errors
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.types.quantities import require_quantity, show_quantity
from apps.farm.rights import rules
from apps.farm.rights.models import Right, RightRefund
from apps.orders.commands.refund_requests import file_request, require_no_open_refund
from apps.orders.commands.refund_review import grant_without_review
from apps.orders.models import AfterSale, AfterSaleLine, GroupOrder, Order, OrderBinding
from apps.orders.refunding import lock_lines
from apps.payments.models import Payment

Kind = RightRefund.Kind
STATES: dict[str, Sequence[str]] = {
    Kind.CANCEL: Right.refund.sources,
    Kind.GIVE_UP: (*Right.OWED, Right.Status.TERMINATED),
    Kind.END_EARLY: Right.IN_TERM,
}


@dataclass(frozen=True)
class Quote:
    kind: str
    quantity: Decimal
    unserved_days: int
    cumulative_amount: Decimal
    amount: Decimal


def is_possible(right: Right, kind: str) -> bool:
    something_left = kind != Kind.GIVE_UP or right.remaining_qty > 0
    return right.status in STATES[kind] and something_left and not right.order.has_open_refund


def cumulative_due(right: Right, given_up: Decimal, unserved_days: int) -> Decimal:
    return rules.refund_due(
        delivery_base=right.delivery_refund_base_amount,
        given_up=given_up,
        promised=right.promised_qty,
        service_base=right.service_refund_base_amount,
        unserved=unserved_days,
        term=right.term_days,
    )


def quote(right: Right, kind: str, now: datetime, quantity: Decimal | None = None) -> Quote:
    """What a refund would pay now. Only giving up takes a quantity; the default is all that remains."""
    # A death ends the service on its day, however long the refund takes.
    died_at = right.animal_died_at if kind == Kind.END_EARLY else None
    if right.status not in STATES[kind] and not died_at:
        raise errors.illegal_state(right)
    require_no_open_refund(right.order)
    if kind != Kind.GIVE_UP or quantity is None:
        quantity = right.remaining_qty
    if quantity > right.remaining_qty or (kind == Kind.GIVE_UP and not right.remaining_qty):
        left = show_quantity(right.remaining_qty, right.promised_unit)
        raise BusinessError("ENTITLEMENT_EXCEEDED", _("Only %(left)s are left to give up.") % {"left": left})
    quantity = require_quantity(quantity, right.promised_unit, allow_zero=kind != Kind.GIVE_UP)
    days = right.term_days if kind == Kind.CANCEL else 0
    if kind == Kind.END_EARLY and right.term_start_at and right.term_end_at:
        days = rules.unserved_days(right.term_start_at, right.term_end_at, min(now, died_at or now))
    due = cumulative_due(right, right.refunded_unfulfilled_qty + quantity, right.unserved_days + days)
    return Quote(kind, quantity, days, due, due - right.refunded_unfulfilled_amount)


def lock_payment_side(ctx: Context, right: Right) -> None:
    """All that a refund locks before the right itself."""
    ids = Order.objects.values("group_order", "group_order__payment").get(pk=right.order_id)
    ctx.lock_row(GroupOrder, ids["group_order"])
    ctx.lock(Payment.objects.filter(pk=ids["group_order__payment"]))
    lock_lines(ctx, ctx.lock_row(Order, right.order_id))
    ctx.lock(OrderBinding.objects.filter(order=right.order_id))


def _file(
    ctx: Context, right: Right, kind: str, quantity: Decimal | None, reason: str, key: str | None, as_of: datetime
) -> Any:
    order = right.order = ctx.lock_row(Order, right.order_id)
    terms = quote(right, kind, as_of, quantity)
    (line,) = lock_lines(ctx, order).values()
    # The order's one unit goes back only with the last of the money and of the entitlement.
    everything = (right.paid_amount, right.promised_qty)
    in_full = (terms.cumulative_amount, right.refunded_unfulfilled_qty + terms.quantity) == everything
    refund_line = AfterSaleLine(line=line, quantity=int(in_full), goods_amount=terms.amount, subsidy_amount=0)
    request = file_request(ctx, order, [refund_line], kind=AfterSale.Kind.MONEY_ONLY, reason=reason)
    right.refund_pending_qty = terms.quantity
    right.store(ctx)
    return right.refunds.create(after_sale=request, idempotency_key=key, **vars(terms))


def request_refund(ctx: Context, right: Right, kind: str, *, reason: str, quantity: Decimal | None = None) -> Any:
    """Open a request for review. `lock_payment_side` and the right's own lock are taken."""
    refund = _file(ctx, right, kind, quantity, reason, None, ctx.now)
    ctx.emit("after_sale.requested", refund.after_sale)
    return refund


def refund_now(
    ctx: Context,
    right: Right,
    kind: str,
    *,
    reason: str,
    quantity: Decimal | None = None,
    key: str | None = None,
    as_of: datetime | None = None,
) -> Any:
    """Pay a refund that needs no review, or has had it elsewhere. The same `key` again gives the same refund.

    Call it, or else `lock_payment_side`, before locking the right. A balance is paid at once: lock nothing after it.
    With `as_of`, days of service count up to that moment, as in a quote made then.
    """
    lock_payment_side(ctx, right)
    right = ctx.lock_row(type(right), right.pk)
    if key and (earlier := right.refunds.filter(idempotency_key=key).first()):
        return earlier
    refund = _file(ctx, right, kind, quantity, reason, key, as_of or ctx.now)
    grant_without_review(ctx, refund.after_sale)
    return refund
