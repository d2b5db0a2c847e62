from datetime import datetime, timedelta
from typing import Any

from django.apps import apps
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Holding
from apps.cloud.resale.models import RefundAllocation
from apps.cloud.settlement import commands, recalls
from apps.cloud.settlement.commands.buyback_execution import unfrozen_buybacks
from apps.cloud.settlement.commands.posting import POSTING, postable
from apps.cloud.settlement.models import Buyback, LedgerRow
from apps.core.background.jobs import job
from apps.core.background.outbox import consumer
from apps.core.commands import Context
from apps.core.freezes import Freeze, frozen_ids, is_frozen

RETRY_EXECUTION_AFTER = timedelta(minutes=30)


@consumer("batch.milestone_reached", "settlement.milestone")
def settle_reached_milestone(ctx: Context, batch: Batch, payload: dict[str, Any]) -> bool:
    if node_is_due := batch.settled_milestone < batch.current_milestone and not is_frozen(POSTING, batch):
        commands.settle_milestones(ctx, batch)
    return node_is_due


@job("settlement.milestones", commands.settle_milestones)
def unsettled_after_a_freeze(now: datetime) -> QuerySet:
    freezes = Freeze.objects.filter(target_type=Batch._meta.label_lower, flag=POSTING)
    behind = Batch.objects.filter(status__in=Batch.SETTLING, settled_milestone__lt=F("current_milestone"))
    return behind.filter(pk__in=freezes.values("target_id")).exclude(pk__in=frozen_ids(Batch, POSTING))


# These four are for a freeze that was placed or lifted without `freezing`. Each starts from what is frozen now.
@job("settlement.holding_freezes", commands.follow_holding_freezes, label=_("Follow the freezes of holdings"))
def holdings_to_freeze(now: datetime) -> QuerySet:
    return Holding.objects.filter(pk__in=frozen_ids(Holding, POSTING), status__in=Holding.freeze.sources)


@job("settlement.holding_thaws", commands.follow_holding_freezes, label=_("Follow the lifted freezes of holdings"))
def holdings_to_thaw(now: datetime) -> QuerySet:
    return Holding.objects.filter(status=Holding.Status.FROZEN).exclude(pk__in=frozen_ids(Holding, POSTING))


@job("settlement.ledger_freezes", commands.follow_ledger_freezes, label=_("Follow the freezes of ledger rows"))
def rows_to_freeze(now: datetime) -> QuerySet:
    return LedgerRow.objects.filter(pk__in=frozen_ids(LedgerRow, POSTING), ledger_status__in=LedgerRow.freeze.sources)


@job("settlement.ledger_thaws", commands.follow_ledger_freezes, label=_("Follow the lifted freezes of ledger rows"))
def rows_to_thaw(now: datetime) -> QuerySet:
    frozen = LedgerRow.objects.filter(ledger_status=LedgerRow.Status.FROZEN).exclude(status_before_freeze="")
    return frozen.exclude(pk__in=frozen_ids(LedgerRow, POSTING))


@job("settlement.end_recalled", commands.end_recalled_consignment)
def newly_recalled(now: datetime) -> QuerySet:
    """From the recalls in progress, which are few. None can be finished while such a batch is left."""
    under_way = apps.get_model("incidents.Recall").Status.ACTIVE
    return recalls.newly_recalled().filter(lot__recalled_by__status=under_way)


@job("settlement.recall_credits", commands.write_recall_credits)
def uncredited(now: datetime) -> QuerySet:
    return recalls.uncredited()


@job("settlement.final", commands.settle_finally)
def sold_out_or_past_grace(now: datetime) -> QuerySet:
    disputed = RefundAllocation.objects.filter(status=RefundAllocation.Status.FROZEN).values("batch")
    sold_out = Q(net_effective_sold_qty=F("consign_qty")) & ~Q(pk__in=disputed)
    past_grace = Q(status=Batch.Status.MATURED, maturity_grace_deadline_at__lte=now)
    settling = Batch.objects.filter(sold_out | past_grace, status__in=Batch.SETTLING)
    return settling.exclude(pk__in=frozen_ids(Batch, POSTING))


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


@job("settlement.post", commands.post_ledger_rows, in_sets=True)
def postable_rows(now: datetime) -> QuerySet:
    """A posting that has to wait is finished by the wallets' own job."""
    return postable().filter(posting__isnull=True)
