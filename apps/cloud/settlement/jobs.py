from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, Q, QuerySet

from apps.cloud.activities.models import Batch
from apps.cloud.resale.models import RefundAllocation
from apps.cloud.settlement import commands
from apps.cloud.settlement.commands.posting import postable
from apps.cloud.settlement.ledger import HOLDERS_BUYBACKS
from apps.cloud.settlement.models import Buyback
from apps.core.background.jobs import job
from apps.core.background.outbox import consumer
from apps.core.commands import Context

RETRY_EXECUTION_AFTER = timedelta(minutes=30)


@consumer("batch.milestone_reached", "settlement.milestone")
def settle_reached_milestone(ctx: Context, batch: Batch, payload: dict[str, Any]) -> bool:
    if behind := batch.settled_milestone < batch.current_milestone:
        commands.settle_milestones(ctx, batch)
    return behind


@job("settlement.final", commands.settle_finally)
def sold_out_or_past_grace(now: datetime) -> QuerySet:
    disputed = RefundAllocation.objects.filter(status=RefundAllocation.Status.FROZEN).values("batch")
    sold_out = Q(status__in=Batch.SETTLING, net_effective_sold_qty=F("consign_qty")) & ~Q(pk__in=disputed)
    return Batch.objects.filter(sold_out | Q(status=Batch.Status.MATURED, maturity_grace_deadline_at__lte=now))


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
    return Batch.objects.filter(
        pk__in=HOLDERS_BUYBACKS.filter(Q(status=Buyback.Status.APPROVED) | retry).values("batch")
    )


@job("settlement.post", commands.post_ledger_rows, in_sets=True)
def postable_rows(now: datetime) -> QuerySet:
    """A posting that has to wait is finished by the wallets' own job."""
    return postable().filter(posting__isnull=True)
