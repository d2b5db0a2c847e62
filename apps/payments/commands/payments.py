"""Online payments. A command that calls the provider is a saga: it commits before and after the call, never across."""

import logging
from datetime import datetime, timedelta

from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _

from apps.core import errors, outside
from apps.core.background.retries import retry_delay
from apps.core.commands import BUYER, SYSTEM, Context, command, transact
from apps.core.commands.forms import CommandForm, ReasonForm
from apps.core.errors import BusinessError
from apps.payments import drivers, outcomes
from apps.payments.drivers.base import Cashier, OnlineDriver, ProviderError, Report, State
from apps.payments.models import BEIJING, DailyBill, Discrepancy, Payment
from apps.payments.paying import PATIENCE

logger = logging.getLogger(__name__)
FIRST_CHECK = timedelta(seconds=15)
URGENT_CHECKS = timedelta(minutes=2)
# A client that polls faster gets the last answer again.
BETWEEN_CHECKS = timedelta(seconds=2)
# A query and a close, each of which waits to connect and to read.
WAITS_IN_A_CHECK = 4
GIVE_UP_AFTER = timedelta(hours=24)


class LaunchForm(CommandForm):
    payer = forms.CharField(
        max_length=200,
        required=False,
        help_text="For `wechat_jsapi`. By default, the linked WeChat user pays.",
    )


@command(
    "PAY_LAUNCH",
    label=_("Open the cashier"),
    perm=BUYER,
    form=LaunchForm,
    hint=_("Gives what the client needs to pay. It can be repeated until the payment closes."),
    states=[Payment.Status.PENDING],
    saga=True,
)
def launch_payment(ctx: Context, payment: Payment, *, payer: str = "") -> Cashier:
    if not launch_payment.applies_to(payment):
        raise errors.illegal_state(payment)
    try:
        return _launch(ctx, drivers.driver_for(payment), payment, payer)
    except ProviderError as error:
        logger.warning("%s could not be launched: %s", payment, error)
        Payment.objects.filter(pk=payment.pk).update(last_error=str(error)[:255])
        message = _("The provider did not open this payment. Try again, or pay another way.")
        raise BusinessError("PROVIDER_UNAVAILABLE", message) from error


def _launch(ctx: Context, driver: OnlineDriver, payment: Payment, payer: str) -> Cashier:
    def mark(ctx: Context) -> Payment:
        locked = ctx.lock_row(Payment, payment.pk)
        if ctx.expected_version not in (None, locked.version):
            raise errors.version_conflict()
        if locked.status != Payment.Status.PENDING:
            raise errors.illegal_state(locked)
        if ctx.now >= locked.close_at:
            raise BusinessError("PAYMENT_CLOSED", _("This payment has expired, or was cancelled or replaced."))
        terms = driver.terms(ctx, locked, payer)
        if locked.app_id and terms != (locked.app_id, locked.payer):
            locked.close_at = locked.next_check_at = ctx.now
        else:
            locked.app_id, locked.payer = terms
        if locked.launched_at is None:
            locked.launched_at, locked.next_check_at = ctx.now, min(ctx.now + FIRST_CHECK, locked.close_at)
        if locked.changes():
            locked.store(ctx)
        return locked

    # Marked first: whatever becomes of the call, the job will ask the provider.
    payment = transact(ctx, mark)
    if ctx.now >= payment.close_at:
        message = _("Your network or WeChat account has changed, so this payment was closed. Please pay again.")
        raise BusinessError("PAYMENT_CLOSED", message, details={"pay_again": True})
    DailyBill.expect(payment.provider, payment.account, ctx.now.astimezone(BEIJING).date())
    return driver.create(ctx, payment)


@command(
    "PAY_CHECK",
    label=_("Check the payment"),
    perm=BUYER,
    hint=_("Asks the provider if the payment is still open. Call it when the buyer returns from the cashier."),
    saga=True,
)
def check_payment(ctx: Context, payment: Payment) -> Payment:
    row = Payment.objects.filter(pk=payment.pk)
    if payment.launched_at and payment.status != Payment.Status.SUCCEEDED and outside.is_free(payment.provider):
        # Claimed by dating it past the longest that it can take, so that no process asks again meanwhile.
        claim = ctx.now + timedelta(seconds=WAITS_IN_A_CHECK * settings.PAYMENT_TIMEOUT)
        if row.exclude(checked_at__gt=ctx.now - BETWEEN_CHECKS).update(checked_at=claim):
            try:
                settle(ctx, payment)
            finally:
                row.filter(checked_at=claim).update(checked_at=ctx.now)
    return row.get()


