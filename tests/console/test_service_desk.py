"""The two customer-service duties, through the routes of their screen."""

import pytest

from apps.core.models import Approval
from tests.accounts.desk import desk_of, listed, on_duty
from tests.cloud import cycle
from tests.factories import staff
from tests.orders import shop
from tests.support import assert_consistent, confirm, corrupt, fresh

pytestmark = pytest.mark.django_db
REFUND = {"kind": "money_only", "reason": "It never came"}


@pytest.fixture
def order():
    return shop.paid({shop.goods(): 2})


def test_the_platforms_service_finds_an_order_by_any_of_its_numbers(order):
    other, user = shop.placed({shop.goods(): 1}).orders.get(), on_duty("platform_support")
    request = shop.ask(shop.ship(order))
    for term in (order.order_no.lower(), order.group_order.group_order_no, "t1", request.after_sale_no):
        assert listed(user, "orders", q=term) == [order.pk]
    assert listed(user, "orders", q=order.receiver_phone) == listed(user, "orders") == [other.pk, order.pk]
    assert listed(user, "orders", buyer_id=other.user_id) == [other.pk]
    assert listed(user, "orders", q=order.order_no[:-1]) == []
    shown = desk_of(user).get(f"orders/{order.pk}").json()
    assert (shown["status_label"], shown["buyer_id"], shown["actions"]) == ("Shipped", order.user_id, [])
    assert [each["after_sale_no"] for each in shown["after_sales"]] == [request.after_sale_no]


def test_it_finds_a_buyer_by_a_whole_name_and_leaves_a_note(order):
    user, buyer = on_duty("platform_support"), order.user
    assert listed(user, "buyers", q=buyer.username) == [buyer.pk]
    assert listed(user, "buyers") == listed(user, "buyers", q="user") == listed(user, "buyers", q=user.username) == []
    assert desk_of(user).post(f"buyers/{buyer.pk}/notes", {"text": "Ring after six"}).status_code == 200
    assert [note["text"] for note in desk_of(user).get(f"buyers/{buyer.pk}").json()["notes"]] == ["Ring after six"]


def test_a_refund_is_only_requested_and_the_platform_decides(order):
    desk = desk_of(on_duty("merchant_support", merchant=order.merchant))
    asked = {**REFUND, "lines": [{"line_id": order.lines.get().pk, "quantity": "1"}]}
    first, again = (desk.post(f"orders/{order.pk}/refund", asked, key="once") for _ in range(2))
    assert first.json() == again.json()
    request = order.after_sales.get()
    assert (request.status, request.with_platform, str(request.amount)) == ("pending_review", True, "10.00")
    assert_consistent()


def test_another_place_and_phone_wait_for_a_second_person(order):
    desk = desk_of(on_duty("platform_support"))
    shown = desk.get(f"orders/{order.pk}").json()
    assert shown["actions"] == ["refund", "address"]
    moved = {**shown["receiver"], "detail": "9 Hill Road", "reason": "Moved"}
    assert desk.post(f"orders/{order.pk}/address", moved).status_code == 200
    assert desk.post(f"orders/{order.pk}/address", {**moved, "phone": "13900139000"}).status_code == 202
    assert fresh(order).receiver_phone == order.receiver_phone
    confirm(Approval.objects.get())
    assert fresh(order).receiver_phone == "13900139000"


@pytest.mark.parametrize("employed", [True, False], ids=["its own staff", "the platform's staff"])
def test_a_merchants_service_sees_what_its_portal_shows(order, employed):
    sku, merchant = order.lines.get().sku, order.merchant
    user = on_duty("merchant_support", root=merchant, merchant=merchant if employed else None)
    desk = desk_of(user)
    for hidden in (shop.placed({sku: 1}).orders.get(), shop.paid({shop.goods(): 1})):
        assert desk.get(f"orders/{hidden.pk}").status_code == 404
        assert desk.post(f"orders/{hidden.pk}/refund", REFUND).status_code == 404
    assert listed(user, "orders") == listed(user, "orders", q=order.receiver_phone) == [order.pk]
    shown = desk.get(f"orders/{order.pk}").json()
    assert (shown["receiver"]["phone"], shown["buyer_id"], shown["actions"]) == (order.receiver_phone, None, ["refund"])
    assert listed(user, "orders", buyer_id=order.user_id) == []
    assert desk.get("buyers", {"q": order.user.username}).status_code == 403
    assert desk.post(f"orders/{order.pk}/address", {**shown["receiver"], "reason": "Moved"}).status_code == 403

    shop.refund(order)
    assert desk.get(f"orders/{order.pk}").json()["receiver"] is None
    assert listed(user, "orders", q=order.receiver_phone) == []


def test_a_flash_order_is_the_platforms_though_it_names_its_supplier():
    order = cycle.paid(cycle.batch_on_sale()).order
    assert listed(on_duty("merchant_support", merchant=order.merchant), "orders") == []
    assert listed(on_duty("platform_support"), "orders") == [order.pk]


def test_phone_numbers_are_masked_for_staff_who_may_not_see_them(order):
    corrupt(order.user, phone="13700137000")
    desk = desk_of(staff("finance"))
    assert "****" in desk.get(f"orders/{order.pk}").json()["receiver"]["phone"]
    assert desk.get(f"buyers/{order.user_id}").json()["phone"] == "137****7000"
