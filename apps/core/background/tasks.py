import json

from celery import shared_task
from django_celery_beat.models import IntervalSchedule, PeriodicTask

from apps.core import clock
from apps.core.background import jobs
from apps.core.commands import Context, transact
from apps.core.defaults import BusinessDefaults

TASK_NAME = "fengcang.run_job"


@shared_task(name=TASK_NAME)
def run_job(name: str) -> None:
    now = clock.now()
    # One key per period: a second beat, or a backlog of messages, adds no second run.
    period = int(now.timestamp() // jobs.JOBS[name].every.total_seconds())
    jobs.run_job(name, now, run_key=str(period))


def register_periodic_tasks() -> None:
    """Give each job its beat entry. An entry that staff paused stays paused."""
    BusinessDefaults.load()
    transact(Context(), _register)


def _register(ctx: Context) -> None:
    # Beats that start together take turns: nothing else keeps intervals unique.
    BusinessDefaults.objects.select_for_update().get()
    for job in jobs.JOBS.values():
        seconds = int(job.every.total_seconds())
        every = {"every": seconds, "period": IntervalSchedule.SECONDS}
        interval = IntervalSchedule.objects.filter(**every).first() or IntervalSchedule.objects.create(**every)
        entry = {"task": TASK_NAME, "args": json.dumps([job.name]), "interval": interval, "expire_seconds": seconds * 6}
        PeriodicTask.objects.update_or_create(name=job.name, defaults=entry)
    PeriodicTask.objects.filter(task=TASK_NAME).exclude(name__in=jobs.JOBS).delete()
