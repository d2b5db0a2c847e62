from datetime import timedelta
from decimal import Decimal

import pytest

from apps.core import clock
from apps.core.commands import transact
from apps.farm.adoption.commands import move_animal
from apps.farm.production import commands
from apps.farm.production.models import ProductionBatch, RightLink
from apps.farm.production.output import record_output
from apps.farm.rights import allocating
from apps.notifications.models import NotificationLog
from apps.orders.commands import approve_refund
from apps.places.commands import disable_plot
from tests.factories import staff
from tests.farm import either_kind, rights
from tests.farm.production import office, plan_terms, planned_batch, running_batch, task
from tests.helpers import (
    Corruption,
    assert_consistent,
    assert_named,
    by,
    corrupt,
    findings,
    fresh,
    race,
    record_url,
    refused,
    run_jobs,
    signed_in,
    submit,
)

pytestmark = pytest.mark.django_db


def served(batch):
    return [link.right for link in RightLink.live().filter(production_batch=batch).order_by("pk")]


def harvest(batch, quantity, unit):
    transact(office(), lambda ctx: record_output(ctx, ctx.lock_row(ProductionBatch, batch.pk), Decimal(quantity), unit))
    return fresh(batch)


def test_a_batch_serves_the_tenants_of_its_plot_crop_and_period():
    plot, beans = rights.plot(), rights.crop("Beans")
    plan = rights.land_plan(plot, sale_capacity=3)
    before = rights.allocated_right(plan, plot)
    rights.allocated_right(plan, plot, start_at=clock.now() + timedelta(days=200))
    rights.allocated_right(rights.land_plan(plot, crops=[beans]), plot)
    batch = planned_batch(plot)
    after = rights.allocated_right(plan, plot)
    run_jobs()
    assert served(batch) == [before, after]
    link = batch.links.earliest("pk")
    assert (link.share_rate, link.promised_qty, link.promised_unit) == (1000, 100, "jin")
    assert fresh(before.current_allocation).planting_batch_id == batch.pk

    commands.replan_batch(office(), batch, **plan_terms(days=250))
    assert len(served(batch)) == 3
    assert_consistent()


def test_a_whole_plots_tenant_is_named_until_they_leave():
    plot = rights.plot()
    right = rights.allocated_right(rights.land_plan(plot, allocation_type="whole"), plot)
    batch = running_batch(right)
    assert fresh(batch.plant).plot_occupancy == right.current_allocation
    either_kind.end_early(by(right.user), right, reason="Moving away")
    approve_refund(by(staff("reviewer")), right.refunds.get().after_sale)
    assert served(batch) == []
    run_jobs()
    assert (batch.links.get().status, fresh(batch.plant).plot_occupancy) == ("released", None)
    assert_consistent()


def test_a_replacement_moves_the_link_and_a_term_that_ends_keeps_it(time):
    old = rights.plot()
    new = rights.plot(within=old.zone)
    right = rights.allocated_right(rights.land_plan(old), old)
    left, joined = running_batch(right), running_batch(on=new)
    rights.locked(right, allocating.replace, new, reason="Flooded")
    assert served(left) == []
    assert_consistent()
    run_jobs()
    assert (left.links.get().status, served(joined)) == ("released", [right])
    time.advance(days=101)
    assert (fresh(right).status, served(joined)) == ("awaiting_delivery", [right])
    assert_consistent()


def test_an_allocation_that_is_undone_loses_its_link():
    plot = rights.plot()
    right = rights.allocated_right(rights.land_plan(plot), plot, start_at=clock.now() + timedelta(days=5))
    batch = planned_batch(plot)
    either_kind.withdraw_allocation(office(), right, reason="Wrong plot")
    run_jobs()
    assert batch.links.get().status == "released"


def test_livestock_batches_serve_single_animals_and_shares():
    sheep = rights.animal()
    rights.animal(sheep.enclosure)
    flock = rights.breeding_batch(within=sheep.enclosure)
    single = rights.allocated_right(rights.adoption_plan(sheep), sheep)
    shared = rights.allocated_right(rights.adoption_plan(flock, share_qty=2), flock)
    of_animals, of_flock = running_batch(single), running_batch(shared)
    assert [(link.right, link.share_rate) for link in RightLink.objects.order_by("pk")] == [
        (single, 5000),
        (shared, 2000),
    ]
    assert (of_animals.livestock.current_qty, of_flock.livestock.current_qty) == (2, 20)

    neighbour = rights.animal(rights.enclosure(sheep.enclosure.zone))
    next_door = running_batch(on=neighbour)
    move_animal(office(), sheep, enclosure=neighbour.enclosure)
    run_jobs()
    assert served(next_door) == [single]
    assert_consistent()


