"""A node writes its rows under the settlement lock, on a draft of the batch. The batch itself is locked only last."""

from django.utils.translation import gettext_lazy as _

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.holdings import settling_first
from apps.cloud.resale import sales
from apps.cloud.resale.models import Progress, RefundAllocation
from apps.cloud.settlement.final_node import FinalNode
from apps.cloud.settlement.ledger import BatchNode
from apps.cloud.settlement.rules import COVERED_AT_MILESTONES
from apps.core import errors
from apps.core.commands import SYSTEM, Context, command
from apps.core.freezes import Freeze, require_unfrozen
from apps.core.records import store_all

POSTING = Freeze.Flag.POSTING


def _run_due_nodes(ctx: Context, draft: Batch) -> None:
    """Each on the sales of the progress step that triggered it, however late it runs."""
    for transition in draft.progress.filter(
        is_settlement_trigger=True, reached_milestone__gt=draft.settled_milestone
    ).order_by("pk"):
        if COVERED_AT_MILESTONES[draft.settlement_mode]:
            node = BatchNode(ctx, draft, transition, str(transition.reached_milestone))
            for shares in node.share_chunks("user", "recognized_profit"):
                node.write_rows(shares)
                store_all(ctx, [share.holding for share in shares])
        draft.settled_milestone = transition.reached_milestone
        ctx.emit("batch.milestone_settled", draft, milestone=transition.reached_milestone)


def _prepare_milestones(ctx: Context, batch: Batch) -> Batch:
    draft = Batch.objects.get(pk=batch.pk)
    require_unfrozen(POSTING, draft)
    _run_due_nodes(ctx, draft)
    # A freeze does not wait for a node. Rolling one back is slow, and is better done before the batch is locked.
    require_unfrozen(POSTING, draft)
    return draft


@command(
    "SYS_CW_MILESTONE",
    label=_("Settle a milestone"),
    perm=SYSTEM,
    lock_first=settling_first,
    prepare=_prepare_milestones,
)
def settle_milestones(ctx: Context, batch: Batch) -> None:
    require_unfrozen(POSTING, batch)
    batch.settled_milestone = ctx.prepared.settled_milestone
    if batch.changes():
        batch.store(ctx)


def _prepare_final(ctx: Context, batch: Batch) -> tuple[sales.Tally, FinalNode]:
    batch = Batch.objects.get(pk=batch.pk)
    if batch.status not in Batch.SETTLING:
        raise errors.illegal_state(batch)
    require_unfrozen(POSTING, batch)
    tally = sales.count_sales(ctx, batch)
    draft = tally.draft
    assert draft.maturity_grace_deadline_at
    undecided = draft.unsold_qty or draft.refunds.filter(status=RefundAllocation.Status.FROZEN).exists()
    if undecided and ctx.now < draft.maturity_grace_deadline_at:
        raise errors.illegal_state(draft)
    _run_due_nodes(ctx, draft)
    sales.record_progress(ctx, draft, Progress.Trigger.FINAL, draft.pk)
    node = FinalNode(ctx, draft)
    node.run()
    # Both are done again under the batch's lock, where they should find nothing left.
    node.follow_cancellations()
    require_unfrozen(POSTING, draft)
    return tally, node


@command(
    "SYS_CW_FINAL",
    label=_("Final settlement"),
    perm=SYSTEM,
    states=Batch.close.sources.only(*Batch.SETTLING),
    lock_first=settling_first,
    prepare=_prepare_final,
    parents=("resale_sku",),
)
def settle_finally(ctx: Context, batch: Batch) -> None:
    """Runs when everything is sold and no refund is open, or else at the grace deadline."""
    tally, node = ctx.prepared
    require_unfrozen(POSTING, batch)
    sales.book_sales(ctx, batch, tally)
    batch.settled_milestone = tally.draft.settled_milestone
    sales.cut_over(ctx, batch)
    node.follow_cancellations()
    if batch.unsold_qty:
        batch.start_buyback(ctx)
        ctx.emit("batch.buyback_prepared", batch)
    else:
        close_batch(ctx, batch)


def close_batch(ctx: Context, batch: Batch) -> None:
    batch.closed_at = ctx.now
    batch.close(ctx)
    ctx.emit("batch.closed", batch)
