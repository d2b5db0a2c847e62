from decimal import Decimal

import pytest

from apps.cloud.payables import commands
from apps.cloud.payables.models import Adjustment
from apps.cloud.resale.commands import recognise_sales
from apps.cloud.settlement import commands as settlement
from apps.cloud.settlement import freezing
from apps.cloud.settlement.overdue.commands import propose_pickup_buyback
from apps.core.commands import Context, transact
from tests.attachments.files import posted
from tests.cloud import cycle, offers
from tests.cloud.cycle import balance, root
from tests.cloud.payables import books
from tests.cloud.payables.books import adjust, ask, earned, second
from tests.factories import staff
from tests.helpers import Api, assert_consistent, fresh, record_url, refused, run_jobs, signed_in, submit
from tests.notifications.letters import inbox
from tests.worlds import built_once

pytestmark = pytest.mark.django_db
DEAR = {"activity_unit_price": Decimal("2000.00")}


@pytest.fixture
@built_once
def paid_row(time):
    """Half of four units is resold at cost, which paid 20.00 of principal."""
    return cycle.resell(time, cycle.consigning_batch(time, [4]), 2, 10).ledger_rows.get()


@pytest.fixture
@built_once
def large_row(time):
    return cycle.resell(time, cycle.consigning_batch(time, [4], **DEAR), 2, 2000).ledger_rows.get()


def test_it_needs_a_second_person_and_runs_once(paid_row):
    before = balance(paid_row.user)
    adjustment = ask(paid_row, "duplicate")
    with refused("ADJUSTMENT_OPEN"):
        ask(paid_row, "wrong_amount")
    with refused("ILLEGAL_STATE"):
        commands.execute_adjustment(root(), adjustment)
    with refused("SECOND_PERSON_REQUIRED"):
        commands.approve_adjustment(root(), adjustment)
    commands.approve_adjustment(second(), adjustment)
    run_jobs()
    with refused("ILLEGAL_STATE"):
        commands.execute_adjustment(root(), adjustment)
    with refused("NOTHING_TO_ADJUST"):
        ask(paid_row, "duplicate")
    debit = paid_row.corrections.get()
    assert (fresh(adjustment).executed_ledger_id, debit.posting.reversal_of_posting) == (debit.pk, paid_row.posting)
    assert (balance(paid_row.user), fresh(paid_row).amount) == (before - 20, 20)
    assert len(inbox(paid_row.user, "ledger.reversed")) == 1
    assert_consistent()


@pytest.mark.parametrize(("grounds", "next_payout"), [("duplicate", 20), ("payment_revoked", 20), ("wrong_amount", 40)])
def test_only_a_corrected_amount_counts_at_the_next_node(time, paid_row, grounds, next_payout):
    adjust(paid_row, grounds)
    batch = cycle.resell(time, paid_row.batch, 2, 10)
    assert (batch.status, batch.ledger_rows.latest("pk").amount) == ("closed", next_payout)
    assert_consistent()


def test_the_buyer_sees_what_was_corrected_and_why(paid_row):
    adjust(paid_row, "duplicate")
    debit, first = Api(paid_row.user).get("cloud/ledger").json()["results"]
    assert (debit["signed_amount"], debit["corrects_id"], first["grounds"]) == ("-20.00", first["id"], "")
    assert debit["grounds"] == "An earlier payout reached you twice"


def test_nothing_is_supplemented_that_no_node_owes(time, paid_row):
    cycle.received(paid_row.batch, 1, 10)
    for action in ("supplement", "void", "unfreeze", "refund", "anything"):
        with refused("NOTHING_TO_ADJUST"):
            ask(paid_row, action)


def test_a_voided_row_is_supplemented_and_not_paid_again(time, large_row):
    assert adjust(large_row, "void").credit_amount == 0
    assert adjust(large_row, "supplement").credit_amount == 4000
    batch = cycle.resell(time, large_row.batch, 2, 2000)
    assert list(batch.ledger_rows.order_by("pk").values_list("ledger_type", "amount", "ledger_status")) == [
        ("principal", 4000, "void"),
        ("credit_adjustment", 4000, "settled"),
        ("principal", 4000, "pending_review"),
    ]
    assert_consistent()


def test_an_amount_that_changed_since_the_preview_is_not_executed(time, large_row):
    adjust(large_row, "void")
    adjustment = commands.approve_adjustment(second(), ask(large_row, "supplement"))
    cycle.received(large_row.batch, 1, 2000)
    time.skip(days=1)
    recognise_sales(Context(), large_row.batch)
    settlement.settle_milestones(Context(), large_row.batch)
    run_jobs()
    assert (fresh(adjustment).status, large_row.corrections.count()) == ("failed", 0)
    commands.withdraw_adjustment(root(), adjustment, reason="Overtaken")
    assert_consistent()


