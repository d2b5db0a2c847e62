"""Money that came from a card goes back to that card."""

from decimal import Decimal
from functools import partial
from importlib import import_module

import pytest
from django.apps import apps

from apps.core import clock
from apps.demo.play_provider import for_a_story
from apps.payments import commands
from apps.payments.models import Refund
from apps.wallets.models import Bill, Wallet
from tests.factories import funded_buyer
from tests.guards import unguarded
from tests.helpers import Api, assert_consistent, by, corrupt, named_by, race, refused, run_jobs
from tests.orders import shop
from tests.wallets.money import withdraw

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def buyer():
    """With 100.00 by bank transfer, and then 30.00 and 50.00 online."""
    with for_a_story() as providers:
        buyer = funded_buyer("100.00")
        for amount in (30, 50):
            payment = commands.start_top_up(by(buyer), amount=Decimal(amount), method="alipay_qr").payment
            commands.launch_payment(by(buyer), payment)
            report = providers["alipay"].book(payment.payment_no, payment.amount, clock.now())
            commands.take_payment_callback(by(None), payment, report=report)
        yield buyer


def parts(buyer):
    wallet = Api(buyer).get("wallet").json()
    return wallet["withdrawable"], wallet["online_balance"]


def test_online_top_ups_are_spent_first_and_never_withdrawn(buyer):
    with refused("NOT_WITHDRAWABLE"):
        withdraw(buyer, "100.01")
    order = shop.paid({shop.goods(): 9}, buyer)
    assert parts(buyer) == ("90.00", "0.00")
    shop.refund(order, 5)
    assert parts(buyer) == ("90.00", "50.00"), "a refund makes nothing withdrawable"
    shop.refund(order)
    withdraw(buyer, "100.00")
    assert parts(buyer) == ("0.00", "80.00")
    assert_consistent()

    kept = list(Bill.objects.order_by("pk").values_list("online_change", flat=True))
    with unguarded():
        Bill._base_manager.update(online_change=0), Wallet.objects.update(online_balance=0)
        migrated = apps.get_model("wallets", "Bill")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(migrated, "require_mutable", lambda columns: None)  # A migration's models have no guard.
            import_module("apps.payments.migrations.0002_unspent_online_top_ups").replay_bills(apps, None)
    assert list(Bill.objects.order_by("pk").values_list("online_change", flat=True)) == kept
    assert parts(buyer) == ("0.00", "80.00")


def test_what_is_unspent_goes_back_to_its_payments_newest_first(buyer):
    api = Api(buyer)
    assert api.post("wallet/top-up-returns", {"amount": "80.01"}).json()["code"] == "INSUFFICIENT_BALANCE"
    assert [api.post("wallet/top-up-returns", {"amount": "60"}, key="k").status_code for _tap in range(2)] == [201, 201]
    run_jobs()
    refunds = Refund.objects.order_by("pk").values_list("payment__amount", "amount", "status")
    assert list(refunds) == [(50, 50, "succeeded"), (30, 10, "succeeded")]
    assert parts(buyer) == ("100.00", "20.00")
    assert_consistent()
    corrupt(stray := Refund.objects.latest("pk"), origin_id=0)
    assert stray in named_by("online_top_ups_are_paid_and_billed")


@pytest.mark.mariadb
def test_returns_that_race_send_back_no_more_than_is_unspent(buyer):
    results = race([partial(commands.return_top_ups, by(buyer), amount=Decimal(30))] * 4)
    assert (results.count("INSUFFICIENT_BALANCE"), parts(buyer)) == (2, ("100.00", "20.00"))
    assert_consistent()
