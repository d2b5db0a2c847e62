"""From a ledger row to the holder's wallet."""

from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from apps.cloud.purchases.models import Holding
from apps.cloud.settlement.models import Buyback, LedgerRow
from apps.cloud.settlement.rules import BUYBACK, PRINCIPAL, PROFIT
from apps.core.commands import SYSTEM, Context, command
from apps.core.commands.forms import ReasonForm, RemarkForm
from apps.core.records import store_all
from apps.wallets.models import Bill, FinancialPosting
from apps.wallets.postings import Credit, post_credits

REVIEW = "settlement.review_ledger"
BILL_TYPES = {PRINCIPAL: Bill.Type.CLOUD_PRINCIPAL, PROFIT: Bill.Type.CLOUD_PROFIT, BUYBACK: Bill.Type.CLOUD_BUYBACK}
# The holding's column that totals each type once it is posted.
PAID_COLUMNS = {PRINCIPAL: "returned_principal", PROFIT: "settled_profit", BUYBACK: "buyback_amount"}


@command("CW_USER_POSTING", label=_("Post to the wallet"), perm=SYSTEM)
def post_ledger_rows(ctx: Context, *, ids: Sequence[int]) -> None:
    postable = LedgerRow.objects.filter(pk__in=ids, ledger_status__in=LedgerRow.settle.sources)
    holding_ids = set(LedgerRow.objects.filter(pk__in=ids).values_list("holding", flat=True))
    holdings = {holding.pk: holding for holding in ctx.lock(Holding.objects.filter(pk__in=holding_ids))}
    buybacks = ctx.lock(Buyback.objects.filter(ledger__in=ids).defer("calculation_snapshot"))
    rows = ctx.lock(postable.defer("calculation_snapshot", "platform_cost_policy_snapshot"))
    credits = [
        Credit(row.pk, row.version, row.user_id, row.amount, BILL_TYPES[row.ledger_type], row.ledger_no) for row in rows
    ]
    results = post_credits(ctx, FinancialPosting.Source.USER_LEDGER, credits)

    settled = {}
    for row in rows:
        row.posting_id, row.balance_bill_id = results[row.pk].posting_id, results[row.pk].bill_id
        row.posting_status = LedgerRow.PostingStatus.FAILED
        if row.balance_bill_id:
            row.posting_status, row.settled_at = LedgerRow.PostingStatus.SUCCEEDED, ctx.now
            holding, column = holdings[row.holding_id], PAID_COLUMNS[row.ledger_type]
            setattr(holding, column, getattr(holding, column) + row.amount)
            settled[row.pk] = row
    LedgerRow.settle.take_all(ctx, list(settled.values()))
    store_all(ctx, rows)
    store_all(ctx, list(holdings.values()))
    complete_buybacks(ctx, [buyback for buyback in buybacks if buyback.ledger_id in settled])
    if settled:
        ctx.emit("ledger.posted", rows[0], ledger_ids=list(settled))


def complete_buybacks(ctx: Context, buybacks: Sequence[Buyback]) -> None:
    for buyback in buybacks:
        buyback.completed_at = ctx.now
    Buyback.succeed.take_all(ctx, buybacks)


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
