"""Inspecting a supply as service staff."""

import pytest

from apps.accounts.commands import grant_duty
from apps.cloud.supply import commands
from tests.accounts.desk import desk_of, listed, on_duty
from tests.cloud import cycle
from tests.factories import WarehouseFactory
from tests.helpers import assert_consistent, fresh

pytestmark = pytest.mark.django_db


def verdict(accepted, rejected=0, pending=0):
    return {"accepted_qty": str(accepted), "rejected_qty": str(rejected), "pending_qty": str(pending)}


@pytest.fixture
def delivery():
    return commands.dispatch_supply(cycle.root(), cycle.reserved_supply(10), quantity=10)


def test_a_delivery_is_inspected_and_then_its_rest(delivery):
    supply = delivery.supply
    user, shelf = on_duty("inspection", root=supply.warehouse), supply.warehouse.locations.create(location_no="A1")
    desk = desk_of(user)
    (row,) = desk.get("supply-deliveries").json()["results"]
    assert (row["waiting_qty"], row["locations"]) == ("10", [{"id": shelf.pk, "name": "A1"}])
    path, counted = f"supply-deliveries/{delivery.pk}/inspect", {**verdict(5, 1, 3), "location": shelf.pk}
    assert desk.post(path, verdict(11)).status_code == 400
    assert desk.post(path, {**counted, "shortage_qty": "0"}).json()["code"] == "SHORTAGE_UNCONFIRMED"
    first, again = (desk.post(path, counted, key="once").json() for _ in range(2))
    assert first == again
    assert (listed(user, "supply-deliveries"), listed(user, "supply-inspections")) == ([], [first["id"]])

    assert desk.post(f"supply-inspections/{first['id']}/inspect", verdict(3)).status_code == 200
    supply = fresh(supply)
    assert (supply.accepted_qty, supply.rejected_qty, supply.shortage_qty) == (8, 1, 1)
    assert {each.inspected_by for each in supply.inspections.all()} == {user}
    assert_consistent()


def test_another_duty_at_that_warehouse_does_not_lend_its_scope(delivery):
    user = on_duty("inspection", root=WarehouseFactory())
    grant_duty(cycle.root(), user, duty_code="platform_support")
    assert listed(user, "supply-deliveries") == []
    assert desk_of(user).post(f"supply-deliveries/{delivery.pk}/inspect", verdict(10)).status_code == 404
