from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from apps.accounts.service.commands import grant_duty, revoke_duty
from apps.attachments.models import Evidence
from apps.core import clock
from apps.core.records.base import ImmutableError
from apps.farm.production import commands
from apps.farm.production.models import ProductionEvent, Task, TaskAssignment
from apps.farm.production.terms import WORK_TYPES
from apps.notifications.models import NotificationLog
from apps.places.commands import disable_zone
from tests.attachments.files import posted
from tests.factories import staff
from tests.farm import rights
from tests.farm.harvest import season
from tests.farm.production import office, running_batch, task, today, worker
from tests.helpers import (
    Api,
    Corruption,
    assert_consistent,
    assert_named,
    fresh,
    race,
    record_url,
    refused,
    run_jobs,
    signed_in,
    submit,
)

pytestmark = pytest.mark.django_db
DAY = timedelta(days=1)


@pytest.fixture
def batch():
    return running_batch()


@pytest.fixture
def hand(batch):
    return worker("farming", root=batch.farm)


def phone(user):
    return Api(user, "/api/field/v1/")


def photo_for(user, job):
    data = {"file": posted(), "scope_object_type": "task", "scope_object_id": job.pk}
    return phone(user).post("evidence", data, format="multipart").json()["id"]


def report(user, job, key=None, **changes):
    body = {"event_type": "watering", "content": "Done", "completes_task": True, "version": job.version, **changes}
    return phone(user).post(f"tasks/{job.pk}/records", body, key)


def my_tasks(user):
    return phone(user).get("tasks").json()["results"]


def told(code):
    return list(NotificationLog.objects.filter(template_code=code).order_by("pk").values_list("receiver", flat=True))


def test_my_tasks_are_mine_and_still_to_do_with_the_earliest_first(batch, hand):
    later, sooner = task(batch, hand, due_on=today() + DAY), task(batch, hand)
    task(batch, worker())
    commands.cancel_task(office(), task(batch, hand), reason="Rain")
    assert [row["id"] for row in my_tasks(hand)] == [sooner.pk, later.pk]
    assert len(phone(hand).get("tasks", {"status": "cancelled"}).json()["results"]) == 1
    run_jobs()
    assert told("task.assigned").count(hand.pk) == 2


def test_a_record_that_is_sent_again_counts_once(batch, hand):
    job = task(batch, hand, photo_required=True)
    assert report(hand, job, "draft").json()["code"] == "PHOTO_REQUIRED"
    photo = photo_for(hand, job)
    first, again = (report(hand, job, "draft", evidence=[photo]) for _sending in range(2))
    assert (first.json(), again["Idempotent-Replay"]) == (again.json(), "true")
    assert report(hand, job, "another", evidence=[photo]).json()["code"] == "ILLEGAL_STATE"
    assert (ProductionEvent.objects.count(), fresh(job).status) == (1, "completed")
    evidence = Evidence.objects.get()
    assert (evidence.task_id, evidence.business_type) == (job.pk, "production_event_version")
    assert_consistent()


def test_a_photo_for_another_task_is_refused_and_nothing_is_written(batch, hand):
    job, other = task(batch, hand), task(batch, hand)
    assert report(hand, job, evidence=[photo_for(hand, other)]).json()["code"] == "EVIDENCE_MISMATCH"
    assert (ProductionEvent.objects.count(), fresh(job).status) == (0, "pending")


def reassign(job, hand):
    other = worker()
    commands.assign_task(office(), job, assignee=other, reason="On leave")


def amend(job, hand):
    commands.amend_task(office(), job, title="Water less", priority=2, due_on=job.due_on, reason="Rain is coming")


def cancel(job, hand):
    commands.cancel_task(office(), job, reason="Rain")


def revoke(job, hand):
    revoke_duty(office(), hand.duties.get(), reason="Left")


def move_to_the_animals(job, hand):
    revoke(job, hand)
    grant_duty(office(), hand, duty_code="husbandry", root=job.farm)


def move_to_another_farm(job, hand):
    revoke(job, hand)
    grant_duty(office(), hand, duty_code="farming", root=rights.zone().farm)


