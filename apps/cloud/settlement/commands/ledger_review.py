"""The review of a ledger row that is too large to post by itself."""

from django.utils.translation import gettext_lazy as _

from apps.cloud.settlement.models import LedgerRow
from apps.cloud.settlement.rules import PROFIT
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm, RemarkForm

REVIEW = "settlement.review_ledger"


@command(
    "CW_LEDGER_APPROVE",
    label=_("Approve"),
    perm=REVIEW,
    form=RemarkForm,
    hint=_("The amount is then posted to the buyer's wallet."),
    states=LedgerRow.approve.sources,
)
def approve_ledger_row(ctx: Context, row: LedgerRow, *, remark: str = "") -> None:
    row.approve(ctx)


@command(
    "CW_LEDGER_REFUSE",
    label=_("Refuse and freeze"),
    perm=REVIEW,
    form=ReasonForm,
    hint=_("The row stays frozen until it is approved or voided."),
    states=LedgerRow.refuse.sources,
    danger=True,
)
def refuse_ledger_row(ctx: Context, row: LedgerRow, *, reason: str) -> None:
    row.refuse(ctx)


@command(
    "CW_LEDGER_VOID",
    label=_("Void"),
    perm=REVIEW,
    form=ReasonForm,
    hint=_("The row no longer counts, so the next settlement of this batch works the amount out again."),
    states=LedgerRow.void.sources,
    # After the final node no later one would pay the holder what is still due.
    when=lambda row: row.batch.ownership_cutover_at is None,
    parents=("batch", "holding"),
    danger=True,
)
def void_ledger_row(ctx: Context, row: LedgerRow, *, reason: str) -> None:
    if row.ledger_type == PROFIT:
        row.holding.recognized_profit -= row.amount
        row.holding.store(ctx)
    row.void(ctx)
