"""Jobs find their work in the database, so a lost message or a killed worker loses nothing."""

import logging
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django_stubs_ext import StrOrPromise

from apps.core import clock
from apps.core.background.models import JobRun
from apps.core.background.probes import Due, Probes
from apps.core.commands import Command, Context
from apps.core.records.bulk import CHUNK
from apps.core.switches.models import Switch
from apps.core.switches.state import switched_off

logger = logging.getLogger(__name__)
LEASE = timedelta(minutes=5)
# A run stops here and leaves the rest to the next, so that a backlog cannot hold a worker for ever.
TIME_LIMIT = timedelta(minutes=30)
ERRORS_KEPT = 20
MAX_ROUNDS = 50
# These empty the queues, so they go on during maintenance.
DRAINING = ("core.deliver_events", "core.run_operations", "notifications.send")


@dataclass(frozen=True)
class Job:
    name: str
    label: StrOrPromise
    due: Due
    work: Callable[..., object]
    every: timedelta
    in_sets: bool


JOBS: dict[str, Job] = {}


def job(
    name: str,
    work: Callable[..., object],
    *,
    label: StrOrPromise = "",
    every: timedelta = timedelta(seconds=10),
    in_sets: bool = False,
) -> Callable[[Due], Due]:
    """Decorates the query for the rows that are due at a moment.

    `work` is usually a command. It is called as `work(ctx, row)`, or with `in_sets` as `work(ctx, ids=[...])`.
    """

    def register(due: Due) -> Due:
        JOBS[name] = Job(name, work.label if isinstance(work, Command) else label, due, work, every, in_sets)
        return due

    return register


def run_job(name: str, now: datetime, run_key: str = "") -> JobRun | None:
    """Work through what is due. Returns nothing if there is no work, or another worker has the job."""
    job = JOBS[name]
    if name not in DRAINING and Switch.Code.WRITING in switched_off():
        return None
    with clock.at(now):
        due = job.due(now).order_by("pk")
        idle = not due.exists()
        unsettled = _unsettled(name).exists()
        run = _take_over(name) if unsettled else None
        run = run or (None if idle else _start(name, now, run_key or uuid.uuid4().hex, due))
        if run is None:
            if idle and unsettled:
                _unsettled(name).update(next_retry_at=None)
            return None
        ctx = Context(now=now, source="job")
        while timezone.now() < run.timeout_at:
            # Not DISTINCT: the database would read every remaining row for each chunk.
            ids = sorted(set(due.filter(pk__gt=run.cursor_value).values_list("pk", flat=True)[:CHUNK]))
            if not ids:
                break
            if not _work_through(job, ctx, due, ids, run):
                return None
        _finish(run, job, now)
        return run


def run_due_jobs(now: datetime) -> list[JobRun]:
    """Run the jobs in turn as of `now`, until each has had a turn since any of them achieved something."""
    runs: list[JobRun] = []
    quiet_turns, probes = 0, Probes(now)
    for job in [*JOBS.values()] * MAX_ROUNDS:
        with clock.at(now):
            run = run_job(job.name, now) if probes.has_work(job.due) else None
        runs += [run] if run else []
        quiet_turns = 0 if run and run.success_count else quiet_turns + 1
        if quiet_turns == len(JOBS):
            return runs
    raise RuntimeError(f"Jobs keep finding work, lastly {runs[-1].job_name}")


def _unsettled(name: str) -> QuerySet[JobRun]:
    """A job's run in progress, and its last run if that failed. A failure stays an alarm until the next run."""
    open_statuses = (JobRun.Status.RUNNING, JobRun.Status.FAILED, JobRun.Status.PARTLY_FAILED)
    runs = JobRun.objects.filter(job_name=name, status__in=open_statuses)
    return runs.filter(Q(running_job=name) | Q(next_retry_at__isnull=False))


def _lease() -> dict[str, Any]:
    """Leases run on real time, whatever moment the job works as of."""
    now = timezone.now()
    return {"lease_owner": uuid.uuid4().hex, "lease_until": now + LEASE, "timeout_at": now + TIME_LIMIT}


def _start(name: str, now: datetime, run_key: str, due: QuerySet) -> JobRun | None:
    try:
        with transaction.atomic():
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
    except IntegrityError:
        return None


def _take_over(name: str) -> JobRun | None:
    """Go on from the cursor of a run whose worker died."""
    abandoned = JobRun.objects.filter(running_job=name, lease_until__lt=timezone.now())
    if abandoned.update(retry_count=F("retry_count") + 1, **_lease()):
        return JobRun.objects.get(running_job=name)
    return None


def _work_through(job: Job, ctx: Context, due: QuerySet, ids: list[int], run: JobRun) -> bool:
    """Returns whether this worker still holds the lease."""
    if job.in_sets and len(ids) > 1:
        try:
            job.work(ctx, ids=ids)
        except Exception:
            logger.warning("%s: a set failed; trying its rows one by one", job.name, exc_info=True)
        else:
            run.success_count += len(ids)
            return _advance(run, ids[-1], len(ids))
    for pk in ids:
        try:
            if row := due.filter(pk=pk).first():
                job.work(ctx, ids=[pk]) if job.in_sets else job.work(ctx, row)
                run.success_count += 1
        except Exception as error:
            # A person got there first, as when a buyer cancels an order that was about to lapse.
            overtaken = getattr(error, "code", "") == "ILLEGAL_STATE" and not due.filter(pk=pk).exists()
            if not overtaken:
                logger.exception("%s failed on row %s", job.name, pk)
                run.failed_count += 1
                if run.failed_count <= ERRORS_KEPT:
                    run.last_error += f"#{pk}: {error!s:.300}\n"
        if not _advance(run, pk, 1):
            return False
    return True


def _advance(run: JobRun, cursor: int, scanned: int) -> bool:
    run.cursor_value = cursor
    run.scanned_count += scanned
    run.lease_until = timezone.now() + LEASE
    return _write(run, "cursor_value", "scanned_count", "success_count", "failed_count", "last_error", "lease_until")


def _finish(run: JobRun, job: Job, now: datetime) -> None:
    run.status = JobRun.Status.SUCCEEDED
    if run.failed_count:
        run.status = JobRun.Status.PARTLY_FAILED if run.success_count else JobRun.Status.FAILED
        run.next_retry_at = now + job.every
    run.finished_at = now + (timezone.now() - (run.timeout_at - TIME_LIMIT))
    run.running_job = run.lease_until = None
    earlier = _unsettled(job.name).exclude(pk=run.pk)
    # A row that keeps failing leaves one run, not one for every attempt.
    earlier.filter(status=JobRun.Status.FAILED, last_error=run.last_error).delete()
    earlier.update(next_retry_at=None)
    _write(run, "status", "next_retry_at", "finished_at", "running_job", "lease_until")


def _write(run: JobRun, *columns: str) -> bool:
    mine = JobRun.objects.filter(pk=run.pk, lease_owner=run.lease_owner)
    return bool(mine.update(**{name: getattr(run, name) for name in columns}))
