"""Runs all the jobs as of a moment, without beat or a worker."""

from datetime import datetime

from apps.core.background.jobs import JOBS, run_job
from apps.core.background.models import JobRun
from apps.demo.probes import Probes

MAX_ROUNDS = 50


def renew_reports(now: datetime) -> None:
    """Beat does this in its own time. Once is enough after many days."""
    for name in ("reports.close_days", "reports.forecast"):
        while (run := run_job(name, now)) and run.success_count and not run.failed_count:
            continue
        if run and run.failed_count:
            raise RuntimeError(f"{name} failed: {run.last_error}")


def run_due_jobs(now: datetime, probes: Probes | None = None) -> list[JobRun]:
    """Run the jobs in turn as of `now`, until each has had a turn since any of them achieved something."""
    made: list[JobRun] = []
    quiet_turns, probes = 0, probes or Probes()
    for job in [*JOBS.values()] * MAX_ROUNDS:
        run = run_job(job.name, now) if not job.beat_only and probes.has_work(job.due, now) else None
        made += [run] if run else []
        quiet_turns = 0 if run and run.success_count else quiet_turns + 1
        if quiet_turns == len(JOBS):
            return made
    raise RuntimeError(f"Jobs keep finding work, lastly {made[-1].job_name}")
