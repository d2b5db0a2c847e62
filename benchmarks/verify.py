"""`verify` on the books of 10,000 and of 100,000 paid orders. Each is measured in a fresh process, for its memory."""

import resource
import time

from django.db import connection
from django.db.models import F

from apps.core import clock
from apps.core.invariants import verify
from apps.orders.invariants.orders import merchants_money_follows_their_orders
from apps.orders.models import Order
from benchmarks import books
from benchmarks.settlement import LARGE, SMALL, in_a_new_process


def run():
    results = {}
    for orders in (SMALL, LARGE):
        in_a_new_process(prepare, orders)
        results[orders] = seconds, own, count, megabytes, failed = in_a_new_process(check, orders)
        figure = f"{seconds:.1f} s ({own:.1f} s of Python's CPU), {count} statements, {megabytes:.0f} MB"
        yield f"{orders:,} paid orders (every check passes)", ", ".join([figure, *failed]), not failed
    ratio = results[LARGE][3] / results[SMALL][3]
    yield "memory for ten times the orders (at most 1.1 times)", f"{ratio:.2f} times", ratio <= 1.1
    ratio = results[LARGE][0] / results[SMALL][0]
    yield "time for ten times the orders (at most 12 times)", f"{ratio:.1f} times", ratio <= 12

    last = Order.objects.latest("pk")
    Order.objects.filter(pk=last.pk).update(locked_amount=F("locked_amount") + 1)
    named = [row for row, _problem in merchants_money_follows_their_orders()]
    yield "a wrong amount in the last order (it alone is named)", f"{len(named)} named", named == [last]


def prepare(orders):
    if not Order.objects.exists():
        books.do_business()
    books.copy(range(Order.objects.count() // books.ORDERS, orders // books.ORDERS))


def check(orders):
    count = 0

    def counter(execute, *arguments):
        nonlocal count
        count += 1
        return execute(*arguments)

    assert Order.objects.filter(paid_at__isnull=False).count() == orders
    clock.forget_offset()
    started, used = time.perf_counter(), time.process_time()
    with connection.execute_wrapper(counter):
        failed = [name for name, problems in verify().items() if problems]
    seconds, own = time.perf_counter() - started, time.process_time() - used
    return seconds, own, count, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, failed
