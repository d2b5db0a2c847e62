"""The service account's messages, and SMS for those whom they do not reach."""

import pytest
from django.core.exceptions import ValidationError

from apps.accounts.sms import senders
from apps.notifications import keywords
from apps.notifications.commands import resend_message
from apps.notifications.models import NotificationLog, Template
from apps.notifications.registry import NOTICES
from tests.cloud import cycle
from tests.factories import BuyerFactory, fund, staff
from tests.helpers import Api, assert_consistent, by, run_jobs
from tests.notifications.letters import CODE, reword, tell
from tests.payments.fixtures import link, set_up_sms, set_up_wechat

pytestmark = pytest.mark.django_db
PHONE = "13800138000"
BOTH = {"service_template_id": "TPL-2", "service_keywords": "thing1={carrier}", "sms_template_id": "1004"}


@pytest.fixture
def apps(settings, loopback):
    settings.PUBLIC_URL = "https://farm.example.com"
    return set_up_wechat(settings, loopback)


@pytest.fixture
def sms(request, settings, loopback):
    return set_up_sms(settings, loopback, getattr(request, "param", "tencent"))


def buyer(person="", phone=PHONE):
    user = BuyerFactory(verified_phone=phone)
    return link(user, person, "service_account") if person else user


def outcomes(user):
    logs = NotificationLog.objects.filter(receiver=user).exclude(channel="inbox")
    return dict(logs.values_list("channel", "status"))


def test_a_follower_hears_through_wechat_and_anyone_else_by_sms(apps, sms):
    reword(**BOTH)
    apps.followers.add("alice")
    people = buyer("alice"), buyer("bob", "13800138001"), buyer(phone="13800138002"), buyer(phone="+85261234567")
    tell(*people, carrier="顺丰")
    run_jobs()
    assert list(map(outcomes, people)) == [
        {"service_account": "succeeded"},
        {"service_account": "cancelled", "sms": "succeeded"},
        {"sms": "succeeded"},
        {},
    ]
    (message,) = apps.messages
    assert (message["touser"], message["url"]) == ("o2-alice", "https://farm.example.com/shop/#/messages")
    assert sorted(text.phone for text in sms.texts) == ["13800138001", "13800138002"]
    assert_consistent()


def test_a_message_that_wechat_refuses_goes_by_sms_once(apps, sms):
    reword(**BOTH)
    apps.fail("message", 40037, times=2)
    tell(user := buyer("alice"))
    run_jobs()
    resend_message(by(staff("support")), NotificationLog.objects.get(status="failed"))
    run_jobs()
    assert (outcomes(user), len(sms.texts)) == ({"service_account": "failed", "sms": "succeeded"}, 1)


def test_an_sms_without_an_answer_is_repeated_only_by_a_person(sms, time, monkeypatch):
    monkeypatch.setattr(senders, "TIMEOUT_SECONDS", 0.3)
    reword(sms_template_id="1004")
    sms.fail("send", "timeout")
    tell(user := buyer())
    run_jobs(), time.advance(hours=5)
    assert (outcomes(user), len(sms.texts)) == ({"sms": "failed"}, 1)


@pytest.mark.parametrize("sms", ["aliyun", "tencent"], indirect=True)
def test_the_choice_deadline_goes_by_sms_with_its_variables_in_order(sms, time):
    lines = "goods={goods}" + "长" * 40 + "\ndeadline={deadline}"
    Template.objects.filter(code="purchase.choice_due").update(sms_template_id="1002", sms_variables=lines)
    purchase = cycle.paid(cycle.batch_on_sale(2), 1, fund(buyer(), "50.00"))
    time.advance(seconds=(purchase.choice_deadline_at - purchase.created_at).total_seconds() - 3600)
    ((phone, _template, (goods, deadline)),) = sms.texts
    assert (phone, len(goods), deadline[:2]) == (PHONE, 35, "20")


def test_the_deadline_payouts_recalls_and_resets_count_as_urgent():
    assert {code for code, notice in NOTICES.items() if notice.urgent} == {
        *("purchase.choice_due", "ledger.posted", "withdrawal.paid", "withdrawal.returned"),
        *("recall.started", "recall.may_concern", "batch.recalled", "account.reset"),
    }


def test_a_change_is_told_to_the_old_number_and_the_unlinked_wechat(apps, sms):
    Template.objects.filter(code="account.reset").update(**{**BOTH, "service_keywords": "time1={until}"})
    apps.followers.add("alice")
    user = buyer("alice")
    Api().post("auth/sms-codes", {"phone": "13900139000"})
    Api(user).post("me/sms-phone", {"phone": "13900139000", "code": sms.last_code("13900139000")})
    Api(user).post("me/unlink-wechat")
    run_jobs()
    assert [text.phone for text in sms.texts if text.template == "1004"] == [PHONE, "13900139000"]
    assert [message["touser"] for message in apps.messages] == ["o2-alice"] * 2


@pytest.mark.parametrize(
    ("keyword", "text", "sent"),
    [
        ("character_string1", "顺丰 SF123", "SF123"),
        ("phrase1", "已退款 12 元。", "已退款元"),
        ("phrase1", "Refunded", "详见消息"),
        ("number1", "3 箱", "3"),
        ("amount1", "共 ¥12.50 整", "¥12.50"),
        ("time1", "2027-01-31 18:00 CST", "2027-01-31 18:00"),
        ("date1", "2027年1月31日前", "2027年1月31日"),
        ("name1", "示例果园合作社 (2号仓库一区)", "示例果园合作社号仓库"),
        ("letter1", "SF-12", "SF"),
    ],
)
def test_each_kind_of_keyword_gets_only_what_it_takes(apps, keyword, text, sent):
    reword(wechat_template_id="TPL-1", wechat_keywords=f"{keyword}={{carrier}}")
    tell(link(BuyerFactory(), "alice"), carrier=text)
    run_jobs()
    assert [message["data"] for message in apps.messages] == [{keyword: {"value": sent}}]


@pytest.mark.parametrize(("keyword", "text"), [("number1", "顺丰"), ("amount1", "1,200.00"), ("time1", "明天")])
def test_a_figure_that_does_not_fit_is_not_guessed(apps, keyword, text):
    reword(wechat_template_id="TPL-1", wechat_keywords=f"{keyword}={{carrier}}")
    tell(link(BuyerFactory(), "alice"), carrier=text)
    run_jobs()
    assert (keyword in NotificationLog.objects.get(status="failed").last_error, apps.calls) == (True, [])


def test_a_template_that_can_never_be_sent_is_not_saved():
    template = Template.objects.get(code=CODE)
    template.service_template_id, template.service_keywords = "TPL-2", "amount1={carrier}"
    template.wechat_keywords, template.sms_variables = "thing1={carrier}", "no={order_no}"
    with pytest.raises(ValidationError) as caught:
        template.clean()
    assert set(caught.value.message_dict) == {"service_keywords", "wechat_keywords", "sms_variables"}
    keywords.validate_wechat(
        "amount1={amount}元\ntime2={deadline}\nnumber3={quantity}", ["amount", "deadline", "quantity"]
    )
