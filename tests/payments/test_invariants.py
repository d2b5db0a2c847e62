"""Each check names a row that was changed behind the commands' back."""

from decimal import Decimal

import pytest
from django.db.models import F

from apps.payments.commands import start_top_up
from apps.payments.models import DailyBill, OnlineTopUp, Payment, Refund
from apps.wallets.models import Bill
from tests.factories import BuyerFactory, fund
from tests.helpers import Corruption, assert_named, by
from tests.payments import tabs
from tests.payments.fixtures import pay_online

CORRUPTIONS = [
    Corruption("refunds_never_exceed_payments", Refund, {"amount": 20}, named="payment"),
    Corruption("refunds_never_exceed_payments", Payment, {"status": "closed"}),
    Corruption("money_is_accepted_once_or_returned", Payment, {"accepted": False}),
    Corruption("money_is_accepted_once_or_returned", Payment, {"status": "pending"}),
    Corruption("payments_have_their_proof", Payment, {"amount": F("amount") + 1}),
    Corruption("payments_have_their_proof", Payment, {"provider": "wechat", "bill": None}),
    Corruption("payments_have_their_proof", Bill, {"bill_type": "order_payment"}),
    Corruption("refunds_have_their_proof", Refund, {"amount": F("amount") + 1}),
    Corruption("refunds_have_their_proof", Refund, {"bill": None}),
    Corruption("refunds_have_their_proof", Bill, {"bill_type": "order_refund"}),
    Corruption("online_top_ups_are_paid_and_billed", OnlineTopUp, {"amount": F("amount") + 1}),
    Corruption("online_top_ups_are_paid_and_billed", OnlineTopUp, {"status": "cancelled"}),
    Corruption("open_money_is_being_chased", DailyBill, {"next_attempt_at": None}),
    Corruption("open_money_is_being_chased", Refund, {"status": "pending"}),
]


@pytest.mark.parametrize("corruption", CORRUPTIONS, ids=str)
def test_a_corrupt_row_is_named(db, gateway, corruption):
    tabs.refund(tabs.start("balance", fund(tabs.owing("10.00"), "10.00")), "4.00")
    pay_online(gateway, start_top_up(by(BuyerFactory()), amount=Decimal(50), method="wechat_qr").payment)
    assert_named(corruption)