def test_staff_hear_of_an_allocation_that_no_batch_serves():
    operator, bare, planted = staff("operator"), rights.plot(), rights.plot()
    planned_batch(planted)
    waiting, _served = (rights.allocated_right(rights.land_plan(plot), plot) for plot in (bare, planted))
    run_jobs()
    told = NotificationLog.objects.filter(template_code="production.batch_needed", receiver=operator)
    assert [log.business_id for log in told] == [waiting.pk]


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_allocations_confirmed_while_a_batch_is_planned_are_all_linked():
    plot = rights.plot()
    plan = rights.land_plan(plot, sale_capacity=5)
    reservations = [rights.reserve(rights.paid_right(plan), plot) for _tenant in range(5)]
    batch, *_rest = race([lambda: planned_batch(plot), *(lambda row=row: rights.confirm(row) for row in reservations)])
    run_jobs()
    assert len(served(batch)) == 5


def test_its_life_from_the_plan_to_the_last_harvest():
    batch = planned_batch()
    with refused("ILLEGAL_STATE"):
        harvest(batch, 1, "kg")
    commands.start_batch(office(), batch)
    commands.set_stage(office(), batch, stage=batch.stages["ripe"])
    batch = harvest(batch, 5, "jin")
    assert (batch.status, batch.actual_output_qty, batch.plant.current_stage_id) == (
        "harvesting",
        Decimal("2.5"),
        "ripe",
    )
    with refused("UNIT_MISMATCH"):
        harvest(batch, 1, "piece")

    commands.flag_batch(office(), batch, reason="Hail")
    with refused("ILLEGAL_STATE"):
        harvest(batch, 1, "kg")
    with refused("ILLEGAL_STATE"):
        commands.complete_batch(office(), batch)
    assert commands.resume_batch(office(), batch).status == "harvesting"

    daily = task(batch, every_days=1)
    with refused("PLACE_IN_USE"):
        disable_plot(office(), batch.place, reason="Fallow")
    assert commands.complete_batch(office(), batch).actual_end_at
    assert (fresh(daily).status, fresh(daily.schedule).status) == ("cancelled", "closed")
    disable_plot(office(), batch.place, reason="Fallow")


def test_a_plan_that_cannot_be_is_refused():
    plot, flock = rights.plot(), rights.breeding_batch()
    for terms in ({"area": Decimal(101)}, {"days": -1}):
        with refused("INVALID_INPUT"):
            planned_batch(plot, **terms)
    with refused("INVALID_QUANTITY"):
        planned_batch(plot, rights.crop("Melon", unit_code="piece"), expected_output_qty=Decimal("1.5"))
    with refused("INVALID_INPUT"):
        commands.plan_rearing(office(), breeding_batch=flock, enclosure=rights.enclosure(), **plan_terms())
    with refused("NO_ANIMALS"):
        commands.plan_rearing(office(), enclosure=flock.enclosure, breed=flock.breed, **plan_terms())
    elsewhere = staff("operator", domains=["agriculture"], root=flock.enclosure.farm)
    with refused("NOT_FOUND"):
        commands.plan_planting(by(elsewhere), plot=plot, crop=rights.crop(), **plan_terms())
    assert not ProductionBatch.objects.exists()


def test_the_operator_of_one_farm_plans_and_stages_in_the_admin():
    plot = rights.plot()
    operator = staff("operator", domains=["agriculture"], root=plot.farm)
    client = signed_in(operator)
    period = {"plan_start_at": "2030-03-01T00:00", "plan_end_at": "2030-07-01T00:00"}
    choices = {"plot": plot.pk, "crop": rights.crop().pk, "manager": operator.pk}
    submit(client, commands.plan_planting, name="Spring", expected_output_qty="80", **period, **choices)
    batch = ProductionBatch.objects.get()
    assert "not offered" in submit(client, commands.set_stage, batch, stage="fattening").text
    submit(client, commands.set_stage, batch, stage="seedling")
    assert "Seedlings" in client.get(record_url(batch)).text


@pytest.mark.parametrize("values", [{"promised_qty": 1}, {"plot_occupancy": None}], ids=str)
def test_verify_names_a_corrupt_link(values):
    plot = rights.plot()
    running_batch(rights.allocated_right(rights.land_plan(plot), plot))
    run_jobs()
    assert_named(Corruption("batches_are_linked_to_the_rights_they_serve", RightLink, values))


def test_verify_names_a_batch_that_lacks_a_link():
    plot = rights.plot()
    batch = running_batch(rights.allocated_right(rights.land_plan(plot), plot))
    run_jobs()
    corrupt(batch.links.get(), production_batch=planned_batch())
    assert "is not linked to" in findings()["batches_are_linked_to_the_rights_they_serve"][0]
