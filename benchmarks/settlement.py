"""One milestone and its postings, at two sizes. Each is measured in a fresh process, for its own peak memory."""

import multiprocessing
import resource
import time
from datetime import timedelta

from django.core.management import call_command
from django.db import connection, connections
from django.db.models import Max

from apps.accounts.models import User
from apps.cloud.activities.inventory import Cause, Move, move_batch_stock
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Purchase
from apps.cloud.settlement.models import LedgerRow
from apps.cloud.supply.pools import Pool
from apps.core import clock
from apps.core.commands import Context, transact
from apps.core.defaults import BusinessDefaults
from apps.core.records import bulk
from apps.demo.catching_up import run_due_jobs
from apps.wallets.models import Wallet
from tests.cloud import cycle
from tests.helpers import Time

SMALL, LARGE = 10_000, 100_000


def run():
    results = {}
    for holdings in (SMALL, LARGE):
        call_command("flush", interactive=False, verbosity=0)
        in_a_new_process(prepare, holdings)
        results[holdings] = seconds, count, megabytes = in_a_new_process(settle, holdings)
        figure = f"{seconds:.1f} s, {count} statements, {megabytes:.0f} MB"
        yield f"{holdings:,} holdings, {2 * holdings:,} ledger rows posted (under 500 MB)", figure, megabytes < 500
    ratio = results[LARGE][0] / results[SMALL][0]
    yield "time for ten times the holdings (at most 12 times)", f"{ratio:.1f} times", ratio <= 12
    per_chunk = results[LARGE][1] / (LARGE / bulk.CHUNK)
    yield f"statements per {bulk.CHUNK:,} holdings (under 100)", f"{per_chunk:.0f}", per_chunk < 100


def in_a_new_process(function, holdings):
    connections.close_all()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(function, [holdings])


def clone(row, count, **columns):
    """Copy a row `count` times and return the ids. A column is a list of values, or a prefix for unique text."""
    model = type(row)
    fields = [f for f in model._meta.concrete_fields if not f.primary_key and not (f.unique and f.has_default())]
    template = {field.attname: getattr(row, field.attname) for field in fields}
    last = model.objects.aggregate(last=Max("pk"))["last"]
    for chunk in bulk.chunks(range(count)):
        varied = [{name: f"{v}{i}" if isinstance(v, str) else v[i] for name, v in columns.items()} for i in chunk]
        bulk.insert(model, [{**template, **values} for values in varied])
    return list(model.objects.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True))


def prepare(holdings):
    """Paid purchases of 1 to 5 units, each of another buyer, copied from a real one. The rest is the real commands."""
    quantities = [1 + number % 5 for number in range(holdings - 1)]
    batch, count = cycle.batch_on_sale(sum(quantities) + 1), len(quantities)
    first = Purchase.objects.get(pk=cycle.paid(batch).pk)
    users = clone(User.objects.get(pk=first.user_id), count, username="holder", username_key="holder")
    clone(Wallet.objects.get(user=first.user), count, user_id=users)
    lines = clone(first.order_product, count, quantity=quantities)
    clone(first, count, user_id=users, order_product_id=lines, purchase_qty=quantities)

    def count_as_paid(ctx):
        locked = ctx.lock_row(Batch, batch.pk)
        move_batch_stock(
            ctx, locked, [Move(Pool.ACTIVITY_AVAILABLE, Pool.PAID_WAITING_CHOICE, sum(quantities), Cause.ORDER_PAID, 0)]
        )

    transact(Context(), count_as_paid)
    Time().advance(days=4)
    BusinessDefaults.objects.update(max_line_units=sum(quantities) // 5)
    for _order in range(3):  # 60% in all.
        cycle.received(batch, sum(quantities) // 5)


def settle(holdings):
    """The jobs count the sale, spread it over the holdings, write the node's rows and post them."""
    count = 0

    def counter(execute, *arguments):
        nonlocal count
        count += 1
        return execute(*arguments)

    clock.forget_offset()
    started = time.perf_counter()
    with connection.execute_wrapper(counter):
        run_due_jobs(clock.now() + timedelta(days=1))
    seconds = time.perf_counter() - started
    assert LedgerRow.objects.filter(ledger_status="settled").count() == 2 * holdings
    return seconds, count, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
