"""A buyer who keeps placing, paying and cancelling resale orders, in a process and on a connection of their own."""

import multiprocessing
import time
from contextlib import contextmanager
from itertools import count

from django.db import connections

from apps.core import clock
from apps.orders import commands as orders
from tests.cloud import cycle
from tests.helpers import by

PAUSE_SECONDS = 0.5


@contextmanager
def buying(batch, buyer, unpaid=()):
    """Gives a list that afterwards has each request's seconds. Each turn also cancels one of `unpaid`."""
    connections.close_all()
    forking = multiprocessing.get_context("fork")
    stop, (results, report), seconds = forking.Event(), forking.Pipe(duplex=False), []
    process = forking.Process(target=lambda: report.send(_buy(batch, buyer, list(unpaid), stop)))
    process.start()
    report.close()
    try:
        yield seconds
    finally:
        stop.set()
        seconds += results.recv()  # Fails if a request was refused, since that ends the process.
        process.join()


def _buy(batch, buyer, unpaid, stop):
    seconds = []

    def timed(request, *arguments, **options):
        started = time.perf_counter()
        result = request(*arguments, **options)
        seconds.append(time.perf_counter() - started)
        return result

    clock.forget_offset()
    for turn in count():
        group = timed(cycle.resale_order, batch, 1, buyer=buyer)
        timed(orders.cancel_order if turn % 2 else orders.pay_order, by(buyer), group)
        if unpaid:
            timed(orders.cancel_order, by(buyer), unpaid.pop())
        if stop.wait(PAUSE_SECONDS):
            break
    return seconds
