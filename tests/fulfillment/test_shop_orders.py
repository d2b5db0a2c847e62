"""Shop and resale orders leave through fulfillments, and follow their parcels."""

from decimal import Decimal

import pytest

from apps.catalog.commands import adjust_stock
from apps.catalog.models import StockFlow
from apps.core.defaults import BusinessDefaults
from apps.core.scopes.filter import scoped
from apps.fulfillment import commands
from apps.fulfillment.models import Fulfillment, Package
from apps.notifications.models import Message
from apps.orders import commands as orders
from tests.cloud import cycle
from tests.cloud.cycle import balance, root
from tests.factories import staff
from tests.fulfillment.deliveries import BEIJING, DESK, NEW_ADDRESS, saved_address, send, tracking_no
from tests.helpers import (
    Api,
    agreed,
    assert_consistent,
    awaiting,
    by,
    corrupt,
    fresh,
    named_by,
    record_url,
    refused,
    run_jobs,
    signed_in,
    submit,
)
from tests.orders import shop
from tests.portal.merchants import colleague

pytestmark = pytest.mark.django_db


def seller_of(order):
    return colleague(order.merchant, "merchant")


def delivery(order):
    return order.fulfillments.latest("pk")


def seen(order, *fields):
    shown = Api(order.user).get(f"orders/{order.pk}").json()
    return tuple(shown[name] for name in fields)


def test_goods_that_are_refunded_on_their_way_do_not_hide_another_line_that_is_unsent(time):
    pears = shop.goods("10.00")
    order = shop.paid({pears: 2, shop.goods("5.00", merchant=pears.product.merchant): 1})
    seller, row = by(seller_of(order)), delivery(order)
    sent = {row.items.earliest("pk").pk: 2}
    parcel = commands.pack_parcel(seller, row, items=sent, carrier_code="JD", tracking_no="JD000001")
    shop.refund(fresh(order), 2)
    assert (fresh(row).status, fresh(row).waiting_qty) == ("partially_shipped", 1)
    assert_consistent()

    time.advance(days=11)
    assert (fresh(parcel).status, fresh(row).status) == ("received", "pending_dispatch")
    orders.ship_order(by(seller.actor), order, carrier="顺丰", tracking_no=tracking_no())
    assert fresh(row).status == "shipped"
    assert_consistent()


def test_an_order_in_two_parcels_is_received_with_the_last(time):
    pears = shop.goods("10.00")
    order = shop.paid({pears: 2, shop.goods("5.00", merchant=pears.product.merchant): 3})
    seller, row = by(seller_of(order)), delivery(order)
    with refused("SHIPPED_BY_MERCHANT"):
        orders.ship_order(root(), order, carrier="顺丰", tracking_no=tracking_no())
    assert str(row) not in signed_in(staff("warehouse")).get(DESK).text

    first = commands.pack_parcel(
        seller, row, items={row.items.earliest("pk").pk: 2}, carrier_code="JD", tracking_no="JD000001"
    )
    shown = Api(order.user).post(f"packages/{first.pk}/receive").json()
    assert shown["contents"] == [f"{pears} × 2 {pears.product.unit_code}"]
    assert seen(order, "status", "goods_status", "received_at") == ("shipped", "partially_shipped", None)
    time.advance(days=20)
    assert shop.money(order) == ("35.00", "0.00")

    with refused("INVALID_INPUT"):
        orders.ship_order(by(seller.actor), order, carrier="顺丰", tracking_no="1")
    orders.ship_order(by(seller.actor), order, carrier="顺丰", tracking_no="sf 000002")
    orders.correct_tracking(by(seller.actor), order, carrier="山里快递", tracking_no="SL000003", reason="Typo")
    assert seen(order, "carrier", "tracking_no", "goods_status") == ("山里快递", "SL000003", "shipped")
    time.advance(days=10, minutes=1)
    told = Message.of(order.user_id).filter(template_code__endswith=".shipped")
    assert sorted(told.values_list("template_code", flat=True)) == ["order.shipped", "order.shipped", "package.shipped"]
    assert fresh(order).status == "received"
    time.advance(days=7, minutes=1)
    assert (fresh(order).status, fresh(row).status, shop.money(order)) == ("completed", "completed", ("0.00", "35.00"))
    assert_consistent()


