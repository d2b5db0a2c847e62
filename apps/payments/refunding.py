"""Starting and finishing refunds, inside the caller's transaction. Nothing here calls a provider."""

from decimal import Decimal

from django.utils.translation import gettext as _

from apps.core import errors
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.records import Transition
from apps.core.types.money import require_money
from apps.payments import drivers
from apps.payments.models import Payment, Refund
from apps.payments.purposes import PAYMENT_PURPOSES


def request_refund(
    ctx: Context, payment: Payment, amount: Decimal, *, origin_id: int | None, origin_no: str, reason: str
) -> Refund:
    """Once per origin. To the balance it is done at once, so lock nothing after it; a job sends the others."""
    ctx.lock_row(PAYMENT_PURPOSES[payment.purpose].model, payment.source_id)
    payment = ctx.lock_row(Payment, payment.pk)
    if earlier := payment.refunds.filter(origin_id=origin_id).first():
        return earlier
    if payment.status != Payment.Status.SUCCEEDED:
        raise errors.illegal_state(payment)
    left = payment.amount - payment.refunded_amount
    if require_money(amount, allow_zero=True) > left:
        message = _("Only %(left)s of this payment is left to refund, not %(amount)s.")
        raise BusinessError("REFUND_EXCEEDS_PAYMENT", message % {"left": left, "amount": amount})
    payment.refunded_amount += amount
    payment.store(ctx)
    refund = Refund.objects.create(
        payment=payment,
        amount=amount,
        origin_id=origin_id,
        origin_no=origin_no,
        reason=reason[:255],
        next_attempt_at=ctx.now,
    )
    if payment.is_online and amount:
        _tell_purpose(ctx, refund)
    else:
        finish_refund(ctx, refund, to_balance=True)
    return refund


def finish_refund(ctx: Context, refund: Refund, *, to_balance: bool = False) -> None:
    """The source, the payment and the refund are locked."""
    refund.succeeded_at, refund.next_attempt_at, refund.last_error = ctx.now, None, ""
    if refund.origin_id is None:
        ctx.emit("payment.returned", refund)
    store_refund(ctx, refund, Refund.succeed)
    if to_balance:  # Last, since a wallet is the last thing to be locked.
        drivers.BALANCE.refund(ctx, refund)
        refund.store(ctx)


def store_refund(ctx: Context, refund: Refund, transition: Transition | None = None) -> None:
    """The one way to change how a refund stands, so that its purpose hears of it. Its source is locked."""
    if transition:
        transition.take(refund, ctx)
    else:
        refund.store(ctx)
    _tell_purpose(ctx, refund)


def _tell_purpose(ctx: Context, refund: Refund) -> None:
    purpose = PAYMENT_PURPOSES[refund.payment.purpose]
    purpose.refund_changed(ctx, ctx.lock_row(purpose.model, refund.payment.source_id), refund)
