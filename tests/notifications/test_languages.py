import pytest
from django.utils import translation

from apps.notifications.models import Message
from tests.factories import BuyerFactory, staff
from tests.helpers import Api, run_jobs, signed_in
from tests.notifications.letters import inbox, reword, tell
from tests.orders import shop
from tests.portal.merchants import colleague

pytestmark = pytest.mark.django_db


def test_a_message_and_its_values_are_read_in_the_readers_language():
    order = shop.paid({shop.goods(): 1})
    clerk = colleague(order.merchant)
    shop.reject(shop.ask(order))
    run_jobs()
    (ruled,) = inbox(clerk, "after_sale.ruled")
    url = f"/merchant/notifications/message/{ruled.pk}/"
    assert f"for order {order.order_no}: Rejected." in signed_in(clerk).get(url).text
    assert "已驳回" in signed_in(clerk, "zh-hans").get(url).text
    for language, title in (("en", "Payment received"), ("zh-CN", inbox(order.user)[0].title)):
        assert title in Api(order.user).get("messages", HTTP_ACCEPT_LANGUAGE=language).text


def test_what_staff_reworded_and_what_an_earlier_release_stored_are_shown_as_written():
    buyer, reader = BuyerFactory(), staff("support")
    reword(body="亲，{order_no} 已发出")
    tell(buyer)
    (new,) = inbox(buyer)
    with translation.override("en"):
        assert new.as_read == {"title": "Your order is on its way", "body": "亲，N1 已发出"}
    new.pk, new.receiver, new.content_snapshot = None, reader, {"title": "旧标题", "body": "旧正文"}
    Message.objects.bulk_create([new])
    assert "旧正文" in signed_in(reader).get("/admin/notifications/message/").text
