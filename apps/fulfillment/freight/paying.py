"""What the payments app asks of a freight order, and what it tells it. The freight order is locked."""

from typing import Any, TypeVar

from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from apps.core import errors
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.fulfillment.freight import orders
from apps.fulfillment.freight.kinds import KINDS, FreightKind
from apps.fulfillment.models import FreightOrder
from apps.payments.models import Payment
from apps.payments.paying import start_payment
from apps.payments.purposes import PURPOSES, Due, Purpose

Status, PayStatus = FreightOrder.Status, FreightOrder.PayStatus
F = TypeVar("F", bound=FreightOrder)


def register(model: type[FreightOrder], label: StrOrPromise, kind: FreightKind, **bills: str) -> None:
    KINDS[model.purpose] = kind
    PURPOSES[model.purpose] = Purpose(label, model, _due, _accept, None, **bills)


def pay(ctx: Context, order: F, method: str) -> F:
    """Gives the order that is being paid: a new one, if this one already has a payment that cannot serve."""
    begun = order.payment
    if begun and (begun.method, begun.status) != (method, Payment.Status.PENDING):
        order = _replace(ctx, order)
    payment = start_payment(ctx, order.purpose, order, method)
    if order.payment_id is None:
        _note(order, payment, PayStatus.PAYING)
        order.store(ctx)
    return order


def _replace(ctx: Context, old: F) -> F:
    kind, model = KINDS[old.purpose], type(old)
    quoted = {name: getattr(old, name) for name in model.QUOTED}
    saved = model.objects.create(**quoted, quote_version=old.quote_version + 1, expired_at=kind.expiry(ctx, old))
    new = ctx.lock_row(model, saved.pk)
    subject = kind.lock_subject(ctx, old)
    _require_payable(ctx, old, subject)
    orders.require_moderation(ctx, subject)
    orders.end(ctx, old)
    kind.point(ctx, subject, new)
    return new


def _require_payable(ctx: Context, order: FreightOrder, subject: Any) -> None:
    if ctx.now >= order.expired_at:
        raise BusinessError("FREIGHT_EXPIRED", _("The time to pay this freight has passed."))
    if order.status != Status.UNPAID or subject.current_freight_order_id != order.pk:
        raise BusinessError("FREIGHT_REPLACED", _("This freight order was cancelled or replaced by another."))
    KINDS[order.purpose].require_wanted(ctx, order, subject)


def outdated() -> BusinessError:
    return BusinessError("FREIGHT_OUTDATED", _("The goods are no longer as they were when this freight was quoted."))


def _due(ctx: Context, order: FreightOrder) -> Due:
    if order.status != Status.UNPAID:
        raise errors.illegal_state(order)
    _require_payable(ctx, order, KINDS[order.purpose].lock_subject(ctx, order))
    return Due(order.user_id, order.freight_amount, order.expired_at, order.freight_order_no, _("Freight payment"))


def _note(order: FreightOrder, payment: Payment, pay_status: str) -> None:
    order.payment, order.pay_status = payment, pay_status
    order.pay_type, order.pay_driver = payment.method, payment.provider


def _accept(ctx: Context, order: FreightOrder, payment: Payment) -> bool:
    """Money that is turned down changes nothing but the freight order's own record of it."""
    kind = KINDS[order.purpose]
    subject = kind.lock_subject(ctx, order)
    order.paid_amount, order.pay_time = payment.amount, payment.paid_at
    order.close_status = FreightOrder.CloseStatus.NONE
    if payment.is_online:
        order.provider_transaction_id = payment.transaction_id
        order.callback_amount, order.callback_at = payment.amount, ctx.now
    try:
        _require_payable(ctx, order, subject)
    except BusinessError as refusal:
        _note(order, payment, PayStatus.LATE)
        order.refund_status = FreightOrder.RefundStatus.PROCESSING
        order.error_code, order.error_message = refusal.code, refusal.message[:255]
        if order.status == Status.UNPAID:
            order.expire(ctx) if ctx.now >= order.expired_at else order.refuse(ctx)
            orders.let_go(ctx, order, subject)
        else:
            order.store(ctx)
        return False
    _note(order, payment, PayStatus.PAID)
    kind.confirmed(ctx, order, subject)
    order.confirm(ctx)
    return True
