"""An account that never pays cannot keep goods from those who would."""

from functools import partial

import pytest

from apps.core import clock
from apps.core.defaults import BusinessDefaults
from apps.orders import commands
from apps.orders.models import GroupOrder
from tests.cloud import cycle
from tests.factories import BuyerFactory, fund
from tests.helpers import Api, assert_consistent, by, corrupt, fresh, race, refused
from tests.orders import shop

pytestmark = pytest.mark.django_db


def test_a_line_has_at_most_99_units():
    sku, api = shop.goods(stock=601), Api(BuyerFactory())
    twice = {**shop.body({}), "lines": shop.lines({sku: 50}) * 2}
    for path, body in (("group-orders", twice), ("group-orders/quote", twice), ("cart", shop.lines({sku: 100})[0])):
        assert api.post(path, body).json()["code"] == "TOO_MANY_UNITS"
    assert api.post("group-orders", shop.body({sku: 99})).status_code == 201


def test_three_unpaid_checkouts_of_any_kind_are_the_most():
    batch, sku, buyer = cycle.batch_on_sale(), shop.goods(), BuyerFactory()
    groups = [shop.placed({sku: 1}, buyer), shop.placed({sku: 1}, buyer), cycle.ordered(batch, 1, buyer).group_order]
    for order in (partial(shop.placed, {sku: 1}, buyer), partial(cycle.ordered, batch, 1, buyer)):
        with refused("TOO_MANY_UNPAID"):
            order()
    commands.cancel_order(by(buyer), groups[0])
    assert shop.placed({sku: 1}, buyer).status == "unpaid"


def test_after_three_were_dropped_an_account_pays_at_once_for_the_rest_of_the_day(time):
    time.skip(seconds=86400 - (clock.now().timestamp() + 8 * 3600) % 86400)  # Midnight in Beijing.
    batch, sku, buyer = cycle.batch_on_sale(), shop.goods(), BuyerFactory()
    commands.cancel_order(by(buyer), shop.placed({sku: 1}, buyer))
    shop.placed({sku: 1}, buyer), cycle.ordered(batch, 1, buyer)
    time.advance(minutes=20)
    api = Api(buyer)
    orders = [
        ("group-orders", shop.body({sku: 1})),
        ("cloud/purchases", {"confirmation_token": cycle.token(buyer, batch)}),
    ]
    for path, body in orders:
        assert api.post(path, body).json()["code"] == "PAY_AT_ONCE"
        assert api.post(path, {**body, "pay_now": True}).json()["code"] == "INSUFFICIENT_BALANCE"
    assert (fresh(sku).stock, fresh(batch).activity_available_qty) == (100, 100)
    fund(buyer, "20.00")
    replies = [api.post(path, {**body, "pay_now": True}).json() for path, body in orders]
    assert (replies[0]["status"], replies[1]["status"], cycle.balance(buyer)) == ("paid", "awaiting_choice", 0)
    assert_consistent()
    time.skip(days=1)
    assert shop.placed({sku: 1}, buyer).status == "unpaid"


def test_where_phones_can_be_verified_flash_orders_and_coupons_need_one(settings):
    batch, buyer = cycle.batch_on_sale(), BuyerFactory()
    token = cycle.token(buyer, batch)
    settings.WECHAT_APP_ID = settings.WECHAT_APP_SECRET = "set"
    assert Api().get(f"cloud/activities/{batch.activity_id}").json()["requires_verified_phone"]
    assert Api(buyer).post("cloud/purchases", {"confirmation_token": token}).json()["code"] == "PHONE_REQUIRED"
    with refused("PHONE_REQUIRED"):
        shop.coupon(buyer)
    verified = BuyerFactory(verified_phone="13800138000")
    assert (shop.coupon(verified).user, cycle.ordered(batch, 1, verified).user) == (verified, verified)
    corrupt(BusinessDefaults.load(), requires_verified_phone=False)
    assert shop.coupon(buyer).user == buyer


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_checkouts_that_race_keep_the_limit():
    buyer, skus = BuyerFactory(), [shop.goods() for _sku in range(6)]
    results = race([partial(shop.placed, {sku: 1}, buyer) for sku in skus])
    assert (results.count("TOO_MANY_UNPAID"), GroupOrder.objects.count()) == (3, 3)
