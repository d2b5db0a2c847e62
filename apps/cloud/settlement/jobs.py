from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, OuterRef, Q, QuerySet, Subquery
from django.db.models.lookups import Exact
from django.utils.translation import gettext_lazy as _

from apps.catalog.lots import RECALLED_LOTS
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Holding
from apps.cloud.resale.models import RefundAllocation
from apps.cloud.settlement import commands, recalls
from apps.cloud.settlement.commands.buyback_execution import unfrozen_buybacks
from apps.cloud.settlement.commands.posting import POSTING, postable
from apps.cloud.settlement.models import Buyback, LedgerRow
from apps.core.background.jobs import job
from apps.core.background.marks import marked
from apps.core.background.models import MAIN_LANE
from apps.core.background.outbox import consumer
from apps.core.commands import Context
from apps.core.freezes import Freeze, frozen_ids, is_frozen

RETRY_EXECUTION_AFTER = timedelta(minutes=30)
# Posting waits for the database half the time. A holder's rows stay in order, and no two lanes want one wallet.
POSTING_LANES = {lane: Q(Exact(F("user_id") % 2, remainder)) for remainder, lane in enumerate((MAIN_LANE, "odd"))}


@consumer("batch.milestone_reached", "settlement.milestone")
def settle_reached_milestone(ctx: Context, batch: Batch, payload: dict[str, Any]) -> bool:
    if node_is_due := batch.settled_milestone < batch.current_milestone and not is_frozen(POSTING, batch):
        commands.settle_milestones(ctx, batch)
    return node_is_due


def _ever_frozen(rows: QuerySet) -> QuerySet:
    """A subquery of one value, so that the database starts from the rows and not from every lifted freeze."""
    freezes = Freeze.objects.filter(target_type=rows.model._meta.label_lower, flag=POSTING, target_id=OuterRef("pk"))
    return rows.alias(a_freeze=Subquery(freezes.values("pk")[:1])).filter(a_freeze__isnull=False)


def _unlike_their_freezes(unfrozen: QuerySet, frozen: QuerySet) -> QuerySet:
    """As two queries, each with its index."""
    held = frozen_ids(frozen.model, POSTING)
    parts = (unfrozen.filter(pk__in=held), frozen.exclude(pk__in=held))
    return frozen.model.objects.filter(pk__in=[pk for rows in parts for pk in rows.values_list("pk", flat=True)])


@job("settlement.milestones", commands.settle_milestones)
def unsettled_after_a_freeze(now: datetime) -> QuerySet:
    behind = Batch.objects.filter(status__in=Batch.SETTLING, settled_milestone__lt=F("current_milestone"))
    return _ever_frozen(behind).exclude(pk__in=frozen_ids(Batch, POSTING))


# For a freeze that was placed or lifted without `freezing`.
@job("settlement.holding_freezes", commands.follow_holding_freezes, label=_("Follow the freezes of holdings"))
def holdings_unlike_their_freezes(now: datetime) -> QuerySet:
    frozen = _ever_frozen(Holding.objects.filter(status=Holding.Status.FROZEN))
    return _unlike_their_freezes(Holding.objects.filter(status__in=Holding.freeze.sources), frozen)


@job("settlement.ledger_freezes", commands.follow_ledger_freezes, label=_("Follow the freezes of ledger rows"))
def rows_unlike_their_freezes(now: datetime) -> QuerySet:
    frozen = LedgerRow.objects.filter(ledger_status=LedgerRow.Status.FROZEN).exclude(status_before_freeze="")
    return _unlike_their_freezes(
        LedgerRow.objects.filter(ledger_status__in=LedgerRow.freeze.sources), _ever_frozen(frozen)
    )


@job("settlement.end_recalled", commands.end_recalled_consignment)
def newly_recalled(now: datetime) -> QuerySet:
    return recalls.newly_recalled().filter(lot__in=marked(RECALLED_LOTS, now))


@job("settlement.recall_credits", commands.write_recall_credits)
def uncredited(now: datetime) -> QuerySet:
    return recalls.uncredited().filter(lot__in=marked(RECALLED_LOTS, now))


@job("settlement.final", commands.settle_finally)
def sold_out_or_past_grace(now: datetime) -> QuerySet:
    disputed = RefundAllocation.objects.filter(status=RefundAllocation.Status.FROZEN).values("batch")
    sold_out = Q(status__in=Batch.SETTLING, net_effective_sold_qty=F("consign_qty")) & ~Q(pk__in=disputed)
    past_grace = Q(status=Batch.Status.MATURED, maturity_grace_deadline_at__lte=now)
    return Batch.objects.filter(sold_out | past_grace).exclude(pk__in=frozen_ids(Batch, POSTING))


def execute_or_record_failure(ctx: Context, batch: Batch) -> None:
    try:
        commands.execute_buybacks(ctx, batch)
    except Exception as error:
        step = getattr(error, "code", type(error).__name__)
        commands.record_execution_failure(ctx, batch, step=str(step)[:64], reason=str(error)[:500])
        raise


@job("settlement.execute_buybacks", execute_or_record_failure, label=commands.execute_buybacks.label)
def with_approved_buybacks(now: datetime) -> QuerySet:
    retry = Q(status=Buyback.Status.EXECUTION_FAILED, updated_at__lte=now - RETRY_EXECUTION_AFTER)
    waiting = unfrozen_buybacks().filter(Q(status=Buyback.Status.APPROVED) | retry)
    return Batch.objects.filter(status=Batch.Status.BUYING_BACK, pk__in=waiting.values("batch"))


@job("settlement.post", commands.post_ledger_rows, in_sets=True, lanes=POSTING_LANES)
def postable_rows(now: datetime) -> QuerySet:
    """A posting that has to wait is finished by the wallets' own job."""
    return postable().filter(posting__isnull=True)
