from datetime import timedelta
from decimal import Decimal

import pytest

from apps.core import clock
from apps.core.commands import transact
from apps.core.freezes import is_frozen, place_freeze
from apps.farm.adoption import commands as livestock
from apps.farm.rights import allocating
from apps.farm.rights.entitlement import QuantityState
from apps.notifications.models import NotificationLog
from tests.factories import staff, superuser
from tests.farm import either_kind, rights
from tests.helpers import assert_consistent, by, fresh, refused, run_jobs

pytestmark = pytest.mark.django_db
DAY = timedelta(days=1)


@pytest.fixture
def plot():
    """With room on its farm for any plan."""
    plot = rights.plot(100)
    for _spare in range(4):
        rights.plot(2000, plot.zone)
    return plot


def order_of(plot, area, days=100, **terms):
    return rights.paid_right(rights.land_plan(plot, area=Decimal(area), term_days=days, **terms))


def lease(plot, area, start, days, **terms):
    return rights.confirm(rights.reserve(order_of(plot, area, days, **terms), plot, start_at=start))


def test_capacity_is_the_peak_and_not_the_sum(plot):
    january = clock.now() + DAY
    lease(plot, 60, january, 31)
    lease(plot, 60, january + 31 * DAY, 28)
    with refused("NO_CAPACITY"):
        lease(plot, "40.001", january, 59)
    assert lease(plot, 40, january, 59).status == "confirmed"
    assert_consistent()


def test_a_whole_plot_excludes_all_others_until_the_instant_that_it_ends(plot):
    start = clock.now() + DAY
    whole = lease(plot, 50, start, 30, allocation_type="whole")
    assert whole.occupied_area == 100
    with refused("NO_CAPACITY"):
        lease(plot, 1, whole.end_at - timedelta(seconds=1), 30)
    share = lease(plot, 1, whole.end_at, 30)
    with refused("NO_CAPACITY"):
        lease(plot, 50, share.start_at, 5, allocation_type="whole")
    with refused("NO_CAPACITY"):
        lease(plot, 101, share.end_at, 5, allocation_type="whole")


def test_three_shares_of_one_mu_fill_two_thousand_square_metres():
    plot = rights.plot(2000)
    plan = rights.land_plan(plot, area=Decimal(1), area_unit="mu", sale_capacity=3)
    assert [rights.allocated_right(plan, plot).status for _share in range(3)] == ["effective"] * 3
    assert_consistent()


def test_a_reservation_holds_for_five_minutes_whether_or_not_the_job_runs(plot, time):
    first, second = order_of(plot, 100), order_of(plot, 100)
    reservation = rights.reserve(first, plot)
    with refused("ALREADY_RESERVED"):
        rights.reserve(first, rights.plot(100, plot.zone))
    time.skip(minutes=4)
    with refused("NO_CAPACITY"):
        rights.reserve(second, plot)
    time.skip(minutes=1)
    with refused("RESERVATION_EXPIRED"):
        rights.confirm(reservation)
    rights.confirm(rights.reserve(second, plot))
    run_jobs()
    assert (fresh(reservation).status, fresh(first).status) == ("expired", "pending_allocation")
    assert_consistent()


def test_a_confirmation_that_waited_past_the_expiry_loses_to_the_next_reservation(plot, time):
    reservation, rival = rights.reserve(order_of(plot, 100), plot), order_of(plot, 100)
    sent_in_time = by(superuser())
    time.skip(minutes=6)
    rights.reserve(rival, plot)
    with refused("NO_CAPACITY"):
        either_kind.confirm_allocation(sent_in_time, reservation, token=allocating.reservation_token(reservation))


def test_confirming_checks_the_token_the_order_and_the_asset_again():
    animal = rights.animal()
    right = rights.paid_right(rights.adoption_plan(animal))
    reservation, operator = rights.reserve(right, animal), by(superuser())
    token = allocating.reservation_token(reservation)
    assert token not in str(vars(fresh(reservation)))
    with refused("INVALID_RESERVATION_TOKEN"):
        either_kind.confirm_allocation(operator, reservation, token="")
    with refused("VERSION_CONFLICT"):
        either_kind.confirm_allocation(operator, reservation, token=token, right_version=right.version - 1)
    livestock.record_health(operator, animal, health_status="sick")
    with refused("ASSET_UNSUITABLE"):
        rights.confirm(reservation)
    either_kind.cancel(by(right.user), right, reason="Too slow")
    assert fresh(reservation).status == "cancelled"
    assert_consistent()


def test_only_what_was_promised_can_be_reserved(plot):
    right = order_of(plot, 10, zone=plot.zone, season_start_at=clock.now() + 10 * DAY)
    for asset in (rights.plot(), rights.plot(100, rights.zone(plot.farm)), rights.animal()):
        with refused("ASSET_UNSUITABLE"):
            rights.reserve(right, asset)
    with refused("INVALID_INPUT"):
        rights.reserve(right, plot, start_at=clock.now() + DAY)
    with refused("NOT_FOUND"):
        rights.reserve(right, plot, staff("operator", root=rights.zone().farm))
    transact(by(None), lambda ctx: place_freeze(ctx, plot, "allocation", reason="Flooded"))
    with refused("FROZEN"):
        rights.reserve(right, plot)


