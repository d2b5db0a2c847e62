from decimal import Decimal

import pytest

from apps.cloud.settlement import commands as settlement
from apps.wallets import commands as wallets
from apps.wallets.commands import payouts
from apps.wallets.models import Recovery
from tests.cloud import cycle
from tests.cloud.cycle import balance, root
from tests.cloud.payables import books
from tests.cloud.payables.books import adjust, earned, second
from tests.factories import SkuFactory, fund, funded_buyer, superuser
from tests.helpers import Api, assert_consistent, by, fresh, refused, run_jobs, signed_in
from tests.notifications.letters import inbox
from tests.wallets.money import BANK, withdraw

pytestmark = pytest.mark.django_db


@pytest.fixture
def debit(time):
    """A reversal of 20.00 meets a balance of 5.00. Each further unit resold pays 10.00."""
    row = cycle.resell(time, cycle.consigning_batch(time, [4]), 2, 10).ledger_rows.get()
    withdraw(row.user, balance(row.user) - 5)
    adjust(row, "duplicate")
    return row.corrections.get()


def test_it_takes_nothing_and_holds_the_account_back(time, debit):
    buyer = debit.user
    assert debit.posting_status == "recovery_pending"
    assert Api(buyer).get("wallet").json().items() >= {"balance": "5.00", "owed": "20.00"}.items()
    with refused("RECOVERY_PENDING"):
        withdraw(buyer, 1)
    with refused("RECOVERY_PENDING"):
        cycle.paid(cycle.batch_on_sale(activity_unit_price=Decimal("1.00")), 1, buyer)
    held = cycle.resell(time, debit.batch, 1, 10).ledger_rows.latest("pk")
    assert (held.posting_status, balance(buyer)) == ("recovery_pending", 5)
    assert_consistent()

    fund(buyer, "4.99")
    run_jobs()
    assert balance(buyer) == Decimal("9.99")
    fund(buyer, "0.01")
    run_jobs()
    assert (balance(buyer), fresh(held).status, fresh(debit).status) == (0, "settled", "settled")
    assert Recovery.objects.get().status == "completed"
    assert [len(inbox(buyer, code)) for code in ("recovery.opened", "recovery.ended")] == [1, 1]
    assert_consistent()


def test_a_withdrawal_that_came_first_is_not_approved_and_its_rejection_covers_it(debit):
    withdrawal = debit.user.withdrawals.get()
    with refused("RECOVERY_PENDING"):
        wallets.approve_withdrawal(by(superuser("second")), withdrawal)
    wallets.reject_withdrawal(root(), withdrawal, reason="Owed")
    run_jobs()
    assert Recovery.objects.get().status == "completed"


@pytest.fixture
def approved_first(time):
    """A withdrawal of the whole balance is approved, and then 20.00 of it is to be taken back."""
    row = cycle.resell(time, cycle.consigning_batch(time, [4]), 2, 10).ledger_rows.get()
    withdrawal = wallets.approve_withdrawal(by(superuser("second")), withdraw(row.user, balance(row.user)))
    return withdrawal, lambda: adjust(row, "duplicate")


def test_a_withdrawal_that_was_approved_first_stays_out_of_payout_files(approved_first):
    held, take_back = approved_first
    take_back()
    with refused("NOTHING_TO_PAY"):
        wallets.export_payouts(root())
    other = wallets.approve_withdrawal(by(superuser("second")), withdraw(funded_buyer(), 7))
    page = signed_in(root().actor).get(f"/admin/wallets/payoutbatch/do/{wallets.export_payouts.code}/").text
    taken, left_out = page.split("These are left out")
    assert [number in taken for number in (other.withdrawal_no, held.withdrawal_no)] == [True, False]
    assert held.withdrawal_no in left_out
    assert list(wallets.export_payouts(root()).withdrawals.all()) == [other]
    fund(held.user, 20)
    run_jobs()
    assert list(wallets.export_payouts(root()).withdrawals.all()) == [held]
    assert_consistent()


def test_a_debt_that_opens_while_the_file_is_being_made_is_seen(approved_first, monkeypatch):
    held, take_back = approved_first
    check = payouts._owing_nothing

    def overtaken(ctx, rows):
        assert rows == [held]
        take_back()
        return check(ctx, rows)

    monkeypatch.setattr(payouts, "_owing_nothing", overtaken)
    with refused("NOTHING_TO_PAY"):
        wallets.export_payouts(root())
    assert fresh(held).status == "pending_payout"


def test_later_payouts_cover_it(time, debit):
    cycle.resell(time, debit.batch, 2, 10)
    assert (balance(debit.user), fresh(debit).status) == (5, "settled")
    withdraw(debit.user, 5)
    assert_consistent()


def test_a_frozen_payout_does_not_count_as_cover(time, debit):
    held = cycle.resell(time, debit.batch, 1, 10).ledger_rows.latest("pk")
    settlement.freeze_ledger_row(root(), held, reason="Checking")
    fund(debit.user, 5)
    run_jobs()
    assert (balance(debit.user), Recovery.objects.get().status) == (10, "recovery_pending")
    adjust(held, "void")
    assert fresh(held).posting.status == "void"
    fund(debit.user, 10)
    time.advance(minutes=2)
    assert (balance(debit.user), Recovery.objects.get().status) == (0, "completed")
    assert_consistent()


def test_a_second_person_writes_it_off_and_what_was_held_is_paid(time, debit):
    cycle.resell(time, debit.batch, 1, 10)
    recovery = Recovery.objects.get()
    with refused("ILLEGAL_STATE"):
        wallets.approve_write_off(second(), recovery)
    wallets.reject_write_off(second(), wallets.request_write_off(root(), recovery, reason="Small"), reason="Try again")
    wallets.request_write_off(root(), recovery, reason="Unreachable")
    with refused("SECOND_PERSON_REQUIRED"):
        wallets.approve_write_off(root(), recovery)
    wallets.approve_write_off(second(), recovery)
    run_jobs()
    assert (balance(debit.user), fresh(debit).status, fresh(debit).posting.status) == (15, "written_off", "void")
    assert_consistent()


@pytest.mark.parametrize("ending", ["covered", "written_off"])
def test_a_merchants_negative_statement_waits_too(time, ending):
    payable = books.settled_payable(time)
    wallet = payable.merchant.wallet
    wallets.approve_withdrawal(
        second(), wallets.request_merchant_withdrawal(root(), wallet, amount=Decimal(20), **BANK)
    )
    adjust(payable, "duplicate")
    time.advance(days=2)
    recovery = payable.merchant.recoveries.get()
    with refused("RECOVERY_PENDING"):
        wallets.request_merchant_withdrawal(root(), wallet, amount=Decimal(1), **BANK)
    with refused("NOTHING_TO_PAY"):
        wallets.export_payouts(root())

    def earn(units):
        sku = SkuFactory(stocked=units, product__merchant=payable.merchant)
        books.waiting_payable(time, units, supply=cycle.accepted_supply(units, sku))
        time.advance(days=9)

    earn(2)
    assert (earned(payable), payable.merchant.statements.filter(status="recovery_pending").count()) == (10, 2)
    assert_consistent()
    if ending == "covered":
        earn(2)
    else:
        wallets.approve_write_off(second(), wallets.request_write_off(root(), recovery, reason="Goodwill"))
        run_jobs()
    assert earned(payable) == {"covered": 4, "written_off": 22}[ending]
    assert not payable.merchant.statements.filter(status="recovery_pending").exists()
    assert_consistent()