def test_an_outdated_preview_cannot_be_approved(time, large_row):
    adjustment = ask(large_row, "void")
    time.advance(days=38)  # After the final node it would be replaced.
    with refused("PREVIEW_OUTDATED"):
        commands.approve_adjustment(second(), adjustment)
    commands.reject_adjustment(second(), adjustment, reason="Outdated")
    assert adjust(large_row, "void").credit_amount == 4000
    settlement.recalculate_buyback(root(), large_row.batch.buybacks.get(), reason="Same split")
    assert large_row.batch.buybacks.get().payable_amount == 3200
    assert_consistent()


def test_after_the_final_node_a_voided_buyback_row_is_replaced(time):
    batch = cycle.bought_back(cycle.batch_in_buyback(time, [1], sold=0, **DEAR))
    buyback = batch.buybacks.get()
    before = balance(buyback.user)
    assert (adjust(buyback, "void").target_type, fresh(buyback).status) == ("buyback", "succeeded")
    assert balance(buyback.user) == before + 1600
    corrected = adjust(fresh(buyback), "wrong_amount")
    assert (corrected.debit_amount, corrected.credit_amount, balance(buyback.user)) == (1600, 1600, before + 1600)
    assert_consistent()


def test_a_frozen_buyback_returns_to_review_and_a_holdings_cannot_be_voided(time):
    buyback = cycle.batch_in_buyback(time, [4], sold=0).buybacks.get()
    settlement.freeze_buyback(root(), buyback, reason="Checking")
    with refused("NOTHING_TO_ADJUST"):
        ask(buyback, "void")
    adjust(buyback, "unfreeze")
    assert fresh(buyback).status == "pending_review"


def test_voiding_a_pickups_buyback_makes_it_overdue_again(time):
    pickup = offers.overdue_pickup(time)
    buyback = propose_pickup_buyback(root(), pickup, reason="Unreachable")
    adjust(buyback, "void")
    assert (fresh(buyback).status, fresh(pickup).status) == ("void", "overdue")
    assert_consistent()


def test_unfreezing_leaves_another_cases_freeze_alone(large_row):
    settlement.refuse_ledger_row(root(), large_row, reason="Checking")
    case = large_row.batch.supply
    transact(Context(), lambda ctx: freezing.freeze(ctx, large_row, reason="Recall", source=case))
    for action in ("unfreeze", "void"):
        with refused("FROZEN"):
            ask(large_row, action)
    transact(Context(), lambda ctx: freezing.unfreeze(ctx, large_row, source=case))
    adjust(large_row, "unfreeze")
    assert fresh(large_row).status == "settled"


def test_a_payable_is_unfrozen_voided_and_reinstated(time):
    payable = books.waiting_payable(time)
    commands.freeze_payable(root(), payable, reason="Checking")
    adjust(payable, "unfreeze")
    assert fresh(payable).status == "pending_condition"
    adjust(payable, "void")
    with refused("NOTHING_TO_ADJUST"):
        ask(payable, "supplement")  # It is not due yet.
    time.advance(days=9)
    assert earned(payable) == 0
    adjust(payable, "supplement")
    time.advance(days=2)
    assert earned(payable) == 30
    with refused("NOTHING_TO_ADJUST"):
        ask(payable, "supplement")
    assert_consistent()


@pytest.mark.parametrize(("grounds", "status"), [("duplicate", "settled"), ("payment_revoked", "reversed")])
def test_a_payable_is_reversed_in_a_later_statement(time, grounds, status):
    payable = books.settled_payable(time)
    with refused("NOTHING_TO_ADJUST"):
        ask(payable, "wrong_amount")
    adjust(payable, grounds)
    time.advance(days=2)
    assert (fresh(payable).status, earned(payable), payable.statement.items.count()) == (status, 0, 1)
    with refused("NOTHING_TO_ADJUST"):
        ask(payable, grounds)
    assert_consistent()


def test_a_revoked_payment_is_not_missing(time):
    payable = books.settled_payable(time)
    adjust(payable, "payment_revoked")
    with refused("NOTHING_TO_ADJUST"):
        ask(payable, "supplement")


def test_the_screen_previews_keeps_the_file_and_ignores_a_typed_amount(paid_row, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    client = signed_in(staff("finance"))
    assert "20.00" in client.get(f"{record_url(paid_row)}do/CW_ADJUST_LEDGER_ROW/").text
    typed = {"action": "duplicate", "reason": "Twice", "amount": "5", "debit_amount": "5"}
    assert submit(client, commands.adjust_ledger_row, paid_row, **typed).status_code == 200
    assert (
        submit(client, commands.adjust_ledger_row, paid_row, **typed, evidence="Line 7", file=posted()).status_code
        == 302
    )
    adjustment = Adjustment.objects.get()
    assert adjustment.debit_amount == 20
    assert client.get(f"{record_url(adjustment)}file/attachment/").status_code == 200
    assert signed_in(staff("operator")).get(f"{record_url(adjustment)}file/attachment/").status_code == 403
