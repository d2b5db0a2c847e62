"""Freight as something to pay for. A subclass holds what differs between a flash purchase and a harvest."""

from abc import abstractmethod
from datetime import datetime
from decimal import Decimal
from typing import Any, Generic, NamedTuple, TypeVar

from django.db import models
from django.utils.translation import gettext as _

from apps.core import errors
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.fulfillment.freight.statuses import CLOSE_STATUS, refund_summary
from apps.fulfillment.handovers import handover_of
from apps.fulfillment.models import FreightOrder, Fulfillment
from apps.payments.handovers import Handover
from apps.payments.models import Payment, Refund
from apps.payments.purposes import PAYMENT_PURPOSES, Due, PaymentPurpose

Status, PayStatus = FreightOrder.Status, FreightOrder.PayStatus
F = TypeVar("F", bound=FreightOrder)
S = TypeVar("S")


class OwedRefund(NamedTuple):
    # The row that asks for it.
    origin: models.Model
    reason: str
    amount: Decimal


class FreightPurpose(PaymentPurpose[F], Generic[F, S]):
    """A freight order's subject is the purchase or fulfillment that it is for. Those that a method gets are locked."""

    @abstractmethod
    def lock_subject(self, ctx: Context, order: F) -> S:
        """Lock the subject's order, then the subject."""

    @abstractmethod
    def require_as_quoted(self, ctx: Context, order: F, subject: S, /) -> None:
        """Raise a `BusinessError` if the subject has changed since the quote."""

    @abstractmethod
    def expiry(self, ctx: Context, order: F) -> datetime:
        """Until when it could be paid if it were issued now. It may not be saved yet."""

    @abstractmethod
    def set_current_order(self, ctx: Context, subject: S, order: F | None, /) -> None:
        """Make an unpaid freight order, or none, the subject's current one, and store the subject."""

    @abstractmethod
    def confirmed(self, ctx: Context, order: F, subject: S, /) -> None:
        """The freight is paid or is zero, so the goods may go."""

    @abstractmethod
    def owed_refund(self, order: F) -> OwedRefund | None:
        """The next part of accepted freight that has to go back and has no refund yet, if there is one."""

    def due(self, ctx: Context, order: F) -> Due:
        if order.status != Status.UNPAID:
            raise errors.illegal_state(order)
        self.require_payable(ctx, order, self.lock_subject(ctx, order))
        return Due(order.user_id, order.freight_amount, order.expired_at, order.freight_order_no, _("Freight payment"))

    def accept(self, ctx: Context, order: F, payment: Payment) -> bool:
        """Money that is turned down changes nothing but the freight order's own record of it."""
        subject = self.lock_subject(ctx, order)
        order.paid_amount, order.pay_time = payment.amount, payment.paid_at
        order.close_status = FreightOrder.CloseStatus.NONE
        if payment.is_online:
            order.provider_transaction_id = payment.transaction_id
            order.callback_amount, order.callback_at = payment.amount, ctx.now
        try:
            self.require_payable(ctx, order, subject)
        except BusinessError as refusal:
            order.note_payment(payment, PayStatus.LATE)
            order.error_code, order.error_message = refusal.code, refusal.message[:255]
            if order.status == Status.UNPAID:
                order.expire(ctx) if ctx.now >= order.expired_at else order.refuse(ctx)
                self.unset_current_order(ctx, subject, order)
            else:
                order.store(ctx)
            return False
        order.note_payment(payment, PayStatus.PAID)
        self.confirmed(ctx, order, subject)
        order.confirm(ctx)
        return True

    def handover(self, order: Any) -> Handover | None:
        return handover_of(Fulfillment.objects.filter(pk=order.fulfillment_id))

    def payment_ended(self, ctx: Context, order: F, payment: Payment) -> None:
        if order.close_status != FreightOrder.CloseStatus.NONE:
            order.close_status = CLOSE_STATUS[payment.status]
            order.store(ctx)

    def refund_changed(self, ctx: Context, order: F, refund: Refund) -> None:
        order.refund_status, order.refund_amount = refund_summary(refund.payment)
        if order.refund_amount == order.paid_amount:
            order.pay_status = PayStatus.REFUNDED
        elif order.status == Status.CONFIRMED:
            arrived = order.refund_status == FreightOrder.RefundStatus.SUCCEEDED
            order.pay_status = PayStatus.PAID if arrived else PayStatus.REFUNDING
        # The payments app announces late money itself.
        if refund.status == Refund.Status.SUCCEEDED and order.status == Status.CONFIRMED:
            ctx.emit("freight.refunded", order, refund_id=refund.pk, amount=str(refund.amount))
        if refund.last_error:
            order.error_code, order.error_message = "REFUND_FAILED", refund.last_error
        if order.changes():
            order.store(ctx)

    def require_payable(self, ctx: Context, order: F, subject: Any) -> None:
        if ctx.now >= order.expired_at:
            raise BusinessError("FREIGHT_EXPIRED", _("The time to pay this freight has passed."))
        if order.status != Status.UNPAID or subject.current_freight_order_id != order.pk:
            raise BusinessError("FREIGHT_REPLACED", _("This freight order was cancelled or replaced by another."))
        self.require_as_quoted(ctx, order, subject)

    def unset_current_order(self, ctx: Context, subject: Any, order: F) -> None:
        if subject.current_freight_order_id == order.pk:
            self.set_current_order(ctx, subject, None)


def purpose_of(order: F) -> FreightPurpose[F, Any]:
    purpose = PAYMENT_PURPOSES[order.purpose]
    assert isinstance(purpose, FreightPurpose)
    return purpose


def outdated() -> BusinessError:
    return BusinessError("FREIGHT_OUTDATED", _("The goods are no longer as they were when this freight was quoted."))