def test_a_number_on_another_buyers_parcel_is_questioned_in_the_orders_dialog():
    sku = shop.goods()
    first, second = shop.paid({sku: 1}), shop.paid({sku: 1})
    label = {"carrier": "中通", "tracking_no": "ZT000001"}
    orders.ship_order(by(None), first, **label)
    portal, address = signed_in(seller_of(first)), f"/merchant/orders/order/{second.pk}/do/ORDER_SHIP/"
    asked = portal.post(address, {**label, "request_key": "0" * 32}).text
    assert 'type="checkbox" name="shared_tracking"' in asked
    assert fresh(second).status == "pending_shipment"
    portal.post(address, {**label, "request_key": "1" * 32, "shared_tracking": "on"})
    assert fresh(second).status == "shipped"


def test_refunds_take_unsent_units_first_and_a_return_takes_none_of_them():
    sku = shop.goods(stock=10)
    order = shop.paid({sku: 5})
    row, package = delivery(order), send(delivery(order), 2)
    with refused("REFUND_TOO_MANY"):
        shop.ask(order, 3, "goods_back")
    shop.take_back(order, 1, resalable=0)
    assert (fresh(row).waiting_qty, fresh(package).status, fresh(sku).stock) == (3, "received", 5)
    shop.refund(order, 3)
    assert (fresh(row).waiting_qty, fresh(sku).stock, fresh(order).status) == (0, 8, "received")
    assert_consistent()


def test_a_resale_that_is_not_shipped_in_time_is_cancelled_and_leaves_the_desk(time):
    group = cycle.resale_order(cycle.consigning_batch(time), 2)
    order = orders.pay_order(by(group.user), group).orders.get()
    keeper, row = signed_in(staff("warehouse")), delivery(order)
    assert str(row) in keeper.get(DESK).text
    # Whoever sets the prices does not ship.
    operator = staff("operator")
    assert str(row) not in signed_in(operator).get(DESK).text
    with refused("PERMISSION_DENIED"):
        commands.pack_parcel(by(operator), row)
    time.advance(days=3, minutes=1)
    shop.ask(order, 1)
    orders.cancel_unshipped(by(order.user), order)
    assert (fresh(order).status, fresh(row).status) == ("refunded", "cancelled")
    assert_consistent()


def test_a_lost_parcel_is_refunded_with_its_freight_from_the_merchants_money():
    order = shop.paid({shop.goods(freight="2.00"): 4})
    package, before = send(delivery(order), 1), balance(order.user)
    commands.return_package(by(seller_of(order)), package, goods_intact=False, reason="Lost")
    assert not orders.ship_order.applies_to(fresh(order))
    agreed(commands.refund_lost_parcel, root(), package)
    assert (balance(order.user) - before, shop.money(order)) == (12, ("36.00", "0.00"))
    assert shop.ship(order).status == "shipped"
    assert_consistent()


def test_the_address_is_one_for_the_order_and_its_delivery():
    order = shop.paid({shop.goods(): 1})
    row, buyer = delivery(order), by(order.user)
    with refused("FREIGHT_SETTLED"):
        commands.confirm_address(buyer, row, address_id=saved_address(order.user, **BEIJING).pk)
    commands.confirm_address(by(order.user), row, address_id=saved_address(order.user, detail="2 Other Road").pk)
    assert fresh(order).receiver_address.endswith("2 Other Road")

    commands.return_package(by(None), send(row), goods_intact=True, reason="Nobody there")
    with refused("ILLEGAL_STATE"):
        commands.correct_address(root(), row, **NEW_ADDRESS, reason="Moved")
    orders.correct_order_address(root(), order, **NEW_ADDRESS, reason="Moved")
    assert (fresh(row).receiver_address, fresh(row).address_version) == (fresh(order).receiver_address, 3)
    seller = seller_of(order)
    with refused("SHIPPED_BY_MERCHANT"):
        commands.send_own_again(root(), row)
    commands.send_own_again(by(seller), row)
    with refused("INVALID_INPUT"):
        orders.ship_order(by(seller), order, carrier="SF", tracking_no=NEW_ADDRESS["phone"])
    orders.ship_order(by(seller), order, carrier="SF", tracking_no=tracking_no())
    assert fresh(row).status == "shipped"
    assert_consistent()


