"""The farm manager's screens: whom they offer, the week, reviews in bulk, and units."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.contrib.auth.models import Permission

from apps.accounts.commands import grant_duty, revoke_duty
from apps.accounts.models import ServiceProfile, User
from apps.core import clock
from apps.core.operations.commands import start_bulk_command
from apps.farm.harvest.models import OutputFlow
from apps.farm.production import commands, work
from apps.farm.production.models import Task
from tests.factories import BuyerFactory, staff, superuser
from tests.farm import production, rights
from tests.farm.harvest import season
from tests.farm.production import office, today, worker
from tests.helpers import by, fresh, record_url, refused, run_jobs, signed_in, statements

pytestmark = pytest.mark.django_db
WEEK = "/admin/production/task/week/"
DAY = timedelta(days=1)


def offered(client, dialog, **chosen):
    return {row["id"] for row in client.get(dialog, {"choices": "assignee", **chosen}).json()["results"]}


def test_only_workers_whom_the_command_accepts_are_offered():
    client, batch = signed_in(superuser()), production.running_batch()
    everywhere, on_farm, on_plot = (worker("farming", root=root) for root in (None, batch.farm, batch.place))
    for root in (rights.plot(within=batch.zone), rights.zone().farm):
        worker("farming", root=root)
    herder, later, closed = worker("husbandry"), BuyerFactory(kind="service"), worker("farming")
    grant_duty(office(), later, duty_code="farming", valid_from=clock.now() + DAY)
    ServiceProfile.objects.filter(service=closed).update(mobile_enabled=False)
    task = production.task(batch, on_plot, every_days=1)

    able = {user.pk for user in User.objects.all() if work.may_work(user, "farming", task)}
    assert offered(client, f"{record_url(batch)}do/TASK_ISSUE/") == able == {everywhere.pk, on_farm.pk, on_plot.pk}
    assert offered(client, f"{record_url(task)}do/TASK_ASSIGN/") == able - {on_plot.pk}
    assert offered(client, f"{record_url(task.schedule)}do/TASK_SCHEDULE_ASSIGN/") == able - {on_plot.pk}
    in_zone = "/admin/production/task/do/TASK_ISSUE_IN_ZONE/"
    assert offered(client, in_zone, zone=batch.zone_id, duty_code="farming") == able - {on_plot.pk}
    assert offered(client, in_zone, zone="x", duty_code="farming") == set()

    lamb = rights.animal()
    minder, flock = worker("husbandry", root=lamb), f"{record_url(production.planned_batch(lamb))}do/TASK_ISSUE/"
    assert offered(client, flock) == {herder.pk}
    assert offered(client, flock, animal_asset=lamb.pk) == {herder.pk, minder.pk}


def entries(client, **filters):
    return sorted((each.day, each.state) for each in client.get(WEEK, filters).context["week"].entries)


def test_the_week_shows_ahead_the_tasks_that_the_job_then_issues():
    client, batch, hand = signed_in(superuser()), production.running_batch(), worker("farming")
    monday = today() + DAY * (7 - today().weekday())
    first = production.task(batch, hand, due_on=monday, every_days=2, last_on=monday + 5 * DAY)
    wednesday, friday = monday + 2 * DAY, monday + 4 * DAY
    assert entries(client, day=friday) == [(monday, "pending"), (wednesday, "planned"), (friday, "planned")]
    assert entries(client, day=monday + 7 * DAY) == []
    page = client.get(WEEK, {"day": monday, "by": "worker"})
    assert [row["title"] for row in page.context["week"].rows()] == [hand]
    assert (page.text.count(f'"{record_url(first)}"'), page.text.count(f'"{record_url(first.schedule)}"')) == (1, 2)

    commands.pause_batch(office(), batch, reason="Rain")
    assert entries(client, day=monday) == [(monday, "pending")]
    commands.resume_batch(office(), batch)
    revoke_duty(office(), hand.duties.get(), reason="Left")
    assert entries(client, day=monday, worker=hand.pk) == [(monday, "pending")]

    with clock.at(work.end_of(friday - DAY)):  # After an outage, which loses Wednesday's task.
        client = signed_in(superuser())
        assert entries(client) == [(monday, "overdue"), (friday, "planned")]
        commands.issue_next_task(by(None), first.schedule)
        assert entries(client) == [(monday, "overdue"), (friday, "pending")]
    with clock.at(work.end_of(monday + 7 * DAY)):
        (row,) = signed_in(superuser()).get(WEEK).context["week"].rows()
        assert [len(cell) for cell in row["cells"]] == [2, 0, 0, 0, 0, 0, 0, 0]


def test_the_week_is_scoped_filtered_limited_and_takes_no_more_queries_for_more(monkeypatch):
    batch, hand = production.running_batch(), worker("farming")
    elsewhere = production.task(production.running_batch(), every_days=1)
    client = signed_in(staff("operator", domains=["agriculture"], root=batch.farm))

    def add_and_count():
        production.task(production.planned_batch(rights.plot(within=batch.zone)), hand, every_days=1)
        with statements() as seen:
            assert client.get(WEEK, {"day": today() + DAY}).context["week"].entries
        return len(seen)

    add_and_count()
    assert add_and_count() == add_and_count()
    own = production.task(batch)
    assert {each.work.farm for each in client.get(WEEK).context["week"].entries} == {batch.farm}
    assert [each.work for each in client.get(WEEK, {"plot": batch.place.pk}).context["week"].entries] == [own]
    for bad in ({"farm": elsewhere.farm_id}, {"day": "9999-12-31"}, {"worker": "x"}):
        assert "fc-error" in client.get(WEEK, bad).text
    monkeypatch.setattr("apps.farm.production.week.MOST_SHOWN", Task.objects.filter(farm=batch.farm).count() - 1)
    assert "Some are left out" in client.get(WEEK).text
    assert WEEK in client.get("/admin/production/task/").text
    assert signed_in(staff("finance")).get(WEEK).status_code == 403


def test_records_are_reviewed_in_bulk_and_published_in_the_same_step():
    batch, reviewer = production.running_batch(), staff("reviewer")
    public, internal, poor = (production.record(batch, visibility=who) for who in ("public", "internal", "public"))

    def in_bulk(command, *records, **remarks):
        assert signed_in(reviewer).get(f"/admin/core/operation/bulk/{command.code}/").status_code == 200
        versions = {record.pk: fresh(record).version for record in records}
        start_bulk_command(by(reviewer), code=command.code, versions=versions, remarks=remarks)
        run_jobs()
        return [(fresh(record).review_status, fresh(record).publish_status) for record in records]

    for only in ("review_productionevent", "publish_productionevent"):
        half = staff(domains=["agriculture"])
        half.user_permissions.set(Permission.objects.filter(codename__in=[only, "view_productionevent"]))
        assert "APPROVE_PUBLISH" not in signed_in(half).get(record_url(public)).text
        with refused("PERMISSION_DENIED"):
            commands.approve_and_publish_record(by(half), public)
    both = in_bulk(commands.approve_and_publish_record, public, internal)
    assert both == [("accepted", "published"), ("pending_review", "none")]
    assert in_bulk(commands.approve_record, internal) == [("accepted", "none")]
    assert in_bulk(commands.reject_record, poor, reason="Blurred") == [("rejected", "none")]


def test_quantities_have_their_units_and_a_row_has_one():
    client, garden = signed_in(superuser()), season.garden(30, unit="jin")
    output = season.passed(garden.source, 10)
    assert "10 kg" in client.get("/admin/harvest/outputbatch/").text
    assert "10 kg" in client.get(record_url(OutputFlow.objects.earliest("pk"))).text
    page = client.get(record_url(output))
    assert dict(page.context["sections"][1][1])["Total harvested"] == "10 kg"
    assert ("Available", "0 kg", "10 kg") in [change for entry in page.context["timeline"] for change in entry.changes]
    form = client.get(f"{record_url(output)}do/OUTPUT_ALLOCATION_CONFIRM/").context["form"]
    assert form.previewed == [(garden.rights[0], "15 kg", "10 kg", "5 kg")]
    assert "Expected output (kg)" in client.get(f"{record_url(garden.source)}do/PRODUCTION_REPLAN/").text

    plan = rights.land_plan(rights.plot(3, area_unit="mu"), area=Decimal(100))
    (row,) = client.get(f"{record_url(rights.paid_right(plan))}do/LAND_ALLOCATION_RESERVE/").context["board"]["rows"]
    assert (row["capacity"], row["room"]) == ("2000 m²", "2000 m²")
