from decimal import Decimal
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.core.checks import run_checks
from django.db import transaction

from apps.accounts.models import WeChatIdentity
from apps.payments import drivers
from apps.payments.checks import provider_settings
from apps.payments.models import Payment
from apps.wallets.models import Wallet
from tests.factories import BuyerFactory, fund
from tests.helpers import Api, assert_consistent, by, everything, fresh, refused, run_jobs
from tests.payments import tabs
from tests.payments.fixtures import open_cashier, pay_online
from tests.payments.gateway import wechat
from tests.payments.gateway.books import key

pytestmark = pytest.mark.django_db
ONLINE = ["wechat_h5", "wechat_qr", "alipay_wap", "alipay_qr"]


def offered(buyer):
    return [entry["method"] for entry in Api(buyer).get("payment-methods").json()]


def test_the_balance_pays_at_once():
    buyer = fund(tabs.owing("19.90"), "20.00")
    payment = tabs.start("balance", buyer)
    assert (payment.status, payment.accepted, payment.bill.amount) == ("succeeded", True, Decimal("-19.90"))
    assert Wallet.objects.get(user=buyer).balance == Decimal("0.10")
    with refused("TAB_CLOSED"):
        tabs.start("balance", buyer)
    assert_consistent()


def test_a_short_balance_leaves_nothing_behind():
    buyer = fund(tabs.owing("19.90"), "19.89")
    before = everything()
    with refused("INSUFFICIENT_BALANCE"):
        tabs.start("balance", buyer)
    assert everything() == before


def test_nothing_due_needs_no_provider_and_no_bill(gateway):
    payment = tabs.start("wechat_qr", tabs.owing("0.00"))
    assert (payment.method, payment.status, payment.bill, gateway.wechat.calls) == ("free", "succeeded", None, [])
    assert_consistent()


def test_tests_start_without_a_provider_or_its_address(settings):
    assert (drivers.online_drivers(), settings.WECHAT_PAY_URL, settings.ALIPAY_URL) == ({}, "", "")


@pytest.mark.parametrize("method", [*ONLINE, "wechat_mini", "free", "cheque"])
def test_without_credentials_only_the_balance_is_offered(method):
    buyer = tabs.owing()
    assert offered(buyer) == ["balance"]
    with refused("METHOD_NOT_OFFERED"):
        tabs.start(method, buyer)


def test_what_is_offered_follows_credentials_and_contracts(gateway, settings):
    buyer = BuyerFactory()
    assert (offered(buyer), provider_settings()) == (["balance", *ONLINE], [])
    settings.ALIPAY = {**settings.ALIPAY, "SELLER_ID": ""}
    settings.PAYMENT_METHODS = ["wechat_qr", "alipay_qr"]
    assert offered(buyer) == ["balance", "wechat_qr"]
    assert "alipay is not offered. Set ALIPAY_SELLER_ID." in [problem.msg for problem in run_checks()]


@pytest.mark.parametrize("content", ["", "not a key"])
def test_a_bad_key_is_named_at_start_up(gateway, settings, tmp_path, content):
    (tmp_path / "key").write_text(content)
    settings.WECHAT_PAY = {**settings.WECHAT_PAY, "PUBLIC_KEY_FILE": str(tmp_path / "key")}
    settings.PAYMENT_METHODS = ["wechat"]
    assert [problem.id for problem in provider_settings()] == ["payments.E001", "payments.E002"]


def test_alipay_keys_may_be_saved_as_its_console_shows_them(gateway, settings, tmp_path):
    for name, pem in (("PRIVATE", key("merchant").private_pem), ("PUBLIC", key("alipay").public_pem)):
        (tmp_path / name).write_bytes(b"".join(pem.splitlines()[1:-1]) + b"\r\n")
        settings.ALIPAY = {**settings.ALIPAY, f"{name}_KEY_FILE": str(tmp_path / name)}
    assert pay_online(gateway, tabs.start("alipay_qr")).accepted


@pytest.mark.parametrize("method", ONLINE)
def test_each_method_takes_the_exact_amount(gateway, method):
    payment = pay_online(gateway, tabs.start(method, tabs.owing("1234.57")))
    trade = gateway.of(payment).trades[payment.payment_no]
    assert (trade.amount, trade.request["notify_url"]) == (
        Decimal("1234.57"),
        f"http://testserver/api/v1/payment-callbacks/{payment.provider}",
    )
    assert (payment.status, payment.accepted, payment.transaction_id) == ("succeeded", True, trade.id)
    assert payment.paid_at == trade.at.replace(microsecond=0)
    assert_consistent()