def test_goods_are_sent_again_instead_of_a_refund_and_the_money_waits_for_them(time):
    sku = shop.goods(stock=4)
    order = shop.received({sku: 3})
    seller, line, request = seller_of(order), order.lines.get().pk, shop.ask(order, 1)
    for units, code in ((0, "INVALID_INPUT"), (4, "INVALID_INPUT"), (2, "INSUFFICIENT_STOCK")):
        with refused(code):
            orders.send_again_instead(by(seller), request, units={line: units})
    dialog = f"/merchant/orders/aftersale/{request.pk}/do/AFTER_SALE_SEND_AGAIN/"
    assert "Goods worth ¥10.00 leave the stock" in signed_in(seller).get(dialog).text
    orders.send_again_instead(by(seller), request, units={line: 1})
    assert (fresh(request).status, fresh(sku).stock, delivery(order).freight_payer) == ("sent_again", 0, "platform")
    time.advance(days=20)
    assert (shop.money(order), seen(order, "goods_status")) == (("30.00", "0.00"), ("pending_shipment",))

    orders.confirm_receipt(by(order.user), shop.ship(order))
    second = shop.ask(order, 1)
    with refused("PLATFORM_DECIDES"):
        orders.send_again_instead(by(seller), second, units={line: 1})
    shop.approve(second)
    time.advance(days=7, minutes=1)
    assert shop.money(order) == ("0.00", "20.00")
    assert_consistent()


def test_a_refund_calls_off_a_replacement_that_has_not_left():
    sku = shop.goods(stock=3)
    order = shop.ship(shop.paid({sku: 2}))
    line = order.lines.get().pk
    corrupt(BusinessDefaults.load(), daily_discretion=Decimal(15))
    request = shop.ask_amount(order, "3.00")
    adjust_stock(root(), sku, change=1, reason="Found")
    awaiting(orders.send_again_instead, root(), request, units={line: 2})
    adjust_stock(root(), sku, change=-1, reason="Bruised")
    assert submit(signed_in(staff("reviewer")), orders.send_again_instead, request, **{f"line_{line}": 1}).url
    assert (fresh(order).status, fresh(sku).stock) == ("shipped", 0)
    shop.refund(order, 1)
    assert (fresh(order).status, delivery(order).status, fresh(sku).stock) == ("received", "cancelled", 1)
    assert_consistent()


def test_a_shop_parcel_is_within_the_scope_of_its_order():
    order = shop.ship(shop.paid({shop.goods(): 1}))
    for domain, count in (("shop", 1), ("agriculture", 0)):
        person = staff("warehouse", domains=[domain])
        assert [scoped(person, model.objects.all()).count() for model in (Fulfillment, Package)] == [count, count]
    corrupt(delivery(order), business_type="land")
    assert not scoped(staff("warehouse", domains=["shop"]), Package.objects.all()).exists()
    assert Package.objects.get().tracking_no in signed_in(staff("reviewer")).get(record_url(order)).text


def test_verify_finds_an_order_that_disagrees_with_its_deliveries():
    order = shop.received({shop.goods(): 2})
    orders.send_again_instead(by(seller_of(order)), shop.ask(order, 1), units={order.lines.get().pk: 1})
    run_jobs()
    checks = (
        "paid_lines_are_delivered_once_and_never_after_their_refund",
        "orders_follow_their_parcels",
        "goods_sent_again_left_the_stock",
    )
    assert [named_by(check) for check in checks] == [[], [], []]
    corrupt(delivery(order).items.get(), planned_qty=3)
    corrupt(order, status="completed")
    assert StockFlow.objects.filter(flow_type="sent_again").count() == 1
    assert [named_by(check) for check in checks] == [[order.lines.get()], [order], [order]]
