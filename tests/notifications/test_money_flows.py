from decimal import Decimal

import pytest

from apps.payments.commands import start_top_up
from apps.payments.models import Payment
from apps.wallets import commands as wallets
from tests.catalog.goods import merchant_user
from tests.factories import BuyerFactory, MerchantFactory, funded_buyer, staff
from tests.helpers import agreed, by, run_jobs
from tests.notifications.letters import inbox
from tests.payments.fixtures import gateway, open_cashier, pay_online  # noqa: F401
from tests.wallets.money import BANK, earning_merchant, withdraw


def test_a_buyer_hears_that_a_withdrawal_was_paid_and_then_that_it_bounced(db):
    buyer, clerk = funded_buyer(), staff("finance")
    withdrawal = wallets.approve_withdrawal(by(staff("reviewer")), withdraw(buyer, "80.00"))
    wallets.export_payouts(by(clerk))
    wallets.record_paid(by(clerk), withdrawal, reference="T1")
    agreed(wallets.record_bounced, by(clerk), withdrawal, reason="Account closed")
    run_jobs()
    _top_up, paid, returned = inbox(buyer)
    assert (paid.template_code, "¥80.00" in paid.body) == ("withdrawal.paid", True)
    assert "Account closed" in returned.body
    assert BANK["account_no"] not in paid.body + returned.body


def test_a_merchants_staff_hear_of_its_withdrawal(db):
    wallet = earning_merchant()
    owner, stranger = merchant_user(wallet.merchant), merchant_user(MerchantFactory())
    withdrawal = wallets.request_merchant_withdrawal(by(owner), wallet, amount=Decimal(50), **BANK)
    wallets.reject_withdrawal(by(staff("reviewer")), withdrawal, reason="Wrong name")
    run_jobs()
    assert ([message.template_code for message in inbox(owner)], inbox(stranger)) == (["withdrawal.returned"], [])


def online_top_up():
    start_top_up(by(BuyerFactory()), amount=Decimal("19.90"), method="wechat_qr")
    return Payment.objects.get()


@pytest.mark.django_db(transaction=True)
def test_an_online_top_up_is_announced(gateway):  # noqa: F811
    payment = pay_online(gateway, online_top_up())
    run_jobs()
    assert "¥19.90" in inbox(payment.user, "top_up.credited")[0].body


@pytest.mark.django_db(transaction=True)
def test_a_buyer_is_told_when_late_money_goes_back(gateway, time):  # noqa: F811
    payment = online_top_up()
    gateway.wechat.pay(open_cashier(gateway, payment))
    gateway.wechat.fail("query", "SYSTEM_ERROR", times=2)
    time.advance(minutes=44), time.advance(minutes=1), time.advance(hours=1)
    [message] = inbox(payment.user)
    assert message.template_code == "payment.returned"
    assert ("¥19.90" in message.body, payment.source_no in message.body) == (True, True)
