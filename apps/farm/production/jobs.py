from datetime import datetime, timedelta

from django.db.models import QuerySet

from apps.core.background.jobs import job
from apps.farm.production import commands
from apps.farm.production.models import Task, TaskSchedule
from apps.farm.production.work import business_day

EVERY = timedelta(minutes=1)


@job("production.repeat_tasks", commands.issue_next_task, every=EVERY)
def schedules_due(now: datetime) -> QuerySet:
    return TaskSchedule.objects.filter(status=TaskSchedule.Status.ACTIVE, next_on__lte=business_day(now))


@job("production.mark_overdue", commands.mark_overdue, every=EVERY)
def past_their_day(now: datetime) -> QuerySet:
    return Task.objects.filter(status=Task.Status.PENDING, is_overdue=False, due_at__lte=now)
