"""How a freight order words the state of its payment and of that payment's refund."""

from apps.fulfillment.models import FreightOrder
from apps.payments.models import Payment, Refund

CloseStatus, RefundStatus = FreightOrder.CloseStatus, FreightOrder.RefundStatus
# Of an order that has ended unpaid, by its payment's status.
CLOSE_STATUS: dict[str, str] = {
    Payment.Status.PENDING: CloseStatus.PENDING,
    Payment.Status.UNRESOLVED: CloseStatus.FAILED,
    Payment.Status.CLOSED: CloseStatus.CLOSED,
    Payment.Status.SUCCEEDED: CloseStatus.NONE,
}


def refund_status_of(refund: Refund) -> str:
    if refund.status == Refund.Status.SUCCEEDED:
        return RefundStatus.SUCCEEDED
    if refund.status == Refund.Status.MANUAL_REQUIRED:
        return RefundStatus.MANUAL_REQUIRED
    return RefundStatus.RETRYING if refund.last_error else RefundStatus.PROCESSING
