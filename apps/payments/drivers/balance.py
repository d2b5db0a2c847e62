from decimal import Decimal

from apps.accounts.resets import require_not_held
from apps.core.commands import Context
from apps.core.types.money import ZERO
from apps.payments.drivers.base import Cashier, Driver, Report, State
from apps.payments.models import Payment, Provider, Refund
from apps.payments.purposes import PAYMENT_PURPOSES
from apps.wallets.balances import Movement, book
from apps.wallets.models import Bill


class BalanceDriver(Driver):
    """Moves the money at once, in the caller's transaction."""

    provider = Provider.BALANCE

    def create(self, ctx: Context, payment: Payment) -> Cashier:
        if payment.amount:
            require_not_held(ctx.now, user_id=payment.user_id)
            bill_type = PAYMENT_PURPOSES[payment.purpose].payment_bill
            movement = Movement(payment.user_id, -payment.amount, bill_type, payment.source_no, f"payment:{payment.pk}")
            payment.bill_id = book(ctx, movement).bill_id
        return Cashier()

    def refund(self, ctx: Context, refund: Refund) -> Report:
        if refund.amount:
            bill_type = PAYMENT_PURPOSES[refund.payment.purpose].refund_bill
            movement = Movement(
                refund.payment.user_id,
                refund.amount,
                bill_type,
                refund.origin_no,
                f"refund:{refund.pk}",
                online=_online_part(refund),
            )
            refund.bill_id = book(ctx, movement).bill_id
        return Report(refund.provider_no, State.DONE, refund.amount, is_refund=True)


def _online_part(refund: Refund) -> Decimal:
    """What was paid from online top-ups comes back as such, or ordering and cancelling would make it withdrawable."""
    payment = refund.payment
    if payment.is_online:
        return ZERO
    earlier = payment.refunds.filter(bill__isnull=False).values_list("bill", flat=True)
    changes = Bill.objects.filter(pk__in=[payment.bill_id, *earlier]).values_list("online_change", flat=True)
    return min(refund.amount, -sum(changes, ZERO))
