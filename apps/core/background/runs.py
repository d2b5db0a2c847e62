"""The record of a job's run, which one worker at a time holds under a lease."""

from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import IntegrityError
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from apps.core.background import leases
from apps.core.background.models import MAIN_LANE, JobRun
from apps.core.commands import Context, transact

# A run stops here and leaves the rest to the next, so that a backlog cannot hold a worker for ever.
TIME_LIMIT = timedelta(minutes=30)
ERRORS_KEPT = 20


def unsettled(name: str) -> QuerySet[JobRun]:
    """Each lane's run in progress, and its last run if that failed. A failure stays an alarm until the next run."""
    alarm = Q(status__in=(JobRun.Status.FAILED, JobRun.Status.PARTLY_FAILED), next_retry_at__isnull=False)
    return JobRun.objects.filter(Q(status=JobRun.Status.RUNNING) | alarm, job_name=name)


def start(name: str, now: datetime, run_key: str, due: QuerySet, lane: str = MAIN_LANE) -> JobRun | None:
    suffix = "" if lane == MAIN_LANE else f":{lane}"

    def create(ctx: Context) -> JobRun:
        return JobRun.objects.create(
            job_name=name,
            run_key=run_key + suffix,
            running_job=name + suffix,
            shard_key=lane,
            scheduled_for=now,
            started_at=now,
            timezone=settings.TIME_ZONE,
            selector_snapshot={"table": due.model._meta.db_table, "as_of": now},
            timeout_at=timezone.now() + TIME_LIMIT,
            **leases.new(JobRun),
        )

    try:
        return transact(Context(now=now), create)
    except IntegrityError:
        return None


def take_over(run: JobRun) -> JobRun | None:
    """Go on from the cursor of a run whose worker died."""
    again = {"retry_count": F("retry_count") + 1, "timeout_at": timezone.now() + TIME_LIMIT}
    if leases.take(run, JobRun.objects.filter(leases.abandoned(JobRun)), **again):
        return JobRun.objects.filter(pk=run.pk, lease_owner=run.lease_owner).first()
    return None


def note_failure(run: JobRun, pk: int, error: object) -> None:
    run.failed_count += 1
    if run.failed_count <= ERRORS_KEPT:
        run.last_error += f"#{pk}: {error!s:.300}\n"


def advance(run: JobRun, cursor: int, scanned: int) -> bool:
    """Returns whether this worker still holds the lease."""
    run.cursor_value = cursor
    run.scanned_count += scanned
    progress = _values(run, "cursor_value", "scanned_count", "success_count", "failed_count", "last_error")
    return leases.renew(run, **progress)


def finish(run: JobRun, now: datetime, every: timedelta) -> bool:
    """Returns whether this worker still held the lease."""
    run.status = JobRun.Status.SUCCEEDED
    if run.failed_count:
        run.status = JobRun.Status.PARTLY_FAILED if run.success_count else JobRun.Status.FAILED
        run.next_retry_at = now + every
    run.finished_at = now + (timezone.now() - (run.timeout_at - TIME_LIMIT))
    run.running_job = None

    def close(ctx: Context) -> bool:
        if not leases.release(run, **_values(run, "status", "next_retry_at", "finished_at", "running_job")):
            return False
        in_lane = unsettled(run.job_name).filter(shard_key=run.shard_key)
        if ids := list(in_lane.filter(pk__lt=run.pk).values_list("pk", flat=True)):
            earlier = JobRun.objects.filter(pk__in=ids)
            # A row that keeps failing leaves one run, not one for every attempt.
            earlier.filter(status=JobRun.Status.FAILED, last_error=run.last_error).delete()
            earlier.update(next_retry_at=None)
        return True

    # Giving up `running_job` can deadlock with rivals that wait to insert it, and `transact` tries that again.
    return transact(Context(now=now), close)


def _values(run: JobRun, *columns: str) -> dict[str, Any]:
    return {name: getattr(run, name) for name in columns}
