from decimal import Decimal

import pytest

from apps.payments import commands
from apps.payments.models import Discrepancy
from apps.wallets.models import Wallet
from tests.factories import fund, staff
from tests.helpers import Api, assert_consistent, by, everything, fresh, refused, run_jobs, signed_in, submit
from tests.payments import tabs
from tests.payments.fixtures import pay_online

pytestmark = pytest.mark.django_db
wechat_only = pytest.mark.parametrize("method", ["wechat_qr"])


@pytest.fixture
def payment(gateway, method):
    return pay_online(gateway, tabs.start(method, tabs.owing("10.00")))


@pytest.fixture
def stuck(provider, payment, time):
    provider.fail("refund", "NOT_ENOUGH", times=10)
    refund = tabs.refund(payment, "4.00")
    for _attempt in range(10):
        assert fresh(refund).status == "pending"
        time.advance(hours=1)
    return fresh(refund)


@pytest.fixture
def processing(provider, payment):
    provider.refund_state = "PROCESSING"
    refund = tabs.refund(payment, "4.00")
    run_jobs()
    assert (fresh(refund).status, tabs.events("tab.refunded")) == ("processing", 0)
    return refund


def test_the_balance_is_refunded_at_once_and_once_for_each_origin():
    payment = tabs.start("balance", fund(tabs.owing("10.00"), "10.00"))
    refund = tabs.refund(payment, "3.33", origin=7)
    assert tabs.refund(payment, "3.33", origin=7) == refund
    assert (refund.status, refund.bill.bill_type, tabs.events("tab.refunded")) == ("succeeded", "order_refund", 1)
    assert Wallet.objects.get(user=payment.user).balance == Decimal("3.33")
    assert_consistent()


def test_partial_refunds_go_back_through_the_provider_up_to_what_was_paid(provider, payment):
    amounts = ["3.33", "3.34", "3.33"]
    for amount in amounts:
        tabs.refund(payment, amount)
    with refused("REFUND_EXCEEDS_PAYMENT"):
        tabs.refund(payment, "0.01")
    run_jobs()
    assert [refund.amount for refund in provider.refunds.values()] == list(map(Decimal, amounts))
    shown = Api(payment.user).get(f"payments/{payment.pk}").json()
    assert (shown["refunded_amount"], {refund["status"] for refund in shown["refunds"]}) == ("10.00", {"succeeded"})
    assert (tabs.events("tab.refunded"), Wallet.objects.count()) == (3, 0)
    assert_consistent()


@wechat_only
@pytest.mark.parametrize("amount", ["0.001", "-1", "NaN", "1e30"])
def test_a_bad_amount_writes_nothing(payment, amount):
    before = everything()
    with refused("INVALID_AMOUNT"):
        tabs.refund(payment, amount)
    assert everything() == before


def test_what_is_unpaid_cannot_be_refunded(gateway):
    with refused("ILLEGAL_STATE"):
        tabs.refund(tabs.start("wechat_qr"), "1.00")


def test_a_refund_of_nothing_needs_no_provider(provider, payment):
    assert (tabs.refund(payment, "0.00").status, tabs.events("tab.refunded")) == ("succeeded", 1)
    run_jobs()
    assert provider.calls == ["create"]
    assert_consistent()


def test_a_refund_that_fails_and_then_succeeds_keeps_its_number(provider, payment, time):
    provider.fail("refund", "NOT_ENOUGH")
    refund = tabs.refund(payment, "4.00")
    run_jobs()
    assert (fresh(refund).status, fresh(refund).last_error[:10]) == ("pending", "NOT_ENOUGH")
    time.advance(minutes=1)
    assert (fresh(refund).status, list(provider.refunds)) == ("succeeded", [refund.refund_no])


def test_a_refund_whose_answer_was_lost_is_paid_once(provider, payment, settings, time):
    settings.PAYMENT_TIMEOUT = 1
    provider.fail("refund", "timeout")
    refund = tabs.refund(payment, "4.00")
    run_jobs()
    assert (fresh(refund).status, tabs.events("tab.refunded")) == ("pending", 0)
    settings.PAYMENT_TIMEOUT = 30
    time.advance(minutes=1)
    assert (fresh(refund).status, provider.calls.count("refund"), tabs.events("tab.refunded")) == ("succeeded", 1, 1)


