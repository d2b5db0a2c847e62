"""One milestone and its postings, at two sizes. Two fresh processes do the work, as production's two workers do.

A holder buys on resale all the while, and also during the batch's start and its final node.
"""

import itertools
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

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
from apps.core.background.jobs import run_job
from apps.core.background.models import OutboxEvent
from apps.core.commands import Context, transact
from apps.core.defaults import BusinessDefaults
from apps.core.records import bulk
from apps.demo.catching_up import run_due_jobs
from apps.demo.probes import Probes
from apps.wallets.models import Wallet
from benchmarks.resale_buyer import buying
from tests.cloud import cycle
from tests.factories import funded_buyer
from tests.helpers import Time, fresh, run_jobs

SMALL, LARGE = 10_000, 100_000
LONGEST_WAIT = 2
WORKERS, LOOK_EVERY_SECONDS = 2, 3
# Half of what release 0.1 took.
LONGEST_SETTLEMENT = 88
SPARE = 5_000


def run():
    results = {}
    for holdings in (SMALL, LARGE):
        call_command("flush", interactive=False, verbosity=0)
        batch_id, at_start = in_a_new_process(prepare, holdings)
        batch = Batch.objects.get(pk=batch_id)
        holder = batch.purchases.earliest("pk").user
        with buying(batch, holder) as at_milestone:
            results[holdings] = seconds, count, megabytes = settle_side_by_side(holdings)
        figure = f"{seconds:.1f} s, {count} statements, {megabytes:.0f} MB"
        yield f"{holdings:,} holdings, {2 * holdings:,} ledger rows posted (under 500 MB)", figure, megabytes < 500
        clock.forget_offset()
        with buying(batch, holder, [cycle.resale_order(batch, 1, buyer=holder) for _ in range(50)]) as at_end:
            seconds = in_a_new_process(settle_finally, batch.pk)
        yield f"the final node of {holdings:,} holdings, without postings", f"{seconds:.1f} s", True
        for stage, waits in (
            ("start", at_start),
            ("progress step and milestone", at_milestone),
            ("final node", at_end),
        ):
            what = f"longest resale request during the {stage} of {holdings:,} holdings (at most {LONGEST_WAIT} s)"
            yield what, f"{max(waits):.2f} s, among {len(waits)}", max(waits) <= LONGEST_WAIT
    took = results[LARGE][0]
    yield f"seconds for {LARGE:,} holdings (at most {LONGEST_SETTLEMENT})", f"{took:.0f}", took <= LONGEST_SETTLEMENT
    ratio = took / results[SMALL][0]
    yield "time for ten times the holdings (at most 12 times)", f"{ratio:.1f} times", ratio <= 12
    per_chunk = results[LARGE][1] / (LARGE / bulk.CHUNK)
    yield f"statements per {bulk.CHUNK:,} holdings (under 100)", f"{per_chunk:.0f}", per_chunk < 100


def in_a_new_process(function, argument):
    connections.close_all()
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, argument).result()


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


def sell_out(holdings):
    """Paid purchases of 1 to 5 units, each of another buyer, copied from a real one. The rest is the real commands."""
    quantities = [1 + number % 5 for number in range(holdings - 1)]
    units, count = sum(quantities) + 1, len(quantities)
    BusinessDefaults.load()
    limits = {"max_line_units": max(units // 5, SPARE), "max_unpaid_checkouts": 100, "max_dropped_checkouts": SPARE}
    BusinessDefaults.objects.update(**limits)
    supply = cycle.accepted_supply(units + SPARE)
    # It shares the resale SKU, and sells while the large batch cannot.
    cycle.consigning_batch(Time(), [SPARE], supply=supply, per_user_limit=SPARE, expected_sale_days=90)
    batch = cycle.batch_on_sale(units, supply=supply)
    first = Purchase.objects.get(pk=cycle.paid(batch, buyer=funded_buyer("100000.00")).pk)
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
    return batch, first.user


def prepare(holdings):
    """A batch whose sale of 60% is due to count. Gives its id, and a buyer's seconds while it started."""
    batch, holder = sell_out(holdings)
    Time().skip(days=4)
    with buying(batch, holder) as at_start:
        run_jobs()
    for _order in range(3):
        cycle.received(batch, fresh(batch).consign_qty // 5)
    run_jobs()
    Time().skip(days=1)
    return batch.pk, at_start


def settle_side_by_side(holdings):
    """Gives the seconds, all the statements and the larger peak memory."""
    connections.close_all()
    with ProcessPoolExecutor(WORKERS, multiprocessing.get_context("fork")) as pool:
        ends, counts, megabytes = zip(*pool.map(settle, [holdings] * WORKERS), strict=True)
    return min(ends), sum(counts), max(megabytes)


def is_settled(holdings):
    undelivered = OutboxEvent.objects.filter(status__in=(OutboxEvent.Status.PENDING, OutboxEvent.Status.DELIVERING))
    own = undelivered.filter(event_type="ledger.posted")
    return LedgerRow.objects.filter(ledger_status="settled").count() == 2 * holdings and not own.exists()


def settle(holdings):
    """The jobs count the sale, spread it over the holdings, write the node's rows, post them and tell the holders.

    A worker has threads, so its events are delivered while it posts.
    """
    statements, probes = itertools.count(), Probes()

    def counter(execute, *arguments):
        next(statements)
        return execute(*arguments)

    def until_settled(look):
        while True:
            with connection.execute_wrapper(counter):
                failures = [run.last_error for run in look() if run and run.failed_count]
            assert not failures, failures
            if is_settled(holdings):
                return time.perf_counter() - started
            time.sleep(LOOK_EVERY_SECONDS)

    clock.forget_offset()
    looks = (lambda: run_due_jobs(clock.now(), probes), lambda: [run_job("core.deliver_events", clock.now())])
    started = time.perf_counter()
    with ThreadPoolExecutor(len(looks)) as threads:
        seconds = min(threads.map(until_settled, looks))
    return seconds, next(statements), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def settle_finally(batch_id):
    deadline = Batch.objects.get(pk=batch_id).maturity_grace_deadline_at
    started = time.perf_counter()
    for job in ("resale.mature", "settlement.final"):
        run_job(job, deadline)
    seconds = time.perf_counter() - started
    assert Batch.objects.get(pk=batch_id).status == Batch.Status.BUYING_BACK
    return seconds
