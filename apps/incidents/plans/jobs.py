from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from apps.cloud.purchases.models.pickups import Pickup
from apps.core.background.jobs import job
from apps.core.background.outbox import consumer
from apps.core.commands import Context
from apps.incidents.models import Incident
from apps.incidents.models.plans import Remedy
from apps.incidents.models.steps import ExecutionStep
from apps.incidents.plans import commands
from apps.incidents.plans.progress import start


@job("incidents.time_out_remedies", commands.time_out_remedy)
def unanswered(now: datetime) -> QuerySet:
    return Remedy.objects.filter(status=Remedy.Status.AWAITING_ANSWER, answer_due_at__lte=now)


@job("incidents.run_steps", commands.run_step)
def due_steps(now: datetime) -> QuerySet:
    return ExecutionStep.objects.filter(status__in=ExecutionStep.OPEN, next_attempt_at__lte=now)


@consumer("pickup.converted", "incidents.freight_paid")
def freight_paid(ctx: Context, pickup: Pickup, payload: dict[str, Any]) -> bool:
    """Paying the freight is as good as accepting the offer to ship."""
    offers = Remedy.objects.filter(kind=Remedy.Kind.SHIP_HOME, order_id=pickup.cloud_order_item.order_id)
    incidents = ctx.lock(Incident.objects.filter(pk__in=list(offers.values_list("incident", flat=True))))
    for remedy in offers.filter(status=Remedy.Status.AWAITING_ANSWER):
        start(ctx, remedy, Remedy.Answer.ACCEPTED)
    for step in ExecutionStep.objects.filter(remedy__in=offers, status__in=ExecutionStep.OPEN):
        step.next_attempt_at = ctx.now
        step.store(ctx)
    return bool(incidents)
