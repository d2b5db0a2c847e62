"""Approved withdrawals go out in one file, and the bank's results come back."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context, command
from apps.core.commands.forms import CommandForm, ReasonForm, like
from apps.core.errors import BusinessError
from apps.core.records.bulk import CHUNK
from apps.core.scopes.filter import require_whole_domain
from apps.core.spreadsheets import Row, refuse_rows
from apps.core.types.money import ZERO, require_money
from apps.wallets.commands.withdrawals import give_back
from apps.wallets.locks import lock_wallets
from apps.wallets.models import MerchantWallet, PayoutBatch, Wallet, Withdrawal
from apps.wallets.payout_files import BOUNCED, FAILED, PAID, read_results

Status = Withdrawal.Status
PAY = "wallets.pay_withdrawal"
APPROVED = Withdrawal.objects.filter(status=Status.PENDING_PAYOUT).order_by("pk")
# A recovery can open after the approval.
IN_DEBT = Q(user__wallet__owed__gt=0) | Q(merchant__wallet__owed__gt=0)


class ExportForm(CommandForm):
    page = "wallets/payout_export.html"

    def prepare(self) -> None:
        self.waiting, self.held = APPROVED.exclude(IN_DEBT), APPROVED.filter(IN_DEBT)


@command(
    "WALLET_PAYOUT_EXPORT",
    label=_("Make a payout file"),
    perm=PAY,
    form=ExportForm,
    hint=_("Takes the approved withdrawals, oldest first and at most 1,000. They can then no longer be rejected."),
)
def export_payouts(ctx: Context) -> PayoutBatch:
    require_whole_domain(ctx.user, "finance")
    oldest = list(APPROVED.exclude(IN_DEBT).values_list("pk", flat=True)[:CHUNK])
    withdrawals = _owing_nothing(ctx, ctx.lock(APPROVED.filter(pk__in=oldest)))
    if not withdrawals:
        raise BusinessError("NOTHING_TO_PAY", _("No approved withdrawal is waiting for a payout."))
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
    return [
        row for row in withdrawals if not (buyers[row.user_id] if row.user_id else merchants[row.merchant_id or 0]).owed
    ]


class ResultsForm(CommandForm):
    file = forms.FileField(
        label=_("Results file"),
        help_text=_("CSV or xlsx. Each result is paid, failed or bounced; a row without one stays open."),
        widget=forms.FileInput({"accept": ".csv,.xlsx,.txt"}),
    )

    def inputs(self) -> dict[str, Any]:
        return {"rows": read_results(self.cleaned_data["file"])}


def _summary(request: Any, counts: dict[str, int]) -> str:
    return _("Paid: %(paid)s. Returned to balances: %(returned)s. Unchanged: %(unchanged)s.") % counts


@command(
    "WALLET_PAYOUT_IMPORT",
    label=_("Import results"),
    perm=PAY,
    form=ResultsForm,
    hint=_(
        "Fill in the payout file's last columns. A failed transfer returns to its balance. All rows count, or none."
    ),
    done=_summary,
)
def import_payout_results(ctx: Context, batch: PayoutBatch, *, rows: Sequence[Row]) -> dict[str, int]:
    withdrawals = {row.withdrawal_no: row for row in ctx.lock(Withdrawal.objects.filter(batch=batch))}
    refuse_rows((row.number, cause) for row in rows if (cause := _objection(row, withdrawals.get(row["number"]))))
    paid, returned = {}, {}
    for row in rows:
        withdrawal = withdrawals[row["number"]]
        if row["result"] == PAID and withdrawal.status == Status.PAYING:
            paid[withdrawal] = row["reference"]
        elif row["result"] in (FAILED, BOUNCED) and withdrawal.status != Status.FAILED:
            returned[withdrawal] = row["reason"] or str(_("The transfer did not reach the account."))
    _record(ctx, batch, paid, returned)
    return {"paid": len(paid), "returned": len(returned), "unchanged": len(rows) - len(paid) - len(returned)}


def _objection(row: Row, withdrawal: Withdrawal | None) -> str:
    """A result that is already recorded is no objection, so a file can be imported again."""
    if withdrawal is None:
        message = _("%(number)s is not in this payout file.")
    elif row["amount"] != withdrawal.amount:
        message = _("%(number)s is for %(amount)s, but the file says %(given)s.")
    elif row["result"] == PAID and withdrawal.status == Status.FAILED and not withdrawal.paid_at:
        message = _("%(number)s was recorded as failed, and its money has returned to the balance.")
    elif row["result"] == FAILED and withdrawal.status == Status.SUCCEEDED:
        message = _("%(number)s was recorded as paid. If the bank has since sent it back, write “bounced”.")
    else:
        return ""
    return message % {"number": row["number"], "amount": withdrawal and withdrawal.amount, "given": row["amount"]}


def _record(ctx: Context, batch: Any, paid: dict[Withdrawal, str], returned: dict[Withdrawal, str]) -> None:
    for withdrawal, reference in paid.items():
        withdrawal.payout_reference, withdrawal.paid_at = reference, ctx.now
        ctx.emit("withdrawal.paid", withdrawal)
    Withdrawal.succeed.take_all(ctx, list(paid))
    give_back(ctx, Withdrawal.bounce, returned)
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
    parents=("batch",),
)
def record_paid(ctx: Context, withdrawal: Withdrawal, *, reference: str) -> None:
    _record(ctx, withdrawal.batch, {withdrawal: reference}, {})


@command(
    "WALLET_WITHDRAWAL_BOUNCED",
    label=_("Record as bounced"),
    perm=PAY,
    form=ReasonForm,
    hint=_(
        "Only if the transfer failed or came back. The money returns to the balance, and its owner sees the reason."
    ),
    states=Withdrawal.bounce.sources,
    parents=("batch",),
    danger=True,
)
def record_bounced(ctx: Context, withdrawal: Withdrawal, *, reason: str) -> None:
    _record(ctx, withdrawal.batch, {}, {withdrawal: reason})
