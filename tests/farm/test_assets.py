from datetime import timedelta
from decimal import Decimal

import pytest

from apps.core import clock
from apps.core.scopes.filter import scoped
from apps.farm.adoption import commands as livestock
from apps.farm.adoption.models import AdoptionOrder, Animal
from apps.farm.land.commands import resize_plot
from apps.farm.land.models import LandOrder
from apps.places import commands as places
from apps.places.models import Plot
from tests.factories import staff
from tests.farm import either_kind, rights
from tests.helpers import assert_consistent, by, fresh, refused, run_jobs, signed_in

pytestmark = pytest.mark.django_db
WHY = {"reason": "Tidying up"}


def test_places_are_disabled_from_the_inside_out_and_only_when_unused():
    plot = rights.plot()
    zone, farm = plot.zone, plot.farm
    pen = rights.enclosure(zone)
    animal, plan = rights.animal(pen), rights.land_plan(plot, zone=zone)
    right = rights.paid_right(plan)
    reservation = rights.reserve(right, plot)

    def blocked(command, place, by_what):
        with refused("PLACE_IN_USE") as caught:
            command(by(None), place, **WHY)
        assert str(by_what) in caught.value.message

    blocked(places.disable_farm, farm, zone)
    blocked(places.disable_zone, zone, plot)
    blocked(places.disable_plot, plot, reservation)
    either_kind.release_reservation(by(None), reservation)
    places.disable_plot(by(None), plot, **WHY)
    blocked(places.disable_zone, zone, plan)
    either_kind.withdraw_plan(by(None), plan)
    blocked(places.disable_zone, zone, right)
    either_kind.cancel(by(right.user), right, **WHY)
    blocked(places.disable_zone, zone, pen)
    blocked(livestock.disable_enclosure, pen, animal)
    livestock.record_leaving(by(None), animal, **WHY)
    livestock.disable_enclosure(by(None), pen, **WHY)
    places.disable_zone(by(None), zone, **WHY)
    assert places.disable_farm(by(None), farm, **WHY).status == "disabled"
    for command, row in (
        (places.enable_plot, plot),
        (livestock.enable_enclosure, pen),
        (either_kind.publish_plan, plan),
    ):
        with refused("PLACE_NOT_ENABLED"):
            command(by(None), row)


def test_an_asset_cannot_shrink_below_what_it_carries():
    plot, batch = rights.plot(100), rights.breeding_batch(shares=10)
    rights.allocated_right(rights.land_plan(plot, area=Decimal(60)), plot)
    rights.allocated_right(rights.adoption_plan(batch, share_qty=4), batch)
    with refused("ASSET_IN_USE"):
        resize_plot(by(None), plot, area=Decimal(100), rentable_area=Decimal("59.999"), **WHY)
    with refused("INVALID_INPUT"):
        resize_plot(by(None), plot, area=Decimal(70), rentable_area=Decimal(80), **WHY)
    assert resize_plot(by(None), plot, area=Decimal(70), rentable_area=Decimal(60), **WHY).capacity == 60
    sizes = {"total_qty": 20, "allocatable_shares": 4, "end_at": batch.end_at, **WHY}
    soon = clock.now() + timedelta(days=5)
    for code, change in {
        "ASSET_IN_USE": {"allocatable_shares": 3},
        "INVALID_INPUT": {"end_at": soon},
        "ENCLOSURE_FULL": {"total_qty": 1001},
    }.items():
        with refused(code):
            livestock.resize_batch(by(None), batch, **{**sizes, **change})
    assert livestock.resize_batch(by(None), batch, **sizes).capacity == 4
    with refused("PLACE_IN_USE"):
        livestock.close_batch(by(None), batch, **WHY)
    with refused("PLACE_IN_USE"):
        livestock.disable_breed(by(None), batch.breed, **WHY)
    assert_consistent()


def test_a_plot_needs_a_zone_of_its_farm_and_a_number_of_its_own():
    plot, client = rights.plot(), signed_in(staff("operator"))
    values = {
        "farm": plot.farm_id,
        "zone": plot.zone_id,
        "plot_no": "N",
        "area": 2,
        "rentable_area": 2,
        "area_unit": "mu",
    }
    for change, cause in (
        ({"zone": rights.zone().pk}, "a zone of another farm"),
        ({"plot_no": plot.plot_no}, "already exists"),
        ({"rentable_area": 3}, "cannot exceed the total area"),
    ):
        assert cause in client.post("/admin/places/plot/add/", {**values, **change}).text
    assert client.post("/admin/places/plot/add/", values).status_code == 302
    assert Plot.objects.count() == 2


def test_an_enclosure_takes_no_more_than_it_has_room_for():
    pen = rights.enclosure(capacity=1)
    client = signed_in(staff("operator", root=pen.farm))
    values = {"breed": rights.breed().pk, "enclosure": pen.pk, "arrived_on": "2030-01-01", "health_status": "healthy"}
    assert client.post("/admin/adoption/animal/add/", values).status_code == 302
    assert "has room for 1, not for 2" in client.post("/admin/adoption/animal/add/", values).text
    outsider = rights.animal(rights.enclosure(pen.zone))
    with refused("ENCLOSURE_FULL"):
        livestock.move_animal(by(None), outsider, enclosure=pen)
    with refused("INVALID_INPUT"):
        livestock.move_animal(by(None), outsider, enclosure=rights.enclosure())


def test_scopes_reach_a_right_through_its_asset_and_follow_a_moved_animal():
    plot, animal = rights.plot(), rights.animal()
    lease = rights.allocated_right(rights.land_plan(plot), plot)
    adoption = rights.allocated_right(rights.adoption_plan(animal), animal)

    def seen_from(root):
        user = staff("operator", domains=["agriculture"], root=root)
        return [row for model in (LandOrder, AdoptionOrder, Animal) for row in scoped(user, model.objects.all())]

    assert [seen_from(root) for root in (plot.farm, plot.zone, plot)] == [[lease]] * 3
    assert [seen_from(root) for root in (animal.enclosure, animal)] == [[adoption, animal]] * 2
    assert seen_from(rights.plot(100, plot.zone)) == []
    elsewhere = rights.enclosure(rights.zone(animal.enclosure.farm))
    livestock.move_animal(by(None), animal, enclosure=elsewhere)
    assert (seen_from(animal.enclosure), seen_from(animal.enclosure.zone)) == ([], [])
    assert seen_from(elsewhere) == seen_from(elsewhere.zone) == [adoption, fresh(animal)]
    run_jobs()
    assert_consistent()
