from datetime import timedelta
from decimal import Decimal
from uuid import uuid4

from django import forms
from django.db.models import F
from django.utils.translation import gettext_lazy as _

from apps.accounts.verification import require_one_account
from apps.core import errors
from apps.core.commands import BUYER, SYSTEM, Context, command
from apps.core.commands.forms import CommandForm, like
from apps.core.defaults import BusinessDefaults
from apps.core.types.money import require_money
from apps.payments.forms import ONLINE_METHODS
from apps.payments.models import Method, OnlineTopUp, Payment
from apps.payments.paying import abandon_payments, require_provider_answered, start_payment
from apps.payments.refunding import request_refund
from apps.payments.top_ups import TOP_UP
from apps.wallets.balances import Movement, book
from apps.wallets.models import Bill

MAX_TOP_UP = Decimal("50000.00")


class OnlineTopUpForm(CommandForm):
    amount = like(OnlineTopUp, "amount", max_value=MAX_TOP_UP)
    method = forms.ChoiceField(label=_("Payment method"), choices=ONLINE_METHODS)


@command(
    "WALLET_TOP_UP_ONLINE",
    label=_("Top up online"),
    perm=BUYER,
    form=OnlineTopUpForm,
    hint=_("Launch the payment that comes with the reply. The wallet is credited when it is paid."),
)
def start_top_up(ctx: Context, *, amount: Decimal, method: str) -> OnlineTopUp:
    if require_money(amount) > MAX_TOP_UP or method == Method.BALANCE:
        raise errors.invalid(_("A top-up is paid online, and is at most %(limit)s.") % {"limit": MAX_TOP_UP})
    require_one_account(ctx.user)
    expires_at = ctx.now + timedelta(minutes=BusinessDefaults.load().unpaid_order_minutes)
    top_up = OnlineTopUp.objects.create(user=ctx.user, amount=amount, expires_at=expires_at)
    top_up.payment = start_payment(ctx, TOP_UP, top_up, method)
    top_up.store(ctx)
    return top_up


class ReturnForm(CommandForm):
    amount = like(OnlineTopUp, "amount")


@command(
    "WALLET_TOP_UP_RETURN",
    label=_("Return unspent top-ups"),
    perm=BUYER,
    form=ReturnForm,
    hint=_("The money leaves the balance at once, and goes back to the payments that brought it, newest first."),
)
def return_top_ups(ctx: Context, *, amount: Decimal) -> Bill:
    require_money(amount)
    credited = OnlineTopUp.objects.filter(user=ctx.user, status=OnlineTopUp.Status.SUCCEEDED)
    unreturned = credited.filter(payment__refunded_amount__lt=F("amount")).values_list("pk", flat=True)
    top_ups = ctx.lock(OnlineTopUp.objects.filter(pk__in=list(unreturned)))
    payments = ctx.lock(Payment.objects.filter(pk__in=[top_up.payment_id for top_up in top_ups]))
    number = top_ups[-1].top_up_no if top_ups else ""
    booked = book(ctx, Movement(ctx.user.pk, -amount, Bill.Type.TOP_UP_RETURN, number, f"top_up_return:{uuid4()}"))
    reason, left = str(_("Unspent top-up")), amount
    for payment in reversed(payments):
        if part := min(left, payment.amount - payment.refunded_amount):
            request_refund(ctx, payment, part, origin_id=booked.bill_id, origin_no=payment.source_no, reason=reason)
            left -= part
    if left:  # A top-up arrived after the others were locked.
        raise errors.version_conflict()
    return Bill.objects.get(pk=booked.bill_id)


@command("SYS_TOP_UP_LAPSE", label=_("Lapse unpaid top-ups"), perm=SYSTEM, states=OnlineTopUp.lapse.sources)
def lapse_top_up(ctx: Context, top_up: OnlineTopUp) -> None:
    require_provider_answered(ctx, TOP_UP, top_up.pk)
    abandon_payments(ctx, TOP_UP, top_up.pk)
    top_up.lapse(ctx)
