"""Plain SQL, as someone with the database's password would send it."""

import pytest
from django.db import DatabaseError, connection, transaction

from apps.core.history import triggers
from apps.core.models import AuditLog, StateTransition
from apps.wallets.models import Bill, Withdrawal
from tests.factories import funded_buyer
from tests.helpers import assert_consistent, corrupt, everything, findings, named_by
from tests.wallets.money import withdraw

pytestmark = pytest.mark.django_db
WITHDRAWALS, BILLS = Withdrawal._meta.db_table, Bill._meta.db_table


def sql(statement):
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(statement)


def test_the_database_refuses_to_rewrite_history():
    withdraw(funded_buyer(), "10.00")
    corrupt(Withdrawal.objects.get(), account_name="Owner")
    before = everything()
    for statement in (
        f"DELETE FROM {AuditLog._meta.db_table}",
        f"DELETE FROM {StateTransition._meta.db_table}",
        f"UPDATE {AuditLog._meta.db_table} SET operator_id = NULL",
        f"UPDATE {BILLS} SET amount = amount + 1",
        f"UPDATE {WITHDRAWALS} SET account_no = '1'",
        f"UPDATE {WITHDRAWALS} SET account_name = 'OWNER'",
        f"UPDATE {WITHDRAWALS} SET amount = 11",
        f"DELETE FROM {WITHDRAWALS}",
    ):
        with pytest.raises(DatabaseError, match="on record"):
            sql(statement)
    assert everything() == before
    sql(f"UPDATE {WITHDRAWALS} SET return_reason = 'Other columns change', amount = amount")
    assert_consistent()


def test_ledger_amounts_are_among_what_is_guarded():
    guarded = {(model.__name__, column) for trigger, model in triggers.wanted().items() for column in trigger.columns}
    assert {("LedgerRow", "amount"), ("FinancialPosting", "amount"), ("Payment", "amount")} <= guarded


def test_verify_names_a_trigger_that_is_gone(monkeypatch):
    """Dropping one would end the test's transaction on MariaDB."""
    gone = triggers.Trigger(BILLS, "DELETE").name
    monkeypatch.setattr(triggers, "present", lambda present=triggers.present: present() - {gone})
    [finding] = findings()["the_database_guards_the_journals"]
    assert f"{BILLS} has no trigger against DELETE" in finding


@pytest.mark.parametrize(
    ("bill_type", "check"), [("opening", "opening_balances_were_imported"), ("gift", "bills_are_of_known_types")]
)
def test_verify_names_an_invented_bill(bill_type, check):
    wallet = funded_buyer("5.00").wallet
    values = {"amount": 95, "balance_after": 100, "idempotency_key": "opening:user:1", "business_no": "CRMEB-1"}
    bill = Bill.objects.create(wallet=wallet, bill_type=bill_type, **values)
    corrupt(wallet, balance=100)
    assert (list(findings()), named_by(check)) == ([check], [bill])
