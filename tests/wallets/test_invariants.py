"""Each check names a row that was changed behind the commands' back."""

import pytest
from django.db.models import F

from apps.wallets import commands
from apps.wallets.models import Bill, MerchantBill, MerchantWallet, PayoutBatch, Withdrawal
from tests.factories import funded_buyer, staff
from tests.helpers import Corruption, assert_named, by
from tests.wallets.money import earning_merchant, withdraw
from tests.worlds import built_once

CORRUPTIONS = [
    Corruption("merchant_money_equals_its_bills", MerchantWallet, {"balance": F("balance") + 1}),
    Corruption("merchant_money_equals_its_bills", MerchantWallet, {"locked": F("locked") + 1}),
    Corruption("merchant_money_equals_its_bills", MerchantBill, {"locked_after": 1}),
    Corruption("withdrawals_match_their_bills", Withdrawal, {"amount": F("amount") + 1}),
    Corruption("withdrawals_match_their_bills", Withdrawal, {"status": "failed"}),
    Corruption("withdrawals_match_their_bills", Bill, {"bill_type": "withdrawal_return"}),
    Corruption("withdrawals_match_their_bills", MerchantBill, {"bill_type": "withdrawal"}),
    Corruption("payouts_are_reviewed_and_add_up", Withdrawal, {"reviewed_by": F("requested_by")}),
    Corruption("payouts_are_reviewed_and_add_up", Withdrawal, {"batch": None}),
    Corruption("payouts_are_reviewed_and_add_up", PayoutBatch, {"total_amount": F("total_amount") + 1}),
    Corruption("payouts_are_reviewed_and_add_up", PayoutBatch, {"status": "completed"}),
]


@pytest.fixture
@built_once
def payout(db):
    earning_merchant()
    finance = staff("finance")
    commands.approve_withdrawal(by(staff("reviewer")), withdraw(funded_buyer(), "10.00"))
    commands.export_payouts(by(finance))


@pytest.mark.parametrize("corruption", CORRUPTIONS, ids=str)
def test_a_corrupt_row_is_named(payout, corruption):
    assert_named(corruption)