def test_an_animal_has_one_adopter_and_a_batch_only_so_many_shares():
    animal, batch = rights.animal(), rights.breeding_batch(shares=5)
    rights.animal(animal.enclosure)
    rights.breeding_batch(shares=10, within=batch.enclosure)
    single, shares = (
        rights.adoption_plan(animal, sale_capacity=2),
        rights.adoption_plan(batch, share_qty=2, sale_capacity=4),
    )
    rights.allocated_right(single, animal)
    with refused("NO_CAPACITY"):
        rights.allocated_right(single, animal, start_at=clock.now() + 200 * DAY)
    rights.allocated_right(shares, batch)
    rights.reserve(rights.paid_right(shares), batch)
    with refused("NO_CAPACITY"):
        rights.allocated_right(shares, batch)
    with refused("ASSET_UNSUITABLE"):
        rights.allocated_right(shares, rights.breeding_batch(within=batch.enclosure, days=99))
    assert_consistent()


def test_a_replacement_keeps_the_term_and_the_history(time):
    animal = rights.animal()
    right = rights.allocated_right(rights.adoption_plan(animal), animal)
    time.skip(days=10)
    livestock.record_death(by(superuser()), animal, reason="Pneumonia")
    operator = staff("operator")
    run_jobs()
    assert NotificationLog.objects.filter(template_code="animal.died", receiver_id=operator.pk).exists()
    with refused("SAME_ASSET"):
        either_kind.reserve_replacement(by(operator), right, asset=animal, reason="It died")
    other = rights.animal(animal.enclosure)
    reservation = either_kind.reserve_replacement(by(operator), right, asset=other, reason="It died")
    assert fresh(right).current_allocation.asset == animal
    new, old = rights.confirm(reservation), fresh(right.current_allocation)
    assert (old.status, new.status, new.replaces_allocation, new.end_at) == ("replaced", "effective", old, old.end_at)
    assert (fresh(right).current_allocation, fresh(right).term_start_at) == (new, right.term_start_at)
    assert_consistent()


def test_another_app_can_replace_twice_with_one_result(plot):
    right = lease(plot, 10, None, 100).right
    other = rights.plot(10, plot.zone)
    first, again = (rights.locked(right, allocating.replace, other, reason="Flooded") for _time in range(2))
    assert (first, right.allocations.count()) == (again, 2)
    assert_consistent()


def test_a_term_begins_ends_and_is_completed_once_all_is_delivered(plot, time):
    occupancy = lease(plot, 100, clock.now() + 2 * DAY, 100)
    right = occupancy.right
    assert (right.status, right.expected_output_at) == ("allocated", occupancy.start_at + 60 * DAY)
    time.advance(days=2, minutes=1)
    assert (fresh(right).status, fresh(occupancy).status) == ("effective", "effective")
    time.advance(days=100)
    assert (fresh(right).status, fresh(right).allocatable_qty) == ("awaiting_delivery", 100)
    assert (fresh(occupancy).status, fresh(occupancy).actual_end_at) == ("released", occupancy.end_at)
    rights.move(right, 100, QuantityState.REMAINING, QuantityState.ON_THE_WAY)
    time.advance(minutes=2)
    assert fresh(right).status == "awaiting_delivery"
    with refused("ENTITLEMENT_EXCEEDED"):
        rights.move(right, "100.001", QuantityState.ON_THE_WAY, QuantityState.DELIVERED)
    rights.move(right, 100, QuantityState.ON_THE_WAY, QuantityState.DELIVERED)
    time.advance(minutes=2)
    assert (fresh(right).status, fresh(right.order).status) == ("completed", "completed")
    assert rights.move(right, 5, QuantityState.DELIVERED, QuantityState.REMAINING).status == "awaiting_delivery"
    rights.assert_consistent_without_harvests()


def test_a_term_is_extended_only_where_there_is_room(plot):
    first = lease(plot, 100, None, 100)
    lease(plot, 100, first.end_at + 10 * DAY, 10)
    with refused("NO_CAPACITY"):
        either_kind.delay_output(by(None), first.right, days=11, extend_term=True, reason="Rain")
    either_kind.delay_output(by(None), first.right, days=10, extend_term=True, reason="Rain")
    right = either_kind.delay_output(by(None), first.right, days=30, reason="More rain")
    assert (right.term_days, right.expected_output_at) == (110, first.start_at + 100 * DAY)
    assert_consistent()


def test_an_allocation_can_be_undone_until_output_is_given(plot):
    right = either_kind.withdraw_allocation(by(None), lease(plot, 100, None, 100).right, reason="Wrong plot")
    assert (right.status, right.current_allocation, right.term_end_at) == ("pending_allocation", None, None)
    rights.confirm(rights.reserve(right, plot))
    rights.move(right, 1, QuantityState.REMAINING, QuantityState.ON_THE_WAY)
    with refused("ILLEGAL_STATE"):
        either_kind.withdraw_allocation(by(None), right, reason="Wrong again")


def test_days_that_were_served_are_not_undone(plot, time):
    right = lease(plot, 100, None, 100).right
    time.skip(hours=20)
    either_kind.withdraw_allocation(by(None), right, reason="Wrong plot")
    rights.confirm(rights.reserve(fresh(right), plot))
    time.skip(hours=5)
    with refused("ILLEGAL_STATE"):
        either_kind.withdraw_allocation(by(None), right, reason="Wrong again")


def test_a_frozen_allocation_keeps_its_place_and_outlasts_its_term(plot, time):
    occupancy = either_kind.freeze_allocation(by(None), lease(plot, 100, None, 5), reason="Dispute")
    with refused("NO_CAPACITY"):
        lease(plot, 1, None, 5)
    time.advance(days=6)
    assert (fresh(occupancy.right).status, is_frozen("allocation", occupancy.right)) == ("effective", True)
    either_kind.unfreeze_allocation(by(None), occupancy)
    time.advance(minutes=2)
    assert (fresh(occupancy.right).status, is_frozen("allocation", occupancy.right)) == ("awaiting_delivery", False)
    assert_consistent()
