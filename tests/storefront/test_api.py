from datetime import datetime, timedelta

from django.utils import timezone

from tests.helpers import Api, fresh
from tests.orders import shop


def test_the_clock_is_the_one_that_deadlines_follow(time):
    time.skip(days=3)
    ahead = datetime.fromisoformat(Api().get("clock").json()["now"]) - timezone.now()
    assert timedelta(days=2) < ahead <= timedelta(days=3)


def test_codes_are_named_in_the_language_asked_for(db):
    chinese = Api().get("labels", HTTP_ACCEPT_LANGUAGE="zh-hans").json()
    assert (chinese["unit"]["kg"], Api().get("labels").json()["unit"]["kg"]) == ("千克", "kg")


def test_an_order_lists_what_its_buyer_can_do(time):
    def actions(order):
        return Api(order.user).get(f"orders/{order.pk}").json()["actions"]

    sku = shop.goods()
    assert actions(shop.placed({sku: 1}).orders.get()) == ["pay"]
    order = shop.ship(shop.paid({sku: 1}))
    assert actions(order) == ["receive", "refund"]
    shop.ask(fresh(order))
    assert "refund" not in actions(order)
    order = shop.received({sku: 1})
    time.skip(days=order.after_sale_days)
    assert actions(order) == []
