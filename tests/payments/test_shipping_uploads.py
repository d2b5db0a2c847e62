"""WeChat keeps a mini-program's money frozen until it hears how the goods went."""

from decimal import Decimal

import pytest

from apps.accounts.wechat import client
from apps.cloud.purchases.commands import choose_disposition
from apps.cloud.purchases.shipping.commands import pay_freight
from apps.orders.commands import pay_order, ship_order
from apps.payments import commands
from apps.payments.models import ShippingUpload
from tests.cloud import cycle, offers
from tests.factories import BuyerFactory, fund, staff
from tests.farm import rights
from tests.fulfillment.deliveries import send
from tests.fulfillment.flash import freight_order
from tests.helpers import assert_consistent, by, fresh, named_by, next_number, run_jobs, signed_in, submit
from tests.orders import shop
from tests.payments.fixtures import link, pay_online, set_up_wechat

pytestmark = pytest.mark.django_db


@pytest.fixture
def apps(settings, gateway):
    return set_up_wechat(settings, gateway)


@pytest.fixture
def buyer(apps):
    return link(fund(BuyerFactory(verified_phone="13800138000"), "100.00"), "alice")


@pytest.fixture
def pay(gateway):
    def in_the_mini_program(group):
        pay_order(by(group.user), group, method="wechat_mini")
        return pay_online(gateway, group.user.payments.latest("pk"))

    return in_the_mini_program


@pytest.fixture
def top_up(gateway, buyer):
    return pay_online(gateway, commands.start_top_up(by(buyer), amount=Decimal(5), method="wechat_mini").payment)


def uploaded(apps, payment):
    (only,) = apps.uploads[payment.transaction_id]
    return only["logistics_type"], [entry.get("express_company") for entry in only["shipping_list"]]


def ship(order, carrier):
    return ship_order(by(None), order, carrier=carrier, tracking_no=next_number())


def test_a_checkout_is_reported_once_when_every_merchant_has_shipped(apps, buyer, pay, time):
    group = shop.placed({shop.goods(): 1, shop.goods(): 1, shop.goods(): 1}, buyer)
    payment, (first, second, third) = pay(group), group.orders.all()
    ship(first, "顺丰"), ship(second, "韵达")
    time.advance(hours=1)
    assert (apps.is_frozen(payment), apps.calls) == (True, [])
    ship(third, "跨越速运")
    time.advance(minutes=15), time.advance(hours=1)
    assert uploaded(apps, payment) == (1, ["KYE", "YD", "SF"])
    assert (payment.shipping_upload.status, payment.shipping_upload.way) == ("succeeded", 1)
    assert_consistent()


def test_a_carrier_that_wechat_does_not_list_is_a_local_delivery(apps, buyer, pay):
    payment = pay(group := shop.placed({shop.goods(): 1}, buyer))
    ship(group.orders.get(), "农场自配送")
    run_jobs()
    assert uploaded(apps, payment) == (2, [None])


@pytest.mark.parametrize(("choice", "way"), [("pickup", 4), ("consign", 3)])
def test_a_flash_order_waits_for_its_buyers_choice(apps, buyer, pay, time, choice, way):
    purchase = cycle.ordered(offers.batch_with_choices(), 2, buyer)
    payment = pay(purchase.group_order)
    run_jobs()
    assert apps.is_frozen(payment)
    offers.awaiting_pickup(fresh(purchase)) if choice == "pickup" else choose_disposition(
        by(buyer), purchase, disposition=choice
    )
    time.advance(minutes=15)
    assert uploaded(apps, payment) == (way, [None])


def test_a_flash_order_and_its_freight_are_both_reported_with_the_parcel(apps, gateway, buyer, pay, time):
    purchase = cycle.ordered(offers.batch_with_choices(), 2, buyer)
    goods = pay(purchase.group_order)
    order = pay_freight(by(buyer), freight_order(fresh(purchase)), method="wechat_mini")
    freight = pay_online(gateway, order.payment)
    send(fresh(order).fulfillment, 1)
    run_jobs()
    assert apps.uploads == {}
    send(fresh(order).fulfillment)
    time.advance(minutes=15)
    assert uploaded(apps, goods) == uploaded(apps, freight) == (1, ["SF", "SF"])


def test_a_plot_and_a_top_up_have_no_parcel(apps, buyer, pay, top_up):
    plot = pay(rights.unpaid_right(rights.land_plan(), buyer).order.group_order)
    run_jobs()
    assert uploaded(apps, plot) == uploaded(apps, top_up) == (3, [None])


def test_nothing_is_reported_of_a_refunded_order_or_of_another_method(apps, gateway, buyer, pay):
    payment = pay(group := shop.placed({shop.goods(): 1}, buyer))
    shop.refund(group.orders.get())
    pay_online(gateway, commands.start_top_up(by(buyer), amount=Decimal(5), method="wechat_qr").payment)
    run_jobs()
    assert (apps.calls, list(ShippingUpload.objects.values_list("payment", "status"))) == (
        [],
        [(payment.pk, "not_needed")],
    )


def test_nor_of_a_mini_program_that_the_rule_does_not_apply_to(apps, top_up):
    apps.is_trade_managed = False
    run_jobs()
    assert (apps.uploads, top_up.shipping_upload.status) == ({}, "not_needed")


def test_a_lost_reply_does_not_use_up_the_one_correction(apps, top_up, time, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.3)
    apps.fail("order", 10060001), apps.fail("upload", "timeout")
    run_jobs(), time.advance(minutes=5), time.advance(minutes=5)
    assert (uploaded(apps, top_up), top_up.shipping_upload.status) == ((3, [None]), "succeeded")


def test_a_refusal_reaches_finance_who_can_try_again(apps, top_up, time):
    apps.fail("upload", 10060004)
    run_jobs(), time.advance(hours=1)
    finance = signed_in(staff("finance"))
    assert ("Shipments that WeChat was not told of" in finance.get("/admin/").text, apps.is_frozen(top_up)) == (
        True,
        True,
    )
    submit(finance, commands.retry_shipping_upload, top_up.shipping_upload)
    run_jobs()
    assert not apps.is_frozen(top_up)


def test_verify_finds_a_payment_that_would_never_be_reported(top_up):
    ShippingUpload.objects.update(next_attempt_at=None)
    assert named_by("open_money_is_being_chased") == [top_up.shipping_upload]
    ShippingUpload.objects.all().delete()
    assert named_by("mini_program_payments_are_reported") == [top_up]
