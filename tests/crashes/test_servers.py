"""MariaDB, Redis, gunicorn, two workers and two beats under load. Each kind is killed with work in its hands."""

import pytest
from django.db.models import Count
from django_celery_beat.models import IntervalSchedule, PeriodicTask

from apps.core.background.jobs import JOBS
from apps.core.models import OutboxEvent
from apps.core.operations.models import Operation
from apps.overseas.inventory.models import Move
from tests.crashes.clients import NO_REPLY, UNAVAILABLE
from tests.crashes.holds import (
    assert_taken_over_and_finished,
    hold_a_consumer,
    hold_a_posting,
    hold_an_operation,
    run_of,
)
from tests.crashes.processes import wait_until
from tests.crashes.stack import end_leases
from tests.helpers import fresh

pytestmark = [pytest.mark.mariadb, pytest.mark.process]
SETTLEMENTS = 4
# The last one holds the flash sale's locks.
WRITES_IN_FLIGHT = ("half a move", "unanswered payment", "unanswered order", "flash order")


def test_a_killed_workers_job_is_finished_by_the_other(stack, business):
    with business.load.running() as load:
        for hold in (hold_a_posting, hold_an_operation, hold_a_consumer):
            worker, run = hold(stack, business)
            worker.kill()
            stack.release()
            assert fresh(run).status == "running"
            end_leases()
            wait_until(lambda run=run: fresh(run).status != "running", f"the other worker to finish {run}")
            assert_taken_over_and_finished(run)
            stack.await_pulses()
    assert load.setbacks() == set()
    business.check()


@pytest.mark.soak
def test_a_worker_that_wakes_after_its_lease_repeats_nothing(stack, business):
    with business.load.running():
        runs = [hold_an_operation(stack, business)[1]]
        stack.catch("consumed event")
        runs.append(run_of("core.deliver_events"))
        event = OutboxEvent.objects.get(status="delivering")
        end_leases()
        wait_until(lambda: all(fresh(run).status != "running" for run in runs), "the runs to be taken over")
        wait_until(lambda: fresh(event).status == "delivered", "the event to be taken over")
        assert Operation.objects.latest("pk").status == "succeeded"
        stack.release()
    business.check()
    for run in runs:
        assert_taken_over_and_finished(run)


def test_writes_that_a_killed_web_server_had_in_hand_happen_once(stack, business):
    with business.load.running() as load:
        business.start_settlement(), business.start_operation()
        stack.catch(*WRITES_IN_FLIGHT)
        stack.web.kill()
        stack.release()
        assert Move.objects.filter(status="PREPARED").exists()
        load.await_each(lambda client: client.setbacks[NO_REPLY], "every client to miss the server")
        stack.web.start()
        end_leases()
    assert load.setbacks() == {NO_REPLY}
    assert load.replayed() >= {"pay", "purchases"}
    business.check()


def test_sales_go_on_without_redis_and_the_workers_catch_up(stack, business):
    with business.load.running() as load:
        hold_a_posting(stack, business)
        stack.catch(*WRITES_IN_FLIGHT)
        stack.redis.kill()
        stack.release()
        business.start_operation()
        load.await_turns()
        assert stack.health() == 200
        stack.redis.start()
        stack.await_pulses()
    assert (load.setbacks(), stack.exits) == (set(), [])
    business.check()


def test_a_killed_database_is_a_clear_503_and_loses_nothing(stack, business):
    with business.load.running() as load:
        runs = [hold(stack, business)[1] for hold in (hold_a_posting, hold_an_operation, hold_a_consumer)]
        stack.catch(*WRITES_IN_FLIGHT)
        stack.database.kill()
        stack.release()
        load.await_each(lambda client: client.setbacks[UNAVAILABLE], "every client to be told")
        assert stack.health() == 503
        stack.database.start()
        stack.reconnect()
        stack.await_pulses()
        end_leases()
    assert load.setbacks() == {UNAVAILABLE}
    business.check()
    assert "running" not in {fresh(run).status for run in runs}


@pytest.mark.soak
def test_two_beats_that_started_together_share_one_schedule(stack, business):
    assert set(PeriodicTask.objects.filter(task="fengcang.run_job").values_list("name", flat=True)) == set(JOBS)
    assert not IntervalSchedule.objects.values("every").annotate(n=Count("pk")).filter(n__gt=1)
    stack.beats[0].kill()
    operation = business.start_operation()
    wait_until(lambda: fresh(operation).status == "succeeded", "the other beat to wake a worker")
