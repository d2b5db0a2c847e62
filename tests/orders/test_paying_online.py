"""Every kind of order against the providers' SDKs and a loopback gateway."""

from decimal import Decimal
from functools import partial

import pytest

from apps.core.commands import Context
from apps.core.models import OutboxEvent
from apps.notifications.models import Message
from apps.orders import commands
from apps.payments.commands import check_payment
from apps.payments.models import Payment
from apps.wallets.models import Bill, MerchantBill
from tests.cloud import cycle
from tests.factories import BuyerFactory, fund
from tests.helpers import Api, assert_consistent, by, fresh, race, refused, run_jobs
from tests.orders import shop
from tests.payments.fixtures import open_cashier, pay_online


@pytest.fixture(params=["normal", "resale", "flash"])
def group(request, time):
    """Unpaid, of a buyer with no balance."""
    if request.param == "flash":
        return cycle.ordered(cycle.batch_on_sale(), 2, BuyerFactory()).group_order
    sku = shop.goods() if request.param == "normal" else cycle.consigning_batch(time, [5]).resale_sku
    return shop.placed({sku: 2}, BuyerFactory())


def start(group, method="wechat_qr"):
    reply = Api(group.user).post(f"group-orders/{group.pk}/pay", {"method": method}).json()
    assert (reply["status"], reply["payment"]["status"]) == ("unpaid", "pending")
    return Payment.objects.get(pk=reply["payment"]["id"])


def test_the_callback_pays_it_and_no_wallet_is_touched(gateway, group):
    payment = pay_online(gateway, start(group, "alipay_qr"))
    shown = Api(group.user).get(f"group-orders/{group.pk}").json()
    assert (shown["status"], shown["pay_method"], shown["payment"]["id"]) == ("paid", "alipay_qr", payment.pk)
    assert not Bill.objects.filter(wallet__user=group.user).exists()
    assert_consistent()


def test_the_provider_is_asked_before_it_lapses(gateway, group, time):
    gateway.wechat.pay(open_cashier(gateway, start(group)))
    time.skip(minutes=16)
    with refused("PAYMENT_OPEN"):
        commands.lapse_order(Context(), group)
    run_jobs()
    assert fresh(group).status == "paid"
    assert_consistent()


def test_money_after_the_lapse_goes_back_in_full_and_the_buyer_is_told(gateway, group, time):
    payment = open_cashier(gateway, start(group))
    gateway.wechat.pay(payment)
    gateway.wechat.fail("query", "SYSTEM_ERROR", times=2)
    time.advance(minutes=44)
    assert fresh(group).status == "unpaid"
    time.advance(minutes=1)
    assert fresh(group).status == "cancelled"
    time.advance(hours=1)
    assert (fresh(group).status, group.orders.get().status) == ("cancelled", "cancelled")
    assert [refund.amount for refund in gateway.wechat.refunds.values()] == [group.pay_amount]
    assert Message.objects.filter(receiver=group.user, template_code="payment.returned").count() == 1
    assert not MerchantBill.objects.exists()
    assert_consistent()


@pytest.mark.parametrize(("other", "status"), [(commands.cancel_order, "cancelled"), (commands.pay_order, "paid")])
def test_money_for_an_order_cancelled_or_paid_meanwhile_goes_back(gateway, time, other, status):
    group = shop.placed({shop.goods(): 1}, fund(BuyerFactory(), "10.00"))
    payment = open_cashier(gateway, start(group))
    gateway.wechat.pay(payment)
    other(by(group.user), group)
    gateway.wechat.notify(payment)
    run_jobs()
    assert (fresh(group).status, payment.refunds.get().status, fresh(payment).refunded_amount) == (
        status,
        "succeeded",
        10,
    )
    assert_consistent()


def test_a_refund_goes_back_through_the_provider_and_is_final_while_it_is_retried(gateway, time):
    group = shop.placed({shop.goods(): 3}, BuyerFactory())
    pay_online(gateway, start(group))
    order = commands.confirm_receipt(by(group.user), shop.ship(group.orders.get()))
    gateway.wechat.fail("refund", "NOT_ENOUGH")
    request = shop.refund(order, 1)
    run_jobs()
    assert (fresh(request).status, shop.money(order)) == ("refunding", ("20.00", "0.00"))
    assert_consistent()
    time.advance(hours=1)
    assert (fresh(request).status, Bill.objects.count()) == ("succeeded", 0)
    assert [refund.amount for refund in gateway.wechat.refunds.values()] == [Decimal("10.00")]
    assert Message.objects.filter(receiver=group.user, template_code="after_sale.refunded").count() == 1
    assert_consistent()


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_the_callback_and_the_clients_query_pay_it_once(gateway):
    group = shop.placed({shop.goods(): 1}, BuyerFactory())
    payment = open_cashier(gateway, start(group))
    gateway.wechat.pay(payment)
    race([partial(gateway.wechat.notify, payment), partial(check_payment, by(group.user), payment)] * 3)
    assert (fresh(group).status, payment.refunds.count()) == ("paid", 0)
    assert MerchantBill.objects.count() == OutboxEvent.objects.filter(event_type="order.paid").count() == 1
    assert_consistent()
