from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from apps.catalog.models import Product
from apps.cloud.activities import commands
from apps.cloud.activities.models import Activity
from apps.core.background.jobs import job
from apps.core.background.outbox import consumer
from apps.core.commands import Context


@job("activities.start", commands.start_activity)
def starting(now: datetime) -> QuerySet:
    return Activity.objects.filter(status=Activity.Status.SCHEDULED, start_at__lte=now)


@job("activities.end", commands.end_activity)
def ending(now: datetime) -> QuerySet:
    return Activity.objects.filter(status=Activity.Status.RUNNING, end_at__lte=now)


@job("activities.close_inventory", commands.close_inventory)
def ended_and_paid_up(now: datetime) -> QuerySet:
    return Activity.objects.filter(status=Activity.Status.ENDED).exclude(batches__locked_unpaid_qty__gt=0)


@consumer("product.edited", "activities.check_sources")
def warn_of_edited_source(ctx: Context, product: Product, payload: dict[str, Any]) -> bool:
    offering = Activity.objects.filter(
        skus__source_product=product, status__in=commands.check_sources.states
    ).distinct()
    for activity in offering.order_by("pk"):
        commands.check_sources(ctx, activity)
    return bool(offering.exists())
