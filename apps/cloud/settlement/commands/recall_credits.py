"""Holders do not pay for a recall: their batch is settled at once, and a credit makes up their purchase price."""

from typing import Any

from django.db.models import Count, QuerySet, Sum
from django.utils.translation import gettext_lazy as _

from apps.cloud.activities.maturity import note_recall
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.holdings import settling_first
from apps.cloud.settlement.commands.ledger_review import REVIEW
from apps.cloud.settlement.final_node import FinalNode
from apps.cloud.settlement.ledger import Share, ledger_row
from apps.cloud.settlement.models import LedgerRow
from apps.cloud.settlement.recalls import CREDITS
from apps.cloud.settlement.rules import BUYBACK, FINAL, PRINCIPAL, RECALL_CREDIT, recall_credit
from apps.core.commands import SYSTEM, Context, command
from apps.core.commands.figures import Typed
from apps.core.commands.forms import RemarkForm
from apps.core.display import money
from apps.core.records import bulk, store_all
from apps.core.types import snapshots
from apps.core.types.money import ZERO


@command(
    "SYS_CW_BATCH_RECALLED",
    label=_("End a recalled consignment"),
    perm=SYSTEM,
    when=lambda batch: batch.consign_start_at is not None,
    lock_first=settling_first,
)
def end_recalled_consignment(ctx: Context, batch: Batch) -> None:
    """It then matures and reaches its final node by the usual jobs."""
    note_recall(ctx, batch)
    if batch.changes():
        batch.store(ctx)


@command(
    "SYS_CW_RECALL_CREDITS",
    label=_("Work out recall credits"),
    perm=SYSTEM,
    states=[Batch.Status.BUYING_BACK, Batch.Status.CLOSED],
    when=lambda batch: batch.is_ended_by_recall and not batch.recall_credited_at,
    lock_first=settling_first,
)
def write_recall_credits(ctx: Context, batch: Batch) -> None:
    node = FinalNode(ctx, batch)
    for shares in node.share_chunks():
        for share in shares:
            holding, due = share.holding, share.payout.due
            holding.recall_credit_due = recall_credit(holding.total_principal, due[PRINCIPAL], due[BUYBACK])
        bulk.insert(LedgerRow, [_credit_row(node, share) for share in shares if share.holding.recall_credit_due])
        store_all(ctx, [share.holding for share in shares])
    batch.recall_credited_at = ctx.now
    batch.store(ctx)


def _credit_row(node: FinalNode, share: Share) -> dict[str, Any]:
    amount = share.holding.recall_credit_due
    facts = {
        "milestone": FINAL,
        "calculation_version": 1,
        "holding_qty": share.holding.initial_qty,
        "holding_sold": node.sold_units[share.position],
        "paid": share.holding.total_principal,
        "principal": share.payout.due[PRINCIPAL],
        "buyback": share.payout.due[BUYBACK],
        "due": amount,
        "earlier": ZERO,
        "earlier_unposted": ZERO,
        "rounding": ZERO,
        "amount": amount,
    }
    frozen = snapshots.freeze(facts, source_version=node.batch.version, now=node.ctx.now)
    row = ledger_row(node.batch, share.holding, RECALL_CREDIT, amount, frozen)
    return {**row, "ledger_status": LedgerRow.Status.PENDING_REVIEW}


def _to_review(batch: Batch) -> QuerySet[LedgerRow]:
    return CREDITS.filter(batch=batch, ledger_status=LedgerRow.Status.PENDING_REVIEW)


def _to_pay(batch: Batch, typed: Typed) -> str:
    sums = _to_review(batch).aggregate(count=Count("pk"), amount=Sum("amount", default=ZERO))
    sentence = _(
        "Credits to pay: %(count)s, ¥%(amount)s in all. The %(units)s unsold units cost their holders ¥%(price)s,"
        " and the buyback pays ¥%(buyback)s of that."
    )
    return sentence % {
        "count": sums["count"],
        "amount": money(sums["amount"]),
        "units": batch.unsold_qty,
        "price": money(batch.terms.principal_pool(batch.unsold_qty)),
        "buyback": money(batch.terms.buyback_pool(batch.unsold_qty)),
    }


@command(
    "CW_RECALL_CREDITS_APPROVE",
    label=_("Approve recall credits"),
    perm=REVIEW,
    form=RemarkForm,
    hint=_("They are posted to the holders' wallets within a minute. Refused and frozen credits are left out."),
    states=[Batch.Status.BUYING_BACK, Batch.Status.CLOSED],
    when=lambda batch: batch.recall_credited_at is not None and _to_review(batch).exists(),
    domain="finance",
    figures=_to_pay,
    usual=True,
)
def approve_recall_credits(ctx: Context, batch: Batch, *, remark: str = "") -> None:
    for ids in bulk.chunks(list(_to_review(batch).order_by("pk").values_list("pk", flat=True))):
        LedgerRow.approve.take_all(ctx, ctx.lock(_to_review(batch).filter(pk__in=ids)))
