import pytest

from apps.cloud.payables import commands
from apps.cloud.payables.models import Statement, StatementItem
from apps.core.commands import Context
from apps.core.records import bulk
from apps.wallets.commands import resume_postings
from apps.wallets.models import Bill, MerchantBill
from tests.cloud import cycle
from tests.cloud.payables import books
from tests.factories import fund
from tests.helpers import assert_consistent, race, run_jobs
from tests.wallets.money import withdraw

pytestmark = [pytest.mark.mariadb, pytest.mark.django_db(transaction=True)]


def test_executions_of_one_adjustment(time):
    row = cycle.resell(time, cycle.consigning_batch(time, [4]), 2, 10).ledger_rows.get()
    adjustment = commands.approve_adjustment(books.second(), books.ask(row, "duplicate"))
    results = race([lambda: commands.execute_adjustment(Context(), adjustment)] * 4)
    assert (results.count("ILLEGAL_STATE"), row.corrections.count()) == (3, 1)
    run_jobs()
    assert_consistent()


def test_statement_runs(time, monkeypatch):
    merchant = cycle.consigning_batch(time, [1] * 7).merchant
    time.skip(days=9)
    monkeypatch.setattr(bulk, "CHUNK", 2)
    assert race([lambda: commands.draw_up_statements(Context(), merchant)] * 3) == [None] * 3
    statement = Statement.objects.get()
    assert (statement.ledger_count, StatementItem.objects.count()) == (7, 7)
    assert race([lambda: commands.post_statement(Context(), statement)] * 3).count("ILLEGAL_STATE") == 2
    assert MerchantBill.objects.get().amount == 42
    assert_consistent()


def test_recoveries_of_one_debit(time):
    row = cycle.resell(time, cycle.consigning_batch(time, [4]), 2, 10).ledger_rows.get()
    withdraw(row.user, cycle.balance(row.user))
    books.adjust(row, "duplicate")
    fund(row.user, 50)
    race([lambda: resume_postings(Context(), account="user_now_money", target_id=row.user_id)] * 3)
    assert (Bill.objects.filter(bill_type="cloud_reversal").count(), cycle.balance(row.user)) == (1, 30)
    assert_consistent()
