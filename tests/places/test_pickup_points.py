import pytest
from django.core.exceptions import ValidationError

from apps.places.models.pickup_points import PickupPoint
from apps.places.pickup_points import hours
from apps.places.pickup_points.commands import enable_pickup_point
from tests.cloud.cycle import root
from tests.cloud.offers import POINT
from tests.helpers import fresh, record_url, refused, signed_in

FORM = {"name": "Gate", **{name: value for name, value in POINT.items() if name != "business_hours"}}
ADD = "/admin/places/pickuppoint/add/"


@pytest.mark.parametrize("typed", ["9:00-12:00, 14:00-18:30", "１４：００～１８：３０，９－１２", "9至12  14 - 18:30;"])
def test_hours_are_read_as_people_type_them(typed):
    assert hours.write_day(1, hours.read_day(1, typed)) == "09:00-12:00, 14:00-18:30"


@pytest.mark.parametrize("typed", ["all day", "9", "18-9", "9-25", "9:60-18", "9-13, 12-18"])
def test_impossible_hours_are_refused(typed):
    with pytest.raises(ValidationError):
        hours.read_day(1, typed)


@pytest.mark.django_db
def test_staff_add_a_point_and_enable_it_once_it_is_complete():
    client = signed_in(root().actor)
    for wrong in ({"day_1": "soon"}, {"longitude": 0, "latitude": 0}, {"latitude": ""}, {"district_code": ""}):
        assert client.post(ADD, {**FORM, **wrong}).status_code == 200
    client.post(ADD, FORM)
    point = PickupPoint.objects.get()
    with refused("POINT_REQUIRED"):
        enable_pickup_point(root(), point)
    client.post(record_url(point) + "change/", {**FORM, "day_1": "9-18", "day_2": "9-18", "day_6": "10-12"})
    enable_pickup_point(root(), point)
    assert "its opening hours" in client.post(record_url(point) + "change/", FORM).text
    point = fresh(point)
    assert hours.describe(point.business_hours) == "Mon–Tue 09:00-18:00; Sat 10:00-12:00"
    assert (point.city_code, point.coordinate_system) == ("330100", "GCJ02")
    assert "Mon–Tue" in client.get(record_url(point)).text
