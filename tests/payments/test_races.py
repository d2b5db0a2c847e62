from decimal import Decimal
from functools import partial

import pytest

from apps.payments import commands
from apps.payments.models import Payment, Refund
from apps.wallets.models import Wallet
from tests.factories import BuyerFactory
from tests.helpers import assert_consistent, by, fresh, race
from tests.payments import tabs
from tests.payments.fixtures import open_cashier, pay_online

pytestmark = [pytest.mark.mariadb, pytest.mark.django_db(transaction=True)]


def test_callbacks_the_status_query_and_the_job_together_pay_once(gateway):
    for method in ["wechat_qr", "alipay_qr"] * 3:
        buyer = BuyerFactory()
        payment = open_cashier(gateway, commands.start_top_up(by(buyer), amount=Decimal(50), method=method).payment)
        provider = gateway.of(payment)
        provider.pay(payment)
        *replies, checked, _chased = race(
            [
                *[partial(provider.notify, payment)] * 3,
                partial(commands.check_payment, by(buyer), payment),
                partial(commands.chase_payment, by(None), payment),
            ]
        )
        assert ({reply.status_code // 100 for reply in replies}, checked.status) == ({2}, "succeeded")
        assert Wallet.objects.get(user=buyer).balance == 50
    assert (tabs.events("top_up.credited"), Refund.objects.count()) == (6, 0)
    assert_consistent()


def test_of_two_payments_made_at_once_one_counts_and_one_goes_back(gateway):
    first = open_cashier(gateway, tabs.start("wechat_qr"))
    payments = [first, open_cashier(gateway, tabs.start("alipay_qr", first.user))]
    for payment in payments:
        gateway.of(payment).pay(payment)
    race([partial(gateway.of(payment).notify, payment) for payment in payments])
    assert Refund.objects.get().payment == Payment.objects.get(accepted=False)
    assert_consistent()


def test_refunds_at_once_never_exceed_the_payment_and_each_is_paid_once(gateway):
    payment = pay_online(gateway, tabs.start("wechat_qr", tabs.owing("10.00")))
    results = race([partial(tabs.refund, payment, "3.00")] * 6)
    assert (results.count("REFUND_EXCEEDS_PAYMENT"), fresh(payment).refunded_amount) == (3, 9)
    race([partial(commands.send_refund, by(None), refund) for refund in Refund.objects.all() for _worker in range(2)])
    assert (len(gateway.wechat.refunds), tabs.events("tab.refunded")) == (3, 3)
    assert_consistent()
