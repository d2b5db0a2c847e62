import time
from datetime import timedelta
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from apps.core import clock
from apps.core.demo_clock import DemoClock
from apps.demo.catching_up import renew_reports, run_due_jobs

MAX_DAYS = 1000
# Deadlines start from each other, so the jobs must run along the way.
STEP = timedelta(hours=6)


class Command(BaseCommand):
    help = "Move a demo database's clock forward and run the jobs that fall due."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("days", type=float)

    def handle(self, *args: Any, days: float, **options: Any) -> None:
        marker = DemoClock.objects.filter(complete=True).first()
        if marker is None:
            raise CommandError("This is not a demo database, so its clock stays real.")
        if not 0 < days <= MAX_DAYS:
            raise CommandError(f"DAYS must be above 0 and at most {MAX_DAYS}.")
        goal, runs = marker.offset + timedelta(days=days), []
        while marker.offset < goal:
            marker.offset = min(goal, marker.offset + STEP)
            marker.save()
            runs += run_due_jobs(timezone.now() + marker.offset)
        renew_reports(timezone.now() + marker.offset)
        time.sleep(clock.OFFSET_CACHE_SECONDS)  # Until a running server has seen the new time.
        handled = sum(run.success_count for run in runs)
        self.stdout.write(f"It is now {timezone.localtime(clock.now()):%Y-%m-%d %H:%M}. Jobs handled {handled} rows.")
        if failures := {f"{run.job_name} {run.last_error}" for run in runs if run.failed_count}:
            raise CommandError("Some rows failed:\n" + "".join(sorted(failures)))
