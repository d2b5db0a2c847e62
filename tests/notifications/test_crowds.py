"""The messages about many payments are written together."""

import pytest

from apps.core import clock
from apps.core.background.jobs import run_job
from apps.core.models import ConsumeLog, OutboxEvent
from apps.notifications.models import NotificationLog
from apps.orders import notices
from tests.cloud import cycle
from tests.helpers import statements

pytestmark = pytest.mark.django_db
PAYMENTS = OutboxEvent.objects.filter(event_type="order.paid").order_by("pk")


def told():
    logs = NotificationLog.objects.filter(template_code="order.paid")
    return {log.receiver_id: log.content_snapshot["translations"]["en"]["body"] for log in logs}


def test_each_buyer_gets_their_own_message_in_one_transaction():
    batch = cycle.batch_on_sale()
    purchases = [cycle.paid(batch, quantity) for quantity in (1, 2, 3)]
    OutboxEvent.objects.exclude(event_type="order.paid").update(status="void")
    with statements() as sql:
        run_job("core.deliver_events", clock.now())
    assert told() == {one.user_id: f"Order {one.order.order_no} is paid: ¥{one.purchase_qty}0.00." for one in purchases}
    assert sum("INSERT" in statement and "event_consume_log" in statement for statement in sql) == 1
    logs = ConsumeLog.objects.filter(event_type="order.paid").values_list("consumer_name", "status")
    assert sorted(logs) == [("notices.order.paid", "succeeded")] * 3 + [("notices.order.to_ship", "ignored")] * 3
    assert {event.status for event in PAYMENTS.all()} == {"delivered"}


def test_one_that_fails_holds_up_no_other(monkeypatch):
    batch = cycle.batch_on_sale()
    bad, good = cycle.paid(batch), cycle.paid(batch)
    monkeypatch.setattr(notices, "_numbers", lambda group: str(1 / (group.pk - bad.group_order_id)))
    run_job("core.deliver_events", clock.now())
    assert list(told()) == [good.user_id]
    assert list(PAYMENTS.values_list("status", "retry_count")) == [("pending", 1), ("delivered", 0)]


def test_events_that_come_again_are_no_error_and_tell_nobody_twice(caplog):
    batch = cycle.batch_on_sale()
    buyers = {cycle.paid(batch).user_id for _ in range(2)}
    for _delivery in range(2):
        PAYMENTS.update(status="pending")
        run_job("core.deliver_events", clock.now())
    assert NotificationLog.objects.filter(template_code="order.paid").count() == len(buyers)
    assert [record for record in caplog.records if record.exc_info] == []
