import pytest
from django.core.exceptions import ValidationError

from apps.places import regions
from apps.places.models import Farm
from tests.factories import BuyerFactory, FarmFactory, staff
from tests.helpers import Api, fresh, record_url, signed_in


def test_every_region_hangs_in_a_tree_of_three_levels():
    provinces = regions.children()
    cities = [city for province in provinces for city in regions.children(province)]
    districts = [district for city in cities for district in regions.children(city)]
    assert len(provinces) == 34
    assert sorted(provinces + cities + districts) == sorted(regions.names())
    assert all(regions.children(code) for code in provinces + cities)
    for district in districts:
        regions.validate_region(*regions.lineage(district))


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("330110", "浙江省 杭州市 余杭区"),
        ("110105", "北京市 朝阳区"),
        ("330100", "浙江省 杭州市"),
        ("330103", "330103"),
    ],
)
def test_full_names(code, name):
    assert regions.full_name(code) == name


@pytest.mark.parametrize(
    ("codes", "cause"),
    [
        (("330000", "330100", "110105"), "北京市 朝阳区 is not in 浙江省 杭州市"),
        (("320000", "330100", "330110"), "is not in 江苏省 杭州市"),
        (("330000", "330100", "330100"), "not the code of a district"),
        (("330000", "330100", "330199"), "not the code of a district"),
        (("330000", "", "330110"), "not the code of a city"),
        (("33", "330100", "330110"), "not the code of a province"),
    ],
)
def test_codes_must_be_real_and_belong_together(codes, cause):
    with pytest.raises(ValidationError) as caught:
        regions.validate_region(*codes)
    assert cause in caught.value.messages[0]


def test_anyone_can_list_regions(db):
    api = Api()
    assert api.get("regions").json()[0] == {"code": "110000", "name": "北京市", "level": "province"}
    assert {"code": "330110", "name": "余杭区", "level": "district"} in api.get("regions", {"parent": "330100"}).json()
    assert api.get("regions", {"parent": "330110"}).json() == []
    unknown = api.get("regions", {"parent": "999999"})
    assert (unknown.status_code, unknown.json()["message"]) == (400, "parent: No region has this code.")


def test_staff_pick_a_farms_district_by_name(db):
    client = signed_in(staff("operator"))
    found = client.get("/regions/", {"level": "district", "term": "杭州 余杭"}).json()["results"]
    assert found == [{"id": "330110", "text": "浙江省 杭州市 余杭区"}]
    values = {"name": "Hill", "public_address": "Yuhang"}
    assert client.post("/admin/places/farm/add/", {**values, "district_code": "330100"}).status_code == 200
    assert not Farm.objects.exists()

    client.post("/admin/places/farm/add/", {**values, "district_code": "330110"})
    farm = Farm.objects.get()
    assert (farm.province_code, farm.city_code, farm.district_code) == ("330000", "330100", "330110")
    assert "浙江省 杭州市 余杭区" in client.get(record_url(farm)).text

    client.post(record_url(farm) + "change/", {**values, "district_code": ""})
    assert (fresh(farm).province_code, fresh(farm).district_code) == ("", "")


def test_the_picker_is_for_staff(db):
    assert signed_in(BuyerFactory()).get("/regions/").status_code == 302


def test_a_farms_codes_are_validated_together(db):
    with pytest.raises(ValidationError, match="is not in"):
        FarmFactory(province_code="110000", city_code="330100", district_code="330110").clean()
