"""Prices and coupons by which one person could take the platform's money, and goods that must stop selling."""

from decimal import Decimal

import pytest

from apps.accounts.models import Merchant
from apps.catalog.models import Sku
from apps.cloud.activities.commands import publish_activity
from apps.cloud.activities.models import Batch
from apps.cloud.activities.outlets import Outlets
from apps.core.models import Approval
from apps.orders import commands as orders
from apps.orders.models import OrderLine
from tests.cloud import cycle
from tests.factories import SkuFactory, funded_buyer, staff
from tests.helpers import Api, assert_consistent, awaiting, by, confirm, corrupt, fresh, record_url, refused, signed_in
from tests.orders import shop
from tests.portal.merchants import colleague, page_url

pytestmark = pytest.mark.django_db


def set_price(user, sku, price, on="the SKU's form"):
    fields = {"name": sku.name, "price": price, "is_active": "on"}
    page = page_url if user.is_merchant_staff else record_url
    if on == "the SKU's form":
        signed_in(user).post(f"{page(sku)}change/", fields)
    else:
        product = {"name": sku.product.name, "is_active": "on", "is_listed": "on"}
        inline = {f"skus-0-{name}": value for name, value in {**fields, "id": sku.pk}.items()}
        counts = {"skus-TOTAL_FORMS": 1, "skus-INITIAL_FORMS": 1}
        signed_in(user).post(f"{page(sku.product)}change/", {**product, **inline, **counts})
    return fresh(sku).price


@pytest.mark.parametrize("on", ["the SKU's form", "the product's form"])
def test_a_resale_price_below_the_flash_price_needs_a_second_person(time, on):
    sku, operator = cycle.consigning_batch(time).resale_sku, staff("operator")
    assert [set_price(operator, sku, price, on) for price in ("10.00", "9.99")] == [10, 10]
    assert "The platform would lose 0.01 on each unit" in Approval.objects.get().sentences[0]
    confirm()
    assert fresh(sku).price == Decimal("9.99")


def test_staff_cut_no_price_by_more_than_half_alone_even_in_steps_but_its_merchant_may():
    sku, operator = SkuFactory(price=100), staff("operator")
    assert [set_price(operator, sku, price) for price in ("70", "50", "49.99")] == [70, 50, 50]
    assert set_price(colleague(sku.product.merchant), sku, "1") == 1


@pytest.mark.parametrize(
    ("flash", "resale", "concern"),
    [
        ("0.01", "15", "the flash price 0.01 is below the supply price 6.00. On 100 units that is 599.00."),
        ("10", "9", "the resale price 9.00 is below the flash price 10.00. On 100 units that is 100.00."),
    ],
)
def test_an_offer_at_a_loss_is_published_only_with_a_second_person(flash, resale, concern):
    activity = cycle.draft_activity(activity_unit_price=Decimal(flash))
    chosen = {activity.skus.get().pk: Outlets(price=Decimal(resale))}
    approval = awaiting(publish_activity, by(staff("operator")), activity, chosen=chosen)
    assert (approval.sentences[0].endswith(concern), Batch.objects.count(), Sku.objects.count()) == (True, 0, 1)
    confirm(approval, staff("reviewer"))
    assert Batch.objects.get().resale_sku.price == Decimal(resale)
    assert_consistent()


def test_nor_can_what_is_bought_back_be_led_into_a_cheap_sku():
    activity = cycle.draft_activity()
    cheap = SkuFactory(price=Decimal("0.01"), product__merchant=Merchant.platform())
    chosen = {activity.skus.get().pk: Outlets(buyback_sku=cheap)}
    assert "bought back" in awaiting(publish_activity, by(staff("operator")), activity, chosen=chosen).sentences[0]


def test_a_coupon_does_not_pay_for_a_holders_own_goods(time):
    batch = cycle.consigning_batch(time)
    holder, wanted = batch.holdings.earliest("pk").user, {batch.resale_sku: 2}
    with refused("COUPON_OWN_GOODS"):
        shop.placed(wanted, holder, "4500.00")
    assert Api(holder).post("group-orders/quote", shop.body(wanted)).json()["usable_coupons"] == []
    assert shop.placed(wanted, funded_buyer(), "4500.00").pay_amount == 0


def test_a_coupon_that_is_worth_more_than_the_lines_it_may_pay_for_pays_just_those(time):
    held, other = cycle.consigning_batch(time), cycle.consigning_batch(time)
    group = shop.placed({held.resale_sku: 1, other.resale_sku: 1}, held.holdings.earliest("pk").user, "4500.00")
    subsidies = dict(OrderLine.objects.filter(order__group_order=group).values_list("sku", "subsidy_amount"))
    assert subsidies == {held.resale_sku_id: 0, other.resale_sku_id: other.resale_sku.price}
    assert_consistent()


@pytest.mark.parametrize("disabled", ["merchant", "source_product"])
def test_a_disabled_merchant_or_product_stops_selling_in_a_running_sale(disabled):
    batch, buyer = cycle.batch_on_sale(), funded_buyer()
    unpaid, token, api = cycle.ordered(batch, 1, buyer), cycle.token(buyer, batch), Api(buyer)
    corrupt(getattr(batch, disabled), is_active=False)
    assert api.get(f"cloud/activities/{batch.activity_id}").json()["skus"][0]["available_qty"] == "0"
    wanted = {"activity_sku_id": batch.activity_sku_id, "quantity": 1}
    assert api.post("cloud/confirmations", wanted).json()["code"] == "NOT_FOR_SALE"
    assert api.post("cloud/purchases", {"confirmation_token": token}).json()["code"] == "NOT_FOR_SALE"
    with refused("NOT_FOR_SALE"):
        orders.pay_order(by(buyer), unpaid.group_order)
    corrupt(getattr(batch, disabled), is_active=True)
    assert orders.pay_order(by(buyer), unpaid.group_order).status == "paid"
