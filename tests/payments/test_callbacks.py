from decimal import Decimal

import pytest
from django.test import Client

from apps.payments.models import Discrepancy, Refund
from tests.factories import fund
from tests.helpers import assert_consistent, everything, fresh, run_jobs
from tests.payments import tabs
from tests.payments.fixtures import open_cashier, pay_online
from tests.payments.gateway.books import key

pytestmark = pytest.mark.django_db
TWO_DAYS = 48 * 3600


@pytest.fixture
def paid(gateway, provider, method):
    """The buyer has paid, and we have not heard."""
    payment = open_cashier(gateway, tabs.start(method))
    provider.pay(payment)
    return payment


def is_thanks(reply):
    return (reply.status_code, reply.content) in [(204, b""), (200, b"success")]


def is_refusal(reply):
    return reply.status_code == 400 and (reply.content == b"fail" or reply.json()["code"] == "FAIL")


def test_a_duplicate_is_thanked_and_changes_nothing(provider, paid):
    assert is_thanks(provider.notify(paid))
    before = everything()
    assert is_thanks(provider.notify(paid))
    assert (everything(), fresh(paid).accepted, tabs.events("tab.paid")) == (before, True, 1)


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda: {"signer": key("stranger")}, id="forged"),
        pytest.param(lambda: {"age": TWO_DAYS}, id="stale"),
        pytest.param(lambda: {"age": -600}, id="from the future"),
        pytest.param(lambda: {"merchant": "1900000002"}, id="another merchant"),
        pytest.param(lambda: {"app": "another"}, id="another app"),
    ],
)
def test_an_untrustworthy_callback_writes_nothing(provider, paid, change):
    before = everything()
    assert is_refusal(provider.notify(paid, **change()))
    assert everything() == before
    assert is_thanks(provider.notify(paid))


@pytest.mark.parametrize("method", ["wechat_qr"])
def test_wechat_allows_five_minutes_and_refuses_an_unknown_serial(provider, paid):
    assert is_refusal(provider.notify(paid, age=301))
    assert is_refusal(provider.notify(paid, serial="0A1B2C"))
    assert is_thanks(provider.notify(paid, age=200))


@pytest.mark.parametrize("body", [b"", b"{}", b"sign=a", b"\xff\xfe", b"a=1&" * 1000])
def test_rubbish_is_refused(provider, body):
    assert is_refusal(provider.post(body, "application/octet-stream"))


def test_only_a_configured_provider_has_a_callback():
    for name in ("wechat", "alipay", "balance"):
        assert Client().post(f"/api/v1/payment-callbacks/{name}").status_code == 404


@pytest.mark.parametrize("amount", ["0.01", "19.89", "19.91"])
def test_a_wrong_amount_pays_nothing_and_goes_to_finance_once(provider, paid, amount):
    assert is_refusal(provider.notify(paid, amount=amount))
    assert is_refusal(provider.notify(paid, amount=amount))
    difference = Discrepancy.objects.get()
    assert (difference.kind, difference.our_amount, difference.their_amount) == ("amount", paid.amount, Decimal(amount))
    assert (fresh(paid).status, tabs.events("tab.paid")) == ("pending", 0)


def test_an_unknown_number_goes_to_finance(provider, paid):
    assert is_refusal(provider.notify(paid, number="PY000000UNKNOWN"))
    assert (Discrepancy.objects.get().kind, fresh(paid).status) == ("not_ours", "pending")


def test_one_provider_cannot_pay_for_the_other(gateway, provider, paid, method):
    other = open_cashier(gateway, tabs.start("alipay_qr" if method == "wechat_qr" else "wechat_qr"))
    assert is_refusal(provider.notify(paid, number=other.payment_no))
    assert fresh(other).status == "pending"


def test_one_transaction_pays_one_payment_and_one_payment_has_one_transaction(gateway, provider, paid, method):
    other = pay_online(gateway, tabs.start(method))
    assert is_refusal(provider.notify(paid, transaction=other.transaction_id))
    assert is_refusal(provider.notify(other, transaction="999"))
    assert (fresh(paid).status, fresh(other).transaction_id) == ("pending", other.transaction_id)
    assert list(Discrepancy.objects.values_list("kind", flat=True)) == ["transaction"] * 2


@pytest.mark.parametrize("method", ["alipay_qr"])
@pytest.mark.parametrize(
    "order",
    [
        ("TRADE_SUCCESS", "WAIT_BUYER_PAY", "TRADE_CLOSED"),
        ("TRADE_CLOSED", "TRADE_SUCCESS", "WAIT_BUYER_PAY"),
        ("WAIT_BUYER_PAY", "TRADE_FINISHED", "TRADE_SUCCESS"),
    ],
)
def test_callbacks_in_any_order_pay_once(provider, paid, order):
    assert all(is_thanks(provider.notify(paid, state=state)) for state in order)
    assert (fresh(paid).status, tabs.events("tab.paid")) == ("succeeded", 1)
    assert_consistent()


@pytest.mark.parametrize("what_happened", ["cancelled", "paid by balance"])
def test_money_that_is_no_longer_wanted_is_recorded_and_refunded_in_full(provider, paid, what_happened):
    tabs.cancel(paid.user) if what_happened == "cancelled" else tabs.start("balance", fund(paid.user, "19.90"))
    state = fresh(paid.user).name
    assert is_thanks(provider.notify(paid))
    assert is_thanks(provider.notify(paid))
    assert (fresh(paid).status, fresh(paid).accepted, tabs.events("payment.returned")) == ("succeeded", False, 0)
    run_jobs()
    assert (Refund.objects.get().status, fresh(paid.user).name) == ("succeeded", state)
    assert [refund.amount for refund in provider.refunds.values()] == [Decimal("19.90")]
    assert (tabs.events("payment.returned"), tabs.events("tab.refunded")) == (1, 0)
    assert_consistent()


@pytest.mark.parametrize("method", ["wechat_qr"])
def test_a_replaced_payment_that_was_made_in_time_counts_and_closes_its_replacement(gateway, provider, paid):
    replacement = open_cashier(gateway, tabs.start("alipay_qr", paid.user))
    run_jobs()
    assert (fresh(paid).accepted, fresh(replacement).status) == (True, "closed")
