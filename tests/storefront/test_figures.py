"""What the shop's screens are told: the right amounts, in the buyer's words."""

import re
from decimal import Decimal

import pytest
from django.utils.functional import Promise
from rest_framework.serializers import BooleanField

from apps.notifications.models import Message
from apps.orders.api.after_sales import BuyerAfterSaleRequestSerializer
from apps.orders.api.checkout import CheckoutSerializer
from tests.cloud import cycle, offers
from tests.factories import BuyerFactory, FarmFactory, funded_buyer
from tests.farm.harvest import season
from tests.fulfillment import deliveries
from tests.helpers import Api, corrupt, fresh, run_jobs, statements
from tests.orders import shop

pytestmark = pytest.mark.django_db


def test_freight_that_is_due_is_told_apart_from_freight_that_is_paid():
    purchase = offers.paid_with_choices(3)
    api, route = Api(purchase.user), f"cloud/purchases/{purchase.pk}"
    order = api.post(f"{route}/freight-orders", {"address_id": deliveries.saved_address(purchase.user).pk}).json()
    figures = lambda: [api.get(route).json()[name] for name in ("freight_due", "freight_amount")]  # noqa: E731
    assert (figures(), at(api, "to_pay")) == (["12.00", "0.00"], [purchase.order_id])
    api.post(f"cloud/freight-orders/{order['id']}/pay", {"method": "balance"})
    assert (figures(), at(api, "to_pay"), at(api, "to_ship")) == ([None, "12.00"], [], [purchase.order_id])


def test_after_a_refund_the_choice_is_about_what_is_left():
    purchase = cycle.paid(cycle.batch_on_sale(activity_unit_price=Decimal("36.80")), 3)
    api, route = Api(purchase.user), f"cloud/purchases/{purchase.pk}"
    shop.refund(purchase.order, 1)
    shown = api.get(route).json()
    assert (shown["net_qty"], shown["worst_case_payout"]) == ("2", "58.88")
    assert shown["confirmation"]["worst_case_payout"] == "88.32"
    assert (
        api.post(f"{route}/choice", {"disposition": "consign", "expected_qty": "3"}).json()["code"]
        == "QUANTITY_CHANGED"
    )
    assert api.post(f"{route}/choice", {"disposition": "consign", "expected_qty": "2"}).status_code == 200


@pytest.mark.parametrize(
    ("route", "body", "start"),
    [
        ("group-orders/quote", {"lines": [], "address_id": 1}, "商品：请至少选择一种"),
        ("group-orders/quote", {"lines": [{"sku_id": 1, "quantity": 0}], "address_id": 1}, "数量："),
        ("group-orders", {"lines": [{"sku_id": 47, "quantity": 1}], "address": cycle.ADDRESS}, "部分商品"),
        ("group-orders", {"lines": [{"sku_id": 1, "quantity": 1}], "address": cycle.ADDRESS | {"phone": "1"}}, "收货"),
        ("addresses", cycle.ADDRESS | {"phone": "138"}, "收货"),
        ("auth/sms-codes", {"phone": "138"}, "手机"),
        ("cart", {"sku_id": "", "quantity": "1"}, "商品："),
    ],
)
def test_a_refusal_names_no_field_and_no_id(route, body, start):
    message = Api(BuyerFactory()).post(route, body, HTTP_ACCEPT_LANGUAGE="zh-hans").json()["message"]
    assert message.startswith(start)
    assert not re.search("[A-Za-z]|47", message)


def test_every_field_that_a_buyer_fills_in_has_a_label():
    def unlabelled(serializer):
        for name, field in serializer.fields.items():
            if not isinstance(field.label, Promise) and not isinstance(field, BooleanField):
                yield name
            if hasattr(inner := getattr(field, "child", field), "fields"):
                yield from unlabelled(inner)

    echoed = ["keeps_until", "expected_amount"]
    assert [*unlabelled(CheckoutSerializer()), *unlabelled(BuyerAfterSaleRequestSerializer())] == echoed


