from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.holdings import settling_first
from apps.cloud.settlement.final_node import FinalNode
from apps.cloud.settlement.forms import BuybackReviewForm
from apps.cloud.settlement.ledger import HOLDERS_BUYBACKS
from apps.cloud.settlement.models import Buyback
from apps.cloud.settlement.rules import BUYBACK
from apps.core.commands import Context, command, require_second_person
from apps.core.commands.figures import says
from apps.core.commands.forms import ReasonForm, RemarkForm
from apps.core.errors import BusinessError
from apps.core.records import bulk, store_all

REVIEW = "settlement.review_buyback"
IN_BATCH = ("batch",)


def _note_review(ctx: Context, buybacks: Sequence[Buyback]) -> None:
    for buyback in buybacks:
        buyback.reviewed_by, buyback.reviewed_at, buyback.review_remark = ctx.user, ctx.now, ctx.reason


@command(
    "CW_BUYBACK_APPROVE_BATCH",
    label=_("Review buybacks"),
    perm=REVIEW,
    form=BuybackReviewForm,
    states=[Batch.Status.BUYING_BACK],
    domain="finance",
    done=lambda request, count: _("%(count)s buybacks approved. They are executed within a minute.") % {"count": count},
    usual=True,
)
def approve_buybacks(ctx: Context, batch: Batch, *, remark: str = "") -> int:
    """Approves every row that awaits review, except those that this person recalculated."""
    waiting = HOLDERS_BUYBACKS.filter(batch=batch, status__in=Buyback.approve.sources)
    approvable = list(waiting.exclude(prepared_by=ctx.user).order_by("pk").values_list("pk", flat=True))
    if not approvable:
        require_second_person(ctx, waiting.values_list("prepared_by", flat=True).first())
        raise BusinessError("NOTHING_TO_REVIEW", _("No buyback of this batch awaits review."))
    for ids in bulk.chunks(approvable):
        buybacks = ctx.lock(Buyback.objects.filter(pk__in=ids).defer("calculation_snapshot"))
        _note_review(ctx, buybacks)
        Buyback.approve.take_all(ctx, buybacks)
    ctx.emit("batch.buybacks_approved", batch)
    return len(approvable)


@command(
    "CW_BUYBACK_APPROVE",
    label=_("Approve"),
    perm=REVIEW,
    form=RemarkForm,
    states=Buyback.approve.sources,
    parents=IN_BATCH,
    figures=says(_("The platform buys the goods back, and pays %(user)s ¥%(payable_amount)s.")),
    usual=True,
)
def approve_buyback(ctx: Context, buyback: Buyback, *, remark: str = "") -> None:
    require_second_person(ctx, buyback.prepared_by_id)
    _note_review(ctx, [buyback])
    buyback.approve(ctx)


@command(
    "CW_BUYBACK_REJECT",
    label=_("Reject"),
    perm=REVIEW,
    form=ReasonForm,
    hint=_("It must then be recalculated and reviewed again. The published rules cannot change."),
    states=Buyback.reject.sources,
    when=lambda buyback: buyback.holding_id is not None,
    parents=IN_BATCH,
    danger=True,
    figures=says(_("The buyback of ¥%(payable_amount)s is not paid to %(user)s.")),
    rare=False,
)
def reject_buyback(ctx: Context, buyback: Buyback, *, reason: str) -> None:
    _note_review(ctx, [buyback])
    buyback.reject(ctx)


@command(
    "CW_BUYBACK_FREEZE",
    label=_("Freeze"),
    perm=REVIEW,
    form=ReasonForm,
    states=Buyback.freeze.sources,
    parents=IN_BATCH,
    danger=True,
)
def freeze_buyback(ctx: Context, buyback: Buyback, *, reason: str) -> None:
    buyback.freeze(ctx)


@command(
    "CW_BUYBACK_UNFREEZE",
    label=_("Unfreeze"),
    perm=REVIEW,
    form=ReasonForm,
    states=Buyback.unfreeze.sources,
    parents=IN_BATCH,
)
def unfreeze_buyback(ctx: Context, buyback: Buyback, *, reason: str) -> None:
    buyback.unfreeze(ctx)
    buyback.batch.store(ctx)  # A review screen opened earlier did not count this row.


@command(
    "CW_BUYBACK_RECALCULATE",
    label=_("Recalculate"),
    perm="settlement.recalculate_buyback",
    form=ReasonForm,
    hint=_("Reruns the whole batch's split. This row, and any other that changes, then needs someone else's review."),
    states=Buyback.recalculate.sources,
    when=lambda buyback: buyback.holding_id is not None,
    lock_first=settling_first,
    parents=("batch", "holding"),
    usual=[Buyback.Status.REJECTED],
)
def recalculate_buyback(ctx: Context, buyback: Buyback, *, reason: str) -> None:
    node = FinalNode(ctx, buyback.batch)
    for shares in node.share_chunks():
        by_holding = {share.holding.pk: share for share in shares}
        for row in ctx.lock(Buyback.objects.filter(holding__in=by_holding, executed_at__isnull=True)):
            share = by_holding[row.holding_id]
            for name, value in node.buyback_figures(share).items():
                setattr(row, name, value)
            if row is buyback or row.changes():
                node.close_holding(share)
                row.calculation_version += 1
                row.calculation_snapshot = node.explain(share, BUYBACK, row.calculation_version)
                row.prepared_by, row.prepared_at, row.reviewed_by, row.reviewed_at = ctx.user, ctx.now, None, None
                row.store(ctx) if row.status == Buyback.Status.FROZEN else row.recalculate(ctx)
        store_all(ctx, [share.holding for share in shares])
    buyback.batch.store(ctx)  # A review screen opened earlier shows the old figures.
