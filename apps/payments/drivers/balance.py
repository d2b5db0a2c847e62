from apps.core.commands import Context
from apps.payments.drivers.base import Cashier, Driver, Report, State
from apps.payments.models import Payment, Provider, Refund
from apps.payments.purposes import PURPOSES
from apps.wallets.balances import Movement, book


class BalanceDriver(Driver):
    """Moves the money at once, in the caller's transaction. The caller stores the row."""

    provider = Provider.BALANCE

    def create(self, ctx: Context, payment: Payment) -> Cashier:
        if payment.amount:
            bill_type = PURPOSES[payment.purpose].payment_bill
            movement = Movement(payment.user_id, -payment.amount, bill_type, payment.source_no, f"payment:{payment.pk}")
            payment.bill_id = book(ctx, movement).bill_id
        return Cashier()

    def refund(self, ctx: Context, refund: Refund) -> Report:
        if refund.amount:
            bill_type = PURPOSES[refund.payment.purpose].refund_bill
            movement = Movement(
                refund.payment.user_id, refund.amount, bill_type, refund.origin_no, f"refund:{refund.pk}"
            )
            refund.bill_id = book(ctx, movement).bill_id
        return Report(refund.refund_no, State.DONE, refund.amount, is_refund=True)
