"""Refunds on their way through a provider."""

from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.core.background.retries import retry_delay
from apps.core.commands import SYSTEM, Context, command, transact
from apps.core.commands.figures import says
from apps.core.commands.forms import CommandForm, RemarkForm, like, remark_field
from apps.payments import drivers, outcomes
from apps.payments.drivers.base import ProviderError, Report, State
from apps.payments.models import Discrepancy, Refund
from apps.payments.refunding import finish_refund, store_refund

MAX_ATTEMPTS = 10
# A refund to a bank card takes up to three working days.
SLOWEST_REFUND = timedelta(days=7)
OPEN = Refund.hand_over.sources


@command("SYS_REFUND_SEND", label=_("Send refunds to providers"), perm=SYSTEM, saga=True)
def send_refund(ctx: Context, refund: Refund) -> None:
    try:
        report, problem = _send(ctx, refund), ""
    except ProviderError as error:
        report, problem = None, str(error)

    def record(ctx: Context) -> None:
        locked = outcomes.lock_refund(ctx, refund)
        difference = outcomes.record_refund(ctx, locked, report) if report else None
        if locked.status in OPEN and locked.manual_reference:
            if report is None:
                unanswered = Report(locked.provider_no, State.ABSENT)
                outcomes.flag(locked.payment.provider, Discrepancy.Kind.UNCHECKED, unanswered, locked)
            finish_refund(ctx, locked)
        elif locked.status in OPEN:
            _try_later(ctx, locked, difference.get_kind_display() if difference else problem)

    transact(ctx, record)


def _send(ctx: Context, refund: Refund) -> Report:
    driver = drivers.driver_for(refund.payment)
    # An earlier attempt may have gone through without our hearing of it.
    report = driver.query_refund(refund)
    if refund.manual_reference:
        return report
    if report.state == State.ABSENT:
        report = driver.refund(ctx, refund)
    if report.state == State.ABSENT or report.number != refund.provider_no:
        raise ProviderError(_("The provider did not confirm this refund."))
    return report


def _try_later(ctx: Context, refund: Refund, problem: str) -> None:
    refund.attempt_count += 1
    if refund.status == Refund.Status.PENDING and refund.attempt_count >= MAX_ATTEMPTS:
        outcomes.hand_over(ctx, refund, problem)
    elif refund.accepted_at and ctx.now >= refund.accepted_at + SLOWEST_REFUND:
        outcomes.hand_over(ctx, refund, problem or str(_("The provider has been processing it for a week.")))
    else:
        refund.next_attempt_at, refund.last_error = ctx.now + retry_delay(refund.attempt_count), problem[:255]
        store_refund(ctx, refund)


@command("SYS_REFUND_CALLBACK", label=_("Provider's callback"), perm=SYSTEM, saga=True)
def take_refund_callback(ctx: Context, refund: Refund, *, report: Report) -> Discrepancy | None:
    return transact(ctx, lambda ctx: outcomes.record_refund(ctx, outcomes.lock_refund(ctx, refund), report))


@command(
    "PAY_REFUND_RETRY",
    label=_("Retry"),
    perm="payments.resolve_refund",
    form=RemarkForm,
    hint=_("Remove the cause first. The provider is asked about the earlier attempt, so it cannot pay twice."),
    states=Refund.retry.sources,
    lock_first=outcomes.lock_refund,
    in_bulk=True,
    figures=says(_("The provider is asked again to refund ¥%(amount)s.")),
    usual=True,
)
def retry_refund(ctx: Context, refund: Refund, *, remark: str = "") -> None:
    refund.attempt_count, refund.next_attempt_at = 0, ctx.now
    store_refund(ctx, refund, Refund.retry)


class ByHandForm(CommandForm):
    reference = like(Refund, "manual_reference", required=True)
    reason = remark_field(_("Reason"), required=True)


@command(
    "PAY_REFUND_BY_HAND",
    label=_("Record as refunded by hand"),
    perm="payments.resolve_refund",
    form=ByHandForm,
    hint=_(
        "Only if you paid the buyer another way, and the provider's console shows that this refund will not be paid."
    ),
    states=Refund.retry.sources,
    lock_first=outcomes.lock_refund,
    danger=True,
    figures=says(_("¥%(amount)s is recorded as refunded. No money is sent from here.")),
)
def settle_refund_by_hand(ctx: Context, refund: Refund, *, reference: str, reason: str) -> None:
    # The job finishes it, after asking the provider whether it has paid too.
    refund.manual_reference, refund.next_attempt_at = reference, ctx.now
    store_refund(ctx, refund, Refund.process)
