"""One milestone without its postings, beside `executemany` of the very ledger rows that it inserts."""

import time
from statistics import median

from django.db import connection, transaction

from apps.cloud.activities.models import Batch
from apps.cloud.settlement.commands import settle_milestones
from apps.cloud.settlement.models import LedgerRow
from apps.core import clock
from apps.core.background.jobs import run_job
from apps.core.commands import Context
from benchmarks.rounds import ROUNDS, listed
from benchmarks.settlement import LARGE, prepare


def run():
    batch_id, _waits = prepare(LARGE)
    batch = Batch.objects.get(pk=batch_id)
    run_job("resale.recognise_sales", clock.now())
    table = LedgerRow._meta.db_table
    columns = [connection.ops.quote_name(f.column) for f in LedgerRow._meta.concrete_fields if not f.primary_key]
    names, rows = ", ".join(columns), []

    def node():
        settle_milestones(Context(), batch)

    def rehearse():
        node()
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {names} FROM {table} ORDER BY id")
            rows.extend(cursor.fetchall())

    def bare_inserts():
        sql = f"INSERT INTO {table} ({names}) VALUES ({', '.join(['%s'] * len(columns))})"
        connection.connection.cursor().executemany(sql, rows)

    seconds_then_undone(rehearse)
    count = len(rows)
    assert count == 2 * LARGE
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
