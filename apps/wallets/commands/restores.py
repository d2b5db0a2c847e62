"""A restored database does not know which open withdrawals the bank has paid since the backup."""

from django.utils.translation import gettext_lazy as _

from apps.core.commands import SYSTEM, Context, command, require_second_person
from apps.core.commands.figures import says
from apps.core.commands.forms import RemarkForm
from apps.core.records import store_all
from apps.core.scopes.domains import Domain
from apps.wallets.commands.payouts import PAY, PaidForm, complete_if_answered, figures
from apps.wallets.models import PayoutBatch, Withdrawal


def _in_doubt(withdrawal: Withdrawal) -> bool:
    return withdrawal.in_doubt_since is not None


@command("SYS_WITHDRAWALS_HOLD", label=_("Hold open withdrawals after a restore"), perm=SYSTEM)
def hold_open_withdrawals(ctx: Context) -> int:
    withdrawals = ctx.lock(Withdrawal.objects.filter(status__in=Withdrawal.OPEN))
    for withdrawal in withdrawals:
        withdrawal.in_doubt_since = ctx.now
    store_all(ctx, withdrawals)
    return len(withdrawals)


@command(
    "WALLET_WITHDRAWAL_FOUND_UNPAID",
    label=_("The bank has not paid it"),
    perm=PAY,
    form=RemarkForm,
    hint=_("Check the bank's statement since the backup. Once a second person agrees, it goes on as before."),
    states=Withdrawal.OPEN,
    when=_in_doubt,
    in_bulk=True,
    figures=says(_("¥%(amount)s can then be paid out to %(owner)s.")),
)
def found_unpaid(ctx: Context, withdrawal: Withdrawal, *, remark: str = "") -> None:
    concern = _("The bank has not paid %(amount)s to %(payee)s for %(owner)s since the backup, so it may be paid now.")
    ctx.ask_second_person(Domain.FINANCE, concern, **figures(withdrawal))
    withdrawal.in_doubt_since = None
    withdrawal.store(ctx)


@command(
    "WALLET_WITHDRAWAL_FOUND_PAID",
    label=_("The bank has paid it"),
    perm=PAY,
    form=PaidForm,
    hint=_("Once a second person agrees, it is recorded as paid out, and enters no payout file."),
    states=Withdrawal.find_paid.sources,
    when=_in_doubt,
    parents=("batch",),
    figures=says(_("¥%(amount)s is recorded as paid to %(owner)s.")),
)
def found_paid(ctx: Context, withdrawal: Withdrawal, *, reference: str) -> None:
    concern = _("The bank paid %(amount)s to %(payee)s for %(owner)s after the backup, under %(reference)s.")
    ctx.ask_second_person(Domain.FINANCE, concern, reference=reference, **figures(withdrawal))
    if ctx.approval and not withdrawal.reviewed_by_id:
        require_second_person(Context(ctx.approval.reviewed_by, ctx.now), withdrawal.requested_by_id)
        withdrawal.reviewed_by, withdrawal.reviewed_at = ctx.approval.reviewed_by, ctx.now
    # The file that it went out in was lost with the database.
    withdrawal.batch = withdrawal.batch or PayoutBatch.objects.create(
        withdrawal_count=1, total_amount=withdrawal.amount, created_by=ctx.user
    )
    withdrawal.in_doubt_since, withdrawal.payout_reference, withdrawal.paid_at = None, reference, ctx.now
    withdrawal.find_paid(ctx)
    complete_if_answered(ctx, withdrawal.batch)
