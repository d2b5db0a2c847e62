"""Callbacks that never come, and providers that do not answer."""

from decimal import Decimal

import pytest

from apps.core import outside
from apps.payments import commands, drivers
from apps.payments.commands import start_top_up
from apps.payments.models import Discrepancy, OnlineTopUp
from tests.factories import BuyerFactory, staff
from tests.helpers import Api, assert_consistent, by, fresh, refused, run_jobs, signed_in, submit
from tests.payments import tabs
from tests.payments.fixtures import open_cashier
from tests.payments.gateway.books import key

pytestmark = pytest.mark.django_db
DOWN = "SYSTEM_ERROR"


@pytest.fixture
def payment(gateway, method):
    """Of a top-up, which lapses as an order does."""
    return start_top_up(by(BuyerFactory()), amount=Decimal("50.00"), method=method).payment


def statuses(payment):
    return fresh(payment).status, OnlineTopUp.objects.get().status


def test_the_job_finds_a_payment_whose_callback_was_lost(gateway, provider, payment, time):
    open_cashier(gateway, payment)
    time.advance(seconds=16)
    assert statuses(payment) == ("pending", "unpaid")
    provider.pay(payment)
    time.advance(minutes=2)
    assert statuses(payment) == ("succeeded", "succeeded")
    asked = len(provider.calls)
    time.advance(hours=1)
    assert len(provider.calls) == asked


def test_a_payment_made_at_the_last_second_is_found_before_the_lapse(gateway, provider, payment, time):
    provider.pay(open_cashier(gateway, payment))
    time.skip(minutes=16)
    with refused("PAYMENT_OPEN"):
        commands.lapse_top_up(by(None), OnlineTopUp.objects.get())
    run_jobs()
    assert statuses(payment) == ("succeeded", "succeeded")


def test_an_unpaid_one_is_closed_at_the_provider_and_a_failed_close_is_retried(gateway, provider, payment, time):
    open_cashier(gateway, payment)
    provider.fail("close", DOWN)
    time.advance(minutes=15)
    assert statuses(payment) == ("pending", "unpaid")
    time.advance(minutes=2)
    assert (statuses(payment), provider.trades[payment.payment_no].state) == (("closed", "cancelled"), "closed")
    assert_consistent()


def test_one_that_was_never_launched_closes_without_a_call(provider, payment, time):
    time.advance(minutes=15)
    assert (statuses(payment), provider.calls) == (("closed", "cancelled"), [])


def test_an_unscanned_alipay_code_is_watched_until_it_expires(gateway, time):
    payment = tabs.start("alipay_qr")
    commands.launch_payment(by(payment.user), payment)
    tabs.cancel(payment.user)
    time.advance(minutes=5)
    assert fresh(payment).status == "pending"
    time.advance(minutes=10)
    assert fresh(payment).status == "closed"


def test_a_timeout_leaves_the_outcome_to_be_found_later(provider, payment, settings, time):
    settings.PAYMENT_TIMEOUT = 0.5
    provider.fail("create", "timeout")
    reply = Api(payment.user).post(f"payments/{payment.pk}/launch")
    assert (reply.status_code, reply.json()["code"]) == (409, "PROVIDER_UNAVAILABLE")
    assert "timed out" in fresh(payment).last_error
    settings.PAYMENT_TIMEOUT = 30
    assert Api(payment.user).post(f"payments/{payment.pk}/launch").status_code == 200
    assert list(provider.trades) == [payment.payment_no]
    provider.pay(payment)
    time.advance(seconds=16)
    assert statuses(payment) == ("succeeded", "succeeded")


def test_without_an_answer_it_lapses_after_half_an_hour_and_later_money_goes_back(gateway, provider, payment, time):
    provider.pay(open_cashier(gateway, payment))
    provider.fail("query", DOWN, times=2)
    time.advance(minutes=44)
    assert statuses(payment) == ("pending", "unpaid")
    time.advance(minutes=1)
    assert statuses(payment) == ("pending", "cancelled")
    time.advance(hours=1)
    assert (statuses(payment), payment.refunds.get().status) == (("succeeded", "cancelled"), "succeeded")
    assert (Api(payment.user).get("wallet").json()["balance"], tabs.events("payment.returned")) == ("0.00", 1)
    assert_consistent()


