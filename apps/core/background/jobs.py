"""Jobs find their work in the database, so a lost message or a killed worker loses nothing."""

import logging
import uuid
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django_stubs_ext import StrOrPromise

from apps.core import clock, tracing
from apps.core.background import runs
from apps.core.background.models import MAIN_LANE, JobRun
from apps.core.background.retries import WORKER_DIED
from apps.core.commands import Command, Context
from apps.core.records.bulk import CHUNK, chunks
from apps.core.registry import Registry
from apps.core.switches.models import Switch
from apps.core.switches.state import switched_off

logger = logging.getLogger(__name__)
# A run that has lost this many workers goes on row by row.
WARY_AFTER = 2
# Finding the next ids reads all that is due, so a backlog is not read again for each chunk.
READ_AHEAD = 100 * CHUNK
# These empty the queues, so they go on during maintenance.
DRAINING = ("core.deliver_events", "core.run_operations", "notifications.send")
Due = Callable[[datetime], QuerySet]


@dataclass(frozen=True)
class Job:
    name: str
    label: StrOrPromise
    due: Due
    work: Callable[..., object]
    every: timedelta
    in_sets: bool
    # Only beat starts it. The demo and `advance` skip through many nights, and would repeat it for each.
    beat_only: bool = False
    # They divide the due rows. Each has its own runs, so several workers can have the job at once.
    lanes: Mapping[str, Q] = field(default_factory=dict)


JOBS: Registry[str, Job] = Registry("Jobs, by name")


def job(
    name: str,
    work: Callable[..., object],
    *,
    label: StrOrPromise = "",
    every: timedelta = timedelta(seconds=10),
    in_sets: bool = False,
    beat_only: bool = False,
    lanes: Mapping[str, Q] | None = None,
) -> Callable[[Due], Due]:
    """Decorates the query for the rows that are due at a moment.

    `work` is usually a command. It is called as `work(ctx, row)`, or with `in_sets` as `work(ctx, ids=[...])`.
    Give a `label` unless the command's own tells this job from all others.
    """

    def register(due: Due) -> Due:
        shown = label or (work.label if isinstance(work, Command) else "")
        JOBS.add(name, Job(name, shown, due, work, every, in_sets, beat_only, lanes or {}))
        return due

    return register


def run_job(name: str, now: datetime, run_key: str = "") -> JobRun | None:
    """Work through what is due in each lane that no other worker has. Returns the last run, if there was one."""
    job = JOBS[name]
    if name not in DRAINING and Switch.Code.WRITING in switched_off():
        return None
    last = None
    with clock.at(now), tracing.trace():
        due = job.due(now).order_by()
        if not due.exists() and not runs.unsettled(name).exists():
            return None
        for lane, condition in (job.lanes or {MAIN_LANE: Q()}).items():
            in_lane = due.filter(condition)
            if run := _claim(name, lane, now, run_key or uuid.uuid4().hex, in_lane):
                last = _run(job, now, in_lane, run)
    return last


def _claim(name: str, lane: str, now: datetime, run_key: str, due: QuerySet) -> JobRun | None:
    unsettled = list(runs.unsettled(name).filter(shard_key=lane))
    if running := next((run for run in unsettled if run.running_job), None):
        return runs.take_over(running)
    if due.exists():
        return runs.start(name, now, run_key, due, lane)
    if unsettled:
        JobRun.objects.filter(pk__in=[run.pk for run in unsettled]).update(next_retry_at=None)
    return None


def _run(job: Job, now: datetime, due: QuerySet, run: JobRun) -> JobRun | None:
    ctx = Context(now=now, source="job")
    for ids in chunks_due(due, run.cursor_value):
        if not _work_through(job, ctx, due, ids, run):
            return None
        if timezone.now() >= run.timeout_at:
            break
    facts = {"job": job.name, "succeeded": run.success_count, "failed": run.failed_count}
    logger.info("Ran %s", job.name, extra=facts)
    return run if runs.finish(run, now, job.every) else None


def chunks_due(due: QuerySet, cursor: int) -> Iterator[list[int]]:
    """The ids past the cursor, in order. Each chunk is due at the time that it is given."""
    # Asked for the order of the key itself, the database may walk that through every finished row.
    in_order = due.alias(place=F("pk") + 0).order_by("place").values_list("pk", flat=True)
    while ahead := sorted(set(in_order.filter(place__gt=cursor)[:READ_AHEAD])):
        yield ahead[:CHUNK]
        for later in chunks(ahead[CHUNK:], CHUNK):
            if still := sorted(set(due.filter(pk__in=later).values_list("pk", flat=True))):
                yield still
        cursor = ahead[-1]


def _work_through(job: Job, ctx: Context, due: QuerySet, ids: list[int], run: JobRun) -> bool:
    """Returns whether this worker still holds the lease."""
    wary = run.retry_count >= WARY_AFTER
    if job.in_sets and len(ids) > 1 and not wary:
        try:
            job.work(ctx, ids=ids)
        except Exception:
            logger.warning("%s: a set failed; trying its rows one by one", job.name, exc_info=True)
        else:
            run.success_count += len(ids)
            return runs.advance(run, ids[-1], len(ids))
    for pk in ids:
        if wary and not _presume_fatal(copy(run), pk):
            return False
        try:
            if row := due.filter(pk=pk).first():
                job.work(ctx, ids=[pk]) if job.in_sets else job.work(ctx, row)
                run.success_count += 1
        except Exception as error:
            # A person got there first, as when a buyer cancels an order that was about to lapse.
            overtaken = getattr(error, "code", "") == "ILLEGAL_STATE" and not due.filter(pk=pk).exists()
            if not overtaken:
                logger.exception("%s failed on row %s", job.name, pk)
                runs.note_failure(run, pk, error)
        if not runs.advance(run, pk, 1):
            return False
    return True


def _presume_fatal(run: JobRun, pk: int) -> bool:
    """Stands unless the worker survives this row, so that a row which kills workers is named and passed."""
    runs.note_failure(run, pk, WORKER_DIED)
    return runs.advance(run, pk, 1)
