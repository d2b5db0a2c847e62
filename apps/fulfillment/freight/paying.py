"""Paying a locked freight order, and paying it back."""

from apps.core.commands import Context
from apps.fulfillment.freight import orders
from apps.fulfillment.freight.purposes import F, purpose_of
from apps.fulfillment.models import FreightOrder
from apps.payments.models import Payment
from apps.payments.paying import start_payment
from apps.payments.refunding import request_refund


def pay(ctx: Context, order: F, method: str) -> F:
    """Gives the order that is being paid: a new one, if this one already has a payment that cannot serve."""
    begun = order.payment
    if begun and not (begun.method == method and begun.status == Payment.Status.PENDING and ctx.now < begun.close_at):
        order = _replace(ctx, order)
    payment = start_payment(ctx, order.purpose, order, method)
    if order.payment_id is None:
        order.note_payment(payment, FreightOrder.PayStatus.PAYING)
        order.store(ctx)
    return order


def _replace(ctx: Context, old: F) -> F:
    purpose, model = purpose_of(old), type(old)
    quoted = {name: getattr(old, name) for name in model.QUOTED}
    saved = model.objects.create(**quoted, quote_version=old.quote_version + 1, expired_at=purpose.expiry(ctx, old))
    new = ctx.lock_row(model, saved.pk)
    subject = purpose.lock_subject(ctx, old)
    purpose.require_payable(ctx, old, subject)
    orders.require_moderation(ctx, subject)
    orders.end(ctx, old)
    purpose.set_current_order(ctx, subject, new)
    return new


def request_owed_refund(ctx: Context, order: FreightOrder) -> None:
    """For a job: what makes a refund owed has locked the goods' order, and a payment cannot be locked after that."""
    purpose = purpose_of(order)
    payment = ctx.lock_row(Payment, order.payment_id)
    purpose.lock_subject(ctx, order)
    if payment.refunded_amount < payment.amount and (owed := purpose.owed_refund(order)):
        origin, reason, amount = owed
        request_refund(ctx, payment, amount, origin_id=origin.pk, origin_no=str(origin), reason=reason)
