from datetime import timedelta

import pytest

from apps.cloud.payables import commands
from apps.cloud.payables.commands import statements as drawing
from apps.cloud.payables.models import Payable, Statement
from apps.cloud.payables.rules import DAY
from apps.core.commands import Context
from apps.core.records import bulk
from apps.core.types.money import MAX_MONEY
from apps.wallets.commands import request_merchant_withdrawal
from apps.wallets.merchants import lock_money, release_money
from tests.cloud import cycle
from tests.cloud.payables import books
from tests.helpers import assert_consistent, corrupt, fresh, run_jobs, statements
from tests.wallets.money import BANK, book

pytestmark = pytest.mark.django_db


def due_at(time, *offsets):
    """Payables of 6.00 that fall due so long after the next midnight in Beijing."""
    batch = cycle.consigning_batch(time, [1] * len(offsets))
    midnight = books.next_midnight()
    for purchase, offset in zip(batch.purchases.order_by("pk"), offsets, strict=True):
        corrupt(purchase, primary_settlement_eligible_at=midnight + offset, payable_is_behind=True)
    return midnight


def days():
    return list(Statement.objects.order_by("pk").values_list("period_start", "ledger_count"))


def test_one_due_at_midnight_belongs_to_the_day_just_begun(time):
    midnight = due_at(time, DAY - timedelta(microseconds=1), DAY)
    assert midnight.utcoffset() == timedelta(hours=8)
    books.skip_to(time, midnight + DAY + timedelta(hours=1, minutes=59))
    run_jobs()
    assert days() == []
    time.advance(minutes=1)
    assert days() == [(midnight, 1)]
    time.advance(days=1)
    assert days() == [(midnight, 1), (midnight + DAY, 1)]
    assert_consistent()


def test_missed_days_are_caught_up_one_by_one_even_before_the_other_jobs(time):
    midnight = due_at(time, 3 * DAY, timedelta(hours=5), timedelta(hours=9))
    time.skip(days=8)
    commands.draw_up_statements(Context(), Payable.objects.first().merchant)
    assert days() == [(midnight, 2), (midnight + 3 * DAY, 1)]


def test_one_that_missed_its_statement_joins_the_next(time):
    midnight = due_at(time, timedelta(), 30 * DAY)
    books.skip_to(time, midnight + DAY + timedelta(hours=3))
    run_jobs()
    corrupt(
        Payable.objects.latest("pk").cloud_order_item, primary_settlement_eligible_at=midnight, payable_is_behind=True
    )
    run_jobs()
    assert days() == [(midnight, 1)]
    time.advance(days=1)
    assert days() == [(midnight, 1), (midnight + DAY, 1)]


def test_an_interrupted_statement_is_carried_on(time, monkeypatch):
    midnight = due_at(time, *[timedelta()] * 5)
    time.skip(days=3)
    monkeypatch.setattr(bulk, "CHUNK", 2)
    item = drawing._item
    with monkeypatch.context() as patch:
        patch.setattr(
            drawing, "_item", lambda statement, row: 1 / 0 if statement.ledger_count else item(statement, row)
        )
        with pytest.raises(ZeroDivisionError):
            commands.draw_up_statements(Context(), Payable.objects.first().merchant)
    assert (days(), Statement.objects.get().status) == ([(midnight, 2)], "building")
    assert_consistent()
    run_jobs()
    assert (days(), books.earned(Payable.objects.first())) == ([(midnight, 5)], 30)
    assert_consistent()


def test_the_work_grows_with_chunks_and_not_with_payables(time):
    counts = []
    for size in (2, 8):
        merchant = cycle.consigning_batch(time, [1] * size).merchant
        time.skip(days=9)
        with statements() as seen:
            commands.draw_up_statements(Context(), merchant)
            commands.post_statement(Context(), merchant.statements.get())
        counts.append(len([sql for sql in seen if "democlock" not in sql]))
    assert counts[0] == counts[1]


def test_a_statement_of_nothing_settles_without_a_posting(time):
    payable = books.waiting_payable(time)
    books.charge(payable, "30.00")
    time.advance(days=9)
    assert (fresh(payable).status, fresh(payable).statement.posting) == ("settled", None)
    assert_consistent()


def test_a_posting_that_would_overflow_waits_for_room(time):
    payable = books.waiting_payable(time)
    pk = payable.merchant_id
    book(lock_money(pk, MAX_MONEY, "OR1", "lock"), release_money(pk, MAX_MONEY, 0 * MAX_MONEY, "OR1", "release"))
    time.advance(days=9)
    assert (fresh(payable).status, Statement.objects.get().status) == ("in_statement", "posting_failed")
    request_merchant_withdrawal(cycle.root(), payable.merchant.wallet, amount=payable.settle_amount, **BANK)
    time.advance(hours=1)
    assert (fresh(payable).status, books.earned(payable)) == ("settled", MAX_MONEY)
