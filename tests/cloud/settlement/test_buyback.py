from decimal import Decimal

import pytest

from apps.catalog.commands import adjust_stock
from apps.cloud.settlement import commands
from apps.cloud.settlement.models import Buyback
from apps.core import clock
from apps.core.types.money import MAX_UNITS
from apps.demo.catching_up import run_due_jobs
from apps.orders import commands as orders
from tests.cloud import cycle
from tests.factories import staff, superuser
from tests.helpers import (
    agreed,
    assert_consistent,
    by,
    corrupt,
    fresh,
    record_url,
    refused,
    run_jobs,
    signed_in,
)
from tests.worlds import built_once


@pytest.fixture
@built_once
def batch(time):
    """Of ten units held 3, 3 and 4, six are unsold."""
    return cycle.batch_in_buyback(time)


def statuses(batch):
    return list(batch.buybacks.order_by("pk").values_list("status", flat=True))


def test_nothing_is_bought_back_without_review(time, batch):
    time.advance(days=10)
    assert statuses(batch) == ["pending_review"] * 3
    assert not batch.ledger_rows.filter(ledger_type="buyback").exists()


def test_approval_pays_holders_moves_the_goods_and_closes_the_batch(batch):
    assert commands.approve_buybacks(by(staff("reviewer")), batch) == 3
    run_jobs()
    rows = batch.buybacks.order_by("pk")
    assert [(row.physical_qty, row.ledger.amount, row.status) for row in rows] == [
        (2, Decimal("14.40"), "succeeded"),
        (2, Decimal("14.40"), "succeeded"),
        (2, Decimal("19.20"), "succeeded"),
    ]
    assert cycle.pools(batch) == {"resale_sold": 4, "platform_buyback_stock": 6}
    assert (fresh(batch).status, fresh(batch.buyback_sku).stock) == ("closed", 6)
    assert {holding.status for holding in batch.holdings.all()} == {"completed"}
    assert_consistent()


def test_rejected_and_frozen_rows_keep_the_batch_open(batch):
    first, second, _third = batch.buybacks.order_by("pk")
    commands.reject_buyback(cycle.root(), first, reason="Count again")
    commands.freeze_buyback(cycle.root(), second, reason="Dispute")
    assert cycle.bought_back(batch).status == "buying_back"
    assert statuses(batch) == ["rejected", "frozen", "succeeded"]
    assert_consistent()

    commands.recalculate_buyback(by(staff("finance")), first, reason="Counted")
    commands.unfreeze_buyback(cycle.root(), second, reason="Resolved")
    assert cycle.bought_back(batch).status == "closed"
    assert_consistent()


def test_whoever_recalculated_cannot_approve_even_as_superuser(batch):
    row = batch.buybacks.earliest("pk")
    commands.recalculate_buyback(cycle.root(), row, reason="Check")
    with refused("SECOND_PERSON_REQUIRED"):
        commands.approve_buyback(cycle.root(), row)
    assert commands.approve_buybacks(cycle.root(), batch) == 2
    with refused("SECOND_PERSON_REQUIRED"):
        commands.approve_buybacks(cycle.root(), batch)
    assert commands.approve_buyback(by(superuser("second")), row).status == "approved"


def test_recalculating_reruns_the_split_and_leaves_executed_rows_alone(batch):
    first, second, third = batch.buybacks.order_by("pk")
    commands.approve_buyback(cycle.root(), first)
    run_jobs()
    executed = fresh(first).version
    commands.approve_buyback(cycle.root(), third)
    corrupt(third, buyback_amount=99, payable_amount=99)

    commands.recalculate_buyback(by(staff("finance")), second, reason="The total is off")
    third = fresh(third)
    assert (third.status, third.payable_amount, third.calculation_version) == ("pending_review", Decimal("19.20"), 2)
    assert fresh(first).version == executed
    assert cycle.bought_back(batch).status == "closed"
    assert_consistent()


def test_a_review_screen_opened_before_a_recalculation_is_stale(batch):
    commands.recalculate_buyback(by(staff("finance")), batch.buybacks.first(), reason="Check")
    with refused("VERSION_CONFLICT"):
        commands.approve_buybacks(by(superuser(), expected_version=batch.version), batch)


def test_a_farm_scope_does_not_allow_the_review(batch):
    with refused("NOT_FOUND"):
        commands.approve_buybacks(by(staff("reviewer", domains=["cloud"], root=batch.supply.warehouse.farm)), batch)


def test_a_failed_execution_writes_nothing_and_can_be_retried(batch):
    adjust_stock(cycle.root(), batch.buyback_sku, change=MAX_UNITS, reason="Full")
    commands.approve_buybacks(cycle.root(), batch)
    run_due_jobs(clock.now())
    assert {(row.status, row.failure_step) for row in batch.buybacks.all()} == {("execution_failed", "STOCK_OVERFLOW")}
    assert not batch.ledger_rows.filter(ledger_type="buyback").exists()
    assert cycle.pools(batch)["buyback_pending"] == 6
    assert_consistent()

    agreed(adjust_stock, cycle.root(), batch.buyback_sku, change=-MAX_UNITS, reason="Emptied")
    assert commands.execute_buybacks(by(staff("finance")), batch).status == "closed"
    assert_consistent()


def test_a_buyback_worth_nothing_executes_without_a_ledger_row(time):
    batch = cycle.batch_in_buyback(time, [1], sold=0, activity_unit_price=Decimal("0.01"), buyback_rate=1)
    assert cycle.bought_back(batch).status == "closed"
    assert (Buyback.objects.get().status, batch.ledger_rows.count()) == ("succeeded", 0)
    assert_consistent()


def test_orders_in_flight_at_the_deadline_become_the_platforms(time):
    batch = cycle.consigning_batch(time, [10])
    time.advance(days=29)
    order = cycle.shipped(batch, 3)
    time.advance(days=7, hours=12)
    orders.confirm_receipt(by(order.user), order)
    time.advance(days=2)

    batch = cycle.bought_back(batch)
    assert (batch.net_effective_sold_qty, batch.platform_assumed_inflight_qty, batch.buyback_qty) == (0, 3, 7)
    assert [(row.ledger_type, row.amount) for row in batch.ledger_rows.all()] == [("buyback", 80)]
    assert cycle.pools(batch) == {"platform_assumed": 3, "platform_buyback_stock": 7}
    assert fresh(order).status == "completed"
    assert_consistent()


def test_a_sale_that_took_effect_in_time_counts_even_if_the_jobs_were_down(time):
    batch = cycle.consigning_batch(time, [10])
    cycle.received(batch, 3)
    time.advance(days=90)
    assert (fresh(batch).net_effective_sold_qty, fresh(batch).status) == (3, "buying_back")
    assert_consistent()


def test_the_review_screen_shows_the_arithmetic_and_each_rows_buttons(batch):
    page = signed_in(staff("reviewer")).get(f"{record_url(batch)}do/CW_BUYBACK_APPROVE_BATCH/").text
    assert "6 × 10.00 × 80%" in page
    assert "Approve 3 rows, 48.00 in all" in page
    assert (page.count("CW_BUYBACK_REJECT"), page.count("CW_BUYBACK_FREEZE")) == (3, 3)
