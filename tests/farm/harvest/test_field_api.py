import pytest

from apps.attachments.evidence.binding import evidence_of
from apps.farm.harvest.models import OutputBatch
from apps.farm.production import commands as production
from tests.attachments.files import posted
from tests.factories import BuyerFactory, WarehouseFactory
from tests.farm.production import office, running_batch, task, worker
from tests.helpers import Api, assert_consistent, fresh

pytestmark = pytest.mark.django_db
REPORT = {"quantity": "12.5", "shelf_days": 7}


def phone(user):
    return Api(user, "/api/field/v1/")


def report(api, source, key=None, **values):
    return api.post(f"harvest-sources/{source.pk}/report", {**REPORT, **values}, key=key)


def test_a_report_with_a_photo_completes_its_task_and_counts_once_when_resent():
    source = running_batch()
    picker, store = worker("farming", root=source.place), WarehouseFactory(farm=source.farm)
    job, api = task(source, picker, "harvest", photo_required=True), phone(picker)
    running_batch()
    (offered,) = api.get("harvest-sources").json()["results"]
    assert ([row["id"] for row in offered["tasks"]], offered["warehouses"][0]["id"]) == ([job.pk], store.pk)
    values = {"task": job.pk, "task_version": offered["tasks"][0]["version"], "warehouse": store.pk}
    assert report(api, source, **values).json()["code"] == "PHOTO_REQUIRED"
    upload = {"file": posted(), "scope_object_type": "production_batch", "scope_object_id": source.pk}
    values["evidence"] = [api.post("evidence", upload, format="multipart").json()["id"]]
    first, again = (report(api, source, "draft-1", **values).json() for _try in range(2))
    batch = OutputBatch.objects.get()
    assert (first["total_qty"], again, batch.warehouse, evidence_of(batch).count()) == ("12.500", first, store, 1)
    assert (fresh(job).status, fresh(job).output_batch_id) == ("completed", batch.pk)
    assert [row["id"] for row in api.get("outputs").json()["results"]] == [batch.pk]
    assert_consistent()


def test_duty_scope_task_and_state_are_checked_when_it_is_submitted():
    source, picker, herder = running_batch(), worker("farming"), worker("husbandry")
    job, api = task(source, picker, "harvest"), phone(picker)
    assert phone(herder).get("harvest-sources").json()["results"] == []
    assert report(phone(herder), source).json()["code"] == "DUTY_REQUIRED"
    assert report(phone(worker(root=running_batch().farm)), source).status_code == 404
    assert report(phone(BuyerFactory()), source).status_code == 403
    assert set(report(api, source, warehouse=WarehouseFactory().pk, shelf_days=0).json()["details"]) == {
        "warehouse",
        "shelf_days",
    }
    assert report(api, source, task=job.pk, task_version=99).json()["code"] == "VERSION_CONFLICT"
    colleague = worker("farming")
    production.assign_task(office(), job, assignee=colleague, reason="On leave")
    assert report(api, source, task=job.pk).json()["code"] == "TASK_REASSIGNED"
    production.complete_batch(office(), source)
    assert report(api, source).json()["code"] == "ILLEGAL_STATE"
    assert not OutputBatch.objects.exists()
