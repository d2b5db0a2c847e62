from decimal import Decimal

import pytest

from apps.cloud.payables.models import Payable
from apps.core.commands import transact
from apps.core.freezes import Freeze, is_frozen
from apps.farm.production.commands import flag_batch, resume_batch
from apps.incidents import commands
from apps.incidents.freezing import own_freezes_aside, release
from apps.incidents.models import Impact, Incident
from apps.orders.commands import approve_refund
from tests.cloud import cycle, offers
from tests.cloud.pickup.desk import hand_over
from tests.farm import rights
from tests.farm.either_kind import give_up
from tests.farm.harvest import season
from tests.farm.harvest.season import root
from tests.fulfillment import deliveries, flash
from tests.helpers import Corruption, assert_consistent, assert_named, by, findings, fresh, race, refused, run_jobs
from tests.incidents.reports import affected, dismissed, reported

pytestmark = pytest.mark.django_db


def test_a_plot_reaches_its_tenant_and_parcel_and_stops_all_three_things():
    source, (right,) = season.garden("10")
    lot, plot = season.passed(source, "10"), source.plant.plot
    (allocation,) = season.allocate(lot, cap="4")
    parcel = season.sent(allocation, "1")
    incident = reported(plot, "allocation", "shipping", "posting")
    assert affected(incident) == {plot, source, lot, right, allocation.fulfillment, parcel}
    owed = incident.impacts.get(impact_type="entitlement")
    assert (owed.user_id, owed.quantity, owed.amount) == (right.user_id, 6, right.order.pay_amount)
    assert (fresh(lot).status, fresh(source).has_open_exception, incident.farm) == ("frozen", True, plot.farm)
    with refused("ILLEGAL_STATE"):
        season.allocate(lot)
    with refused("FROZEN"):
        season.sent(allocation)
    give_up(by(right.user), right, quantity=Decimal(1), reason="Away")
    with refused("FROZEN"):
        approve_refund(root(), right.refunds.get().after_sale)
    assert_consistent()
    dismissed(incident)
    assert (season.sent(allocation).quantity, season.shares(season.allocate(lot))) == (3, ["5"])
    assert not fresh(source).has_open_exception


def test_a_frozen_animal_is_not_allocated():
    animal = rights.animal()
    right = rights.paid_right(rights.adoption_plan(animal))
    incident = reported(animal, "allocation")
    with refused("FROZEN"):
        rights.reserve(right, animal)
    dismissed(incident)
    assert rights.reserve(right, animal).asset == animal


def test_a_row_stays_frozen_until_its_last_incident_ends():
    source = season.garden("10").source
    lot = season.passed(source, "10")
    first, second = reported(lot, "allocation"), reported(source, "allocation")
    resume_batch(root(), flag_batch(root(), source, reason="Hail"))
    dismissed(first)
    assert (fresh(lot).status, fresh(source).has_open_exception) == ("frozen", True)
    dismissed(second)
    assert (fresh(lot).status, fresh(source).has_open_exception) == ("available", False)


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_incidents_that_end_at_once_leave_nothing_frozen():
    source = season.garden("10").source
    lot = season.passed(source, "10")
    incidents = [reported(row, "allocation", "posting") for row in (lot, source, source.plant.plot)]
    ended = race([lambda incident=incident: dismissed(incident).status for incident in incidents])
    assert (ended, fresh(lot).status, fresh(source).has_open_exception) == (["closed"] * 3, "available", False)
    assert_consistent()


def test_a_refresh_freezes_what_came_later_and_flags_can_change():
    source = season.garden("10").source
    incident = reported(source, "shipping")
    lot = season.passed(source, "10")
    commands.refresh_impacts(root(), incident)
    assert (is_frozen("shipping", lot), fresh(lot).status) == (True, "available")
    commands.change_freezes(root(), incident, freeze_flags=["allocation"], reason="Worse")
    assert (is_frozen("shipping", lot, source), fresh(lot).status) == (False, "frozen")
    assert incident.impacts.count() == 3


def test_a_cloud_batch_neither_sells_nor_posts(time):
    batch = cycle.consigning_batch(time, [4])
    cycle.received(batch, 2, 10)
    incident = reported(batch, "allocation", "posting")
    assert affected(incident) == {batch, batch.holdings.get()}
    with refused("INSUFFICIENT_STOCK"):
        cycle.resale_order(batch, 1)
    time.advance(days=1)
    assert not batch.ledger_rows.exists()
    held = reported(batch.holdings.get(), "posting")
    dismissed(incident)
    run_jobs()
    commands.refresh_impacts(root(), held)
    assert (batch.ledger_rows.get().status, batch.holdings.get().status) == ("frozen", "frozen")
    assert_consistent()
    dismissed(held)
    run_jobs()
    assert (batch.ledger_rows.get().status, fresh(batch.resale_sku).stock) == ("settled", 2)


def test_a_parcel_holds_the_rest_of_its_delivery_and_the_merchants_money():
    fulfillment = flash.shipping()
    parcel = deliveries.send(fulfillment, 2)
    run_jobs()
    incident = reported(parcel, "shipping", "posting")
    run_jobs()
    assert Payable.objects.get().ledger_status == "frozen"
    with refused("FROZEN"):
        deliveries.send(fulfillment)
    dismissed(incident)
    run_jobs()
    assert (deliveries.send(fulfillment).quantity, Payable.objects.get().ledger_status) == (3, Payable.Status.WAITING)


def test_a_pickup_is_handed_over_only_once_every_incident_lets_it_go():
    pickup = offers.awaiting_pickup()
    own, wider = reported(pickup, "shipping"), reported(pickup.batch, "shipping")

    def remedy(ctx):
        with own_freezes_aside(ctx, ctx.lock_row(Incident, own.pk)):
            release(ctx, own, pickup)

    transact(root(), remedy)
    commands.refresh_impacts(root(), own)
    with refused("FROZEN"):
        hand_over(pickup, 1)
    dismissed(wider)
    assert hand_over(pickup, 1).verified_qty == 1
    assert_consistent()


def test_a_remedy_passes_its_own_freezes_but_not_those_on_suspect_goods_or_of_others():
    source, (right,) = season.garden("10")
    incident = reported(source, "allocation", "posting")

    def seen(ctx):
        with own_freezes_aside(ctx, incident):
            return is_frozen("posting", right), is_frozen("allocation", source)

    assert (transact(root(), seen), is_frozen("posting", right)) == ((False, True), True)
    reported(right, "posting")
    assert transact(root(), seen) == (True, True)


def test_verify_names_what_disagrees():
    pickup, source = offers.awaiting_pickup(), season.garden("10").source
    incident = reported(source, "allocation")
    for corruption in (
        Corruption("production_batches_show_their_open_incidents", type(source), {"has_open_exception": False}),
        Corruption("ended_incidents_say_how_and_when", Incident, {"closed_at": incident.created_at}),
        Corruption("pickups_point_to_their_own_incidents", type(pickup), {"exception_event_id": incident.pk}),
        Corruption("incidents_hold_exactly_their_freezes", Impact, {"frozen_flags": []}),
    ):
        assert_named(corruption)


def test_verify_names_an_incident_whose_freeze_is_gone():
    incident = reported(rights.plot(), "allocation")
    Freeze.objects.update(lifted_at=incident.created_at)
    assert str(incident) in findings()["incidents_hold_exactly_their_freezes"][0]
