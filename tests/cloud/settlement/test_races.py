"""Each test stops settlement just after it has worked through the holdings, and acts on other connections.

A call that needed one of its locks would be refused as BUSY, since the work goes on only once the call has ended.
"""

import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

import pytest
from django.db import connection

from apps.cloud.activities import commands as activities
from apps.cloud.payables import commands as payables
from apps.cloud.purchases.commands import choose_disposition, start_batch
from apps.cloud.purchases.holdings import Holders
from apps.cloud.purchases.models import Holding
from apps.cloud.resale.commands import mature_batch, recognise_sales
from apps.cloud.settlement import commands
from apps.core.commands import Context
from apps.incidents.recall.commands import recall_supply
from apps.orders import commands as orders
from tests.cloud import cycle
from tests.cloud.cycle import root
from tests.cloud.payables import books
from tests.helpers import assert_consistent, by, everything, fresh, race, refused, run_jobs
from tests.orders import shop

pytestmark = [pytest.mark.mariadb, pytest.mark.django_db(transaction=True)]


@contextmanager
def in_the_middle(action):
    walk, waiting = Holders.locked_chunks, [action]

    def walk_then_act(*arguments):
        yield from walk(*arguments)
        if waiting:
            waiting.pop()()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Holders, "locked_chunks", walk_then_act)
        yield
    assert not waiting


def elsewhere(call):
    (result,) = race([call])
    assert not isinstance(result, str), result
    return result


def shopping(batch):
    """By a holder, whose account the node's rows point to."""
    buyer = batch.holdings.earliest("pk").user

    def buy():
        for finish in (orders.pay_order, orders.cancel_order):
            finish(by(buyer), cycle.resale_order(batch, 1, buyer=buyer))

    return partial(elsewhere, buy)


def with_a_rival(work, rival, meanwhile):
    """`meanwhile` runs when the rival has asked for a holding, and so has every lock that it takes before."""
    asking, outcomes = threading.Event(), []

    def watch(execute, sql, *arguments):
        if f"FROM `{Holding._meta.db_table}`" in sql and "FOR UPDATE" in sql:
            asking.set()
        return execute(sql, *arguments)

    def watched():
        with connection.execute_wrapper(watch):
            return rival()

    def begin():
        outcomes.append(pool.submit(race, [watched]))
        assert asking.wait(60)
        meanwhile()

    with ThreadPoolExecutor(1) as pool, in_the_middle(begin):
        work()
    return outcomes[0].result()[0]


def ledger(batch):
    return list(batch.ledger_rows.order_by("pk").values_list("milestone", "ledger_type", "amount"))


HALF = [("50", "principal", 40), ("50", "profit", 12), ("50", "principal", 60), ("50", "profit", 18)]


@pytest.fixture
def batch(time):
    """Half of it is resold at 15.00, and is due to count."""
    batch = cycle.consigning_batch(time, [8, 12], supply=cycle.accepted_supply(30))
    cycle.received(batch, 10, 15)
    time.skip(days=1)
    return batch


@pytest.fixture
def counted(batch):
    return recognise_sales(Context(), batch)


def test_orders_go_on_during_a_progress_step_a_node_and_a_refund(batch):
    sale = batch.allocations.get().secondary_order
    for command in (recognise_sales, commands.settle_milestones):
        with in_the_middle(shopping(batch)):
            command(Context(), batch)
    request = shop.ask(sale, 5, late=True)
    with in_the_middle(shopping(batch)):
        shop.approve(request)
    batch = fresh(batch)
    assert (ledger(batch), batch.net_effective_sold_qty, batch.secondary_locked_qty) == (HALF, 5, 3)
    assert_consistent()


def test_orders_go_on_while_another_batch_of_their_sku_starts(batch):
    later = cycle.batch_on_sale(2, supply=batch.supply)
    purchase = cycle.paid(later, 2)
    choose_disposition(by(purchase.user), purchase, disposition="consign")
    activities.close_inventory(Context(), activities.end_activity(root(), later.activity))
    with in_the_middle(shopping(later)):
        assert start_batch(Context(), later).resale_sku_id == batch.resale_sku_id
    assert_consistent()


