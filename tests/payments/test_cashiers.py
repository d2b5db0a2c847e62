"""What each browser is offered, and the providers' rules for opening a payment."""

from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
import requests

from apps.core import clock
from apps.payments.models import Payment
from tests.factories import fund
from tests.helpers import Api, assert_consistent, fresh, run_jobs
from tests.payments import tabs
from tests.payments.fixtures import link, pay_online, set_up_wechat
from tests.payments.gateway.books import BEIJING
from tests.payments.gateway.wechat import APP_ID, SERVICE_APP_ID

pytestmark = pytest.mark.django_db
ANDROID = "Mozilla/5.0 (Linux; Android 14) Chrome/130.0 Mobile Safari/537.36"


@pytest.fixture
def apps(settings, gateway):
    return set_up_wechat(settings, gateway)


def launch(payment, address="127.0.0.1", **body):
    return Api(payment.user).post(f"payments/{payment.pk}/launch", body, REMOTE_ADDR=address).json()


def offered(agent):
    found = Api(tabs.owing()).get("payment-methods", {"for": "browser"}, HTTP_USER_AGENT=agent).json()
    return {row["name"]: row["method"] for row in found if row["method"] != "balance"}


@pytest.mark.parametrize(
    ("agent", "methods"),
    [
        (f"{ANDROID} MicroMessenger/8.0.50", {"WeChat Pay": "wechat_jsapi"}),
        (f"{ANDROID} MicroMessenger/8.0.50 miniProgram/wx01", {}),
        (f"{ANDROID} AlipayClient/10.6", {"Alipay": "alipay_wap"}),
        (ANDROID, {"WeChat Pay": "wechat_h5", "Alipay": "alipay_wap"}),
        ("Mozilla/5.0 (Windows NT 10.0) Chrome/130.0", {"WeChat Pay": "wechat_qr", "Alipay": "alipay_qr"}),
    ],
)
def test_a_browser_is_offered_only_what_can_finish_there(apps, agent, methods):
    assert offered(agent) == methods


def test_and_only_what_the_install_has(gateway, settings):
    settings.PAYMENT_METHODS = ["wechat_jsapi", "wechat_qr", "alipay_qr"]
    assert (offered(f"{ANDROID} MicroMessenger/8.0.50"), offered(ANDROID)) == ({}, {"Alipay": "alipay_qr"})


def test_inside_wechat_it_is_paid_under_the_service_accounts_app_id(apps, gateway):
    payment = tabs.start("wechat_jsapi", link(link(tabs.owing(), "alice"), "alice", "service_account"))
    assert (launch(payment)["jsapi"]["appId"], fresh(payment).payer) == (SERVICE_APP_ID, "o2-alice")
    gateway.wechat.pay(payment)
    assert gateway.wechat.notify(payment, app=APP_ID).status_code == 400
    assert (gateway.wechat.notify(payment).status_code, fresh(payment).accepted) == (204, True)
    assert_consistent()


def test_a_service_account_alone_is_enough(apps, gateway, settings):
    settings.WECHAT_APP_ID = ""
    assert pay_online(gateway, tabs.start("wechat_qr")).app_id == SERVICE_APP_ID


def test_whoever_holds_the_phone_pays_but_only_on_wechats_word(apps):
    payment = tabs.start("wechat_jsapi")
    assert {launch(payment, payer=ticket)["code"] for ticket in ("", "o2-bob", "o2-bob:forged")} == {"PAYER_UNKNOWN"}
    assert fresh(payment).launched_at is None
    ticket = Api(payment.user).post("me/wechat-payer", {"code": apps.web_code("bob")}).json()["payer"]
    assert (bool(launch(payment, payer=ticket)["jsapi"]), fresh(payment).payer) == (True, "o2-bob")


def test_a_relaunch_sends_the_same_terms_or_takes_a_new_number(gateway):
    payment = tabs.start("wechat_h5")
    assert [launch(payment, "10.0.0.1")["expires_in"] for _try in range(2)] == [300, 300]
    assert launch(payment, "10.0.0.2")["code"] == "PAYMENT_CLOSED"
    again = tabs.start("wechat_h5", payment.user)
    assert (again != payment, bool(launch(again, "10.0.0.2")["redirect_url"])) == (True, True)
    run_jobs()
    assert (fresh(payment).status, gateway.wechat.trades[payment.payment_no].state) == ("closed", "closed")


@pytest.mark.parametrize("setting", ["", "http://testserver/shop/", "http://testserver/own/"])
def test_a_provider_returns_to_the_payments_own_address_unless_another_page_is_set(gateway, settings, client, setting):
    settings.PAYMENT_RETURN_URL = setting
    for method, name in (("wechat_h5", "redirect_url"), ("alipay_wap", "return_url")):
        payment = tabs.start(method)
        (back,) = parse_qs(urlsplit(launch(payment)["redirect_url"]).query)[name]
        assert back == setting if "own" in setting else client.get(f"{back}?a=1").url == f"/shop/#/cashier/{payment.pk}"


def test_only_the_shop_tells_other_sites_its_origin(client):
    policies = [client.get(page)["Referrer-Policy"] for page in ("/shop/", "/admin/login/")]
    assert policies == ["strict-origin-when-cross-origin", "same-origin"]


def test_alipay_is_not_opened_in_the_last_minute(gateway, time):
    early, late = tabs.start("alipay_wap"), tabs.start("alipay_qr")
    time.skip(seconds=15 * 60 - 80)
    gateway.alipay.now = clock.now().astimezone(BEIJING)
    assert requests.get(launch(early)["redirect_url"], timeout=30).ok
    time.skip(seconds=30)
    assert (launch(late)["code"], fresh(late).launched_at) == ("TOO_LITTLE_TIME", None)


def test_a_code_says_when_it_has_to_be_fetched_again(gateway, provider, method):
    payment = tabs.start(method)
    Payment.objects.update(expires_at=clock.now() + timedelta(hours=5), close_at=clock.now() + timedelta(hours=5))
    provider.now += timedelta(seconds=launch(payment)["expires_in"])
    with pytest.raises(AssertionError, match="expired"):
        provider.pay(payment)
    launch(payment)
    assert provider.pay(payment).state == "paid"


def test_the_product_of_alipays_contract_is_sent(gateway, settings):
    gateway.alipay.qr_product = "QR_CODE_OFFLINE"
    assert launch(tabs.start("alipay_qr"))["code"] == "PROVIDER_UNAVAILABLE"
    settings.ALIPAY["QR_PRODUCT"] = "QR_CODE_OFFLINE"
    assert pay_online(gateway, tabs.start("alipay_qr")).accepted


def test_what_was_paid_from_the_balance_is_not_launched():
    payment = tabs.start("balance", fund(tabs.owing("1.00"), "1.00"))
    assert (launch(payment)["code"], fresh(payment).last_error) == ("ILLEGAL_STATE", "")
