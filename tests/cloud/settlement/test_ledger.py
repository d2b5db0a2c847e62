from datetime import timedelta
from decimal import Decimal

import pytest

from apps.cloud.resale.commands import recognise_sales
from apps.cloud.settlement import commands
from apps.cloud.settlement.models import LedgerRow
from apps.core import clock
from apps.core.background import runs
from apps.core.commands import Context
from apps.core.defaults import BusinessDefaults
from apps.core.records.base import ImmutableError
from apps.core.types.money import MAX_MONEY
from apps.wallets.models import Bill
from tests.cloud import cycle
from tests.factories import fund, staff
from tests.helpers import Api, assert_consistent, by, fresh, refused, run_jobs, statements
from tests.worlds import built_once


@pytest.fixture
@built_once
def large_row(time):
    """Half of one large holding is resold at cost: 1000.01 of principal."""
    batch = cycle.consigning_batch(time, [2], activity_unit_price=Decimal("1000.01"))
    cycle.resell(time, batch, 1, Decimal("1000.01"))
    return batch.ledger_rows.get()


def test_a_row_at_the_limit_posts_by_itself(time):
    batch = cycle.consigning_batch(time, [2], activity_unit_price=Decimal("1000.00"))
    cycle.resell(time, batch, 1, Decimal("1000.00"))
    row = batch.ledger_rows.get()
    assert (row.ledger_status, row.posting_status, row.balance_bill.amount) == ("settled", "succeeded", 1000)


def test_a_larger_row_waits_for_review(large_row):
    before = cycle.balance(large_row.user)
    assert large_row.ledger_status == "pending_review"
    commands.approve_ledger_row(by(staff("reviewer")), large_row)
    run_jobs()
    assert cycle.balance(large_row.user) == before + Decimal("1000.01")
    assert_consistent()


def test_a_later_change_of_the_limit_does_not_reach_a_published_batch(time):
    batch = cycle.consigning_batch(time, [4])
    BusinessDefaults.objects.update(auto_posting_limit=0)
    cycle.resell(time, batch, 1)
    assert {row.ledger_status for row in batch.ledger_rows.all()} == {"settled"}


def test_a_refused_row_stays_frozen_and_is_not_written_again(time, large_row):
    commands.refuse_ledger_row(cycle.root(), large_row, reason="Check")
    cycle.resell(time, large_row.batch, 1)
    assert [(r.ledger_status, r.amount) for r in large_row.batch.ledger_rows.order_by("pk")] == [
        ("frozen", Decimal("1000.01")),
        ("pending_review", Decimal("1000.01")),
    ]
    assert LedgerRow.objects.latest("pk").pending_posting_amount == Decimal("1000.01")
    with refused("ILLEGAL_STATE"):
        commands.void_ledger_row(cycle.root(), large_row, reason="The final node has run")
    assert_consistent()


def test_the_next_node_makes_up_for_a_voided_row(time, large_row):
    commands.refuse_ledger_row(cycle.root(), large_row, reason="Check")
    commands.void_ledger_row(cycle.root(), large_row, reason="Wrong")
    cycle.resell(time, large_row.batch, 1)
    assert fresh(large_row).ledger_status == "void"
    assert LedgerRow.objects.latest("pk").amount == Decimal("2000.02")
    assert_consistent()


def test_a_scope_outside_finance_does_not_reach_the_ledger(large_row):
    with refused("NOT_FOUND"):
        commands.approve_ledger_row(by(staff("reviewer", domains=["cloud", "agriculture"])), large_row)


def test_amounts_never_change(large_row):
    with pytest.raises(ImmutableError):
        LedgerRow.objects.update(amount=1)
    with pytest.raises(ImmutableError):
        large_row.delete()
    large_row.amount = 1
    with pytest.raises(ImmutableError):
        large_row.save()