@pytest.mark.parametrize(
    ("meanwhile", "code"),
    [
        (reassign, "TASK_REASSIGNED"),
        (amend, "VERSION_CONFLICT"),
        (cancel, "ILLEGAL_STATE"),
        (revoke, "NOT_FOUND"),
        (move_to_the_animals, "DUTY_REQUIRED"),
        (move_to_another_farm, "NOT_FOUND"),
    ],
)
def test_everything_is_checked_again_at_submit(batch, hand, meanwhile, code):
    job = task(batch, hand)
    photo = photo_for(hand, job)
    meanwhile(job, hand)
    assert report(hand, job, evidence=[photo]).json()["code"] == code
    assert (ProductionEvent.objects.count(), Evidence.objects.get().status) == (0, "temporary")


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_a_draft_sent_six_times_during_a_reassignment_ends_one_way(batch, hand):
    job = task(batch, hand)
    photo, other = photo_for(hand, job), worker()
    phones = [phone(hand) for _sending in range(6)]
    body = {"event_type": "watering", "content": "Done", "completes_task": True, "evidence": [photo]}
    sendings = [lambda api=api: api.post(f"tasks/{job.pk}/records", body, "draft").status_code for api in phones]
    moved, *answers = race([lambda: commands.assign_task(office(), job, assignee=other, reason="Ill"), *sendings])
    expected = ([200] * 6, 1) if moved == "ILLEGAL_STATE" else ([409] * 6, 0)
    assert (answers, ProductionEvent.objects.count()) == expected
    assert_consistent()


def test_a_grant_on_one_task_opens_that_task_alone(batch):
    job, other = task(batch), task(batch)
    helper = worker("farming", root=job)
    commands.assign_task(office(), job, assignee=helper)
    with refused("DUTY_REQUIRED"):
        commands.assign_task(office(), other, assignee=helper)
    assert phone(helper).get(f"production-batches/{batch.pk}").status_code == 404
    assert report(helper, fresh(job), evidence=[photo_for(helper, job)]).status_code == 200


def test_assignments_are_a_history(batch, hand):
    job, other = task(batch, hand), worker("farming", root=batch)
    for assignee, reason, code in (
        (worker("husbandry"), "Why not", "DUTY_REQUIRED"),
        (other, "", "INVALID_INPUT"),
        (hand, "Again", "INVALID_INPUT"),
    ):
        with refused(code):
            commands.assign_task(office(), job, assignee=assignee, reason=reason)
    commands.assign_task(office(), job, assignee=other, reason="On leave")
    first, second = job.assignments.order_by("pk")
    assert (first.to_service, first.ended_at, second.from_service) == (hand, second.started_at, hand)
    assert [scope["scope_type"] for scope in second.scope_snapshot["scopes"]] == ["production_batch"]
    with pytest.raises(ImmutableError):
        TaskAssignment.objects.update(to_service=other)


def test_a_due_date_is_a_day_in_beijing(batch, hand):
    operator, beijing = staff("operator"), ZoneInfo("Asia/Shanghai")
    with clock.at(datetime(2040, 5, 1, 0, 30, tzinfo=beijing)):
        with refused("INVALID_INPUT"):
            task(batch, hand, due_on=date(2040, 4, 30))
        job = task(batch, hand, due_on=date(2040, 5, 1))
        assert (my_tasks(hand)[0]["due_on"], my_tasks(hand)[0]["plan_start_on"]) == ("2040-05-01", "2040-05-01")
        assert "2040-05-01" in signed_in(operator).get(record_url(job)).text
    for moment, late in ((datetime(2040, 5, 1, 23, 59, tzinfo=beijing), 0), (datetime(2040, 5, 2, tzinfo=beijing), 1)):
        with clock.at(moment):
            run_jobs()
            queues = {tile["label"]: tile["count"] for tile in signed_in(operator).get("/admin/").context["queues"]}
            assert queues.get("Overdue field tasks", 0) == late
    assert {hand.pk, operator.pk} <= set(told("task.overdue"))
    assert report(hand, job).status_code == 200, "running late does not outdate a draft"


