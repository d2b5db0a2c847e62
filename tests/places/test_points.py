from decimal import Decimal
from fractions import Fraction

import pytest

from apps.core.types.points import from_wgs84
from apps.core.types.quantities import convert, exactly, require_quantity
from apps.places.commands import set_farm_cover
from apps.places.models import Farm
from tests.attachments.files import posted
from tests.factories import FarmFactory, staff
from tests.helpers import Api, fresh, refused, signed_in, submit


def add_farm(**point):
    return signed_in(staff("operator")).post(
        "/admin/places/farm/add/", {"name": "Hill", "public_address": "Yuhang", **point}
    )


@pytest.mark.parametrize(
    ("point", "cause"),
    [
        ({"longitude": "0", "latitude": "0"}, "0,0 is not a place"),
        ({"longitude": "0.00000001", "latitude": "0", "entered_as": "WGS84"}, "0,0 is not a place"),
        ({"longitude": "119.87"}, "Enter both"),
        ({"latitude": "30.38", "entered_as": "WGS84"}, "Enter both"),
        ({"longitude": "30.38", "latitude": "119.87"}, "less than or equal to 90"),
        ({"longitude": "NaN", "latitude": "30"}, "Enter a number"),
    ],
)
def test_what_is_not_a_point_is_refused(db, point, cause):
    assert cause in add_farm(**point).text
    assert not Farm.objects.exists()


@pytest.mark.parametrize(
    ("system", "stored"), [("GCJ02", ("116.4040000", "39.9150000")), ("WGS84", ("116.4102445", "39.9164043"))]
)
def test_a_phones_position_is_kept_as_gcj02(db, system, stored):
    add_farm(longitude="116.40400000001", latitude="39.915", entered_as=system)
    farm = Farm.objects.get()
    assert (str(farm.longitude), str(farm.latitude), farm.coordinate_system) == (*stored, "GCJ02")


def test_a_position_far_from_china_is_not_shifted():
    assert from_wgs84(Decimal("-118.25"), Decimal("34.05")) == (Decimal("-118.25"), Decimal("34.05"))


def test_a_cover_is_uploaded_and_served_to_anyone(db):
    farm = FarmFactory()
    assert submit(signed_in(staff("operator")), set_farm_cover, farm, picture=posted()).status_code == 302
    assert Api(root="").get(fresh(farm).cover_image).status_code == 200


def test_units_convert_only_within_their_kind():
    assert (convert(Decimal(3), "jin", "kg"), convert(Decimal(250), "g", "jin")) == (Decimal("1.5"), Decimal("0.5"))
    assert exactly(Decimal(1), "mu", "m2") == Fraction(2000, 3)
    assert [str(convert(Decimal(1), "mu", "m2", down=down)) for down in (False, True)] == ["666.667", "666.666"]
    for source, target in (("kg", "piece"), ("box", "piece"), ("m2", "kg")):
        with refused("UNIT_MISMATCH"):
            convert(Decimal(1), source, target)


@pytest.mark.parametrize("quantity", ["0", "-1", "0.0001", "NaN", "Infinity", "1e30"])
def test_what_is_not_a_quantity_is_refused(quantity):
    with refused("INVALID_QUANTITY"):
        require_quantity(Decimal(quantity), "kg")