@command("SYS_PAY_CHASE", label=_("Chase online payments"), perm=SYSTEM, saga=True)
def chase_payment(ctx: Context, payment: Payment) -> None:
    def close_if_unused(ctx: Context) -> bool:
        locked = outcomes.lock_payment(ctx, payment)
        if locked.launched_at is None and locked.status == Payment.Status.PENDING and ctx.now >= locked.close_at:
            outcomes.end_unpaid(ctx, locked, Payment.close)
        return locked.launched_at is None

    if payment.launched_at or not transact(ctx, close_if_unused):
        settle(ctx, payment)


@command(
    "PAY_ASK_PROVIDER",
    label=_("Ask the provider"),
    perm="payments.resolve_payment",
    hint=_("If the buyer has paid, the order is paid or the money is refunded, as after a callback."),
    states=Payment.succeed.sources,
    when=lambda payment: payment.launched_at is not None,
    saga=True,
    usual=[Payment.Status.UNRESOLVED],
)
def ask_provider(ctx: Context, payment: Payment) -> Payment:
    if ctx.expected_version not in (None, payment.version):
        raise errors.version_conflict()
    if not ask_provider.applies_to(payment):
        raise errors.illegal_state(payment)
    if problem := settle(ctx, payment):
        raise BusinessError("PROVIDER_UNAVAILABLE", _("The provider gave no usable answer: %(why)s") % {"why": problem})
    return Payment.objects.get(pk=payment.pk)


@command(
    "PAY_CLOSE",
    label=_("Close as unpaid"),
    perm="payments.resolve_payment",
    form=ReasonForm,
    hint=_("Look the number up in the provider's console first. Money that is reported later is still recorded."),
    states=Payment.close.sources.only(Payment.Status.UNRESOLVED),
    lock_first=outcomes.lock_payment,
    danger=True,
)
def close_unresolved(ctx: Context, payment: Payment, *, reason: str) -> None:
    outcomes.end_unpaid(ctx, payment, Payment.close)


@command("SYS_PAY_CALLBACK", label=_("Provider's callback"), perm=SYSTEM, saga=True)
def take_payment_callback(ctx: Context, payment: Payment, *, report: Report) -> Discrepancy | None:
    # Not the runner's transaction, which would lock the payment before its source.
    return transact(ctx, lambda ctx: outcomes.record_payment(ctx, outcomes.lock_payment(ctx, payment), report))


def settle(ctx: Context, payment: Payment) -> str:
    """Ask the provider, close the payment there if its time is up, and record the answer. Gives what went wrong."""
    try:
        report, problem = _ask(ctx, payment), ""
    except ProviderError as error:
        report, problem = None, str(error)

    def record(ctx: Context) -> str:
        locked = outcomes.lock_payment(ctx, payment)
        difference = outcomes.record_payment(ctx, locked, report) if report else None
        if locked.status != Payment.Status.SUCCEEDED:
            _note_check(ctx, locked, difference.get_kind_display() if difference else problem)
        return locked.last_error

    return transact(ctx, record)


def _ask(ctx: Context, payment: Payment) -> Report:
    driver = drivers.driver_for(payment)
    report = driver.query(payment)
    if report.number != payment.payment_no:
        raise ProviderError(f"The answer is about {report.number}.")
    if report.state == State.WAITING and ctx.now >= payment.close_at:
        driver.close(payment)
        return Report(report.number, State.ENDED)
    # Alipay knows nothing of a trade until its link is opened, and that works until it expires.
    if report.state == State.ABSENT and ctx.now >= payment.expires_at:
        return Report(report.number, State.ENDED)
    return report


def _note_check(ctx: Context, payment: Payment, problem: str) -> None:
    payment.check_count += 1
    payment.checked_at, payment.last_error = ctx.now, problem[:255]
    if payment.status == Payment.Status.PENDING:
        if ctx.now >= payment.expires_at + GIVE_UP_AFTER:
            outcomes.end_unpaid(ctx, payment, Payment.give_up)
            return
        payment.next_check_at = _next_check(payment, ctx.now)
    payment.store(ctx)


def _next_check(payment: Payment, now: datetime) -> datetime:
    delay = retry_delay(payment.check_count)
    if now < payment.expires_at + PATIENCE:
        delay = min(delay, URGENT_CHECKS)
    return min(moment for moment in (now + delay, payment.close_at, payment.expires_at) if moment > now)
