from django.test import Client

from apps.payments import commands, drivers
from apps.payments.models import Payment, Refund
from tests.helpers import by, fresh, refused
from tests.payments.fixtures import gateway  # noqa: F401


def test_the_demo_s_stand_in_is_gone_once_it_has_played():
    assert drivers.online_drivers() == {}
    assert drivers.offered_methods(Payment.objects.first().user) == ["balance"]
    assert Client().post("/api/v1/payment-callbacks/wechat").status_code == 404


def test_demo_rows_never_reach_a_provider_that_is_configured_later(gateway, time):  # noqa: F811
    refund = commands.retry_refund(by(None), Refund.objects.get(status="manual_required"))
    with refused("PROVIDER_UNAVAILABLE"):
        commands.ask_provider(by(None), Payment.objects.get(status="unresolved"))
    time.advance(days=2)
    assert (fresh(refund).attempt_count, gateway.wechat.calls, gateway.alipay.calls) == (1, [], [])
