"""Steps that fail, and are tried again."""

from decimal import Decimal

import pytest

from apps.farm.harvest.allocating import make_up
from apps.farm.rights import refunding
from apps.incidents import closing
from apps.incidents.models.plans import Remedy
from apps.incidents.models.steps import ExecutionStep
from apps.incidents.plans import commands
from apps.notifications.models import NotificationLog
from apps.orders import commands as orders
from apps.payments.models import Refund
from tests.cloud.cycle import balance
from tests.farm import either_kind
from tests.farm.harvest import season
from tests.helpers import (
    Corruption,
    assert_named,
    by,
    corrupt,
    fresh,
    race,
    record_url,
    refused,
    run_jobs,
    signed_in,
    submit,
)
from tests.incidents.remedies import cases
from tests.incidents.remedies.cases import answer, assert_settled, gain, maker, offered

pytestmark = pytest.mark.django_db


@pytest.fixture
def half():
    """Five kilograms are to be made up, and the other five refunded with 300.00."""
    incident, (right,), spare = cases.failed_crop("10", spare="5")
    return offered(incident, "make_up", output_batch=spare, refund_rest=True), right


def statuses(remedy):
    return list(remedy.steps.order_by("pk").values_list("status", "error_code"))


def test_a_step_that_breaks_after_paying_is_undone_and_its_retry_pays_once(half, monkeypatch):
    (remedy, right), pay = half, refunding.refund_now

    def pay_then_break(*args, **options):
        pay(*args, **options)
        raise RuntimeError("Power cut")

    with monkeypatch.context() as patch:
        patch.setattr(refunding, "refund_now", pay_then_break)
        assert gain(remedy) == 0
    step, before = remedy.steps.get(action="refund"), balance(right.user)
    assert statuses(remedy) == [("succeeded", ""), ("failed", "UNEXPECTED")]
    assert (fresh(remedy.incident).status, step.compensation) == ("partial_failed", "rolled_back")
    assert len(closing.blockers(remedy.incident)) == 1
    assert NotificationLog.objects.filter(template_code="remedy.step_failed").exists()

    client = signed_in(maker().actor)
    assert "Try the step again" in client.get(record_url(remedy.incident)).text
    submit(client, commands.retry_step, step)
    with refused("ILLEGAL_STATE"):
        commands.retry_step(maker(), step)
    run_jobs()
    assert (balance(right.user) - before, Refund.objects.count()) == (Decimal("300.00"), 1)
    assert season.entitlement(right) == ("0", "5", "0", "5")
    assert_settled(remedy)


def test_the_job_tries_again_once_the_obstacle_is_gone(half, time):
    remedy, right = half
    either_kind.give_up(by(right.user), right, quantity=Decimal(1), reason="Too much")
    gain(remedy)
    assert statuses(remedy) == [("succeeded", ""), ("failed", "REFUND_OPEN")]
    orders.withdraw_after_sale(by(right.user), right.refunds.get().after_sale)
    time.advance(minutes=1)
    assert (remedy.steps.get(action="refund").attempt_count, fresh(right).refunded_unfulfilled_amount) == (2, 300)
    assert_settled(remedy)


def test_a_refund_of_what_was_delivered_meanwhile_is_stale():
    incident, (right,), spare = cases.failed_crop("10")
    remedy = offered(incident, "refund")
    cases.transact(maker(), lambda ctx: make_up(ctx, right, spare, Decimal(4)))
    assert gain(remedy) == 0
    step = remedy.steps.get()
    assert (step.error_code, step.next_attempt_at) == ("PLAN_STALE", None)
    second = offered(incident, "refund")
    assert (gain(second), second.plan.version_no) == (Decimal("360.00"), 2)
    assert_settled(second)


def test_closing_waits_for_the_notice_and_verify_names_what_does_not_add_up(half):
    remedy, _right = half
    gain(remedy)
    told = NotificationLog.objects.get(template_code="remedy.completed")
    assert "300.00" in told.body
    corrupt(told, status="pending")
    assert len(closing.blockers(remedy.incident)) == 1
    assert_named(Corruption("steps_gave_what_was_promised", ExecutionStep, {"result_id": None, "amount": 1}))
    assert len(closing.blockers(remedy.incident)) == 2
    assert_named(Corruption("submitted_plans_are_unchanged", Remedy, {"days": 9}, "plan"))
    assert_named(Corruption("remedies_follow_their_steps", Remedy, {"status": "executing"}))


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_workers_that_take_the_same_step_pay_once():
    incident, (right,), _spare = cases.failed_crop("10")
    remedy, before = offered(incident, "refund"), balance(right.user)
    answer(remedy)
    step = remedy.steps.get()
    assert race([lambda: commands.run_step(by(None), step)] * 3).count("ILLEGAL_STATE") == 2
    assert balance(right.user) - before == Decimal("600.00")
