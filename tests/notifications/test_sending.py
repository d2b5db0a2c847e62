from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from apps.core.commands import Context, transact
from apps.notifications import channels
from apps.notifications.commands import drop_message, resend_message
from apps.notifications.jobs import send
from apps.notifications.models import NotificationLog
from tests.cloud import cycle
from tests.factories import BuyerFactory, fund, staff
from tests.helpers import assert_consistent, by, corrupt, everything, fresh, race, run_jobs, signed_in, submit
from tests.notifications.letters import inbox, reword, tell
from tests.payments.fixtures import link

pytestmark = pytest.mark.django_db(transaction=True)


def reader():
    return BuyerFactory(confirmed_email="reader@example.com")


def subscriber():
    reword(
        wechat_template_id="TPL-1",
        wechat_keywords="thing1={carrier}\r\n\r\ncharacter_string2 = {tracking_no}",
        wechat_page="pages/order?no={order_no}",
    )
    return link(BuyerFactory(), "alice")


def log(channel="email"):
    return NotificationLog.objects.get(channel=channel)


def test_an_event_is_mailed_after_its_commit_and_once(mail, time):
    buyer = fund(reader(), "12.50")
    assert (mail.calls, inbox(buyer)) == (0, [])
    run_jobs(), time.advance(hours=5)
    [sent] = mail.received
    assert (sent["To"], sent["Subject"]) == ("reader@example.com", "充值已到账")
    assert "¥12.50" in sent.get_content()
    assert (log().status, log().provider_message_id) == ("succeeded", sent["Message-ID"])
    assert_consistent()


def test_work_that_rolls_back_tells_nobody(mail):
    buyer = reader()

    def fail(ctx):
        fund(buyer, "1.00")
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        transact(Context(), fail)
    run_jobs()
    assert (mail.calls, inbox(buyer)) == (0, [])


def test_no_provider_is_called_inside_a_transaction(mail):
    tell(reader())
    with transaction.atomic(), pytest.raises(RuntimeError, match="inside a transaction"):
        send(Context(), log())
    assert mail.calls == 0


def test_users_text_stays_text_in_an_email(mail):
    reword(title="Sent with {carrier}", body="{carrier} {tracking_no}")
    tell(reader(), carrier="A\r\nBcc: other@example.com", tracking_no="<b>{order_no}</b>")
    run_jobs()
    [sent] = mail.received
    assert (sent["Subject"], sent["Bcc"]) == ("Sent with A Bcc: other@example.com", None)
    assert sent.get_content_type() == "text/plain"
    assert "<b>{order_no}</b>" in sent.get_content()


def test_staff_get_a_link_to_the_record(mail, settings):
    settings.PUBLIC_URL = "https://shop.example.com"
    corrupt(staff("reviewer"), confirmed_email="reviewer@example.com")
    supply = cycle.submitted_supply()
    run_jobs()
    assert f"https://shop.example.com/admin/supply/supply/{supply.pk}/" in mail.received[0].get_content()


@pytest.mark.parametrize("trouble", [451, "hang up"])
def test_passing_trouble_is_retried_after_a_wait(mail, time, trouble):
    mail.replies = [trouble]
    tell(reader())
    run_jobs(), run_jobs()
    assert (log().status, log().retry_count, mail.calls) == ("pending", 1, 1)
    time.advance(seconds=21)
    assert (log().status, len(mail.received)) == ("succeeded", 1)


def test_a_repeat_after_a_lost_reply_has_the_same_message_id(mail, time):
    mail.replies = ["swallow"]
    tell(reader())
    run_jobs(), time.advance(minutes=1)
    assert [sent["Message-ID"] for sent in mail.received] == [log().provider_message_id] * 2


def test_an_outage_costs_one_attempt_and_spares_the_other_channel(mail, wechat, time):
    mail.replies = ["hang up"]
    tell(reader(), reader(), reader(), subscriber())
    run_jobs()
    assert (mail.calls, len(wechat.messages)) == (1, 1)
    time.advance(seconds=61)
    assert len(mail.received) == 3


