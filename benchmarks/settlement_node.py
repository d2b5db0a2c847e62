"""One milestone without its postings, beside `executemany` of the very rows that it inserts."""

import time
from datetime import timedelta
from statistics import median

from django.db import connection, transaction

from apps.cloud.activities.models import Batch
from apps.cloud.settlement.commands import settle_milestones
from apps.core import clock
from apps.core.background.jobs import run_job
from apps.core.commands import Context
from benchmarks.rounds import ROUNDS, listed
from benchmarks.settlement import LARGE, prepare


def run():
    prepare(LARGE)
    now = clock.now() + timedelta(days=1)
    run_job("resale.recognise_sales", now)
    inserts = []

    def note(execute, sql, rows, many, context):
        if sql.startswith("INSERT"):
            inserts.append((sql, rows if many else [rows]))
        return execute(sql, rows, many, context)

    def node():
        settle_milestones(Context(now=now), Batch.objects.get())

    def bare_inserts():
        cursor = connection.connection.cursor()
        for sql, rows in inserts:
            cursor.executemany(sql, rows)

    with connection.execute_wrapper(note):
        seconds_then_undone(node)
    count = sum(len(rows) for _sql, rows in inserts)
    assert count > 2 * LARGE
    nodes, floors = zip(
        *((seconds_then_undone(node), seconds_then_undone(bare_inserts)) for _ in range(ROUNDS)), strict=True
    )
    ratios = [whole / floor for whole, floor in zip(nodes, floors, strict=True)]
    yield f"seconds for a node over {LARGE:,} holdings", listed(nodes), True
    yield f"seconds for executemany of its {count:,} rows", listed(floors), True
    yield "times executemany (at most 2)", listed(ratios, 2), median(ratios) <= 2


def seconds_then_undone(work):
    """Rolled back, so that every round meets the same tables."""
    with transaction.atomic():
        started = time.perf_counter()
        work()
        seconds = time.perf_counter() - started
        transaction.set_rollback(True)
    return seconds
