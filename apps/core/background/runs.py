"""The record of a job's run, and the lease on it. A worker that lost its lease can write nothing more."""

import uuid
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import IntegrityError
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from apps.core.background.models import JobRun
from apps.core.commands import Context, transact

LEASE = timedelta(minutes=5)
# A run stops here and leaves the rest to the next, so that a backlog cannot hold a worker for ever.
TIME_LIMIT = timedelta(minutes=30)
ERRORS_KEPT = 20
WORKER_DIED = "Its worker died or stalled again and again."


def unsettled(name: str) -> QuerySet[JobRun]:
    """A job's run in progress, and its last run if that failed. A failure stays an alarm until the next run."""
    open_statuses = (JobRun.Status.RUNNING, JobRun.Status.FAILED, JobRun.Status.PARTLY_FAILED)
    runs = JobRun.objects.filter(job_name=name, status__in=open_statuses)
    return runs.filter(Q(running_job=name) | Q(next_retry_at__isnull=False))


def start(name: str, now: datetime, run_key: str, due: QuerySet) -> JobRun | None:
    def create(ctx: Context) -> JobRun:
        return JobRun.objects.create(
            job_name=name,
            run_key=run_key,
            running_job=name,
            scheduled_for=now,
            started_at=now,
            timezone=settings.TIME_ZONE,
            selector_snapshot={"table": due.model._meta.db_table, "as_of": now},
            **_lease(),
        )

    try:
        return transact(Context(now=now), create)
    except IntegrityError:
        return None


def take_over(run: JobRun) -> JobRun | None:
    """Go on from the cursor of a run whose worker died."""
    this, lease = JobRun.objects.filter(pk=run.pk), _lease()
    if this.filter(lease_until__lt=timezone.now()).update(retry_count=F("retry_count") + 1, **lease):
        return this.filter(lease_owner=lease["lease_owner"]).first()
    return None


def note_failure(run: JobRun, pk: int, error: object) -> None:
    run.failed_count += 1
    if run.failed_count <= ERRORS_KEPT:
        run.last_error += f"#{pk}: {error!s:.300}\n"


def advance(run: JobRun, cursor: int, scanned: int) -> bool:
    """Returns whether this worker still holds the lease."""
    run.cursor_value = cursor
    run.scanned_count += scanned
    run.lease_until = timezone.now() + LEASE
    return _write(run, "cursor_value", "scanned_count", "success_count", "failed_count", "last_error", "lease_until")


def finish(run: JobRun, now: datetime, every: timedelta) -> bool:
    """Returns whether this worker still held the lease."""
    run.status = JobRun.Status.SUCCEEDED
    if run.failed_count:
        run.status = JobRun.Status.PARTLY_FAILED if run.success_count else JobRun.Status.FAILED
        run.next_retry_at = now + every
    run.finished_at = now + (timezone.now() - (run.timeout_at - TIME_LIMIT))
    run.running_job = run.lease_until = None

    def close(ctx: Context) -> bool:
        if not _write(run, "status", "next_retry_at", "finished_at", "running_job", "lease_until"):
            return False
        if ids := list(unsettled(run.job_name).filter(pk__lt=run.pk).values_list("pk", flat=True)):
            earlier = JobRun.objects.filter(pk__in=ids)
            # A row that keeps failing leaves one run, not one for every attempt.
            earlier.filter(status=JobRun.Status.FAILED, last_error=run.last_error).delete()
            earlier.update(next_retry_at=None)
        return True

    # Giving up `running_job` can deadlock with rivals that wait to insert it, and `transact` tries that again.
    return transact(Context(now=now), close)


def _lease() -> dict[str, Any]:
    """Leases run on real time, whatever moment the job works as of."""
    now = timezone.now()
    return {"lease_owner": uuid.uuid4().hex, "lease_until": now + LEASE, "timeout_at": now + TIME_LIMIT}


def _write(run: JobRun, *columns: str) -> bool:
    mine = JobRun.objects.filter(pk=run.pk, lease_owner=run.lease_owner)
    return bool(mine.update(**{name: getattr(run, name) for name in columns}))
