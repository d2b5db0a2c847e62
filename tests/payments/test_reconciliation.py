from datetime import datetime, timedelta
from decimal import Decimal

import pytest

from apps.core import clock
from apps.payments import commands
from apps.payments.drivers import bills
from apps.payments.drivers.base import ProviderError
from apps.payments.models import DailyBill, Discrepancy
from tests.factories import staff
from tests.helpers import assert_consistent, by, fresh, run_jobs, signed_in, submit
from tests.payments import tabs
from tests.payments.fixtures import open_cashier, pay_online
from tests.payments.gateway.books import BEIJING, Entry


@pytest.fixture(autouse=True)
def at_noon(time):
    now = clock.now().astimezone(BEIJING)
    time.skip(seconds=(now.replace(hour=12, minute=0) - now).total_seconds())


@pytest.fixture
def traded(gateway, provider, method):
    payments = [pay_online(gateway, tabs.start(method, tabs.owing(amount))) for amount in ("19.90", "1200.00")]
    refund = tabs.refund(payments[0], "5.05")
    run_jobs()
    return [*payments, refund]


def first_bill():
    return DailyBill.objects.earliest("day")


def differences():
    return set(Discrepancy.objects.values_list("number", "kind", "our_amount", "their_amount"))


def test_a_days_bill_is_read_the_next_morning_and_quiet_days_follow(provider, traded, time):
    time.advance(hours=22)
    assert "bill" not in provider.calls
    time.advance(hours=1)
    bill = first_bill()
    assert (bill.status, bill.line_count) == ("matched", 3)
    assert (bill.paid_amount, bill.refunded_amount) == (Decimal("1219.90"), Decimal("5.05"))
    assert bill.fee_amount == Decimal("0.06")  # Two charged, one given back.
    time.advance(days=2)
    assert list(DailyBill.objects.order_by("day").values_list("status", flat=True)) == ["matched"] * 3 + ["pending"]
    assert differences() == set()


def test_differences_in_both_directions_reach_finance_once(provider, traded, time):
    small, large, refund = traded
    provider.trades[small.payment_no].amount = Decimal("19.09")
    del provider.trades[large.payment_no], provider.refunds[refund.refund_no]
    provider.trades["ELSEWHERE"] = Entry("ELSEWHERE", Decimal(7), "paid", {}, provider.now)
    provider.refunds["CONSOLE"] = Entry("CONSOLE", Decimal(2), "SUCCESS", {"out_trade_no": ""}, provider.now)
    time.advance(days=1)
    finance = signed_in(staff("finance"))
    submit(finance, commands.reconcile_again, first_bill())
    assert first_bill().status == "pending"
    run_jobs()
    assert (first_bill().status, first_bill().difference_count, Discrepancy.objects.count()) == ("disputed", 5, 5)
    assert differences() == {
        (small.payment_no, "amount", Decimal("19.90"), Decimal("19.09")),
        (large.payment_no, "not_in_bill", Decimal(1200), None),
        (refund.refund_no, "not_in_bill", Decimal("5.05"), None),
        ("ELSEWHERE", "not_ours", None, Decimal(7)),
        ("CONSOLE", "not_ours", None, Decimal(2)),
    }
    assert "Payment differences to look into" in finance.get("/admin/").text
    submit(finance, commands.explain_discrepancy, Discrepancy.objects.get(number="CONSOLE"), reason="Goodwill")
    assert Discrepancy.objects.filter(status="unresolved").count() == 4


@pytest.mark.parametrize("provider_answers", [True, False])
def test_money_known_only_from_the_bill_is_recorded_or_else_flagged(gateway, provider, method, time, provider_answers):
    payment = open_cashier(gateway, tabs.start(method))
    tabs.cancel(payment.user)
    run_jobs()
    provider.trades[payment.payment_no].state = "waiting"
    provider.pay(payment)
    provider.fail("query", "SYSTEM_ERROR", times=0 if provider_answers else 1)
    time.advance(days=1)
    if provider_answers:
        assert (fresh(payment).status, payment.refunds.get().status, differences()) == ("succeeded", "succeeded", set())
    else:
        assert differences() == {(payment.payment_no, "not_recorded", payment.amount, payment.amount)}
    assert_consistent()


def test_a_payment_at_midnight_belongs_to_the_day_just_begun(gateway, provider, method, time):
    midnight = datetime.combine(clock.now().astimezone(BEIJING) + timedelta(days=1), datetime.min.time(), BEIJING)
    for moment in (midnight - timedelta(seconds=1), midnight):
        payment = open_cashier(gateway, tabs.start(method))
        provider.now = provider.trades[payment.payment_no].offered_at = moment
        provider.pay(payment)
        provider.notify(payment)
    time.advance(days=2)
    assert list(DailyBill.objects.order_by("day").values_list("status", "line_count")[:2]) == [("matched", 1)] * 2


@pytest.mark.parametrize("method", ["wechat_qr"])
def test_a_bill_that_fails_its_hash_is_retried_and_then_left_to_finance(provider, traded, time):
    provider.alter_bill = True
    time.skip(hours=22)
    for _attempt in range(12):
        assert first_bill().status == "pending"
        time.advance(hours=1)
    assert (first_bill().status, first_bill().last_error) == ("failed", "The bill does not match its hash.")
    assert (DailyBill.objects.count(), differences()) == (2, set())
    provider.alter_bill = False
    commands.reconcile_again(by(staff("finance")), first_bill())
    run_jobs()
    assert first_bill().status == "matched"


def test_an_odd_line_is_one_difference_and_the_rest_of_the_bill_counts(provider, traded, time):
    small = traded[0]
    del provider.trades[small.payment_no]
    provider.odd_lines = [f"`{small.payment_no},`橙子,`cut short", "a,b,c,d,e,NaN,,"]
    time.advance(days=1)
    assert (first_bill().status, first_bill().paid_amount, first_bill().difference_count) == ("disputed", 1200, 2)
    ours, strange = Discrepancy.objects.filter(kind="unreadable").order_by("pk")
    assert (ours.payment, ours.their_amount, strange.bill_line) == (small, None, "a,b,c,d,e,NaN,,")


@pytest.mark.parametrize("read", [bills.read_wechat, bills.read_alipay])
def test_a_bill_in_another_layout_fails_as_a_whole(read):
    with pytest.raises(ProviderError, match="no column"):
        read("时间,金额\n1,2\n")