def test_a_reply_with_a_wrong_signature_is_no_answer(gateway, provider, payment, time):
    provider.pay(open_cashier(gateway, payment))
    provider.signer = key("stranger")
    time.advance(minutes=1)
    assert (fresh(payment).status, bool(fresh(payment).last_error)) == ("pending", True)


def test_a_day_without_an_answer_hands_it_to_finance(gateway, provider, payment, time):
    provider.pay(open_cashier(gateway, payment))
    provider.fail("query", DOWN, times=2)
    provider.fail("bill", DOWN)
    time.advance(hours=25)
    assert fresh(payment).status == "unresolved"
    finance = signed_in(staff("finance"))
    assert DOWN in submit(finance, commands.ask_provider, payment).text
    assert submit(finance, commands.ask_provider, payment).status_code == 302
    assert (fresh(payment).status, payment.refunds.count()) == ("succeeded", 1)


def test_finance_can_close_one_that_the_provider_keeps_getting_wrong(gateway, provider, payment, time):
    provider.pay(open_cashier(gateway, payment)).amount += 1
    time.advance(hours=25)
    assert (fresh(payment).status, Discrepancy.objects.get().kind) == ("unresolved", "amount")
    commands.close_unresolved(by(staff("finance")), payment, reason="Refunded in the provider's console")
    assert statuses(payment) == ("closed", "cancelled")


def test_a_polling_client_does_not_flood_the_provider(gateway, provider, payment):
    open_cashier(gateway, payment)
    ctx = by(payment.user)
    for _poll in range(5):
        assert commands.check_payment(ctx, fresh(payment)).status == "pending"
    assert provider.calls.count("query") == 1


@pytest.mark.parametrize("method", ["alipay_qr"])
def test_a_payment_is_never_sent_to_another_merchant_account(gateway, provider, payment, settings, time):
    open_cashier(gateway, payment)
    settings.ALIPAY = {**settings.ALIPAY, "SELLER_ID": "2088000000000002"}
    time.advance(days=3)
    assert (provider.calls, "no credentials" in fresh(payment).last_error) == (["create"], True)


def test_a_check_that_is_open_is_not_made_again_however_long_it_takes(gateway, provider, payment, time, monkeypatch):
    payment, driver = open_cashier(gateway, payment), drivers.driver_for(payment)
    query = driver.query

    def slow_query(asked):
        monkeypatch.setattr(driver, "query", query)
        time.skip(seconds=7)
        assert Api(payment.user).post(f"payments/{payment.pk}/check").json()["status"] == "pending"
        return query(asked)

    monkeypatch.setattr(driver, "query", slow_query)
    provider.pay(payment)
    ctx = by(payment.user)
    checked = commands.check_payment(ctx, payment)
    assert (checked.status, checked.checked_at, provider.calls.count("query")) == ("succeeded", ctx.now, 1)


def test_after_two_timeouts_a_provider_is_left_alone_for_a_while(gateway, provider, payment, settings, time):
    provider.pay(open_cashier(gateway, payment))
    settings.PAYMENT_TIMEOUT = 0.1
    provider.fail("query", "timeout", times=2)
    api = Api(payment.user)
    for _poll in range(5):
        time.skip(seconds=4)
        assert api.post(f"payments/{payment.pk}/check").json()["status"] == "pending"
    assert api.post(f"payments/{payment.pk}/launch").json()["code"] == "PROVIDER_UNAVAILABLE"
    assert fresh(payment).check_count == 2
    settings.PAYMENT_TIMEOUT = 30
    time.advance(minutes=2)
    assert statuses(payment) == ("pending", "unpaid")
    outside.forget_outages()
    time.advance(minutes=2)
    assert statuses(payment) == ("succeeded", "succeeded")