def test_a_credit_that_would_overflow_fails_alone_and_posts_once_there_is_room(time):
    batch = cycle.consigning_batch(time, [2, 2], settlement_mode="profit_periodic_principal_final")
    full, other = (holding.user for holding in batch.holdings.order_by("pk"))
    fund(full, MAX_MONEY - cycle.balance(full))
    cycle.resell(time, batch, 2)

    row = batch.ledger_rows.get(user=full)
    assert (row.posting_status, row.posting.last_error_code) == ("failed", "BALANCE_OVERFLOW")
    assert cycle.balance(full) == MAX_MONEY
    assert batch.ledger_rows.get(user=other).ledger_status == "settled"
    assert_consistent()

    cycle.paid(cycle.batch_on_sale(), 1, full)
    time.advance(minutes=5)
    row = fresh(row)
    assert (row.ledger_status, row.posting.status, row.posting.attempt_count) == ("settled", "succeeded", 2)
    assert_consistent()


def test_posting_a_row_again_pays_nothing(time):
    batch = cycle.resell(time, cycle.consigning_batch(time), 5)
    bills = Bill.objects.count()
    commands.post_ledger_rows(Context(), ids=list(batch.ledger_rows.values_list("pk", flat=True)))
    assert Bill.objects.count() == bills


def test_a_busy_lane_holds_up_only_its_own_holders(time):
    batch = cycle.consigning_batch(time, [2, 2, 2, 2])
    busy = runs.start("settlement.post", clock.now() + timedelta(days=30), "another worker", LedgerRow.objects.all())
    cycle.resell(time, batch, 4)
    outcomes = {(row.user_id % 2, row.ledger_status) for row in batch.ledger_rows.all()}
    assert outcomes == {(0, "postable"), (1, "settled")}
    runs.finish(busy, clock.now(), timedelta())
    run_jobs()
    assert {row.ledger_status for row in batch.ledger_rows.all()} == {"settled"}
    assert_consistent()


def test_late_nodes_each_pay_on_the_sales_that_triggered_them(time):
    batch = cycle.consigning_batch(time, [10])
    for quantity in (3, 3):
        cycle.received(batch, quantity)
        time.skip(days=1)
        recognise_sales(Context(), batch)
    run_jobs()
    principal = batch.ledger_rows.filter(ledger_type="principal").order_by("pk")
    assert [(row.milestone, row.amount) for row in principal] == [("25", 30), ("50", 30)]


def test_the_final_node_waits_for_the_grace_deadline(time):
    batch = cycle.consigning_batch(time)
    time.advance(days=36, hours=23)
    with refused("ILLEGAL_STATE"):
        commands.settle_finally(Context(), batch)
    batch = commands.settle_finally(Context(now=batch.maturity_at + timedelta(days=7)), batch)
    assert batch.status == "buying_back"


def test_a_nodes_statements_do_not_grow_with_its_holdings(time):
    counts = []
    for holdings in ([4] * 2, [4] * 12):
        batch = cycle.consigning_batch(time, holdings)
        cycle.received(batch, sum(holdings) // 2)
        time.skip(days=1)
        ctx = Context()
        with statements() as seen:
            recognise_sales(ctx, batch)
            commands.settle_milestones(ctx, batch)
            commands.post_ledger_rows(ctx, ids=list(batch.ledger_rows.values_list("pk", flat=True)))
        assert batch.ledger_rows.filter(ledger_status="settled").count() == 2 * len(holdings)
        counts.append(len(seen))
    assert counts[0] == counts[1]


def test_a_buyer_sees_only_their_own_holdings_ledger_and_bills(time):
    batch = cycle.resell(time, cycle.consigning_batch(time), 8)
    mine, theirs = batch.holdings.order_by("pk")[:2]
    api = Api(mine.user)

    (holding,) = api.get("cloud/holdings").json()["results"]
    assert (holding["initial_qty"], holding["returned_principal"], holding["settled_profit"]) == ("3", "24.00", "7.20")
    assert (holding["batch"]["progress_rate"], holding["batch"]["current_milestone"]) == (8000, 75)
    ledger = api.get("cloud/ledger", {"holding_id": mine.pk}).json()["results"]
    assert {(row["ledger_type"], row["amount"]) for row in ledger} == {("principal", "24.00"), ("profit", "7.20")}
    bills = api.get("wallet/bills").json()["results"]
    assert {row["ledger_no"] for row in ledger} <= {bill["business_no"] for bill in bills}
    assert api.get("wallet").json()["balance"] == "10001.20"
    assert api.get(f"cloud/holdings/{theirs.pk}").status_code == 404
    assert api.get("cloud/ledger", {"holding_id": theirs.pk}).json()["count"] == 0
