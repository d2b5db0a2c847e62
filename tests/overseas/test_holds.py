"""Damaged, missing and merely held units, and the counts that settle them."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from apps.overseas.inventory import commands
from apps.overseas.inventory.models import Count, Flow, OutboundOrder, PickTask, Position
from tests.factories import staff
from tests.guards import unguarded
from tests.helpers import assert_consistent, by, everything, fresh, record_url, refused, signed_in, submit


def parts(position):
    row = fresh(position)
    return row.available_qty, row.hold_qty, row.damaged_qty, row.missing_qty


@pytest.fixture
def position(site):
    """Of 20 units, 2 came damaged, 4 are picked, 3 were not found and 1 is merely held."""
    plan = site.plan("MUG 1 20")
    commands.add_pallet(by(site.worker), plan, pallet_code="P1")
    site.scan(plan, "P1", damaged_qty=2)
    commands.post_pallet(by(site.worker), plan, pallet_code="P1")
    site.move(site.pallet("P1"), "D111")
    order = commands.load(by(site.worker), site.short("MUG 7"), vehicle="T1")
    commands.dispatch(by(site.worker), order, accept_short=True)
    position = commands.hold(by(site.boss), Position.objects.get(), quantity=1, reason="Ask the customer")
    assert parts(position) == (10, 6, 2, 3)
    yield position
    assert_consistent()


def test_a_hold_and_its_lifting_say_which_units(site, position):
    office = signed_in(site.boss)
    submit(office, commands.hold, position, quantity=4, damaged="on", reason="Crushed")
    assert parts(position) == (6, 10, 6, 3)
    assert "Missing, and now found (3)" in office.get(f"{record_url(position)}do/OS_UNHOLD/").text
    for part, too_many in (("", 2), ("damaged", 7), ("missing", 4)):
        with refused("INSUFFICIENT_STOCK"):
            commands.release_hold(by(site.boss), position, quantity=too_many, part=part, reason="x")
        submit(office, commands.release_hold, position, quantity=1, part=part, reason="x")
    assert parts(position) == (9, 7, 5, 2)
    (seen,) = site.pda().get(f"pallets/{position.pallet_id}").json()["positions"]
    assert (seen["holdQty"], seen["damagedQty"], seen["missingQty"]) == ("7", "5", "2")


def test_splits_and_merges_carry_each_kind_as_what_it_is(site, position):
    boss = by(site.boss)
    with refused("INSUFFICIENT_STOCK"):
        commands.split(boss, position, quantity=2, from_hold=True, reason="x")
    broken = commands.split(boss, position, quantity=1, damaged=True, reason="x")
    assert (parts(position), parts(broken.positions.get())) == ((10, 5, 1, 3), (0, 1, 1, 0))
    commands.merge(boss, position.pallet, pallet_code=broken.pallet_code, reason="x")
    assert (parts(position), parts(broken.positions.get())) == ((0, 0, 0, 0), (10, 6, 2, 3))


@pytest.mark.parametrize(
    ("counted", "after"),
    [
        ({"counted_qty": 13}, (10, 3, 2, 0)),
        ({"counted_qty": 16}, (13, 3, 2, 0)),
        ({"counted_qty": 13, "damaged_qty": 5}, (7, 6, 5, 0)),
        ({"counted_qty": 12, "held_qty": 2, "damaged_qty": 1}, (10, 2, 1, 0)),
        ({"counted_qty": 0}, (0, 0, 0, 0)),
    ],
)
def test_a_count_settles_the_missing_units_and_keeps_the_damaged(site, position, counted, after):
    commands.approve_count(by(staff("reviewer")), commands.count_position(by(site.boss), position, **counted))
    assert parts(position) == after


def test_a_count_that_leaves_the_damaged_units_in_doubt_is_refused(site, position):
    for doubtful in ({}, {"damaged_qty": 1}, {"held_qty": 2}, {"held_qty": 2, "damaged_qty": 3}, {"held_qty": 13}):
        with refused("INVALID_INPUT"):
            commands.count_position(by(site.boss), position, counted_qty=12, **doubtful)
    count = commands.count_position(by(site.boss), position, counted_qty=13)
    commands.release_hold(by(site.boss), position, quantity=1, reason="x")
    commands.hold(by(site.boss), position, quantity=1, damaged=True, reason="x")
    with refused("COUNT_OUTDATED"):
        commands.approve_count(by(staff("reviewer")), count)


def test_a_count_below_the_allocated_units_names_the_orders_and_the_way_on(site):
    position, boss = site.received(at="D111").positions.get(), by(site.boss)
    earlier = commands.count_position(boss, position, counted_qty=5)
    orders = [commands.allocate(boss, site.order("MUG 4", reference=name)) for name in ("SO-1", "SO-2")]
    with refused("COUNT_BELOW_ALLOCATED") as at_approval:
        commands.approve_count(by(staff("reviewer")), earlier)
    commands.reject_count(boss, earlier, reason="x")
    with refused("COUNT_BELOW_ALLOCATED") as at_once:
        commands.count_position(boss, position, counted_qty=5)
    assert at_once.value.message == at_approval.value.message
    assert f"{orders[0]} (SO-1) × 4, {orders[1]} (SO-2) × 4. Pick what is there" in at_once.value.message

    task = orders[1].tasks.get()
    commands.pick(boss, task, pallet_code=str(task.pallet), quantity=1)
    commands.short_pick(boss, task, reason="x")
    commands.approve_count(by(staff("reviewer")), commands.count_position(boss, position, counted_qty=4))
    assert (parts(position), fresh(position).allocated_qty) == ((0, 0, 0, 0), 4)


def test_an_upgrade_reads_damage_shortages_and_picking_slots_from_the_movements(site, position):
    boss = by(site.boss)
    commands.release_hold(boss, position, quantity=1, reason="x")
    commands.release_hold(boss, position, quantity=1, part="missing", reason="x")
    other = commands.split(boss, position, quantity=1, damaged=True, reason="x")
    commands.merge(boss, position.pallet, pallet_code=other.pallet_code, reason="x")
    merged = other.positions.get()
    commands.approve_count(by(staff("reviewer")), commands.count_position(boss, merged, counted_qty=14))
    commands.count_position(boss, merged, counted_qty=13, held_qty=1)
    expected = everything()
    with unguarded():
        Flow._base_manager.update(damaged_change=0, missing_change=0)
        Position.objects.update(damaged_qty=0, missing_qty=0)
        Count.objects.filter(status="PENDING").update(damaged_qty=None, damaged_change=0)
        OutboundOrder.objects.update(short_qty=0)
        PickTask.objects.update(picked_from="")
        assert everything() != expected
        for step in import_module(
            "apps.overseas.inventory.migrations.0004_read_damage_and_shortages"
        ).Migration.operations:
            step.code(apps, SimpleNamespace(connection=connection))
    assert everything() == expected
