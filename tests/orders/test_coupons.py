from datetime import timedelta
from decimal import Decimal

import pytest

from apps.core import clock
from apps.orders import commands
from apps.orders.models import Coupon, OrderLine, UserCoupon
from apps.wallets.models import Bill
from tests.cloud import cycle
from tests.factories import BuyerFactory, funded_buyer, staff
from tests.helpers import Api, assert_consistent, by, confirm, fresh, refused, signed_in, submit
from tests.orders import shop

pytestmark = pytest.mark.django_db
FORM = {
    "name": "Spring",
    "amount": "10.00",
    "min_spend": "0",
    "valid_from_0": "2020-01-01",
    "valid_from_1": "00:00",
    "valid_to_0": "2099-01-01",
    "valid_to_1": "00:00",
    "total_qty": "2",
    "per_user_limit": "1",
    "is_public": "on",
    "is_active": "on",
}


def test_a_coupon_made_in_the_admin_is_claimed_within_its_limits():
    assert signed_in(staff("operator")).post("/admin/orders/coupon/add/", FORM).status_code == 302
    confirm()
    (offer,) = Api().get("coupon-offers").json()["results"]
    first, second, third = (Api(buyer) for buyer in BuyerFactory.create_batch(3))
    codes = [api.post("coupons", {"offer_id": offer["id"]}).json().get("code") for api in (first, first, second, third)]
    assert codes == [None, "COUPON_LIMIT_REACHED", None, "COUPONS_GONE"]
    assert Api().get("coupon-offers").json()["count"] == 0
    assert [first.get("coupons", {"usable": usable}).json()["count"] for usable in ("true", "false")] == [1, 0]


@pytest.mark.parametrize(
    "change",
    [*({"amount": amount} for amount in ("0.001", "-1", "NaN", "1e30", "0")), {"valid_to_0": "2019-01-01"}],
    ids=str,
)
def test_a_coupon_with_bad_terms_is_not_made(change):
    page = signed_in(staff("operator")).post("/admin/orders/coupon/add/", {**FORM, **change})
    assert page.context["errors"]
    assert not Coupon.objects.exists()


def test_a_private_coupon_is_only_granted():
    offer, buyer = shop.offer(is_public=False), BuyerFactory()
    with refused("COUPON_NOT_OFFERED"):
        commands.claim_coupon(by(buyer), offer_id=offer.pk)
    support = staff("support")
    assert submit(signed_in(support), commands.grant_coupon, offer, user=buyer.pk, reason="Late parcel").url
    assert UserCoupon.objects.values_list("user", "granted_by").get() == (buyer.pk, support.pk)
    with refused("INVALID_INPUT"):
        commands.grant_coupon(by(support), offer, user=support, reason="Mine")


def test_an_operator_can_find_the_buyer_to_grant_to():
    offer, buyer = shop.offer(), BuyerFactory()
    url = f"/admin/orders/coupon/{offer.pk}/do/COUPON_GRANT/?choices=user&term={buyer.username}"
    assert [row["id"] for row in signed_in(staff("operator")).get(url).json()["results"]] == [buyer.pk]


def test_ten_over_three_lines_of_ten():
    shop.placed({shop.goods(): 1 for _ in range(3)}, discount="10.00")
    shares = OrderLine.objects.order_by("pk").values_list("subsidy_amount", flat=True)
    assert list(map(str, shares)) == ["3.34", "3.33", "3.33"]
    assert_consistent()


@pytest.mark.parametrize("method", ["balance", "wechat_qr"])
def test_a_covered_cart_needs_no_provider_and_no_balance(method):
    group = shop.placed({shop.goods(): 2}, BuyerFactory(), discount="50.00")
    reply = Api(group.user).post(f"group-orders/{group.pk}/pay", {"method": method}).json()
    assert (reply["pay_amount"], reply["status"], reply["pay_method"]) == ("0.00", "paid", "free")
    order = group.orders.get()
    assert shop.money(order) == ("20.00", "0.00")
    request = shop.refund(order)
    assert (request.amount, request.status, shop.money(order)) == (0, "succeeded", ("0.00", "0.00"))
    assert not Bill.objects.exists()
    assert_consistent()


def test_a_coupon_never_pays_freight():
    assert shop.placed({shop.goods(freight="8.00"): 1}, discount="50.00").pay_amount == Decimal("8.00")


def test_it_is_used_once_and_again_after_a_cancellation():
    sku = shop.goods()
    group = shop.placed({sku: 2}, discount="5.00")
    again = shop.body({sku: 1}, coupon_id=group.coupon_id)
    with refused("COUPON_USED"):
        commands.place_order(by(group.user), **again)
    commands.cancel_order(by(group.user), group)
    with refused("COUPON_NOT_FOUND"):
        commands.place_order(by(BuyerFactory()), **again)
    assert commands.place_order(by(group.user), **again).pay_amount == 5
    assert_consistent()


def test_it_comes_back_only_when_the_whole_checkout_is_refunded():
    group = shop.paid({shop.goods(): 1, shop.goods(): 1}, discount="5.00").group_order
    statuses = []
    for order in group.orders.all():
        shop.refund(order)
        statuses.append(fresh(group.coupon).status)
        assert_consistent()
    assert statuses == ["used", "unused"]


def test_its_terms_are_those_of_the_day_it_was_issued(time):
    buyer, sku = funded_buyer(), shop.goods()
    coupon = shop.coupon(buyer, "5.00", min_spend=20, valid_to=clock.now() + timedelta(days=1))
    Coupon.objects.update(amount=1, min_spend=0, is_active=False)
    with refused("COUPON_MIN_SPEND"):
        commands.place_order(by(buyer), **shop.body({sku: 1}, coupon_id=coupon.pk))
    checkout = shop.body({sku: 2}, coupon_id=coupon.pk)
    assert Api(buyer).post("group-orders/quote", checkout).json()["pay_amount"] == "15.00"
    time.skip(days=1)
    with refused("COUPON_OUT_OF_PERIOD"):
        commands.place_order(by(buyer), **checkout)


def test_it_is_a_resales_subsidy_and_holders_lose_nothing(time):
    batch = cycle.consigning_batch(time)
    shop.received({batch.resale_sku: 2}, discount="7.00")
    time.advance(days=1)
    assert batch.allocations.values_list("goods_paid_amount", "platform_subsidy_amount").get() == (23, 7)
    assert fresh(batch).confirmed_sales_amount == 30
    assert_consistent()


def test_a_flash_order_takes_none():
    batch, buyer = cycle.batch_on_sale(), BuyerFactory()
    coupon = shop.coupon(buyer)
    reply = Api(buyer).post(
        "cloud/purchases", {"confirmation_token": cycle.token(buyer, batch), "coupon_id": coupon.pk}
    )
    assert (reply.json()["group_order"]["pay_amount"], fresh(coupon).status) == ("10.00", "unused")
