"""Sends the freight refunds that are owed, and copies what becomes of payments and refunds to their freight order."""

from django.db.models import F, Q, QuerySet

from apps.core.commands import Context
from apps.fulfillment.freight.kinds import KINDS
from apps.fulfillment.models import FreightOrder
from apps.payments.models import Payment, Refund
from apps.payments.refunding import request_refund

CloseStatus, RefundStatus, PayStatus = FreightOrder.CloseStatus, FreightOrder.RefundStatus, FreightOrder.PayStatus
CLOSING: dict[str, str] = {
    Payment.Status.PENDING: CloseStatus.PENDING,
    Payment.Status.UNRESOLVED: CloseStatus.FAILED,
    Payment.Status.CLOSED: CloseStatus.CLOSED,
    Payment.Status.SUCCEEDED: CloseStatus.NONE,
}
REFUNDING = (RefundStatus.PROCESSING, RefundStatus.RETRYING, RefundStatus.MANUAL_REQUIRED)


def behind(orders: QuerySet) -> QuerySet:
    """Those whose payment or refund has moved on."""
    return orders.filter(
        Q(close_status__in=[CloseStatus.PENDING, CloseStatus.FAILED]) | Q(refund_status__in=REFUNDING),
        Q(close_status=CloseStatus.PENDING) & ~Q(payment__status=Payment.Status.PENDING)
        | Q(close_status=CloseStatus.FAILED) & ~Q(payment__status=Payment.Status.UNRESOLVED)
        | Q(payment__refunds__version__gt=F("refund_version")),
    )


def follow(ctx: Context, order: FreightOrder) -> None:
    kind = KINDS[order.purpose]
    payment = ctx.lock_row(Payment, order.payment_id)
    subject = kind.lock_subject(ctx, order)
    if order.close_status != CloseStatus.NONE:
        order.close_status = CLOSING[payment.status]
    refund = payment.refunds.first()
    if refund is None and (asked := kind.refund_origin(order)):
        origin, reason = asked
        refund = request_refund(ctx, payment, payment.amount, origin_id=origin.pk, origin_no=str(origin), reason=reason)
    if refund and refund.version != order.refund_version:
        _copy(ctx, order, refund)
        if kind.refund_moved:
            kind.refund_moved(ctx, order, subject, refund)
    if order.changes():
        order.store(ctx)


def _copy(ctx: Context, order: FreightOrder, refund: Refund) -> None:
    order.refund_version = refund.version
    if refund.status == Refund.Status.SUCCEEDED:
        if order.status == FreightOrder.Status.CONFIRMED:  # The payments app announces late money itself.
            ctx.emit("freight.refunded", order)
        order.refund_status, order.pay_status = RefundStatus.SUCCEEDED, PayStatus.REFUNDED
        order.refund_amount = refund.amount
        return
    if order.pay_status == PayStatus.PAID:
        order.pay_status = PayStatus.REFUNDING
    if refund.status == Refund.Status.MANUAL_REQUIRED:
        order.refund_status = RefundStatus.MANUAL_REQUIRED
    else:
        order.refund_status = RefundStatus.RETRYING if refund.last_error else RefundStatus.PROCESSING
    if refund.last_error:
        order.error_code, order.error_message = "REFUND_FAILED", refund.last_error