def test_the_mini_program_gets_signed_arguments_if_the_buyer_signed_in_there(gateway):
    buyer = tabs.owing()
    assert "wechat_mini" not in offered(buyer)
    WeChatIdentity.objects.create(user=buyer, openid="o1-buyer")
    payment = tabs.start("wechat_mini", buyer)
    given = Api(buyer).post(f"payments/{payment.pk}/launch").json()["mini_program"]
    signed = f"{wechat.APP_ID}\n{given['timeStamp']}\n{given['nonceStr']}\n{given['package']}\n"
    key("merchant").verify(signed, given["paySign"])
    assert gateway.wechat.trades[payment.payment_no].request["payer"] == {"openid": "o1-buyer"}


@pytest.mark.parametrize(("method", "name"), [("wechat_h5", "redirect_url"), ("alipay_wap", "return_url")])
def test_mobile_web_comes_back_to_the_shop(gateway, settings, method, name):
    settings.PAYMENT_RETURN_URL = "http://testserver/paid?from=cashier"
    payment = tabs.start(method)
    link = Api(payment.user).post(f"payments/{payment.pk}/launch").json()["redirect_url"]
    assert dict(parse_qsl(urlsplit(link).query))[name] == settings.PAYMENT_RETURN_URL


def test_starting_again_gives_the_same_payment_and_another_method_replaces_it(gateway):
    first = open_cashier(gateway, tabs.start("wechat_qr"))
    assert tabs.start("wechat_qr", first.user) == first
    second = tabs.start("alipay_qr", first.user)
    assert Api(first.user).post(f"payments/{first.pk}/launch").json()["code"] == "PAYMENT_CLOSED"
    run_jobs()
    assert (fresh(first).status, gateway.wechat.trades[first.payment_no].state) == ("closed", "closed")
    assert fresh(second).status == "pending"


def test_switching_methods_has_a_limit(gateway):
    buyer = tabs.owing()
    for method in ["wechat_qr", "alipay_qr"] * 5:
        tabs.start(method, buyer)
    with refused("TOO_MANY_PAYMENTS"):
        tabs.start("wechat_qr", buyer)
    assert tabs.start("balance", fund(buyer, "19.90")).accepted


def test_a_driver_refuses_every_call_inside_a_transaction(gateway, provider, method):
    payment = pay_online(gateway, tabs.start(method))
    refund, driver, ctx = tabs.refund(payment, "1.00"), drivers.driver_for(payment), by(None)
    provider.calls.clear()
    for call, *arguments in (
        (driver.create, ctx, payment),
        (driver.query, payment),
        (driver.close, payment),
        (driver.refund, ctx, refund),
        (driver.query_refund, refund),
        (driver.daily_bill, ctx.now.date()),
    ):
        with transaction.atomic(), pytest.raises(RuntimeError, match="inside a transaction"):
            call(*arguments)
    assert provider.calls == []


def test_a_top_up_from_start_to_finish(gateway, provider, method):
    buyer = BuyerFactory()
    api = Api(buyer)
    top_up = api.post("wallet/top-ups", {"amount": "88.80", "method": method}, key="once").json()
    assert api.post("wallet/top-ups", {"amount": "88.80", "method": method}, key="once").json() == top_up
    path = f"payments/{top_up['payment']['id']}"
    assert Api(BuyerFactory()).post(f"{path}/launch").status_code == 404
    assert api.post(f"{path}/launch").json()["qr_image"].startswith("data:image/png;base64,")
    provider.pay(Payment.objects.get())
    assert api.post(f"{path}/check").json()["status"] == "succeeded"
    assert (api.get("wallet").json()["balance"], tabs.events("top_up.credited")) == ("88.80", 1)
    assert api.get(f"wallet/top-ups/{top_up['id']}").json()["status"] == "succeeded"
    assert api.post(f"{path}/launch").json()["code"] == "ILLEGAL_STATE"
    assert_consistent()


@pytest.mark.parametrize(
    ("amount", "method"),
    [*((amount, "wechat_qr") for amount in ("0", "0.001", "-1", "NaN", "1e30", "50000.01")), ("1", "balance")],
)
def test_a_bad_top_up_writes_nothing(gateway, amount, method):
    api = Api(BuyerFactory())
    before = everything()
    assert api.post("wallet/top-ups", {"amount": amount, "method": method}).json()["code"] == "INVALID_INPUT"
    assert everything() == before


def test_a_top_up_that_would_overflow_the_balance_is_sent_back(gateway):
    buyer = fund(BuyerFactory(), "999999999999.99")
    Api(buyer).post("wallet/top-ups", {"amount": "0.01", "method": "wechat_qr"})
    payment = pay_online(gateway, Payment.objects.get())
    run_jobs()
    assert (payment.accepted, payment.refunds.get().status) == (False, "succeeded")
    assert_consistent()
