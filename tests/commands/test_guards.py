"""The runner refuses before a command's own code is reached, so each of its guards is tried once."""

from dataclasses import replace

import pytest

from apps.core.commands import BUYER, SIGNED_IN, SYSTEM, Command
from apps.places.models import Warehouse
from tests.factories import BuyerFactory, FarmFactory, WarehouseFactory, staff, superuser
from tests.helpers import by, everything, refused

pytestmark = pytest.mark.django_db


def touch(ctx, warehouse: Warehouse):
    warehouse.store(ctx)


TOUCH = Command(touch, "TOUCH", "Touch", "places.change_warehouse")


def assert_refused(code, command, ctx, target):
    before = everything()
    with refused(code):
        command(ctx, target)
    assert everything() == before


@pytest.mark.parametrize("saga", [False, True])
def test_without_the_permission_it_is_refused(saga):
    warehouse, disabled = WarehouseFactory(), BuyerFactory(is_superuser=True, is_active=False)
    outsiders = {
        TOUCH.perm: [staff(), staff("finance"), BuyerFactory(), disabled],
        BUYER: [superuser(), BuyerFactory(is_active=False)],
        SIGNED_IN: [disabled],
        SYSTEM: [superuser(), BuyerFactory()],
    }
    for perm, users in outsiders.items():
        for user in users:
            assert_refused("PERMISSION_DENIED", replace(TOUCH, perm=perm, saga=saga), by(user), warehouse)
    assert TOUCH(by(staff("operator")), warehouse).version == warehouse.version + 1


@pytest.mark.parametrize("saga", [False, True])
def test_a_target_outside_the_scope_does_not_exist(saga):
    warehouse, command = WarehouseFactory(), replace(TOUCH, saga=saga)
    for user in (staff("operator", domains=[]), staff("operator", domains=["cloud"], root=FarmFactory())):
        assert_refused("NOT_FOUND", command, by(user), warehouse)
    assert TOUCH(by(staff("operator", domains=["cloud"], root=warehouse.farm)), warehouse) == warehouse


def test_only_a_scope_in_its_domain_counts():
    warehouse, user = WarehouseFactory(), staff("operator", domains=["agriculture"])
    assert_refused("NOT_FOUND", replace(TOUCH, domain="cloud"), by(user), warehouse)
    assert replace(TOUCH, domain="agriculture")(by(user), warehouse) == warehouse


def test_a_stale_version_is_refused():
    warehouse = WarehouseFactory()
    seen = by(None, expected_version=warehouse.version)
    TOUCH(seen, warehouse)
    assert_refused("VERSION_CONFLICT", TOUCH, seen, warehouse)


def test_its_states_and_its_condition_are_asked_of_the_stored_row():
    warehouse = WarehouseFactory()
    Warehouse.objects.update(status="disabled")
    assert_refused("ILLEGAL_STATE", replace(TOUCH, states=[warehouse.status]), by(None), warehouse)
    assert_refused("ILLEGAL_STATE", replace(TOUCH, states=["disabled"], when=lambda row: False), by(None), warehouse)
    assert replace(TOUCH, states=["disabled"], when=lambda row: True)(by(None), warehouse) == warehouse
