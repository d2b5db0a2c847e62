import pytest

from apps.places.address_text import MAX_LENGTH, split_address, without_region
from tests.factories import BuyerFactory
from tests.helpers import Api

WHOLE = ("王某某", "13800138000", "330106", "文三路90号3幢201室")


@pytest.mark.parametrize(
    "text",
    [
        "王某某 13800138000 浙江省杭州市西湖区文三路90号3幢201室",
        "王某某，138 0013 8000，浙江省 杭州市 西湖区 文三路90号3幢201室，310012",
        "王某某13800138000浙江杭州西湖区文三路90号3幢201室",
        "浙江省杭州市西湖区文三路90号3幢201室 王某某 +86 138-0013-8000",
        "浙江省杭州市西湖区文三路90号3幢201室，13800138000，王某某",
        "浙江省杭州市西湖区文三路90号3幢201室 王某某（收） 13800138000",
        "13800138000 王某某 杭州市西湖区文三路90号3幢201室",
        "收货人: 王某某\n手机号码: 13800138000\n所在地区: 浙江省杭州市西湖区\n详细地址: 文三路90号3幢201室",
        "地址：浙江省杭州市西湖区文三路90号3幢201室 电话：１３８００１３８０００ 收件人：王某某",
        "王某某;\u202d13800138000\u202c;中国 浙江省/杭州市/西湖区 浙江省杭州市西湖区文三路90号3幢201室。",
    ],
)
def test_the_usual_spellings_give_the_same_fields(text):
    parts = split_address(text)
    assert (parts.name, parts.phone, parts.district_code, parts.detail) == WHOLE
    assert (parts.province_code, parts.city_code) == ("330000", "330100")


@pytest.mark.parametrize(
    ("text", "name", "code", "detail"),
    [
        ("李中山 北京市朝阳区中山路1号", "李中山", "110105", "中山路1号"),
        ("某某 北京北京市市辖区海淀区学院路1号", "某某", "110108", "学院路1号"),
        ("某某 上海浦东新区南京路1号", "某某", "310115", "南京路1号"),
        ("某某 广东东莞长安镇一号街", "某某", "441904", "一号街"),
        ("某某 海南省琼海市嘉积镇1号", "某某", "469002", "嘉积镇1号"),
        ("某某 江苏昆山市前进路1号", "某某", "320583", "前进路1号"),
        ("某某 新疆伊犁州伊宁市解放路1号", "某某", "654002", "解放路1号"),
        ("某某 吉林省吉林市船营区1号", "某某", "220204", "1号"),
        ("某某 余杭区径山镇1号 2单元", "某某", "330110", "径山镇1号 2单元"),
        ("浙江省杭州市西湖区文三路 菜鸟驿站", "", "330106", "文三路 菜鸟驿站"),
        # Two cities have a 朝阳区, and a street alone says no district.
        ("某某 朝阳区建国路1号", "某某", "", "朝阳区建国路1号"),
        ("某某 浙江省杭州市文三路1号", "某某", "", "文三路1号"),
        ("hello", "hello", "", ""),
    ],
)
def test_a_region_is_read_only_where_it_is_certain(text, name, code, detail):
    parts = split_address(text)
    assert (parts.name, parts.district_code, parts.detail) == (name, code, detail)


@pytest.mark.parametrize("detail", ["杭州路1号", "余杭区人民医院", "浙江大学", "余杭街道1号", "西湖区1号"])
def test_a_street_or_an_office_that_is_named_after_the_region_stays_whole(detail):
    assert without_region("330110", detail) == detail


@pytest.mark.django_db
def test_the_api_splits_without_saving_and_has_a_limit():
    api = Api(BuyerFactory())
    assert api.post("addresses/split", {"text": "某某 0571-88881234 杭州西湖区1号"}).json()["phone"] == "0571-88881234"
    assert api.post("addresses/split", {"text": "北京" * MAX_LENGTH}).status_code == 400
    assert api.get("addresses").json()["count"] == 0
