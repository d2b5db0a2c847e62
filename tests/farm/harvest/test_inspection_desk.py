"""Inspecting a harvest as service staff."""

import pytest

from tests.accounts.desk import desk_of, listed, on_duty
from tests.factories import FarmFactory
from tests.farm.harvest import season
from tests.helpers import assert_consistent, fresh

pytestmark = pytest.mark.django_db


@pytest.fixture
def harvest(db):
    return season.reported(season.garden("10").source, "10")


def test_a_harvest_is_inspected_in_two_goes(harvest):
    user, path = on_duty("inspection", root=harvest.production_batch.farm), f"output-inspections/{harvest.pk}/inspect"
    desk = desk_of(user)
    (row,) = desk.get("output-inspections").json()["results"]
    assert [store["id"] for store in row["warehouses"]] == [harvest.warehouse_id]
    part = {"qualified_qty": "4", "rejected_qty": "1", "warehouse": harvest.warehouse_id, "version": row["version"]}
    assert desk.post(path, part).json()["pending_inspection_qty"] == "5.000"
    assert desk.post(path, part).json()["code"] == "VERSION_CONFLICT"
    assert desk.post(path, {"qualified_qty": "6", "rejected_qty": "0"}).status_code == 400
    assert desk.post(path, {"qualified_qty": "5", "rejected_qty": "0"}).status_code == 200
    assert (fresh(harvest).available_qty, listed(user, "output-inspections")) == (9, [])
    assert_consistent()


def test_neither_a_field_hand_nor_another_farms_inspector_may(harvest):
    for user in (on_duty("farming"), on_duty("inspection", root=FarmFactory())):
        reply = desk_of(user).post(f"output-inspections/{harvest.pk}/inspect", {"qualified_qty": 1, "rejected_qty": 0})
        assert reply.status_code == 404
