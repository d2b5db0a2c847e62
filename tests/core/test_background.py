import sys
import threading
from datetime import timedelta

import pytest
from django.db.models import F
from django.utils import timezone
from django_celery_beat.models import IntervalSchedule, PeriodicTask

from apps.catalog.models import Sku
from apps.core import clock
from apps.core.background import jobs, outbox, retries, runs
from apps.core.background.tasks import register_periodic_tasks
from apps.core.commands import Context, transact
from apps.core.errors import illegal_state
from apps.core.jobs import retry_event, void_event
from apps.core.models import ConsumeLog, JobRun, OutboxEvent
from tests.factories import SkuFactory, superuser
from tests.helpers import Corruption, assert_named, by, fresh, race, signed_in

pytestmark = pytest.mark.django_db


@pytest.fixture
def define_job(monkeypatch):
    """A job over the SKUs that are still enabled."""

    def define(work, in_sets=False):
        job = jobs.Job(
            "test", "Test", lambda now: Sku.objects.filter(is_active=True), work, timedelta(seconds=1), in_sets
        )
        monkeypatch.setitem(jobs.JOBS.entries, "test", job)

    return define


def disable(ids, failing=None):
    if failing in ids:
        raise ValueError("bad row")
    Sku.objects.filter(pk__in=ids).update(is_active=False)


@pytest.mark.parametrize("in_sets", [False, True])
def test_one_bad_row_is_recorded_and_the_rest_go_on(define_job, in_sets):
    bad = SkuFactory.create_batch(3)[1]
    define_job(lambda ctx, row=None, ids=None: disable(ids or [row.pk], failing=bad.pk), in_sets)
    run = fresh(jobs.run_job("test", clock.now()))
    assert (run.status, run.scanned_count, run.success_count, run.failed_count) == ("partly_failed", 3, 2, 1)
    assert run.last_error == f"#{bad.pk}: bad row\n"
    assert list(Sku.objects.filter(is_active=True)) == [bad]


def test_a_failing_job_is_one_alarm_until_it_has_nothing_left_to_fail_on(define_job):
    bad, client = SkuFactory(), signed_in(superuser())
    define_job(lambda ctx, row: disable([row.pk], failing=bad.pk))

    def alarms():
        jobs.run_job("test", clock.now())
        return [queue["count"] for queue in client.get("/admin/").context["queues"] if queue["label"] == "Failing jobs"]

    assert [alarms(), alarms(), JobRun.objects.count()] == [[1], [1], 1]
    disable([bad.pk])
    assert alarms() == []


def test_a_row_that_a_person_dealt_with_first_is_no_failure(define_job):
    def overtaken(ctx, row):
        disable([row.pk])
        raise illegal_state(row)

    SkuFactory()
    define_job(overtaken)
    assert jobs.run_job("test", clock.now()).status == "succeeded"


def test_an_idle_job_leaves_no_run_and_a_run_key_is_used_once(define_job):
    define_job(lambda ctx, row: None)
    assert jobs.run_job("test", clock.now()) is None
    SkuFactory()
    assert jobs.run_job("test", clock.now(), "period-1").status == "succeeded"
    assert jobs.run_job("test", clock.now(), "period-1") is None


def test_a_dead_workers_run_is_left_alone_until_its_lease_ends_then_resumed(define_job):
    first, second, third = SkuFactory.create_batch(3)
    seen = []

    def work(ctx, row):
        if row == second and second not in seen:
            seen.append(row)
            raise SystemExit
        seen.append(row)

    define_job(work)
    with pytest.raises(SystemExit):
        jobs.run_job("test", clock.now())
    assert jobs.run_job("test", clock.now()) is None
    lapse(JobRun)
    run = jobs.run_job("test", clock.now())
    assert seen == [first, second, second, third]
    assert (JobRun.objects.get(), run.status, run.retry_count) == (run, "succeeded", 1)


def test_a_worker_that_lost_its_lease_stops(define_job):
    SkuFactory.create_batch(3)
    define_job(lambda ctx, row: [disable([row.pk]), JobRun.objects.update(lease_owner="another")])
    assert jobs.run_job("test", clock.now()) is None
    assert Sku.objects.filter(is_active=True).count() == 2


def lapse(model):
    model.objects.exclude(lease_until=None).update(lease_until=timezone.now() - timedelta(seconds=1))


def test_a_worker_that_stalled_just_before_finishing_clears_no_later_alarm(define_job, monkeypatch):
    def stall(*arguments):
        monkeypatch.setattr(runs, "finish", finish)
        lapse(JobRun)
        assert jobs.run_job("test", clock.now()).status == "succeeded"
        define_job(lambda ctx, row: disable([row.pk], failing=row.pk))
        assert jobs.run_job("test", clock.now()).status == "failed"
        return finish(*arguments)

    SkuFactory()
    define_job(lambda ctx, row: None)
    finish = runs.finish
    monkeypatch.setattr(runs, "finish", stall)
    assert jobs.run_job("test", clock.now()) is None
    assert runs.unsettled("test").get().status == "failed"