@pytest.mark.parametrize(
    "moment", ["SELECT .* FROM `eb_farm_cloud_batch_pool_balance`", "SELECT .*_sku` .* FOR UPDATE"]
)
def test_the_final_node_takes_in_what_is_paid_and_cancelled_meanwhile(batch, moment):
    """Once its buybacks are written: before it counts the goods again, and after."""
    buyer = batch.holdings.earliest("pk").user
    kept, dropped = (cycle.resale_order(batch, units, buyer=buyer) for units in (2, 3))
    end = Context(now=batch.maturity_grace_deadline_at)
    mature_batch(end, batch)
    waiting = [lambda: (orders.pay_order(by(buyer), kept), orders.cancel_order(by(buyer), dropped))]

    def watch(execute, sql, *arguments):
        if waiting and re.match(moment, sql) and batch.buybacks.exists():
            elsewhere(waiting.pop())
        return execute(sql, *arguments)

    with connection.execute_wrapper(watch):
        batch = commands.settle_finally(end, batch)
    assert (ledger(batch), batch.platform_assumed_inflight_qty) == (HALF, 2)
    assert list(batch.buybacks.order_by("pk").values_list("physical_qty", "buyback_amount")) == [(3, 32), (5, 48)]
    assert_consistent()


def test_a_second_worker_waits_and_finds_nothing_left(counted):
    settle = partial(commands.settle_milestones, Context(), counted)
    assert with_a_rival(settle, settle, shopping(counted)).settled_milestone == 50
    assert ledger(counted) == HALF
    assert_consistent()


def test_a_refund_waits_for_the_node_without_keeping_orders_waiting(counted):
    request = shop.ask(counted.allocations.get().secondary_order, 5, late=True)
    settle = partial(commands.settle_milestones, Context(), counted)
    assert with_a_rival(settle, partial(shop.approve, request), shopping(counted)) == request
    assert (ledger(counted), fresh(counted).net_effective_sold_qty) == (HALF, 5)
    assert_consistent()


def test_an_adjustment_waits_for_the_node_without_keeping_orders_waiting(counted, time):
    run_jobs()
    cycle.received(counted, 5)
    time.skip(days=1)
    recognise_sales(Context(), counted)
    adjustment = books.ask(counted.ledger_rows.latest("pk"), "duplicate")
    payables.approve_adjustment(books.second(), adjustment)
    settle = partial(commands.settle_milestones, Context(), counted)
    executed = with_a_rival(settle, partial(payables.execute_adjustment, Context(), adjustment), shopping(counted))
    assert (executed.status, ledger(counted)[-2:]) == ("executed", [("75", "profit", 9), ("50", "debit_reversal", 18)])
    assert_consistent()


def test_a_freeze_does_not_wait_and_undoes_the_node(counted):
    freeze = partial(elsewhere, partial(commands.freeze_batch, root(), counted, reason="Doubtful"))
    with in_the_middle(freeze), refused("FROZEN"):
        commands.settle_milestones(Context(), counted)
    assert ledger(counted) == []
    commands.unfreeze_batch(root(), counted, reason="Cleared")
    run_jobs()
    assert ledger(counted) == HALF
    assert_consistent()


def test_a_recall_does_not_wait_and_its_final_node_follows(counted):
    recall = partial(recall_supply, root(), counted.supply, reason="Residue", message="Do not eat it")
    with in_the_middle(partial(elsewhere, recall)):
        commands.settle_milestones(Context(), counted)
    run_jobs()
    assert ledger(counted) == [*HALF, ("final", "recall_credit", 8), ("final", "recall_credit", 12)]
    assert_consistent()


def test_a_final_node_shows_nothing_before_its_commit_and_a_failure_leaves_nothing(batch, monkeypatch):
    end = Context(now=batch.maturity_grace_deadline_at)
    mature_batch(end, batch)
    before = everything()

    def fail(*arguments):
        elsewhere(assert_consistent)
        raise ConnectionError

    monkeypatch.setattr("apps.cloud.resale.sales.cut_over", fail)
    with pytest.raises(ConnectionError):
        commands.settle_finally(end, batch)
    assert everything() == before
