"""The rows that every job reads to find its work, on the demo with 2,000 and 20,000 finished rows in each table."""

import re
from dataclasses import replace
from functools import partial
from unittest.mock import patch

from django.apps import apps
from django.test import override_settings

from apps.core import clock
from apps.core.background.jobs import JOBS, chunks_due, run_job
from apps.demo.catching_up import run_due_jobs
from apps.demo.play import play
from tests.factories import PASSWORD
from tests.guarantees.finished import BOUNDED, FINISHED, finish_business
from tests.helpers import statements
from tests.reading import rows_read

SMALL, LARGE = 2_000, 20_000
# Another plan may read a few more of the demo's own rows.
LEEWAY = 200


def run():
    play(PASSWORD)
    # A job that has work stops at the first row, and would hide how far it looks.
    run_due_jobs(clock.now())
    yield from measure()


def measure():
    now = clock.now().replace(hour=4)  # Noon in Beijing: the night's check is due.
    finish_business(SMALL)
    with statements() as seen:
        small = reads(now)
    tables = [model._meta for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    labels = {table.db_table: table.label for table in tables}
    read = {labels[table] for sql in seen for table in re.findall(r"(?:FROM|JOIN) `(\w+)`", sql)}
    unknown = sorted(read - {*FINISHED, *BOUNDED})
    yield "tables that jobs read and tests/guarantees/finished.py lacks (none)", unknown or "none", not unknown

    finish_business(LARGE - SMALL, first=LARGE)
    large = reads(now)
    sizes = f"at {SMALL:,} and {LARGE:,} finished rows"
    growing = [name for name in JOBS if large[name] > small[name] + LEEWAY]
    for name in growing:
        yield f"rows that {name} reads {sizes} (no more)", f"{small[name]:,}, {large[name]:,}", False
    flat = [name for name in JOBS if name not in growing]
    totals = ", ".join(f"{sum(counts[name] for name in flat):,}" for counts in (small, large))
    yield f"rows that {len(flat)} of {len(JOBS)} jobs read in all {sizes}", totals, True


@override_settings(VERIFY_NIGHTLY=True)
def reads(now):
    return {name: rows_read(partial(look_for_work, job, now)) for name, job in JOBS.items()}


def look_for_work(job, now):
    """A turn without the work itself, and then the search that a run makes once it has started."""
    with patch.dict(JOBS.entries, {job.name: replace(job, work=lambda *args, **options: None)}):
        run_job(job.name, now)
    list(chunks_due(job.due(now), 0))
