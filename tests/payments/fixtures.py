"""For any test that pays online: import `gateway`, and finish a started payment with `pay_online`."""

import atexit
from functools import cache

import pytest
import requests
from django.conf import settings as django_settings

from apps.core import clock
from apps.payments.commands import launch_payment
from tests.helpers import by, fresh
from tests.payments.gateway import Gateway, alipay, sms, wechat
from tests.payments.gateway.books import BEIJING, key
from tests.payments.gateway.wechat_apps import SECRETS


@cache
def running_gateway():
    started = Gateway()
    atexit.register(started.stop)
    return started


def key_file(owner, part):
    path = django_settings.FENGCANG_HOME / f"{owner}-{part}.pem"
    path.write_bytes(getattr(key(owner), f"{part}_pem"))
    return str(path)


@pytest.fixture
def loopback(monkeypatch):
    """The stand-ins, with none of them configured."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = running_gateway()
    server.reset()
    yield server
    assert server.complaints == []


def set_up_wechat(settings, server, *, mini_program=True, service_account=True):
    settings.WECHAT_API_URL = settings.WECHAT_OPEN_URL = server.url
    if mini_program:
        settings.WECHAT_APP_ID, settings.WECHAT_APP_SECRET = wechat.APP_ID, SECRETS[wechat.APP_ID]
    if service_account:
        settings.WECHAT_SERVICE_APP_ID = wechat.SERVICE_APP_ID
        settings.WECHAT_SERVICE_APP_SECRET = SECRETS[wechat.SERVICE_APP_ID]
    return server.apps


def set_up_sms(settings, server, provider="tencent"):
    settings.SMS_ALIYUN_URL = settings.SMS_TENCENT_URL = server.url
    settings.SMS = {name: provider if name == "PROVIDER" else getattr(sms, name) for name in settings.SMS}
    return server.sms


def link(user, person, kind="mini_program"):
    app_id = wechat.APP_ID if kind == "mini_program" else wechat.SERVICE_APP_ID
    user.wechat_identities.create(kind=kind, app_id=app_id, openid=wechat.openid(app_id, person))
    return user


@pytest.fixture
def gateway(settings, loopback):
    """Both payment providers, configured."""
    server = loopback
    settings.PUBLIC_URL = "http://testserver"
    settings.PAYMENT_TIMEOUT = 30
    settings.WECHAT_PAY_URL, settings.ALIPAY_URL = server.url, f"{server.url}/gateway.do"
    settings.WECHAT_APP_ID = wechat.APP_ID
    settings.WECHAT_PAY = {
        "MCH_ID": wechat.MCH_ID,
        "CERT_SERIAL": wechat.CERT_SERIAL,
        "PRIVATE_KEY_FILE": key_file("merchant", "private"),
        "API_V3_KEY": wechat.API_V3_KEY,
        "PUBLIC_KEY_ID": wechat.KEY_ID,
        "PUBLIC_KEY_FILE": key_file("wechat", "public"),
    }
    settings.ALIPAY = {
        **settings.ALIPAY,
        "APP_ID": alipay.APP_ID,
        "SELLER_ID": alipay.SELLER_ID,
        "PRIVATE_KEY_FILE": key_file("merchant", "private"),
        "PUBLIC_KEY_FILE": key_file("alipay", "public"),
    }
    return server


def open_cashier(gateway, payment):
    """Launch a payment, and bring the buyer as far as the provider's own page."""
    gateway.of(payment).now = clock.now().astimezone(BEIJING)
    cashier = launch_payment(by(payment.user, ip="127.0.0.1"), payment)
    if payment.method == "alipay_wap":
        requests.get(cashier.redirect_url, timeout=30).raise_for_status()
    elif payment.method == "alipay_qr":
        gateway.alipay.trades[payment.payment_no].state = "waiting"
    return fresh(payment)


def pay_online(gateway, payment):
    open_cashier(gateway, payment)
    gateway.of(payment).pay(payment)
    assert gateway.of(payment).notify(payment).status_code in (200, 204)
    return fresh(payment)
