"""Compares each provider's daily bill with our records."""

from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.core.commands import SYSTEM, Context, command, transact
from apps.core.commands.forms import ReasonForm
from apps.core.records.bulk import chunks
from apps.core.types.money import ZERO, round_money
from apps.payments import drivers, outcomes
from apps.payments.commands.payments import settle
from apps.payments.comparison import differences
from apps.payments.drivers.base import ProviderError, Report
from apps.payments.fees import book_fees
from apps.payments.models import DailyBill, Discrepancy, Payment

MAX_ATTEMPTS = 12
RETRY_AFTER = timedelta(hours=1)


@command("SYS_BILL_RECONCILE", label=_("Reconcile daily bills"), perm=SYSTEM, saga=True)
def reconcile_bill(ctx: Context, bill: DailyBill) -> None:
    # Days without trade of ours are read too: a refund made in the provider's console shows only there.
    DailyBill.expect(bill.provider, bill.account, bill.day + timedelta(days=1))
    try:
        lines = drivers.driver_for(bill).daily_bill(bill.day)
    except ProviderError as error:
        problem = str(error)
        transact(ctx, lambda ctx: _try_later(ctx, ctx.lock_row(DailyBill, bill.pk), problem))
        return
    unrecorded = Payment.objects.filter(provider=bill.provider, status__in=Payment.succeed.sources)
    for numbers in chunks(line.number for line in lines if not line.is_refund):
        for payment in unrecorded.filter(payment_no__in=numbers):
            settle(ctx, payment)
    found = list(differences(bill, lines))

    def record(ctx: Context) -> None:
        locked = ctx.lock_row(DailyBill, bill.pk)
        for kind, report, ours in found:
            outcomes.flag(bill.provider, kind, report, ours, daily_bill=locked)
        _conclude(ctx, locked, lines, len(found))
        book_fees(locked, lines)

    transact(ctx, record)


def _try_later(ctx: Context, bill: DailyBill, problem: str) -> None:
    bill.attempt_count += 1
    bill.last_error = problem[:255]
    if bill.attempt_count >= MAX_ATTEMPTS:
        bill.next_attempt_at = None
        bill.fail(ctx)
    else:
        bill.next_attempt_at = ctx.now + RETRY_AFTER
        bill.store(ctx)


def _conclude(ctx: Context, bill: DailyBill, lines: list[Report], difference_count: int) -> None:
    bill.line_count, bill.difference_count = len(lines), difference_count
    bill.paid_amount = sum((line.amount for line in lines if not line.is_refund), ZERO)
    bill.refunded_amount = sum((line.amount for line in lines if line.is_refund), ZERO)
    bill.fee_amount = round_money(sum((line.fee for line in lines), ZERO))
    bill.next_attempt_at, bill.last_error = None, ""
    (bill.dispute if difference_count else bill.match)(ctx)


@command(
    "PAY_BILL_AGAIN",
    label=_("Reconcile again"),
    perm="payments.reconcile",
    hint=_("The bill is fetched again within a minute. Differences that are known already are not repeated."),
    states=DailyBill.reopen.sources,
)
def reconcile_again(ctx: Context, bill: DailyBill) -> None:
    bill.attempt_count, bill.next_attempt_at = 0, ctx.now
    bill.reopen(ctx)


@command(
    "PAY_DIFFERENCE_EXPLAIN",
    label=_("Mark as explained"),
    perm="payments.reconcile",
    form=ReasonForm,
    hint=_("Say what happened and what was done about it. This moves no money."),
    states=Discrepancy.settle.sources,
    usual=True,
)
def explain_discrepancy(ctx: Context, discrepancy: Discrepancy, *, reason: str) -> None:
    discrepancy.explanation, discrepancy.settled_by = reason, ctx.user
    discrepancy.settle(ctx)
