from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.payments.models import OnlineTopUp, Payment
from apps.payments.purposes import Due, PaymentPurpose
from apps.wallets.balances import Movement, book_each
from apps.wallets.models import Bill

TOP_UP = "top_up"


class TopUpPurpose(PaymentPurpose[OnlineTopUp]):
    label = _("Wallet top-up")
    model = OnlineTopUp
    refund_bill = Bill.Type.TOP_UP_KEPT

    def due(self, ctx: Context, top_up: OnlineTopUp) -> Due:
        return Due(top_up.user_id, top_up.amount, top_up.expires_at, top_up.top_up_no, str(self.label))

    def accept(self, ctx: Context, top_up: OnlineTopUp, payment: Payment) -> bool:
        if top_up.status != OnlineTopUp.Status.UNPAID:
            return False
        key = f"online_top_up:{top_up.pk}"
        movement = Movement(
            top_up.user_id, top_up.amount, Bill.Type.ONLINE_TOP_UP, top_up.top_up_no, key, online=top_up.amount
        )
        booked = book_each(ctx, [movement])[key]
        if isinstance(booked, BusinessError):
            return False
        top_up.bill_id = booked.bill_id
        top_up.credit(ctx)
        ctx.emit("top_up.credited", top_up)
        return True
