"""Approved withdrawals go out in one file, and the bank's results come back."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core.approvals.models import Approval
from apps.core.commands import Context, command
from apps.core.commands.figures import says
from apps.core.commands.forms import CommandForm, ReasonForm, like
from apps.core.commands.runner import ask_beside
from apps.core.display import money
from apps.core.errors import BusinessError
from apps.core.records.bulk import CHUNK
from apps.core.scopes.domains import Domain
from apps.core.scopes.filter import require_whole_domain, scoped
from apps.core.spreadsheets import Row, refuse_rows
from apps.core.spreadsheets.forms import spreadsheet_field
from apps.core.types.money import ZERO, require_money
from apps.wallets.commands.withdrawals import OWNER_DISABLED, give_back
from apps.wallets.holdbacks import is_short
from apps.wallets.locks import lock_wallets
from apps.wallets.models import MerchantWallet, PayoutBatch, Wallet, Withdrawal
from apps.wallets.payout_files import BOUNCED, FAILED, PAID, is_account, read_results

Status = Withdrawal.Status
PAY = "wallets.pay_withdrawal"
APPROVED = Withdrawal.objects.filter(status=Status.PENDING_PAYOUT).order_by("pk")


def _in_debt() -> Q:
    """A debt can arise after the approval."""
    wallets = MerchantWallet.objects.filter(merchant__in=APPROVED.values("merchant"))
    short = [wallet.merchant_id for wallet in wallets if is_short(wallet)]
    return Q(user__wallet__owed__gt=0) | Q(merchant__wallet__owed__gt=0) | Q(merchant__in=short)


def not_theirs_to_pay(user: User) -> Q:
    return OWNER_DISABLED | Q(in_doubt_since__isnull=False) | Q(reviewed_by=user)


def approved_it(user: User, withdrawal: Withdrawal) -> bool:
    return withdrawal.reviewed_by_id == user.pk


def is_theirs_to_check(user: Any, withdrawal: Withdrawal) -> bool:
    """Whether its next step is this person's, who must then compare its whole account."""
    if withdrawal.status == Status.PENDING_REVIEW and withdrawal.is_certain():
        return bool(user.has_perm("wallets.review_withdrawal"))
    may_pay = not (withdrawal.is_certain() and approved_it(user, withdrawal))
    return withdrawal.status in Withdrawal.OPEN and may_pay and user.has_perm(PAY)


def figures(withdrawal: Withdrawal) -> dict[str, object]:
    payee = f"{withdrawal.account_name} {withdrawal.masked_account_no}"
    return {"amount": money(withdrawal.amount), "payee": payee, "owner": withdrawal.owner}


class ExportForm(CommandForm):
    page = "wallets/payout_export.html"

    def prepare(self) -> None:
        in_debt = _in_debt()
        self.waiting = APPROVED.exclude(in_debt | not_theirs_to_pay(self.actor))
        self.held, self.barred = APPROVED.filter(in_debt), APPROVED.filter(not_theirs_to_pay(self.actor))

    def next_file(self) -> dict[str, Any]:
        amounts = list(scoped(self.actor, self.waiting).values_list("amount", flat=True)[:CHUNK])
        return {"count": len(amounts), "amount": sum(amounts, ZERO)}


@command(
    "WALLET_PAYOUT_EXPORT",
    label=_("Make a payout file"),
    perm=PAY,
    form=ExportForm,
    hint=_("Takes the approved withdrawals, oldest first and at most 500. They can then no longer be rejected."),
)
def export_payouts(ctx: Context) -> PayoutBatch:
    require_whole_domain(ctx.user, "finance")
    oldest = list(APPROVED.exclude(_in_debt() | not_theirs_to_pay(ctx.user)).values_list("pk", flat=True)[:CHUNK])
    withdrawals = _owing_nothing(ctx, ctx.lock(APPROVED.filter(pk__in=oldest)))
    if not withdrawals:
        raise BusinessError("NOTHING_TO_PAY", _("No approved withdrawal is waiting that you may pay out."))
    total = require_money(sum((withdrawal.amount for withdrawal in withdrawals), ZERO))
    batch = PayoutBatch.objects.create(withdrawal_count=len(withdrawals), total_amount=total, created_by=ctx.user)
    for withdrawal in withdrawals:
        withdrawal.batch = batch
    Withdrawal.export.take_all(ctx, withdrawals)
    return batch


def _owing_nothing(ctx: Context, withdrawals: Sequence[Withdrawal]) -> list[Withdrawal]:
    """Asked again under the wallets' locks, which whoever opens a recovery holds."""
    merchants = lock_wallets(ctx, MerchantWallet, {row.merchant_id for row in withdrawals if row.merchant_id})
    buyers = lock_wallets(ctx, Wallet, {row.user_id for row in withdrawals if row.user_id})
    owing = {pk for pk, wallet in merchants.items() if wallet.owed or is_short(wallet)}
    return [row for row in withdrawals if not (buyers[row.user_id].owed if row.user_id else row.merchant_id in owing)]


class ResultsForm(CommandForm):
    file = spreadsheet_field(_("Each result is paid, failed or bounced; a row without one stays open."))

    def inputs(self) -> dict[str, Any]:
        return read_results(self.cleaned_data["file"])


def _summary(request: Any, counts: dict[str, int]) -> str:
    return _("Paid: %(paid)s. Failed, and awaiting a second person: %(returned)s. Unchanged: %(unchanged)s.") % counts


