"""What the database alone needs: the statements of real orders, sent again without Django."""

import re
import time

from django.db import connection, transaction
from django.test import Client

from benchmarks.load.ours import flash_orders
from tests.cloud import cycle
from tests.helpers import fresh


def orders_per_second(units):
    """On one connection, since orders for one SKU take turns at its row anyway."""
    batch = cycle.batch_on_sale(units)
    requests = flash_orders(batch, units)
    rehearse(requests[:1])  # Closes any gap in the ids, which refused orders leave.
    orders, cursor = rehearse(requests), connection.connection.cursor()
    started = time.perf_counter()
    for order in orders:
        for sql in ("BEGIN", *order, "COMMIT"):
            cursor.execute(sql)
            cursor.fetchall()
    seconds = time.perf_counter() - started
    assert (fresh(batch).activity_available_qty, batch.purchases.count()) == (0, units)
    return units / seconds


def rehearse(requests):
    """Place the orders and undo them. Their statements name the ids that rows got, so those are handed out again."""
    with transaction.atomic():
        orders = [statements_of(*request) for request in requests]
        transaction.set_rollback(True)
    for table in {match[1] for sql in orders[0] if (match := re.match(r"INSERT INTO (\S+)", sql))}:
        connection.cursor().execute(f"ALTER TABLE {table} AUTO_INCREMENT = 1")
    return orders


def statements_of(path, body, headers):
    sent = []

    def note(execute, sql, parameters, many, context):
        result = execute(sql, parameters, many, context)
        sent.append(context["cursor"].cursor.cursor._executed.decode())
        return result

    with connection.execute_wrapper(note):
        assert Client().post(path, body, "application/json", headers=headers).status_code == 201
    return [sql for sql in sent if "SAVEPOINT" not in sql]
