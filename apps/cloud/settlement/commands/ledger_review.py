"""The review of a ledger row that is too large to post by itself."""

from django.utils.translation import gettext_lazy as _

from apps.cloud.purchases.holdings import settling_first
from apps.cloud.settlement.corrections import void_row
from apps.cloud.settlement.models import LedgerRow
from apps.core.commands import Context, command
from apps.core.commands.figures import says
from apps.core.commands.forms import ReasonForm, RemarkForm
from apps.core.freezes import Freeze, require_unfrozen

REVIEW = "settlement.review_ledger"


@command(
    "CW_LEDGER_APPROVE",
    label=_("Approve"),
    perm=REVIEW,
    form=RemarkForm,
    hint=_("The amount is then posted to the buyer's wallet."),
    states=LedgerRow.approve.sources,
    when=lambda row: not row.status_before_freeze,
    in_bulk=True,
    figures=says(_("¥%(amount)s goes into the balance of %(user)s.")),
    usual=True,
)
def approve_ledger_row(ctx: Context, row: LedgerRow, *, remark: str = "") -> None:
    require_unfrozen(Freeze.Flag.POSTING, row)
    row.approve(ctx)


@command(
    "CW_LEDGER_REFUSE",
    label=_("Refuse and freeze"),
    perm=REVIEW,
    form=ReasonForm,
    hint=_("The row stays frozen until it is approved or voided."),
    states=LedgerRow.refuse.sources,
    danger=True,
    figures=says(_("The ¥%(amount)s for %(user)s is held back.")),
    rare=False,
)
def refuse_ledger_row(ctx: Context, row: LedgerRow, *, reason: str) -> None:
    row.refuse(ctx)


@command(
    "CW_LEDGER_VOID",
    label=_("Void"),
    perm=REVIEW,
    form=ReasonForm,
    hint=_("The row no longer counts, so the next settlement of this batch works the amount out again."),
    states=[LedgerRow.Status.FROZEN],
    # After the final node no later one would pay the holder what is still due, so that takes an adjustment.
    when=lambda row: bool(row.holding_id) and not (row.status_before_freeze or row.batch.ownership_cutover_at),
    lock_first=settling_first,
    parents=("batch", "holding"),
    danger=True,
    figures=says(_("The ¥%(amount)s of this row is not paid to %(user)s.")),
)
def void_ledger_row(ctx: Context, row: LedgerRow, *, reason: str) -> None:
    require_unfrozen(Freeze.Flag.POSTING, row)
    void_row(ctx, row)
