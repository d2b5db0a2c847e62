"""The smallest thing that can be paid for: a buyer's tab, with its amount and state kept in the buyer's name."""

from datetime import timedelta
from decimal import Decimal
from itertools import count

from apps.accounts.models import User
from apps.core.commands import Context, transact
from apps.core.errors import BusinessError
from apps.core.models import OutboxEvent
from apps.payments.paying import abandon_payments, start_payment
from apps.payments.purposes import Due, PaymentPurpose
from apps.payments.refunding import request_refund
from tests.factories import BuyerFactory

origins = count(1)


class TabPurpose(PaymentPurpose):
    label = "Tab"
    model = User

    def due(self, ctx, buyer):
        if not buyer.name.startswith("owes"):
            raise BusinessError("TAB_CLOSED", "")
        return Due(
            buyer.pk, Decimal(buyer.name.split()[1]), ctx.now + timedelta(minutes=15), f"TAB{buyer.pk}", "橙子🍊/5斤"
        )

    def accept(self, ctx, buyer, payment):
        if not buyer.name.startswith("owes"):
            return False
        buyer.name = "paid"
        buyer.save()
        ctx.emit("tab.paid", buyer)
        return True

    def refund_changed(self, ctx, buyer, refund):
        if refund.status == "succeeded" and refund.origin_id:
            ctx.emit("tab.refunded", refund)


def owing(amount="19.90"):
    return BuyerFactory(name=f"owes {amount}")


def start(method, buyer=None):
    buyer = buyer or owing()
    return transact(Context(buyer), lambda ctx: start_payment(ctx, "tab", buyer, method))


def cancel(buyer):
    User.objects.filter(pk=buyer.pk).update(name="cancelled")
    transact(Context(), lambda ctx: abandon_payments(ctx, "tab", buyer.pk))


def refund(payment, amount, origin=None):
    details = {"origin_id": origin or next(origins), "origin_no": "RETURN1", "reason": "Bruised"}
    return transact(Context(), lambda ctx: request_refund(ctx, payment, Decimal(amount), **details))


def events(name):
    return OutboxEvent.objects.filter(event_type=name).count()
