import pytest
from django.apps import apps

from apps.accounts.models import User
from apps.core.records.bulk import CHUNK
from apps.notifications.models import NotificationLog, Template
from apps.notifications.registry import NOTICES
from apps.notifications.wording import PLACEHOLDER
from tests.factories import BuyerFactory, staff, superuser
from tests.helpers import Api, fresh, record_url, signed_in, statements
from tests.notifications.letters import CODE, inbox, reword, tell

pytestmark = pytest.mark.django_db


def test_a_buyer_lists_counts_and_reads_their_own_messages():
    buyer, other = BuyerFactory(), BuyerFactory()
    for number in "123":
        tell(buyer, other, occasion=number, order_no=f"N{number}")
    api, (first, second, third) = Api(buyer), inbox(buyer)
    listed = api.get("messages").json()["results"]
    assert [message["id"] for message in listed] == [third.pk, second.pk, first.pk]
    assert (listed[0]["title"], listed[0]["body"]) == (
        "Your order is on its way",
        "Order N3 was sent with Courier, tracking number T1.",
    )
    assert api.get("messages/unread-count").json() == {"unread_count": 3}

    read_at = api.post(f"messages/{first.pk}/read").json()["read_at"]
    assert read_at is not None
    assert api.post(f"messages/{first.pk}/read").json()["read_at"] == read_at
    assert api.get("messages", {"unread": "true"}).json()["count"] == 2
    assert api.post("messages/read-all", {"up_to_id": "soon"}).status_code == 400
    assert api.post("messages/read-all", {"up_to_id": second.pk}).json() == {"unread_count": 1}
    assert api.post("messages/read-all").json() == {"unread_count": 0}

    theirs = inbox(other)[0]
    assert (api.get(f"messages/{theirs.pk}").status_code, api.post(f"messages/{theirs.pk}/read").status_code) == (
        404,
        404,
    )
    assert Api(other).get("messages/unread-count").json() == {"unread_count": 3}
    assert Api().get("messages").status_code == 401


def test_staff_read_their_own_messages_in_the_admin():
    clerk, colleague = staff("warehouse"), staff("warehouse")
    tell(clerk, colleague, carrier="<i>Courier</i>"), tell(clerk, occasion="again")
    client, (first, second) = signed_in(clerk), inbox(clerk)
    assert [tile["count"] for tile in client.get("/admin/").context["queues"] if "message" in tile["url"]] == [2]
    assert "&lt;i&gt;Courier" in client.get(record_url(first)).text
    assert (bool(fresh(first).read_at), fresh(second).read_at) == (True, None)
    assert client.get("/admin/notifications/message/read-all/").status_code == 405
    client.post("/admin/notifications/message/read-all/")
    assert fresh(second).read_at

    [theirs] = inbox(colleague)
    assert [signed_in(user).get(record_url(theirs)).status_code for user in (clerk, superuser())] == [404, 404]
    assert signed_in(superuser()).get(f"/admin/notifications/notificationlog/{theirs.pk}/").status_code == 200
    assert fresh(theirs).read_at is None


def test_a_letter_is_written_once():
    buyer = BuyerFactory()
    assert [tell(buyer, buyer), tell(buyer), tell(buyer, occasion="again")] == [True, False, True]
    assert len(inbox(buyer)) == 2


def test_many_letters_are_written_in_sets():
    User.objects.bulk_create(User(username=f"holder{number}") for number in range(3 * CHUNK))
    users = list(User.objects.all())
    with statements() as seen:
        tell(*users)
    assert NotificationLog.objects.count() == 3 * CHUNK
    assert len(seen) == 1 + 3 * 3


def edit(**values):
    url = record_url(Template.objects.get(code=CODE)) + "change/"
    return signed_in(staff("operator")).post(
        url, {"title": "Sent", "body": "See {tracking_no}", "is_active": "on", **values}
    )


def test_an_edit_changes_later_messages_only_and_survives_an_upgrade():
    buyer = BuyerFactory()
    tell(buyer)
    assert edit(body="{{ 7 }}").status_code == 200
    assert edit(wechat_template_id="TPL-1", wechat_keywords="thing1={carrier}").status_code == 302
    Template.objects.filter(code="order.paid").delete()
    apps.get_app_config("notifications").install_templates()
    tell(buyer, occasion="again")
    assert [(message.title, message.body[:6]) for message in inbox(buyer)] == [
        ("订单已发货", "订单 N1 "),
        ("Sent", "See T1"),
    ]
    assert set(Template.objects.values_list("code", flat=True)) == set(NOTICES)
    assert Api(buyer).get("messages/wechat-templates").json() == [{"code": CODE, "wechat_template_id": "TPL-1"}]


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"body": "{password}"}, "{password} is not a placeholder"),
        ({"body": "{carrier.__class__}"}, "is not a placeholder"),
        ({"body": "{carrier:>99999}"}, "is not a placeholder"),
        ({"title": "{% debug %}"}, "is not a placeholder"),
        ({"body": "{carrier"}, "is not a placeholder"),
        ({"wechat_template_id": "TPL-1"}, "or neither"),
        ({"wechat_template_id": "TPL-1", "wechat_keywords": "carrier"}, "write each keyword once"),
        ({"wechat_template_id": "TPL-1", "wechat_keywords": "thing1=a\nthing1=b"}, "write each keyword once"),
        ({"wechat_template_id": "TPL-1", "wechat_keywords": "thing1={goods}"}, "{goods} is not a placeholder"),
    ],
)
def test_a_template_can_only_name_its_placeholders(values, cause):
    assert cause in edit(**values).text
    assert Template.objects.get(code=CODE).version == 1


def test_what_gets_past_the_form_is_still_only_text():
    reword(body="{carrier.__class__} {0} {% debug %} {password} {carrier}")
    buyer = BuyerFactory()
    tell(buyer, carrier="{tracking_no}", password="hidden")
    assert inbox(buyer)[0].body == "{carrier.__class__} {0} {% debug %} {password} {tracking_no}"


def test_a_disabled_template_sends_nothing_even_once_enabled(mail):
    buyer = BuyerFactory(confirmed_email="reader@example.com")
    reword(is_active=False), tell(buyer)
    reword(is_active=True), tell(buyer)
    assert inbox(buyer) == []
    assert list(NotificationLog.objects.values_list("channel", "status")) == [("inbox", "cancelled")]


@pytest.mark.parametrize("code", NOTICES)
def test_each_chinese_template_has_all_its_placeholders(code):
    template = Template.objects.get(code=code)
    template.full_clean()
    assert not template.title.isascii()
    assert set(PLACEHOLDER.findall(template.title + template.body)) == set(NOTICES[code].placeholders)