@pytest.mark.parametrize("in_sets", [False, True])
def test_a_row_that_kills_every_worker_is_named_and_the_rest_go_on(define_job, in_sets):
    def work(ctx, row=None, ids=None):
        if fatal.pk in (ids := ids or [row.pk]):
            raise SystemExit
        disable(ids)

    fatal = SkuFactory.create_batch(3)[1]
    define_job(work, in_sets)
    for _worker in range(3):
        with pytest.raises(SystemExit):
            jobs.run_job("test", clock.now())
        lapse(JobRun)
    run = fresh(jobs.run_job("test", clock.now()))
    assert (run.status, run.scanned_count, run.success_count, run.failed_count) == ("partly_failed", 3, 2, 1)
    assert run.last_error == f"#{fatal.pk}: {retries.WORKER_DIED}\n"
    assert list(Sku.objects.filter(is_active=True)) == [fatal]


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_workers_that_fight_over_a_job_never_overlap_or_leave_it_running(define_job):
    alone = threading.Lock()

    def work(ctx, row):
        assert alone.acquire(blocking=False)
        fresh(row)
        alone.release()

    SkuFactory()
    define_job(work)
    made = race([lambda: sum(bool(jobs.run_job("test", clock.now())) for _ in range(60))] * 6)
    assert list(JobRun.objects.values_list("status", "success_count")) == [("succeeded", 1)] * sum(made) != []


@pytest.fixture
def event(monkeypatch):
    """An event with two consumers, which count their runs in the SKU's stock and version."""
    sku, broken = SkuFactory(), set()

    def counter(column):
        def consume(ctx, row, payload):
            Sku.objects.update(**{column: F(column) + payload["by"]})
            if column in broken:
                raise ValueError("down")

        return consume

    monkeypatch.setitem(outbox.CONSUMERS.entries, ("test.event", "one"), counter("stock"))
    monkeypatch.setitem(outbox.CONSUMERS.entries, ("test.event", "two"), counter("version"))
    transact(Context(), lambda ctx: ctx.emit("test.event", sku, by=1))
    event = OutboxEvent.objects.get()
    event.broken, event.counts = broken, lambda: (fresh(sku).stock, fresh(sku).version - 1)
    return event


def deliver(hours=0):
    jobs.run_job("core.deliver_events", clock.now() + timedelta(hours=hours))


def test_each_consumer_acts_once_however_often_the_event_comes(event):
    event.broken.add("version")
    deliver()
    assert (event.counts(), fresh(event).status, fresh(event).last_error) == ((1, 0), "pending", "two: down")
    event.broken.clear()
    deliver()
    assert event.counts() == (1, 0), "not before its retry is due"
    deliver(hours=1)
    OutboxEvent.objects.update(status="delivering", lease_until=timezone.now() - timedelta(seconds=1))
    deliver(hours=1)
    assert (event.counts(), fresh(event).status) == ((1, 1), "delivered")


@pytest.mark.parametrize(
    ("remedy", "inputs", "status"), [(retry_event, {}, "delivered"), (void_event, {"reason": "x"}, "void")]
)
def test_an_event_that_keeps_failing_goes_to_a_person(event, remedy, inputs, status):
    event.broken.add("stock")
    for attempt in range(retries.MAX_ATTEMPTS + 2):
        deliver(hours=2 * attempt)
    assert (fresh(event).status, fresh(event).retry_count) == ("failed", retries.MAX_ATTEMPTS)
    event.broken.clear()
    remedy(by(superuser()), event, **inputs)
    deliver(hours=1)
    assert fresh(event).status == status


def test_a_worker_that_stalled_on_an_event_does_not_undo_its_delivery(event, monkeypatch):
    def stall(*arguments):
        monkeypatch.setattr(outbox, "_consume", consume)
        lapse(OutboxEvent)
        outbox.deliver(Context(), ids=[event.pk])
        return "It failed before it stalled."

    consume = outbox._consume
    monkeypatch.setattr(outbox, "_consume", stall)
    deliver()
    assert (event.counts(), fresh(event).status, fresh(event).last_error) == ((1, 1), "delivered", "")


def test_an_event_that_kills_every_worker_goes_to_a_person(event, monkeypatch):
    monkeypatch.setitem(outbox.CONSUMERS.entries, ("test.event", "fatal"), lambda *arguments: sys.exit())
    for _worker in range(retries.MAX_ATTEMPTS):
        with pytest.raises(SystemExit):
            outbox.deliver(Context(), ids=[event.pk])
        lapse(OutboxEvent)
    deliver()
    assert (fresh(event).status, fresh(event).last_error) == ("failed", retries.WORKER_DIED)


def test_verify_names_a_delivered_event_with_an_unfinished_consumer(event):
    deliver()
    ConsumeLog.objects.update(status="retry_pending")
    OutboxEvent.objects.update(status="pending")
    assert_named(Corruption("delivered_events_were_consumed", OutboxEvent, {"status": "delivered"}))


def test_every_job_gets_a_beat_entry_and_a_paused_one_stays_paused():
    register_periodic_tasks()
    PeriodicTask.objects.filter(name="orders.lapse").update(enabled=False)
    register_periodic_tasks()
    assert set(PeriodicTask.objects.filter(enabled=True).values_list("name", flat=True)) == set(jobs.JOBS) - {
        "orders.lapse"
    }


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_beats_that_start_together_make_one_schedule():
    race([register_periodic_tasks] * 4)
    assert IntervalSchedule.objects.count() == len({job.every for job in jobs.JOBS.values()})
    assert PeriodicTask.objects.count() == len(jobs.JOBS)