def test_when_retries_run_out_a_person_can_start_them_again(provider, stuck, time):
    time.advance(hours=5)
    assert (stuck.status, provider.calls.count("refund")) == ("manual_required", 10)
    finance = signed_in(staff("finance"))
    assert "Refunds that need a person" in finance.get("/admin/").text
    submit(finance, commands.retry_refund, stuck)
    run_jobs()
    assert (fresh(stuck).status, list(provider.refunds)) == ("succeeded", [stuck.refund_no])
    assert_consistent()


def test_or_pay_the_buyer_another_way(provider, stuck):
    submit(signed_in(staff("finance")), commands.settle_refund_by_hand, stuck, reference="B-77", reason="Card closed")
    run_jobs()
    assert (fresh(stuck).status, provider.refunds, tabs.events("tab.refunded")) == ("succeeded", {}, 1)
    assert_consistent()


@wechat_only
def test_an_accepted_refund_is_asked_about_until_it_is_done(provider, processing, time):
    for _hour in range(12):
        time.advance(hours=1)
    assert fresh(processing).status == "processing"
    provider.refunds[processing.refund_no].state = "SUCCESS"
    time.advance(hours=1)
    assert (fresh(processing).status, provider.calls.count("refund")) == ("succeeded", 1)


@wechat_only
def test_one_that_takes_a_week_goes_to_a_person(processing, time):
    time.advance(days=7, minutes=1)
    assert fresh(processing).status == "manual_required"


@wechat_only
@pytest.mark.parametrize("order", [("ABNORMAL", "SUCCESS", "SUCCESS"), ("SUCCESS", "ABNORMAL", "CLOSED")])
def test_refund_callbacks_in_any_order_finish_it_once(provider, processing, order):
    assert [provider.notify_refund(processing, state).status_code for state in order] == [204] * 3
    assert (fresh(processing).status, tabs.events("tab.refunded")) == ("succeeded", 1)


@wechat_only
@pytest.mark.parametrize("change", [{"mchid": "1900000002"}, {"amount": {"refund": 399}}, {"out_refund_no": "RF0000"}])
def test_a_refund_callback_is_checked_too(provider, processing, change):
    assert provider.notify_refund(processing, "SUCCESS", **change).status_code == 400
    assert fresh(processing).status == "processing"


@wechat_only
def test_finance_hears_if_the_provider_pays_what_was_refunded_by_hand(provider, processing):
    provider.refunds[processing.refund_no].state = "ABNORMAL"
    provider.notify_refund(processing, "ABNORMAL")
    commands.settle_refund_by_hand(by(staff("finance")), processing, reference="B-78", reason="Card closed")
    run_jobs()
    assert not Discrepancy.objects.exists()
    provider.notify_refund(processing, "SUCCESS")
    assert (Discrepancy.objects.get().kind, tabs.events("tab.refunded")) == ("refunded_twice", 1)


@wechat_only
@pytest.mark.parametrize(
    ("state", "kind"), [("SUCCESS", "refunded_twice"), ("PROCESSING", "refunded_twice"), (None, "unchecked")]
)
def test_the_provider_is_asked_about_a_refund_by_hand_but_never_told_to_pay(provider, processing, state, kind):
    provider.notify_refund(processing, "ABNORMAL")
    provider.refunds[processing.refund_no].state = state
    provider.fail("query_refund", "SYSTEM_ERROR", times=0 if state else 1)
    commands.settle_refund_by_hand(by(staff("finance")), processing, reference="B-79", reason="Too slow")
    run_jobs()
    assert (Discrepancy.objects.get().kind, fresh(processing).status) == (kind, "succeeded")
    assert (provider.calls.count("refund"), tabs.events("tab.refunded")) == (1, 1)


@wechat_only
def test_an_abnormal_refund_can_be_retried_and_stays_with_finance_if_it_is_then_closed(provider, processing):
    finance = staff("finance")
    provider.notify_refund(processing, "ABNORMAL")
    assert commands.retry_refund(by(finance), processing).status == "pending"
    provider.notify_refund(processing, "ABNORMAL")
    provider.notify_refund(processing, "CLOSED")
    run_jobs()
    assert (fresh(processing).status, len(provider.refunds)) == ("manual_required", 1)
    provider.refund_state = "SUCCESS"
    commands.retry_refund(by(finance), processing)
    run_jobs()
    assert (fresh(processing).status, list(provider.refunds)[1]) == ("succeeded", f"{processing.refund_no}_1")
