from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.utils import timezone
from knox.models import AuthToken

from apps.core import clock
from apps.core.background.jobs import run_job
from apps.core.commands import COMMANDS
from apps.core.models import BusinessDefaults, ConsumeLog, IdempotencyRecord, JobRun, OutboxEvent
from apps.ops.health import jobs
from tests.factories import funded_buyer, superuser
from tests.helpers import Api, assert_consistent, corrupt, everything, run_jobs, signed_in
from tests.orders import shop

pytestmark = pytest.mark.django_db
PRUNED = ("IdempotencyRecord", "OutboxEvent", "ConsumeLog", "JobRun", "Session", "AuthToken")


@pytest.fixture(autouse=True)
def pruning(settings, monkeypatch):
    BusinessDefaults.load()
    settings.KEEP_DAYS = 30
    monkeypatch.setattr(jobs, "CHUNK", 2)


def prune(days):
    run = run_job("console.prune", clock.now() + timedelta(days=days))
    assert not (run and run.failed_count), run.last_error
    return run


def test_a_request_is_replayed_for_seven_days_and_then_forgotten():
    api, body = Api(funded_buyer()), shop.body({shop.goods(): 1})
    first = api.post("group-orders", body, key="k").json()
    assert prune(days=6.9) is None
    assert api.post("group-orders", body, key="k").json() == first
    prune(days=7.1)
    assert not IdempotencyRecord.objects.exists()
    assert api.post("group-orders", body, key="k").json()["id"] != first["id"]


def test_a_sagas_key_stays_and_a_field_workers_stays_longer():
    saga = next(code for code, command in COMMANDS.items() if command.saga)
    for code, actor in ((saga, "platform"), ("ANY", "service")):
        IdempotencyRecord.objects.create(operation_code=code, actor_type=actor, actor_id=1, expired_at=clock.now())
    assert prune(days=29) is None
    prune(days=31)
    assert IdempotencyRecord.objects.get().operation_code == saga


def test_only_finished_work_goes_and_no_fact_changes():
    for _each in range(3):
        shop.paid({shop.goods(): 1})
        run_jobs()
    kept = list(OutboxEvent.objects.filter(event_id__in=ConsumeLog.objects.values("event_id"))[:3])
    for event, status in zip(kept, ("pending", "failed", "void"), strict=True):
        corrupt(event, status=status)
    alarm, _plain, last = JobRun.objects.filter(job_name="core.deliver_events").order_by("pk")
    corrupt(alarm, status="failed", next_retry_at=clock.now())
    facts = everything(*PRUNED)
    assert prune(days=29) is None
    prune(days=31)
    assert set(OutboxEvent.objects.all()) == set(kept)
    assert set(ConsumeLog.objects.values_list("event_id", flat=True)) == {event.event_id for event in kept}
    assert set(JobRun.objects.filter(job_name="core.deliver_events")) == {alarm, last}
    assert everything(*PRUNED) == facts
    assert prune(days=31) is None
    assert_consistent()


def test_only_expired_sessions_and_tokens_go(settings):
    admin, past = superuser(), timezone.now() - timedelta(seconds=1)
    signed_in(admin), Api(funded_buyer())
    Session.objects.update(expire_date=past), AuthToken.objects.update(expiry=past)
    client, api = signed_in(admin), Api(funded_buyer())
    settings.KEEP_DAYS = 0
    assert prune(days=100) is None
    settings.KEEP_DAYS = 30
    prune(days=100)
    assert (Session.objects.count(), AuthToken.objects.count()) == (1, 1)
    assert client.get("/admin/core/switch/").status_code == api.get("orders").status_code == 200
