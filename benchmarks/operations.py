"""How long a bulk approval takes while an import of 400 or of 4,000 rows runs, with a real worker and beat."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from django.conf import settings
from django.db import connection

from apps.core.operations.commands import start_verification
from apps.ops.management.commands import serve
from tests.core.test_operation_lanes import approval_of, preview_of
from tests.factories import superuser
from tests.helpers import by, fresh

SMALL, LARGE, APPROVED = 400, 4_000, 10


def run():
    with worker_and_beat():
        yield f"an approval of {APPROVED} top-ups by itself", f"{seconds_to_approve():.1f} s", True
        for size in (SMALL, LARGE):
            # A preview does all of an import's work, in a transaction that it rolls back.
            long = preview_of(size)
            wait_for(long, lambda row: row.progress_total)
            start_verification(by(superuser()))
            seconds, under_way = seconds_to_approve(), not fresh(long).is_finished
            wait_for(long, lambda row: row.is_finished)
            assert (fresh(long).status, fresh(long).success_count) == ("succeeded", size)
            whole = (fresh(long).finished_at - fresh(long).started_at).total_seconds()
            what = f"the same during an import of {size:,} rows{' (it ends first)' if size == LARGE else ''}"
            yield what, f"{seconds:.1f} s; the import {whole:.0f} s", under_way or size == SMALL


def seconds_to_approve():
    approval, start = approval_of(APPROVED), time.perf_counter()
    wait_for(approval, lambda row: row.is_finished)
    assert fresh(approval).success_count == APPROVED
    return time.perf_counter() - start


def wait_for(operation, condition):
    deadline = time.monotonic() + 600
    while not condition(fresh(operation)):
        assert time.monotonic() < deadline, f"{operation} is stuck"
        time.sleep(0.1)


@contextmanager
def worker_and_beat():
    """Those of `fengcang serve`, on the benchmark's own database. Their broker is a folder, so it is theirs alone."""
    address = urlsplit(os.environ["DATABASE_URL"])._replace(path=connection.settings_dict["NAME"]).geturl()
    own = {"DATABASE_URL": address, "REDIS_URL": "", "FENGCANG_HOME": str(settings.FENGCANG_HOME)}
    programs = serve.Command().programs("", 0)
    processes = [
        subprocess.Popen([sys.executable, "-m", *programs[name]], env=serve.child_environment() | own)
        for name in ("worker", "scheduler")
    ]
    try:
        seconds_to_approve()  # Until both have started.
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()
