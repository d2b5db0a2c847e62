"""Work that is reported in the wrong way, or under the wrong date."""

from datetime import timedelta

import pytest

from apps.core import clock
from apps.farm.production import commands
from apps.farm.production.models import ProductionEvent
from tests.farm.production import office, planned_batch, record, running_batch, task, worker
from tests.helpers import Api, Time, corrupt, fresh, refused

pytestmark = pytest.mark.django_db


def test_only_its_harvest_completes_a_harvest_task():
    job = task(running_batch(), worker(), "harvest")
    phone, words = Api(job.assignee_service, "/api/field/v1/"), {"event_type": "harvest", "content": "Picked"}
    assert phone.get(f"tasks/{job.pk}").json()["needs_harvest"] is True
    for path, body in (("records", {**words, "completes_task": True}), ("complete", {})):
        assert phone.post(f"tasks/{job.pk}/{path}", body).json()["code"] == "HARVEST_REQUIRED"
    assert not ProductionEvent.objects.exists()

    assert phone.post(f"tasks/{job.pk}/records", words).status_code == 200
    assert fresh(job).status == "pending"


def test_a_record_lies_between_the_beginning_of_its_batch_and_now():
    batch = running_batch(plan_start_at=clock.now() - timedelta(days=20))
    for days in (-3 * 365, -21, 1):
        with refused("INVALID_INPUT"):
            record(batch, occurred_at=clock.now() + timedelta(days=days))
    event = record(batch, occurred_at=clock.now() - timedelta(days=19))
    earlier = {"event_type": event.event_type, "content": "Again", "occurred_at": clock.now() - timedelta(days=21)}
    with refused("INVALID_INPUT"):
        commands.revise_record(office(), event, **earlier)


def test_the_ground_may_be_prepared_before_the_planned_start():
    batch = planned_batch(plan_start_at=clock.now() + timedelta(days=10))
    Time().skip(days=2)
    assert record(batch, occurred_at=clock.now() - timedelta(days=1)).review_status == "pending_review"


def test_a_stored_record_from_before_its_batch_is_not_published():
    event = record(running_batch())
    corrupt(event.current_version, occurred_at=clock.now() - timedelta(days=900))
    with refused("INVALID_INPUT"):
        commands.approve_record(office(), fresh(event), publish=True)
