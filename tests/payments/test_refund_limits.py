"""Refunds that a provider will not pay: too late, too many, or closed."""

from datetime import timedelta
from decimal import Decimal

import pytest

from apps.payments import commands
from apps.payments.drivers import wechat
from apps.payments.models import DailyBill, Discrepancy, Refund
from tests.factories import BuyerFactory
from tests.helpers import Api, assert_consistent, by, fresh, run_jobs
from tests.notifications.letters import inbox
from tests.orders import shop
from tests.payments import tabs
from tests.payments.fixtures import pay_online

pytestmark = pytest.mark.django_db


def wallet(user):
    shown = Api(user).get("wallet").json()
    return shown["balance"], shown["withdrawable"]


def a_year_later(gateway, time):
    DailyBill.objects.all().delete()  # Or each of the year's would be fetched.
    time.skip(days=365)
    for provider in (gateway.wechat, gateway.alipay):
        provider.now += timedelta(days=365)


def topped_up(gateway, method="wechat_qr"):
    return pay_online(gateway, commands.start_top_up(by(BuyerFactory()), amount=Decimal(10), method=method).payment)


def test_after_a_year_it_goes_to_the_balance_at_the_first_try(gateway, provider, method, time):
    payment = pay_online(gateway, tabs.start(method))
    a_year_later(gateway, time)
    refund = tabs.refund(payment, "4.00")
    run_jobs()
    assert (fresh(refund).status, provider.refunds, wallet(payment.user)) == ("succeeded", {}, ("4.00", "4.00"))
    assert Api(payment.user).get(f"payments/{payment.pk}").json()["refunds"][0]["was_diverted"]
    assert (tabs.events("tab.refunded"), len(inbox(payment.user, "refund.sent_to_balance"))) == (1, 1)
    assert_consistent()


def test_an_orders_buyer_is_told_where_the_money_is_and_nothing_else(gateway):
    group = shop.placed({shop.goods(): 1})
    Api(group.user).post(f"group-orders/{group.pk}/pay", {"method": "wechat_qr"})
    pay_online(gateway, group.user.payments.get())
    gateway.wechat.fail("refund", "USER_ACCOUNT_ABNORMAL")
    shop.refund(group.orders.get())
    run_jobs()
    told = [message.template_code for message in inbox(group.user) if "refund" in message.template_code]
    assert (told, Refund.objects.get().was_diverted) == (["refund.sent_to_balance"], True)
    assert_consistent()


def test_an_attempt_that_went_through_unheard_is_not_paid_again_to_the_balance(gateway, settings, time):
    payment = pay_online(gateway, tabs.start("wechat_qr"))
    settings.PAYMENT_TIMEOUT = 0.5
    gateway.wechat.fail("refund", "timeout")
    refund = tabs.refund(payment, "4.00")
    run_jobs()
    settings.PAYMENT_TIMEOUT = 30
    a_year_later(gateway, time)
    run_jobs()
    assert (fresh(refund).status, wallet(payment.user)) == ("succeeded", ("0.00", "0.00"))


def test_the_fifty_first_goes_to_the_balance(gateway):
    payment = pay_online(gateway, tabs.start("wechat_qr"))
    for _refund in range(51):
        tabs.refund(payment, "0.10")
    run_jobs()
    assert (gateway.wechat.calls.count("refund"), wallet(payment.user)) == (50, ("0.10", "0.10"))
    assert not Refund.objects.exclude(status="succeeded")


def test_an_old_top_up_becomes_withdrawable(gateway, method, time):
    buyer = topped_up(gateway, method).user
    a_year_later(gateway, time)
    commands.return_top_ups(by(buyer), amount=Decimal(4))
    run_jobs()
    assert wallet(buyer) == ("10.00", "4.00")
    assert_consistent()


def test_but_using_up_its_refunds_does_not_make_it_so(gateway, monkeypatch):
    monkeypatch.setattr(wechat, "MAX_REFUNDS", 1)
    buyer = topped_up(gateway).user
    for amount in ("0.01", "9.99"):
        commands.return_top_ups(by(buyer), amount=Decimal(amount))
    run_jobs()
    assert (wallet(buyer), Refund.objects.latest("pk").status) == (("0.00", "0.00"), "manual_required")


@pytest.fixture
def closed_once(gateway):
    gateway.wechat.refund_state = "PROCESSING"
    refund = tabs.refund(pay_online(gateway, tabs.start("wechat_qr")), "4.00")
    run_jobs()
    gateway.wechat.refunds[refund.refund_no].state, gateway.wechat.refund_state = "CLOSED", "SUCCESS"
    return refund


@pytest.mark.parametrize("callbacks", [(), ("CLOSED", "CLOSED", "PROCESSING")])
def test_a_closed_one_is_sent_under_a_new_number_and_the_bill_agrees(gateway, closed_once, callbacks, time):
    for state in callbacks:
        assert gateway.wechat.notify_refund(closed_once, state).status_code == 204
    time.advance(minutes=5), time.advance(days=2)
    paid = {number: refund.state for number, refund in gateway.wechat.refunds.items()}
    assert paid == {closed_once.refund_no: "CLOSED", f"{closed_once.refund_no}_1": "SUCCESS"}
    assert (fresh(closed_once).status, tabs.events("tab.refunded"), Discrepancy.objects.count()) == ("succeeded", 1, 0)
    assert_consistent()


def test_money_under_the_closed_number_too_reaches_finance(gateway, closed_once, time):
    time.advance(minutes=5), time.advance(minutes=5)
    gateway.wechat.notify_refund(closed_once, "SUCCESS")
    assert (Discrepancy.objects.get().kind, tabs.events("tab.refunded")) == ("refunded_twice", 1)


def test_after_three_closed_numbers_it_goes_to_the_balance(gateway, closed_once, time):
    gateway.wechat.refund_state = "CLOSED"
    for _round in range(4):
        time.advance(minutes=5)
    assert (len(gateway.wechat.refunds), wallet(closed_once.payment.user)) == (3, ("4.00", "4.00"))
    time.advance(days=2)
    assert not Discrepancy.objects.exists()
    assert_consistent()
