import json
from decimal import Decimal as D  # noqa: N817

import pytest

from apps.catalog.freight import quote_freight
from apps.catalog.models import FreeFreight, FreightRate, FreightTemplate, Product
from apps.catalog.rules import Rate
from apps.core.models import AuditLog
from tests.catalog.freight import BEIJING, YUHANG, fee, line, template
from tests.factories import MerchantFactory, staff
from tests.helpers import fresh, record_url, refused, signed_in, statements

XIHU = ("330000", "330100", "330106")
NINGBO = ("330000", "330200", "330203")


@pytest.mark.parametrize(
    ("measure", "expected"),
    [("0.001", "8.00"), ("1", "8.00"), ("1.000001", "9.50"), ("1.3", "9.50"), ("1.31", "11.00"), ("1.9", "12.50")],
)
def test_a_begun_step_is_charged_whole(measure, expected):
    assert Rate((), D(1), D("8.00"), D("0.3"), D("1.50")).fee(D(measure)) == D(expected)


def test_a_product_without_a_template_ships_free(db):
    lines = [line(None, 5)]
    with statements() as sql:
        assert fee(lines) == 0
    assert sql == []


def test_lines_of_one_template_are_charged_together_and_templates_add_up(db):
    by_count, by_weight, by_volume = template(), template(charge_by="weight"), template(charge_by="volume", first=0)
    assert fee([line(by_count, 2), line(by_count, 1)]) == 14
    assert fee([line(by_weight, 3, weight=D("0.7")), line(by_weight, weight=D("0.9"))]) == 14
    assert fee([line(by_count), line(by_volume, 3, volume=D("0.4")), line(None)]) == 10 + 14


def test_the_most_specific_row_applies_whatever_their_order(db):
    express = template()
    for regions, price in (("330100", 6), ("330110", 5), ("310000,330000", 7)):
        FreightRate.objects.create(template=express, regions=regions, first_price=price, step_price=0)
    assert [fee([line(express)], place) for place in (YUHANG, XIHU, NINGBO, BEIJING)] == [5, 6, 7, 10]


@pytest.mark.parametrize(
    ("quantity", "amount", "place", "expected"),
    [(3, "99.00", YUHANG, 0), (2, "500.00", YUHANG, 12), (3, "98.99", YUHANG, 14), (3, "99.00", BEIJING, 14)],
)
def test_free_needs_both_thresholds_and_the_region(db, quantity, amount, place, expected):
    express = template()
    FreeFreight.objects.create(template=express, regions="330000", min_measure=3, min_amount=99)
    assert fee([line(express, quantity, amount), line(None, 9, "900.00")], place) == expected


@pytest.mark.parametrize(
    ("rule", "served", "not_served"), [("except_listed", NINGBO, XIHU), ("only_listed", XIHU, NINGBO)]
)
def test_an_undeliverable_region_is_refused_even_if_freight_would_be_free(db, rule, served, not_served):
    express = template(delivery_rule=rule, listed_regions="330100")
    FreeFreight.objects.create(template=express)
    goods = line(express)
    assert fee([goods], served) == 0
    with refused("REGION_UNDELIVERABLE") as caught:
        fee([goods], not_served)
    assert goods.sku.product.name in caught.value.message
    assert caught.value.details == {"sku_ids": [goods.sku.pk]}


@pytest.mark.parametrize(("charge_by", "other"), [("weight", "volume"), ("volume", "weight")])
def test_a_missing_measure_is_refused(db, charge_by, other):
    with refused("FREIGHT_MEASURE_MISSING") as caught:
        fee([line(template(charge_by=charge_by), **{other: D(1)})])
    assert charge_by in caught.value.message


def test_bad_codes_and_impossible_fees_are_refused(db):
    with refused("INVALID_INPUT"):
        fee([line(None)], ("110000", "330100", "330110"))
    with refused("INVALID_AMOUNT"):
        fee([line(template(step_price=D("999999999999.99")), 3)])


def test_the_snapshot_is_plain_and_holds_the_rule_that_applied(db):
    express = template()
    FreightRate.objects.create(template=express, regions="330000", first_price=D(7), step_price=D("1.50"))
    snapshot = quote_freight([line(express, 3)], *YUHANG).snapshot
    assert json.loads(json.dumps(snapshot)) == snapshot
    [charged] = snapshot["templates"]
    assert (snapshot["fee"], charged["measure"], charged["free_rule"]) == ("10.00", "3", None)
    assert (charged["rate"]["regions"], charged["rate"]["step_price"]) == (["330000"], "1.50")


def form(*rates, initial=0, **values):
    prices = {"first": "1", "first_price": "10", "step": "1", "step_price": "2"}
    data = {"name": "Express", "charge_by": "count", "delivery_rule": "everywhere", **prices}
    data |= {"rates-TOTAL_FORMS": len(rates), "rates-INITIAL_FORMS": initial}
    data |= {"free_rows-TOTAL_FORMS": 0, "free_rows-INITIAL_FORMS": 0}
    for number, rate in enumerate(rates):
        data |= {f"rates-{number}-{name}": value for name, value in {**prices, **rate}.items()}
    return data | values


def test_staff_edit_a_template_and_remove_a_row(db):
    client = signed_in(staff("operator"))
    data = form({"regions": ["330000", "310000"], "first_price": "6"}, merchant=MerchantFactory().pk)
    client.post("/admin/catalog/freighttemplate/add/", data)
    express = FreightTemplate.objects.get()
    assert fee([line(express)]) == 6
    assert "上海市、浙江省" in client.get(record_url(express)).text

    row = express.rates.get()
    client.post(record_url(express) + "change/", form({"id": row.pk, "regions": "330000", "DELETE": "on"}, initial=1))
    assert fee([line(express)]) == 10
    assert fresh(express).version == 2
    removal = AuditLog.objects.filter(target_type="catalog.freightrate").latest("pk")
    assert (removal.before_snapshot["regions"], removal.after_snapshot["regions"]) == ("310000,330000", None)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (form({"regions": ["330000"]}, {"regions": ["310000", "330000"]}), "浙江省: a region can have only one price"),
        (form({"regions": ["999999"]}), "999999 is not one of the available choices"),
        (form({"regions": []}), "This field is required"),
        (form(step="0"), "greater than or equal to 0.000001"),
        (form(first_price="-1"), "greater than or equal to 0"),
        (form(delivery_rule="only_listed"), "List regions if"),
        (form(listed_regions=["650000"]), "List regions if"),
    ],
)
def test_a_bad_template_is_refused_whole(db, data, cause):
    page = signed_in(staff("operator")).post(
        "/admin/catalog/freighttemplate/add/", {**data, "merchant": MerchantFactory().pk}
    )
    assert cause in page.text
    assert not FreightTemplate.objects.exists()


def test_a_product_takes_only_its_own_merchants_template(db):
    data = {"merchant": MerchantFactory().pk, "name": "Tea", "unit_code": "tin", "freight_template": template().pk}
    data |= {"skus-TOTAL_FORMS": 1, "skus-INITIAL_FORMS": 0, "skus-0-name": "250 g", "skus-0-price": "9"}
    assert "own merchant" in signed_in(staff("operator")).post("/admin/catalog/product/add/", data).text
    assert not Product.objects.exists()
