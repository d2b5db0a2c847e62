"""The demo, and no other database, has a play provider and play SMS."""

import pytest
from django.test import Client

from apps.accounts.models import User
from apps.catalog.models import Sku
from apps.core.demo_clock import DemoClock
from apps.notifications.models import NotificationLog
from apps.payments import commands, drivers
from apps.payments.models import Payment, Refund
from tests.cloud.cycle import ADDRESS
from tests.helpers import Api, by, fresh, refused, run_jobs
from tests.orders import shop
from tests.payments.fixtures import gateway  # noqa: F401

PHONE = {"phone": "13900139000"}


@pytest.fixture
def cashier():
    """The play provider's page, for a newcomer's first order."""
    code = Api().post("auth/sms-codes", PHONE).json()["play_code"]
    api = Api(User.objects.get(pk=Api().post("auth/sms", {**PHONE, "code": code}).json()["user"]["id"]))
    lines = shop.lines({Sku.objects.get(product__name="石磨面粉"): 1})
    group = api.post("group-orders", {"lines": lines, "address": ADDRESS}).json()
    _balance, wechat, _alipay = api.get("payment-methods", {"for": "browser"}).json()
    assert wechat["name"] == "WeChat Pay (demo, no real money)"
    payment = api.post(f"group-orders/{group['id']}/pay", {"method": wechat["method"]}).json()["payment"]
    return api.post(f"payments/{payment['id']}/launch").json()["redirect_url"]


def test_a_newcomer_pays_with_play_money_and_gets_it_back(cashier):
    payment = Payment.objects.latest("pk")
    assert ("不会扣真钱" in Client().get(cashier).text, fresh(payment).status) == (True, "pending")
    assert {Client().post(cashier).url for _tap in range(2)} == {f"/shop/cashier/{payment.pk}/"}
    request = shop.refund(fresh(payment).group_order.orders.get())
    run_jobs()
    assert fresh(request).refund.status == "succeeded"


@pytest.mark.parametrize("reason", ["another database", "production", "a real SMS account", "a real payment account"])
def test_play_ends_where_anything_is_real(cashier, settings, request, reason):
    if reason == "another database":
        DemoClock.objects.update(has_play_services=False)
    if reason == "a real payment account":
        request.getfixturevalue("gateway")
    settings.PRODUCTION = reason == "production"
    settings.SMS = {**settings.SMS, "KEY_SECRET": "real" if "SMS" in reason else ""}
    assert (Client().post(cashier).status_code, Api().get("auth/ways").json()["sms"]) == (404, False)
    assert not [driver for driver in drivers.online_drivers().values() if driver.is_play]


def test_the_demo_has_sent_urgent_messages_by_play_sms():
    assert NotificationLog.objects.filter(channel="sms", status="succeeded", template_code="ledger.posted").exists()


def test_demo_rows_never_reach_a_provider_that_is_configured_later(gateway, time):  # noqa: F811
    refund = commands.retry_refund(by(None), Refund.objects.get(status="manual_required"))
    with refused("PROVIDER_UNAVAILABLE"):
        commands.ask_provider(by(None), Payment.objects.get(status="unresolved"))
    time.advance(days=2)
    assert (fresh(refund).attempt_count, gateway.wechat.calls, gateway.alipay.calls) == (1, [], [])
