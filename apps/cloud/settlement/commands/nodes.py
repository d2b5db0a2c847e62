from django.utils.translation import gettext_lazy as _

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Holding
from apps.cloud.resale import sales
from apps.cloud.resale.models import Progress, RefundAllocation
from apps.cloud.settlement.final_node import FinalNode
from apps.cloud.settlement.ledger import BatchNode
from apps.cloud.settlement.models import Buyback
from apps.cloud.settlement.rules import BUYBACK, COVERED_AT_MILESTONES
from apps.core import errors
from apps.core.commands import SYSTEM, Context, command
from apps.core.freezes import Freeze, require_unfrozen
from apps.core.records import bulk, store_all


def _run_due_nodes(ctx: Context, batch: Batch) -> None:
    """Each on the sales of the progress step that triggered it, however late it runs."""
    for transition in batch.progress.filter(
        is_settlement_trigger=True, reached_milestone__gt=batch.settled_milestone
    ).order_by("pk"):
        if COVERED_AT_MILESTONES[batch.settlement_mode]:
            node = BatchNode(ctx, batch, transition, str(transition.reached_milestone))
            for shares in node.share_chunks():
                node.write_rows(shares)
                store_all(ctx, [share.holding for share in shares])
        batch.settled_milestone = transition.reached_milestone
        ctx.emit("batch.milestone_settled", batch, milestone=transition.reached_milestone)


@command("SYS_CW_MILESTONE", label=_("Settle a milestone"), perm=SYSTEM)
def settle_milestones(ctx: Context, batch: Batch) -> None:
    require_unfrozen(Freeze.Flag.POSTING, batch)
    _run_due_nodes(ctx, batch)
    if batch.changes():
        batch.store(ctx)


@command(
    "SYS_CW_FINAL",
    label=_("Final settlement"),
    perm=SYSTEM,
    states=Batch.close.sources.only(*Batch.SETTLING),
    parents=("resale_sku", "buyback_sku"),
)
def settle_finally(ctx: Context, batch: Batch) -> None:
    """Runs when everything is sold and no refund is open, or else at the grace deadline."""
    require_unfrozen(Freeze.Flag.POSTING, batch)
    sales.recognise_sales(ctx, batch)
    assert batch.maturity_grace_deadline_at
    undecided = batch.unsold_qty or batch.refunds.filter(status=RefundAllocation.Status.FROZEN).exists()
    if undecided and ctx.now < batch.maturity_grace_deadline_at:
        raise errors.illegal_state(batch)
    _run_due_nodes(ctx, batch)
    sales.cut_over(ctx, batch)
    sales.record_progress(ctx, batch, Progress.Trigger.FINAL, batch.pk)

    node = FinalNode(ctx, batch)
    for shares in node.share_chunks():
        node.write_rows(shares)
        for share in shares:
            node.close_holding(share)
        transition = Holding.await_buyback if batch.unsold_qty else Holding.complete
        holdings = [share.holding for share in shares]
        transition.take_all(ctx, [holding for holding in holdings if holding.status != Holding.Status.FROZEN])
        store_all(ctx, holdings)
        if batch.unsold_qty:
            buybacks = [
                {
                    "batch_id": batch.pk,
                    "holding_id": share.holding.pk,
                    "user_id": share.holding.user_id,
                    "unit_principal": batch.purchase_unit_price,
                    "buyback_rate": batch.buyback_rate,
                    "target_platform_product_id": batch.buyback_sku.product_id,
                    "target_platform_sku_id": batch.buyback_sku_id,
                    "prepared_at": ctx.now,
                    "calculation_snapshot": node.explain(share, BUYBACK),
                    **node.buyback_figures(share),
                }
                for share in shares
            ]
            bulk.insert(Buyback, buybacks)
    if batch.unsold_qty:
        batch.start_buyback(ctx)
        ctx.emit("batch.buyback_prepared", batch)
    else:
        close_batch(ctx, batch)


def close_batch(ctx: Context, batch: Batch) -> None:
    batch.closed_at = ctx.now
    batch.close(ctx)
    ctx.emit("batch.closed", batch)
