"""Addresses and the cart."""

import pytest

from apps.catalog.models import Product
from apps.orders.commands.addresses import MAX_ADDRESSES
from apps.orders.models import Address, CartLine
from tests.cloud.cycle import ADDRESS
from tests.factories import BuyerFactory, funded_buyer
from tests.helpers import Api, fresh, statements
from tests.orders import shop


@pytest.fixture
def api(db):
    return Api(BuyerFactory())


def defaults(api):
    return {row["id"]: row["is_default"] for row in api.get("addresses").json()["results"]}


def test_an_address_book_always_has_one_default(api):
    first = api.post("addresses", ADDRESS).json()
    assert (first["region"], first["is_default"]) == ("浙江省 杭州市 余杭区", True)
    first, second, third = first["id"], *(api.post("addresses", ADDRESS).json()["id"] for _ in range(2))
    assert defaults(api) == {first: True, second: False, third: False}
    edited = api.post(f"addresses/{second}/edit", {**ADDRESS, "detail": "2 New Road", "is_default": True}).json()
    assert edited["detail"] == "2 New Road"
    assert defaults(api) == {first: False, second: True, third: False}
    assert api.post("addresses/remove", {"ids": [second]}).json() == {"removed": 1}
    assert defaults(api) == {first: False, third: True}


@pytest.mark.parametrize(
    "change",
    [
        {"district_code": "330199"},
        {"city_code": "110100"},
        {"province_code": ""},
        {"district_code": "余杭区"},
        {"phone": "call me"},
        {"detail": " "},
        {"detail": "x" * 201},
        {"name": "a\x00b"},
    ],
    ids=str,
)
def test_a_bad_address_is_refused_in_the_book_and_at_checkout(api, change):
    checkout = shop.body({shop.goods(): 1}, address={**ADDRESS, **change})
    for reply in (api.post("addresses", {**ADDRESS, **change}), api.post("group-orders", checkout)):
        assert (reply.status_code, reply.json()["code"]) == (400, "INVALID_INPUT")
    assert not Address.objects.exists()


def test_the_book_has_a_limit(api):
    for _ in range(MAX_ADDRESSES):
        assert api.post("addresses", ADDRESS).status_code == 201
    assert api.post("addresses", ADDRESS).json()["code"] == "TOO_MANY_ADDRESSES"


def test_an_order_keeps_the_address_that_it_was_placed_with(api):
    saved = api.post("addresses", ADDRESS).json()["id"]
    group = api.post("group-orders", {"lines": shop.lines({shop.goods(): 1}), "address_id": saved}).json()
    api.post(f"addresses/{saved}/edit", {**ADDRESS, "detail": "2 New Road"})
    api.post("addresses/remove", {"ids": [saved]})
    order = api.get(f"orders/{group['orders'][0]['id']}").json()
    assert order["receiver_address"] == "浙江省 杭州市 余杭区 1 Example Road"


def test_nobody_reaches_another_buyers_address_or_cart(api):
    sku, stranger = shop.goods(), Api(BuyerFactory())
    saved = api.post("addresses", ADDRESS).json()["id"]
    line = api.post("cart", {"sku_id": sku.pk, "quantity": 1}).json()["id"]
    assert stranger.get("addresses").json()["count"] == stranger.get("cart").json()["count"] == 0
    assert stranger.post(f"addresses/{saved}/edit", ADDRESS).status_code == 404
    assert stranger.post(f"cart/{line}/quantity", {"quantity": 2}).status_code == 404
    assert stranger.post("addresses/remove", {"ids": [saved]}).json() == {"removed": 0}
    assert stranger.post("cart/remove", {"sku_ids": [sku.pk]}).json() == {"removed": 0}
    reply = stranger.post("group-orders", {"lines": shop.lines({sku: 1}), "address_id": saved})
    assert reply.json()["code"] == "ADDRESS_NOT_FOUND"


def test_the_cart_sums_a_sku_up_to_its_stock_and_reserves_nothing(api):
    sku = shop.goods(stock=5)
    add = {"sku_id": sku.pk, "quantity": "2"}
    api.post("cart", add, key="once")
    api.post("cart", add, key="once")
    line = api.post("cart", add).json()
    assert (line["quantity"], line["unit_price"], line["business_type"]) == ("4", "10.00", "normal")
    assert api.post("cart", add).json()["code"] == "INSUFFICIENT_STOCK"
    assert api.post(f"cart/{line['id']}/quantity", {"quantity": 6}).json()["code"] == "INSUFFICIENT_STOCK"
    assert api.post(f"cart/{line['id']}/quantity", {"quantity": 0}).status_code == 400
    assert api.post(f"cart/{line['id']}/quantity", {"quantity": 1}).json()["quantity"] == "1"
    assert fresh(sku).stock == 5


def test_goods_that_left_the_shop_are_marked_and_can_be_removed(api):
    sku = shop.goods()
    api.post("cart", {"sku_id": sku.pk, "quantity": 1})
    Product.objects.update(is_listed=False)
    assert api.get("cart").json()["results"][0]["for_sale"] is False
    for sku_id in (sku.pk, 10**9):
        assert api.post("cart", {"sku_id": sku_id, "quantity": 1}).json()["code"] == "NOT_FOR_SALE"
    assert api.post("cart/remove", {"sku_ids": [sku.pk]}).json() == {"removed": 1}


def test_a_full_cart_takes_no_new_line(api, monkeypatch):
    monkeypatch.setattr("apps.orders.commands.cart.MAX_LINES", 2)
    first, second, third = (shop.goods() for _ in range(3))
    codes = [
        api.post("cart", {"sku_id": sku.pk, "quantity": 1}).json().get("code") for sku in (first, second, third, first)
    ]
    assert codes == [None, None, "CART_FULL", None]


def test_a_checkout_empties_only_its_own_lines_and_only_if_it_succeeds(api):
    bought, kept = shop.goods(), shop.goods()
    for sku in (bought, kept):
        api.post("cart", {"sku_id": sku.pk, "quantity": 1})
    assert api.post("group-orders", shop.body({bought: 1}, from_cart=True, expected_amount="9.00")).status_code == 409
    assert CartLine.objects.count() == 2
    assert api.post("group-orders", shop.body({bought: 1}, from_cart=True)).status_code == 201
    assert CartLine.objects.get().sku == kept


@pytest.mark.parametrize(
    "path", ["cart", "addresses", "coupons", "coupon-offers", "group-orders", "orders", "after-sales"]
)
def test_a_page_takes_as_many_queries_for_one_row_as_for_several(db, path):
    buyer = funded_buyer()
    api, counts = Api(buyer), []
    for _ in range(3):
        sku = shop.goods()
        api.post("cart", {"sku_id": sku.pk, "quantity": 1})
        api.post("addresses", ADDRESS)
        shop.ask(shop.paid({sku: 1}, buyer, discount="1.00"))
    for size in (1, 3):
        with statements() as seen:
            assert len(api.get(path, {"page_size": size}).json()["results"]) == size
        counts.append(len(seen))
    assert counts[0] == counts[1]
