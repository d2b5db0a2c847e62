"""One merchant's statement for a day of 100,000 payables, and for a tenth of that."""

import resource
import time
from datetime import timedelta

from django.core.management import call_command
from django.db import connection

from apps.cloud.payables.models import Payable, Statement
from apps.cloud.purchases.models import Purchase
from apps.core import clock
from apps.core.background.jobs import run_job
from apps.core.records import bulk
from benchmarks.settlement import LARGE, SMALL, clone, in_a_new_process
from tests.cloud import cycle
from tests.helpers import Time

JOBS = ("payables.open", "payables.refresh", "payables.statements", "payables.post")


def run():
    results = {}
    for payables in (SMALL, LARGE):
        call_command("flush", interactive=False, verbosity=0)
        in_a_new_process(prepare, payables)
        results[payables] = seconds, count, megabytes = in_a_new_process(state, payables)
        figure = f"{seconds:.1f} s, {count} SQL statements, {megabytes:.0f} MB"
        yield f"{payables:,} payables opened, stated and posted (under 500 MB)", figure, megabytes < 500
    ratio = results[LARGE][0] / results[SMALL][0]
    yield "time for ten times the payables (at most 12 times)", f"{ratio:.1f} times", ratio <= 12
    per_chunk = results[LARGE][1] / (LARGE / bulk.CHUNK)
    yield f"SQL statements per {bulk.CHUNK} payables (under 50)", f"{per_chunk:.0f}", per_chunk < 50


def prepare(payables):
    """Completed purchases, copied from a real one."""
    first = Purchase.objects.get(batch=cycle.consigning_batch(Time(), [1]))
    clone(first, payables - 1, order_product_id=clone(first.order_product, payables - 1))
    Purchase.objects.update(payable_is_behind=True)


def state(payables):
    count = 0

    def counter(execute, *arguments):
        nonlocal count
        count += 1
        return execute(*arguments)

    clock.forget_offset()
    started = time.perf_counter()
    with connection.execute_wrapper(counter):
        for name in JOBS:
            run_job(name, clock.now() + timedelta(days=10))
    seconds = time.perf_counter() - started
    assert Payable.objects.filter(ledger_status="settled").count() == Statement.objects.get().ledger_count == payables
    return seconds, count, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
