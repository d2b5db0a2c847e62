"""Accounts that use certificates in place of public keys."""

import pytest

from apps.payments import drivers
from apps.payments.checks import provider_settings
from tests.helpers import fresh, run_jobs
from tests.payments import tabs
from tests.payments.fixtures import key_file, open_cashier, pay_online

pytestmark = pytest.mark.django_db
CURRENT, NEXT, EXPIRED = ("platform", 365), ("alipay", 900), ("platform", -1)


@pytest.fixture(autouse=True)
def new_drivers():
    """A driver remembers the certificates that it has fetched."""
    drivers._build.cache_clear()
    yield
    drivers._build.cache_clear()


@pytest.fixture
def older_account(gateway, settings):
    gateway.wechat.has_public_key, gateway.wechat.certificates = False, [CURRENT]
    settings.WECHAT_PAY |= {"PUBLIC_KEY_ID": "", "PUBLIC_KEY_FILE": ""}
    return gateway.wechat


def paid_unheard(gateway):
    payment = open_cashier(gateway, tabs.start("wechat_qr"))
    gateway.wechat.pay(payment)
    return payment


def test_an_older_wechat_account_pays_and_refunds_with_one_download(gateway, older_account):
    assert (provider_settings(), older_account.calls) == ([], [])
    refund = tabs.refund(pay_online(gateway, tabs.start("wechat_qr")), "1.00")
    run_jobs()
    assert (fresh(refund).status, older_account.calls.count("certificates")) == ("succeeded", 1)


def test_a_renewed_certificate_is_fetched(gateway, older_account):
    payment = paid_unheard(gateway)
    older_account.certificates = [NEXT, CURRENT]
    drivers.load("wechat").keys.next_download = 0  # A minute later.
    assert older_account.notify(payment).status_code == 204


def test_during_the_switch_either_kind_of_signature_counts(gateway):
    gateway.wechat.certificates = [CURRENT]
    for signing in ({}, {"certified": CURRENT}):
        payment = paid_unheard(gateway)
        assert (gateway.wechat.notify(payment, **signing).status_code, fresh(payment).accepted) == (204, True)


def test_a_strangers_or_an_expired_certificate_is_refused_without_a_download_for_each(gateway):
    gateway.wechat.certificates = [EXPIRED]
    payment = paid_unheard(gateway)
    for certified in (("stranger", 365), EXPIRED) * 2:
        assert gateway.wechat.notify(payment, certified=certified).status_code == 400
    assert (fresh(payment).status, gateway.wechat.calls.count("certificates")) == ("pending", 1)


def test_half_of_a_public_key_is_named(gateway, settings):
    settings.WECHAT_PAY["PUBLIC_KEY_FILE"] = ""
    assert [warning.msg for warning in provider_settings()] == [
        "wechat is not offered. Set WECHAT_PAY_PUBLIC_KEY_FILE."
    ]


@pytest.mark.parametrize("method", ["alipay_qr", "alipay_wap"])
def test_alipays_certificate_mode(gateway, settings, method):
    gateway.alipay.has_certificates = True
    files = {"APP_CERT_FILE": "merchant", "CERT_FILE": "alipay", "ROOT_CERT_FILE": "platform"}
    settings.ALIPAY |= {name: key_file(owner, "certificate") for name, owner in files.items()} | {"PUBLIC_KEY_FILE": ""}
    refund = tabs.refund(pay_online(gateway, tabs.start(method)), "1.00")
    run_jobs()
    assert (fresh(refund).status, provider_settings()) == ("succeeded", [])
    settings.ALIPAY["ROOT_CERT_FILE"] = key_file("alipay", "public")
    assert [error.id for error in provider_settings()] == ["payments.E001"]