def test_when_retries_run_out_a_person_decides(mail, time):
    mail.replies = [451] * 10
    tell(reader())
    for _hour in range(12):
        time.advance(hours=1)
    assert (log().status, mail.calls) == ("failed", 10)
    client = signed_in(staff("support"))
    assert "Failed messages" in client.get("/admin/").text
    submit(client, resend_message, log())
    run_jobs()
    assert (log().status, len(mail.received)) == ("succeeded", 1)


def test_an_unknown_mailbox_is_not_retried(mail, time):
    mail.replies = [550]
    tell(reader())
    run_jobs(), time.advance(hours=1)
    assert (log().status, log().last_error[:8], mail.calls) == ("failed", "SMTP 550", 1)
    assert drop_message(by(staff("support")), log(), reason="No such mailbox").status == "cancelled"


def test_a_send_that_was_interrupted_is_not_repeated_unasked(mail):
    tell(reader())
    corrupt(log(), status="sending", lease_until=timezone.now() + timedelta(minutes=1))
    run_jobs()
    assert log().status == "sending"
    corrupt(log(), lease_until=timezone.now())
    run_jobs()
    assert (log().status, mail.calls) == ("failed", 0)


@pytest.mark.mariadb
def test_workers_that_meet_send_once(mail):
    tell(reader())
    waiting = log()
    race([lambda: send(Context(), waiting)] * 6)
    assert (len(mail.received), fresh(waiting).status) == (1, "succeeded")


def test_only_the_inbox_is_written_where_nothing_else_applies(mail, wechat, settings):
    tell(BuyerFactory(), BuyerFactory(confirmed_email="gone@example.com", is_active=False))
    reword(by_email=False)
    tell(reader())
    reword(by_email=True)
    settings.EMAIL_URL = settings.WECHAT_APP_ID = ""
    tell(reader(), subscriber())
    assert list(NotificationLog.objects.values_list("channel", flat=True)) == ["inbox"] * 5


def test_an_address_that_was_removed_meanwhile_gets_nothing(mail):
    buyer = reader()
    tell(buyer)
    corrupt(buyer, confirmed_email="")
    run_jobs()
    assert (log().status, mail.calls) == ("cancelled", 0)


def test_a_subscribe_message_fits_wechats_limits(wechat):
    tell(subscriber(), carrier="顺丰\n" + "速" * 30, tracking_no="", order_no="A&b=1")
    run_jobs()
    assert wechat.messages == [
        {
            "touser": "o1-alice",
            "miniprogram_state": "formal",
            "template_id": "TPL-1",
            "page": "pages/order?no=A%26b%3D1",
            "data": {"thing1": {"value": "顺丰 " + "速" * 17}, "character_string2": {"value": "-"}},
        }
    ]
    assert (log("wechat").status, log("wechat").provider_message_id) == ("succeeded", "77")
    assert "o1-alice" not in str(everything()["notifications.NotificationLog"])


@pytest.mark.parametrize(
    ("errcode", "status", "calls"),
    [(43101, "cancelled", 1), (47003, "failed", 1), (-1, "succeeded", 2), (45009, "succeeded", 2)],
)
def test_wechats_refusals_are_told_apart(wechat, time, errcode, status, calls):
    wechat.fail("message", errcode)
    buyer = subscriber()
    tell(buyer)
    run_jobs(), time.advance(hours=1)
    assert (log("wechat").status, len(wechat.calls), len(inbox(buyer))) == (status, calls, 1)


def test_a_stalled_workers_failure_does_not_queue_a_message_that_was_sent_since(mail, time, monkeypatch):
    def stall(message):
        monkeypatch.setitem(channels.SENDERS, "email", sender)
        corrupt(message, status="pending")  # Handed over to a person, who sent it again.
        send(Context(), log())
        raise channels.DeferredError("Timed out")

    sender = channels.SENDERS["email"]
    monkeypatch.setitem(channels.SENDERS, "email", stall)
    fund(reader(), "12.50")
    run_jobs(), time.advance(hours=5)
    assert (len(mail.received), log().status) == (1, "succeeded")