def test_a_recurring_task_comes_once_on_each_of_its_days(batch, hand, time):
    start = today()
    schedule = task(batch, hand, every_days=2, last_on=start + 10 * DAY).schedule

    def issued():
        return [((row.due_on - start).days, row.assignee_service) for row in schedule.tasks.order_by("pk")]

    for days in (1, 1, 0, 5):  # The last is an outage.
        time.advance(days=days)
    assert issued() == [(0, hand), (2, hand), (6, hand)]
    commands.pause_batch(office(), batch, reason="Flood")
    time.advance(days=1)
    commands.resume_batch(office(), batch)
    revoke_duty(office(), hand.duties.get(), reason="Left")
    time.advance(days=9)
    assert (issued()[3:], fresh(schedule).status) == ([(10, None)], "closed")
    assert_consistent()


@pytest.mark.parametrize("terms", [{"last_on": 5}, {"every_days": 7, "last_on": 5}, {"plan_start_on": 1}], ids=str)
def test_dates_that_cannot_be_are_refused(batch, terms):
    with refused("INVALID_INPUT"):
        task(batch, **{name: today() + days * DAY if name.endswith("_on") else days for name, days in terms.items()})


def test_a_zones_task_is_completed_with_a_note_and_a_photo(batch, hand):
    terms = {"title": "Mend the fence", "task_type": WORK_TYPES["other_work"], "due_on": today(), "assignee": hand}
    job = commands.issue_zone_task(office(), zone=batch.zone, duty_code="farming", **terms)
    assert report(hand, job).json()["code"] == "ILLEGAL_STATE"
    photo = photo_for(hand, job)
    phone(hand).post(f"tasks/{job.pk}/complete", {"remark": "Two new posts", "evidence": [photo]})
    page = signed_in(staff("operator")).get(record_url(job)).text
    assert "Two new posts" in page
    assert f"/evidence/{photo}" in page


def test_an_operator_issues_and_changes_a_task_in_the_admin(batch, hand):
    client = signed_in(staff("operator", domains=["agriculture"], root=batch.farm))
    terms = {"title": "Weed", "priority": 3, "due_on": today(), "instructions": "By hand"}
    submit(client, commands.issue_task, batch, task_type="weeding", assignee=hand.pk, every_days=3, **terms)
    job = Task.objects.get()
    assert (job.assignee_service, job.instructions, job.schedule.next_on) == (hand, "By hand", today() + 3 * DAY)
    assert "By hand" in client.get(f"{record_url(job)}do/TASK_AMEND/").context["form"].as_div()


@pytest.mark.parametrize(
    "corruption",
    [
        Corruption("tasks_follow_their_assignments", Task, {"assignee_service": None}),
        Corruption("tasks_follow_their_assignments", Task, {"due_on": date(2001, 1, 1)}),
        Corruption("tasks_follow_their_assignments", Task, {"status": "completed"}),
    ],
    ids=str,
)
def test_verify_names_a_corrupt_task(batch, hand, corruption):
    task(batch, hand)
    task(batch)
    assert_named(corruption)


def zone_task(zone, **terms):
    usual = {"duty_code": "farming", "title": "Walk the fence", "task_type": WORK_TYPES["rounds"], "due_on": today()}
    return commands.issue_zone_task(office(), zone=zone, **usual, **terms)


def test_a_zones_task_repeats_and_keeps_the_zone_in_use(time):
    zone = rights.zone()
    commands.cancel_task(office(), zone_task(zone, every_days=7), reason="Rain")
    with refused("PLACE_IN_USE"):
        disable_zone(office(), zone, reason="Fallow")
    time.advance(days=7)
    assert Task.objects.filter(zone=zone, status="pending").count() == 1


def test_a_task_for_a_shipment_links_to_it_and_cannot_repeat():
    shipment, zone = season.allocated().fulfillment, rights.zone()
    with refused("INVALID_INPUT"):
        zone_task(zone, shipment=shipment, every_days=1)
    page = signed_in(office().actor).get(record_url(zone_task(zone, shipment=shipment))).text
    assert record_url(shipment) in page


def test_a_records_files_are_not_served_for_a_duty_that_does_not_read_records(batch, hand):
    job = task(batch, hand)
    photo = photo_for(hand, job)
    report(hand, job, evidence=[photo])
    readers = (hand, worker("review"), worker("packing"))
    assert [phone(user).get(f"evidence/{photo}/file").status_code for user in readers] == [200, 200, 404]