def test_wallet_rows_payouts_and_messages_name_their_orders_and_goods(time):
    batch = cycle.consigning_batch(time, (4,))
    holding = batch.holdings.get()
    user, flash_order = holding.user, holding.cloud_order_item.order
    cycle.resell(time, batch, 1)
    pears, rice = shop.goods(), shop.goods()
    orders = list(shop.paid({pears: 2, rice: 1}, user).group_order.orders.order_by("pk"))
    shop.refund(orders[1])
    run_jobs()
    api = Api(user)
    subjects = {bill["bill_type"]: bill["subject"] for bill in reversed(api.get("wallet/bills").json()["results"])}
    assert subjects["order_payment"]["goods"] == f"{pears.product.name}、{rice.product.name}"
    assert subjects["order_payment"]["order_nos"] == [order.order_no for order in orders]
    assert (subjects["order_refund"]["goods"], subjects["top_up"]) == (rice.product.name, None)
    payout = api.get("cloud/ledger").json()["results"][-1]["subject"]
    assert payout == subjects["cloud_principal"]
    assert (payout["goods"], payout["order_ids"]) == (batch.source_snapshot["product_name"], [flash_order.pk])
    assert orders[0].order_no in Message.objects.filter(receiver=user, template_code="order.paid").latest("pk").body

    with statements() as few:
        api.get("wallet/bills")
    shop.refund(shop.paid({pears: 1}, user))
    with statements() as more:
        api.get("wallet/bills")
    assert len(more) == len(few)


def test_a_harvest_is_on_its_way_only_once_it_is_sent_and_keeps_its_plans_unit():
    garden = season.garden("20", unit="jin")
    (allocation,) = season.allocate(season.passed(garden.source, "10"))
    api, route = Api(garden.rights[0].user), f"land-orders/{garden.rights[0].pk}"
    figures = lambda: [api.get(route).json()[name] for name in ("awaiting_buyer_qty", "in_transit_qty")]  # noqa: E731
    assert figures() == ["20.000", "0.000"]
    (delivery,) = api.get(f"{route}/deliveries").json()["results"]
    assert (delivery["planned_qty"], delivery["shown_unit"]) == ("10.000", {"name": "jin", "per_unit": "2.000"})
    run_jobs()
    assert "20 斤" in Message.objects.get(template_code="fulfillment.opened").body
    season.sent(allocation, Decimal(4))
    assert figures() == ["0.000", "8.000"]


def test_a_farms_address_says_its_region_once():
    farm = FarmFactory(province_code="330000", city_code="330100", district_code="330110", status="enabled")
    for typed in ("浙江省杭州市余杭区径山镇", "杭州余杭 径山镇", "径山镇"):
        corrupt(farm, public_address=typed)
        assert Api().get(f"farms/{farm.pk}").json()["address"] == "浙江省 杭州市 余杭区 径山镇"


def at(api, stage):
    return [order["id"] for order in api.get("orders", {"stage": stage}).json()["results"]]


def test_the_order_tabs_hold_every_kind_of_order():
    user, sku = funded_buyer(), shop.goods()
    unpaid, waiting = shop.placed({sku: 1}, user).orders.get(), shop.paid({sku: 1}, user)
    sent, pickup = shop.ship(shop.paid({sku: 1}, user)), offers.awaiting_pickup(offers.paid_with_choices(buyer=user))
    shop.received({sku: 1}, user)
    shop.refund(shop.paid({sku: 1}, user))
    shop.paid({sku: 1})
    tabs = [at(Api(user), stage) for stage in ("to_pay", "to_ship", "to_receive")]
    assert tabs == [[unpaid.pk], [waiting.pk], [fresh(pickup).cloud_order_item.order_id, sent.pk]]


@pytest.mark.parametrize(("price", "best"), [("9.00", "10.00"), ("40.00", "30.00"), ("100.00", "50.00")])
def test_the_best_coupon_saves_the_most_and_wastes_the_least(price, best):
    user = BuyerFactory()
    coupons = {amount: shop.coupon(user, amount) for amount in ("5.00", "30.00", "10.00")}
    coupons["50.00"] = shop.coupon(user, "50.00", min_spend=Decimal(100))
    quote = Api(user).post("group-orders/quote", shop.body({shop.goods(price): 1})).json()
    assert quote["best_coupon_id"] == coupons[best].pk
