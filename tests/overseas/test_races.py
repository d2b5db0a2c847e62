from collections import Counter
from functools import partial

import pytest

from apps.overseas.inventory import commands, gateway
from apps.overseas.inventory.models import Flow, Move, RepairCase
from apps.overseas.resources.commands import delete_location
from apps.overseas.resources.models import Location
from tests.helpers import assert_consistent, by, fresh, race
from tests.overseas.site import Site, buckets, places

pytestmark = [pytest.mark.mariadb, pytest.mark.django_db(transaction=True)]


def outcomes(calls):
    counted = Counter(result if isinstance(result, str) else "done" for result in race(calls))
    assert_consistent()
    assert not RepairCase.objects.exists()
    return counted


def test_twenty_pallets_for_one_slot():
    site = Site("D111")
    moves = [partial(site.move, site.received(), "D111") for _ in range(20)]
    assert outcomes(moves) == {"done": 1, "LOCATION_OCCUPIED": 19}
    assert site.slot("D111").pallets.count() == 1


def test_twenty_pallets_into_a0_with_room_for_five():
    site = Site(overflow_warn_count=5, overflow_limit=5)
    moves = [partial(site.move, site.received(), "A0") for _ in range(20)]
    assert outcomes(moves) == {"done": 5, "A0_FULL": 15}
    assert (site.slot("A0").pallets.count(), site.slot("A0").status) == (5, "ACTIVE")


def test_two_first_time_creations_of_a0():
    site = Site()
    first, second = race([partial(gateway.resolve, by(None), site.warehouse.pk, "A0")] * 2)
    assert first.id == second.id == Location.objects.get().pk


def test_the_office_against_the_pda_on_one_pallet():
    site = Site(*(f"{side}{n}" for side in "LR" for n in range(5)))
    for n in range(5):
        pallet = site.received()
        office = partial(commands.move_pallet, by(site.boss), pallet, location_code=f"L{n}", pallet_version=1)
        result = outcomes([office, partial(site.move, pallet, f"R{n}", pallet_version=1)])
        assert result in ({"done": 1, "MOVE_IN_PROGRESS": 1}, {"done": 1, "VERSION_CONFLICT": 1})
        assert places(pallet) in ({f"L{n}"}, {f"R{n}"})
        assert buckets(pallet) == {"available": 10}


def test_the_same_move_sent_four_times_gets_the_same_answer():
    site = Site("D111")
    path, body = f"pallets/{site.received().pk}/move", {"locationCode": "D111", "palletVersion": 1}
    replies = race([partial(site.pda().post, path, body, key="slow-link") for _ in range(4)])
    assert [(reply.status_code, reply.json()) for reply in replies] == [(200, replies[0].json())] * 4
    assert Move.objects.count() == Flow.objects.filter(flow_type="MOVE").count() == 1


def test_eight_orders_for_the_last_units():
    site = Site("D111")
    site.received(at="D111")
    orders = [partial(commands.allocate, by(site.worker), site.order("MUG 4")) for _ in range(8)]
    assert outcomes(orders) == {"done": 2, "INSUFFICIENT_STOCK": 6}


def test_one_order_for_two_loads_and_a_departure_against_taking_it_off():
    site = Site("D111")
    site.received(cartons="MUG 1 40", at="D111")
    for _ in range(3):
        staying, order = site.picked("MUG 2"), site.picked("MUG 2")
        adding = [partial(commands.add_orders, by(None), site.load(), orders=[order, staying]) for _ in range(2)]
        assert outcomes(adding) == {"done": 1, "ORDER_ON_LOAD": 1}
        load = fresh(order).load_plan
        for each in (staying, order):
            commands.load_order(by(None), load, code=each.order_no)
        outcomes([partial(commands.dispatch_load, by(None), load), partial(commands.remove_from_load, by(None), order)])
        assert fresh(staying).status == "DISPATCHED"
        assert (fresh(order).status, fresh(order).load_plan) in (("DISPATCHED", load), ("PICKED", None))


def test_one_order_number_entered_four_times_at_once():
    assert outcomes([partial(Site().order, reference="SO-1")] * 4) == {"done": 1, "DUPLICATE_REFERENCE": 3}


def test_one_carton_scanned_onto_two_new_pallets_at_once():
    site = Site()
    plan = site.plan()
    assert outcomes([partial(commands.add_pallet, by(site.worker), plan, pallet_code=code) for code in "AABB"]) == {
        "done": 4
    }
    scan = partial(commands.scan_carton, by(site.worker), plan, carton_code=plan.cartons.get().carton_code)
    assert outcomes([partial(scan, pallet_code=code) for code in "AB"]) == {"done": 1, "CARTON_REPEATED": 1}


def test_a_move_against_an_allocation_or_the_deletion_of_its_target():
    site = Site(*(f"{side}{n}" for side in "LR" for n in range(4)))
    for n in range(4):
        pallet, order = site.received(at=f"L{n}"), site.order()
        rival = (
            partial(commands.allocate, by(None), order)
            if n % 2
            else partial(delete_location, by(None), site.slot(f"R{n}"))
        )
        assert outcomes([partial(site.move, pallet, f"R{n}"), rival])["done"] >= 1
        assert len(places(pallet)) == 1
        assert all({task.location_code} == places(task.pallet) for task in order.tasks.all())
