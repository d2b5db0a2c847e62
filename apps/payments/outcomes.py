"""Writes down what a provider says. A callback, a query and a bill may say it in any order, and many times."""

from typing import Any

from django.utils.translation import gettext as _

from apps.core.commands import Context
from apps.core.records import Transition
from apps.payments.drivers.base import Report, State
from apps.payments.models import Discrepancy, Method, Payment, Refund, ShippingUpload
from apps.payments.paying import abandon_payments
from apps.payments.purposes import PAYMENT_PURPOSES
from apps.payments.refunding import finish_refund, request_refund, store_refund
from apps.payments.top_ups import TOP_UP

MAX_REFUND_NUMBERS = 3


def flag(provider: str, kind: str, report: Report, ours: Payment | Refund | None = None, **values: Any) -> Discrepancy:
    """Put a difference in finance's queue, once."""
    details = {
        "our_amount": ours and ours.amount,
        "their_amount": None if report.state in (State.ABSENT, State.UNREADABLE) else report.amount,
        "bill_line": report.detail[:500] if report.state == State.UNREADABLE else "",
        "their_id": report.provider_id[:64],
        "payment": ours.payment if isinstance(ours, Refund) else ours,
        "refund": ours if isinstance(ours, Refund) else None,
        **values,
    }
    return Discrepancy.objects.get_or_create(details, provider=provider, number=report.number[:64], kind=kind)[0]


def lock_payment(ctx: Context, payment: Payment) -> Payment:
    ctx.lock_row(PAYMENT_PURPOSES[payment.purpose].model, payment.source_id)
    return ctx.lock_row(Payment, payment.pk)


def lock_refund(ctx: Context, refund: Refund) -> Refund:
    payment = lock_payment(ctx, refund.payment)
    locked = ctx.lock_row(Refund, refund.pk)
    locked.payment = payment
    return locked


def record_payment(ctx: Context, payment: Payment, report: Report) -> Discrepancy | None:
    """`payment` is locked. Gives the difference that kept the report from being believed, if any."""
    if report.state == State.ENDED and payment.status in Payment.close.sources:
        end_unpaid(ctx, payment, Payment.close)
    if report.state != State.DONE:
        return None
    if report.amount != payment.amount:
        return flag(payment.provider, Discrepancy.Kind.AMOUNT, report, payment)
    if payment.transaction_id == report.provider_id:
        return None
    same_transaction = Payment.objects.filter(provider=payment.provider, transaction_id=report.provider_id)
    if payment.transaction_id or same_transaction.exists():
        return flag(payment.provider, Discrepancy.Kind.TRANSACTION, report, payment)

    payment.transaction_id, payment.paid_at = report.provider_id, report.at or ctx.now
    payment.next_check_at, payment.last_error = None, ""
    payment.succeed(ctx)
    purpose = PAYMENT_PURPOSES[payment.purpose]
    if purpose.accept(ctx, ctx.lock_row(purpose.model, payment.source_id), payment):
        payment.accepted = True
        payment.store(ctx)
        abandon_payments(ctx, payment.purpose, payment.source_id)
        if payment.method == Method.WECHAT_MINI:
            ShippingUpload.objects.create(payment=payment, next_attempt_at=ctx.now)
    else:
        reason = _("The money came when its order could no longer be paid.")
        request_refund(ctx, payment, payment.amount, origin_id=None, origin_no=payment.source_no, reason=reason)
    return None


def end_unpaid(ctx: Context, payment: Payment, transition: Transition) -> None:
    """Close a payment or give up on it, and tell its purpose. It was locked with `lock_payment`."""
    payment.next_check_at = None
    transition.take(payment, ctx)
    purpose = PAYMENT_PURPOSES[payment.purpose]
    purpose.payment_ended(ctx, ctx.lock_row(purpose.model, payment.source_id), payment)


def record_refund(ctx: Context, refund: Refund, report: Report) -> Discrepancy | None:
    """`refund` is locked. Gives the difference that kept the report from being believed, if any."""
    if report.state == State.ABSENT:
        return None
    if report.amount != refund.amount:
        return flag(refund.payment.provider, Discrepancy.Kind.AMOUNT, report, refund)
    if refund.manual_reference or refund.was_diverted or report.number != refund.provider_no:
        # A report that a closed number was in progress can come late.
        is_current = report.number == refund.provider_no
        twice = report.state == State.DONE or (report.state == State.WAITING and is_current)
        return flag(refund.payment.provider, Discrepancy.Kind.REFUNDED_TWICE, report, refund) if twice else None
    if refund.status == Refund.Status.SUCCEEDED:
        return None
    if report.state in (State.TOO_LATE, State.TOO_MANY):
        if refund.status in Refund.hand_over.sources:
            _refund_another_way(ctx, refund, report.state)
        return None
    if report.state == State.ENDED:
        _renumber(ctx, refund)
        return None

    refund.provider_refund_id, refund.accepted_at = report.provider_id, report.at or refund.accepted_at or ctx.now
    if report.state == State.DONE:
        finish_refund(ctx, refund)
    elif report.state == State.STUCK and refund.status in Refund.hand_over.sources:
        hand_over(ctx, refund, _("The provider has stopped this refund: %(state)s.") % {"state": report.detail})
    elif report.state == State.WAITING and refund.status == Refund.Status.PENDING:
        refund.last_error = ""
        store_refund(ctx, refund, Refund.process)
    elif refund.changes():
        store_refund(ctx, refund)
    return None


def _renumber(ctx: Context, refund: Refund) -> None:
    refund.closed_count += 1
    refund.provider_refund_id, refund.accepted_at = "", None
    if refund.status == Refund.Status.MANUAL_REQUIRED:  # Finance may be paying it by hand just now.
        store_refund(ctx, refund)
    elif refund.closed_count >= MAX_REFUND_NUMBERS:
        _refund_another_way(ctx, refund, State.ENDED)
    else:
        refund.attempt_count, refund.next_attempt_at = 0, ctx.now
        store_refund(ctx, refund, Refund.renumber if refund.status in Refund.renumber.sources else None)


def _refund_another_way(ctx: Context, refund: Refund, why: State) -> None:
    # Or fifty returns of one fen would turn a top-up into money that can be withdrawn.
    if refund.payment.purpose != TOP_UP or why == State.TOO_LATE:
        finish_refund(ctx, refund, to_balance=True)
        ctx.emit("refund.sent_to_balance", refund)
    else:
        hand_over(ctx, refund, _("The provider takes no more refunds of this top-up."))


def hand_over(ctx: Context, refund: Refund, why: str) -> None:
    refund.next_attempt_at, refund.last_error = None, why[:255]
    store_refund(ctx, refund, Refund.hand_over)
