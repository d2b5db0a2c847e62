from collections import Counter
from decimal import Decimal
from functools import partial

import pytest

from apps.farm.adoption.commands import record_death
from apps.farm.rights.entitlement import QuantityState
from tests.factories import AdminFactory, funded_buyer
from tests.farm import either_kind, rights
from tests.helpers import assert_consistent, by, fresh, race

pytestmark = [pytest.mark.mariadb, pytest.mark.django_db(transaction=True)]
OPERATORS = 20


def outcomes(calls):
    return Counter(result if isinstance(result, str) else "done" for result in race(calls))


def all_want(asset, plan):
    """Each operator has an order of their own, and reserves and confirms `asset` for it."""
    buyer = funded_buyer("100000.00")

    def allocate(right, operator):
        return rights.confirm(rights.reserve(right, asset, operator))

    return outcomes([partial(allocate, rights.paid_right(plan, buyer), AdminFactory()) for _one in range(OPERATORS)])


def test_twenty_operators_race_for_one_plot():
    plot, *_others = (rights.plot(100, zone) for zone in [rights.zone()] * OPERATORS)
    plan = rights.land_plan(plot, allocation_type="whole", sale_capacity=OPERATORS)
    assert all_want(plot, plan) == {"done": 1, "NO_CAPACITY": 19}
    assert_consistent()


def test_twenty_operators_race_for_the_last_area_of_a_plot():
    plot = rights.plot(35)
    rights.plot(200, plot.zone)
    assert all_want(plot, rights.land_plan(plot, sale_capacity=OPERATORS)) == {"done": 3, "NO_CAPACITY": 17}
    assert_consistent()


def test_twenty_operators_race_for_one_animal():
    animal, *_others = (rights.animal(pen) for pen in [rights.enclosure()] * OPERATORS)
    assert all_want(animal, rights.adoption_plan(animal, sale_capacity=OPERATORS)) == {"done": 1, "NO_CAPACITY": 19}
    assert_consistent()


def test_twenty_operators_race_for_the_last_shares():
    batch = rights.breeding_batch(shares=5)
    rights.breeding_batch(shares=40, within=batch.enclosure)
    plan = rights.adoption_plan(batch, share_qty=2, sale_capacity=OPERATORS)
    assert all_want(batch, plan) == {"done": 2, "NO_CAPACITY": 18}
    assert_consistent()


def test_one_order_gets_one_plot_however_many_operators_try():
    plots = [rights.plot(100, zone) for zone in [rights.zone()] * 8]
    right = rights.paid_right(rights.land_plan(plots[0]))
    calls = [partial(rights.reserve, right, plot, AdminFactory()) for plot in plots]
    assert outcomes(calls) == {"done": 1, "ALREADY_RESERVED": 7}


def test_eight_buyers_race_for_the_last_places_of_a_plan():
    plan = rights.land_plan(sale_capacity=2)
    rights.paid_right(plan)
    assert outcomes([partial(rights.unpaid_right, plan, funded_buyer()) for _one in range(8)]) == {
        "done": 1,
        "SOLD_OUT": 7,
    }
    assert_consistent()


def test_an_order_is_cancelled_or_allocated_but_not_both():
    plot = rights.plot()
    plan = rights.land_plan(plot, sale_capacity=5)
    for right in [rights.paid_right(plan) for _round in range(5)]:
        cancel = partial(either_kind.cancel, by(right.user), right, reason="Changed my mind")
        assert outcomes([cancel, partial(rights.confirm, rights.reserve(right, plot))]) == {
            "done": 1,
            "ILLEGAL_STATE": 1,
        }
    assert_consistent()


def test_entitlement_goes_to_a_harvest_or_to_a_refund_but_not_both():
    plot = rights.plot()
    right = rights.allocated_right(rights.land_plan(plot), plot)
    give_up = partial(either_kind.give_up, by(right.user), right, quantity=Decimal(60), reason="Too much")
    harvest = partial(rights.move, right, 60, QuantityState.REMAINING, QuantityState.ON_THE_WAY)
    assert outcomes([give_up, harvest]) == {"done": 1, "ENTITLEMENT_EXCEEDED": 1}
    assert fresh(right).allocatable_qty == 40
    rights.assert_consistent_without_harvests()


def test_six_plans_race_for_the_last_animal():
    sheep, *doomed = (rights.animal(pen) for pen in [rights.enclosure()] * 6)
    plans = [rights.adoption_plan(sheep) for _plan in range(6)]
    for animal in doomed:
        record_death(by(None), animal, reason="Ill")
    assert outcomes([partial(rights.unpaid_right, plan, funded_buyer()) for plan in plans]) == {
        "done": 1,
        "SOLD_OUT": 5,
    }