@command(
    "WALLET_PAYOUT_IMPORT",
    label=_("Import results"),
    perm=PAY,
    form=ResultsForm,
    hint=_(
        "Give Alipay's or the bank's own result file, or the results sheet with its last columns filled in. A failed"
        " transfer returns to its balance once a second person confirms it. All rows count, or none."
    ),
    done=_summary,
)
def import_payout_results(
    ctx: Context, batch: PayoutBatch, *, rows: Sequence[Row], unreadable: Sequence[tuple[int, str]] = ()
) -> dict[str, int]:
    withdrawals = {row.withdrawal_no: row for row in ctx.lock(Withdrawal.objects.filter(batch=batch))}
    objections = {row.number: _objection(ctx, row, withdrawals.get(row["number"])) for row in rows}
    refuse_rows([*unreadable, *((number, cause) for number, cause in objections.items() if cause)])
    paid, returned = {}, {}
    for row in rows:
        withdrawal = withdrawals[row["number"]]
        if row["result"] == PAID and withdrawal.status == Status.PAYING:
            paid[withdrawal] = row["reference"]
        elif row["result"] in (FAILED, BOUNCED) and withdrawal.status != Status.FAILED:
            returned[withdrawal] = row["reason"] or str(_("The transfer did not reach the account."))
    _record_paid(ctx, batch, paid)
    for withdrawal, reason in returned.items():
        if not Approval.waiting_on(withdrawal).exists():
            ask_beside(ctx, record_bounced, withdrawal, reason=reason)
    return {"paid": len(paid), "returned": len(returned), "unchanged": len(rows) - len(paid) - len(returned)}


def _objection(ctx: Context, row: Row, withdrawal: Withdrawal | None) -> str:
    """A result that is already recorded is no objection, so a file can be imported again."""
    if withdrawal is None:
        message = _("%(number)s is not in this payout file.")
    elif row["amount"] != withdrawal.amount:
        message = _("%(number)s is for %(amount)s, but the file says %(given)s.")
    elif row["result"] == PAID and not all(is_account(shown, withdrawal.account_no) for shown in row["account"] or ()):
        message = _("The file says that %(number)s went to another account than the one that was approved.")
    elif row["result"] and approved_it(ctx.user, withdrawal):
        message = _("You approved %(number)s, so someone else must record its result.")
    elif row["result"] and not withdrawal.is_certain():
        message = _("%(number)s is held since a restore. Say on its own page what the bank has done.")
    elif row["result"] == PAID and withdrawal.status == Status.FAILED and not withdrawal.paid_at:
        message = _("%(number)s was recorded as failed, and its money has returned to the balance.")
    elif row["result"] == FAILED and withdrawal.status == Status.SUCCEEDED:
        message = _("%(number)s was recorded as paid. If the bank has since sent it back, write “bounced”.")
    else:
        return ""
    return message % {"number": row["number"], "amount": withdrawal and withdrawal.amount, "given": row["amount"]}


def _require_not_its_approver(ctx: Context, withdrawal: Withdrawal) -> None:
    if ctx.actor and approved_it(ctx.actor, withdrawal):
        message = _("You approved %(number)s, so someone else must record its result.")
        raise BusinessError("SECOND_PERSON_REQUIRED", message % {"number": withdrawal})


def _record_paid(ctx: Context, batch: Any, references: dict[Withdrawal, str]) -> None:
    for withdrawal, reference in references.items():
        withdrawal.payout_reference, withdrawal.paid_at = reference, ctx.now
        ctx.emit("withdrawal.paid", withdrawal)
    Withdrawal.succeed.take_all(ctx, list(references))
    complete_if_answered(ctx, batch)


def complete_if_answered(ctx: Context, batch: Any) -> None:
    if batch.status in PayoutBatch.complete.sources and not batch.withdrawals.filter(status=Status.PAYING).exists():
        batch.complete(ctx)


class PaidForm(CommandForm):
    reference = like(Withdrawal, "payout_reference", required=True)


@command(
    "WALLET_WITHDRAWAL_PAID",
    label=_("Record as paid"),
    perm=PAY,
    form=PaidForm,
    states=Withdrawal.succeed.sources,
    when=Withdrawal.is_certain,
    hidden_from=approved_it,
    parents=("batch",),
    figures=says(_("¥%(amount)s is recorded as paid to %(owner)s.")),
    usual=True,
)
def record_paid(ctx: Context, withdrawal: Withdrawal, *, reference: str) -> None:
    _require_not_its_approver(ctx, withdrawal)
    _record_paid(ctx, withdrawal.batch, {withdrawal: reference})


@command(
    "WALLET_WITHDRAWAL_BOUNCED",
    label=_("Record as bounced"),
    perm=PAY,
    form=ReasonForm,
    hint=_(
        "Only if the transfer failed or came back. Once a second person confirms it, the money returns to the balance"
        " and its owner sees the reason."
    ),
    states=Withdrawal.bounce.sources,
    when=Withdrawal.is_certain,
    hidden_from=approved_it,
    parents=("batch",),
    danger=True,
    figures=says(_("¥%(amount)s returns to the balance of %(owner)s.")),
)
def record_bounced(ctx: Context, withdrawal: Withdrawal, *, reason: str) -> None:
    _require_not_its_approver(ctx, withdrawal)
    concern = _("The transfer of %(amount)s to %(payee)s failed. Check the bank's statement: %(owner)s gets it back.")
    if withdrawal.paid_at:
        concern = _(
            "The transfer of %(amount)s to %(payee)s was recorded as paid under “%(reference)s”, and is now said to"
            " have come back. Check the bank's statement: %(owner)s gets it back."
        )
    ctx.ask_second_person(Domain.FINANCE, concern, reference=withdrawal.payout_reference, **figures(withdrawal))
    give_back(ctx, Withdrawal.bounce, {withdrawal: reason})
    complete_if_answered(ctx, withdrawal.batch)
