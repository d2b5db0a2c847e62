from datetime import datetime

from django.db.models import QuerySet

from apps.cloud.activities import commands
from apps.cloud.activities.models import Activity
from apps.core.background.jobs import job


@job("activities.start", commands.start_activity)
def starting(now: datetime) -> QuerySet:
    return Activity.objects.filter(status=Activity.Status.SCHEDULED, start_at__lte=now)


@job("activities.end", commands.end_activity)
def ending(now: datetime) -> QuerySet:
    return Activity.objects.filter(status=Activity.Status.RUNNING, end_at__lte=now)


@job("activities.close_inventory", commands.close_inventory)
def ended_and_paid_up(now: datetime) -> QuerySet:
    return Activity.objects.filter(status=Activity.Status.ENDED).exclude(batches__locked_unpaid_qty__gt=0)
