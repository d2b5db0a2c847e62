import re
from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from apps.core import clock
from apps.farm.adoption import commands as adoption
from apps.farm.land import commands as land
from apps.farm.land.models import LandOrder, PlotOccupancy
from tests.factories import staff
from tests.farm import rights
from tests.helpers import by, fresh, record_url, signed_in, submit

pytestmark = pytest.mark.django_db
RESERVE, CONFIRM = land.reserve_asset, land.confirm_allocation


def board(client, right, **query):
    reserve = RESERVE if isinstance(right, LandOrder) else adoption.reserve_asset
    page = client.get(f"{record_url(right)}do/{reserve.code}/", query)
    return {row["asset"]: row for row in page.context["board"]["rows"]}


def test_the_screen_shows_occupancy_and_looking_takes_nothing():
    busy = rights.plot(100)
    free = rights.plot(200, busy.zone)
    plan = rights.land_plan(busy, area=Decimal(60), sale_capacity=2)
    rights.allocated_right(plan, busy)
    right, client = rights.paid_right(plan), signed_in(staff("operator"))
    rows = board(client, right)
    assert [(plot, row["fits"], row["room"]) for plot, row in rows.items()] == [
        (free, True, "200 m²"),
        (busy, False, "40 m²"),
    ]
    assert [block["style"].rpartition(";")[2] for block in rows[busy]["blocks"]] == ["height:60.0%"]
    later = f"{timezone.localtime(clock.now() + timedelta(days=101)):%Y-%m-%dT%H:%M}"
    assert board(client, right, start=later)[busy]["fits"]
    assert list(board(client, right, q=busy.plot_no, start="9999-12-31T00:00", page="x")) == [busy]
    assert PlotOccupancy.objects.count() == 1


def test_only_free_healthy_animals_are_candidates():
    taken = rights.animal()
    free, _sick = rights.animal(taken.enclosure), rights.animal(taken.enclosure, health_status="sick")
    plan = rights.adoption_plan(taken, sale_capacity=2)
    rights.allocated_right(plan, taken)
    assert list(board(signed_in(staff("operator")), rights.paid_right(plan))) == [free]


def test_an_operator_reserves_and_only_they_can_confirm():
    plot = rights.plot()
    right = rights.paid_right(rights.land_plan(plot))
    mine, theirs = signed_in(staff("operator", root=plot.farm)), signed_in(staff("operator"))
    assert "Select a valid choice" in submit(mine, RESERVE, right, asset=rights.plot().pk).text
    assert submit(mine, RESERVE, right, asset=plot.pk).url == record_url(right)
    reservation = right.allocations.get()
    dialog = f"{record_url(reservation)}do/{CONFIRM.code}/"
    assert dialog in mine.get(record_url(right)).text

    def confirm(client):
        hidden = re.findall(r'name="(token|right_version)" value="(\w+)"', client.get(dialog).text)
        return submit(client, CONFIRM, reservation, **dict(hidden))

    assert "who made this reservation" in confirm(theirs).text
    assert confirm(mine).status_code == 302
    assert fresh(right).status == "effective"


def test_an_adoption_whose_animal_died_waits_on_the_home_page():
    animal = rights.animal()
    right, client = rights.allocated_right(rights.adoption_plan(animal), animal), signed_in(staff("operator"))
    adoption.record_death(by(None), animal, reason="Pneumonia")
    (queue,) = [queue for queue in client.get("/admin/").context["queues"] if "dead" in queue["url"]]
    assert list(client.get(queue["url"]).context["cl"].result_list) == [right]


def test_the_replacement_screen_leaves_out_the_present_asset_and_needs_a_reason():
    plot = rights.plot()
    other, right = rights.plot(100, plot.zone), rights.allocated_right(rights.land_plan(plot), plot)
    client, replace = signed_in(staff("operator")), land.reserve_replacement
    page = submit(client, replace, right, asset=other.pk)
    assert [row["asset"] for row in page.context["board"]["rows"]] == [other]
    assert "Reason: This field is required" in page.text
    submit(client, replace, right, asset=other.pk, reason="Flooded")
    assert right.allocations.latest("pk").replaces_allocation == right.current_allocation
