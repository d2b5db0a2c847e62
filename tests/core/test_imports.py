"""The sheets of every app, through the pages and the API that staff use."""

from dataclasses import replace
from datetime import date
from decimal import Decimal
from io import BytesIO

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.catalog import sheets as products
from apps.catalog.models import Product, Sku
from apps.core.models import AuditLog
from apps.core.operations import progress, running
from apps.core.operations.commands import cancel_operation, confirm_import
from apps.core.operations.models import Operation
from apps.core.operations.sheets import SHEETS
from apps.core.spreadsheets import xlsx_bytes
from apps.core.types.quantities import AreaUnit
from apps.farm.adoption.models import AdoptionCategory, Animal, Breed, Enclosure
from apps.overseas.inventory.models import InboundPlan
from apps.places.models import Plot, Zone
from tests.factories import FarmFactory, MerchantFactory, staff, superuser
from tests.helpers import Api, assert_consistent, by, record_url, refused, run_jobs, signed_in, submit
from tests.imports import KEY, imported, preview, problems
from tests.overseas.site import Site
from tests.sweeps import one_of_each

pytestmark = pytest.mark.django_db
PRODUCTS = "商户,商品名称,单位,规格,售价,条码,库存\n果园,=1+1,箱,5 斤,39.90,007,12\n果园,=1+1,箱,10 斤,69.9,,\n"


@pytest.fixture
def orchard():
    return MerchantFactory(name="果园")


@pytest.mark.parametrize("language", one_of_each(["zh-hans", "en"], type))
@pytest.mark.parametrize("label", SHEETS)
def test_every_sheet_has_a_page_and_a_template_that_it_can_read(label, language):
    client, address = signed_in(superuser(), language), f"/admin/core/operation/import/{label}/"
    assert address in client.get(f"/admin/{label.replace('.', '/')}/").text
    assert client.get(address).status_code == 200
    template = client.get(f"{address}template/").getvalue()
    assert openpyxl.load_workbook(BytesIO(template)).active.column_dimensions["A"].number_format == "@"
    options = f"warehouse={Site().warehouse.pk}&reason=Stocktake"
    assert problems(label, template, options=options) == "The file has a header but no rows."
    assert signed_in(staff("support")).get(address).status_code == 403


def test_products_are_previewed_then_imported_once(orchard):
    client = signed_in(superuser())
    upload = {**KEY, "file": SimpleUploadedFile("商品.csv", PRODUCTS.encode("gb18030"))}
    started = client.post("/admin/core/operation/import/catalog.product/", upload)
    run_jobs()
    assert "Nothing is imported yet. New rows: 2." in client.get(started.url).text
    assert not Product.objects.exists()
    previewed = Operation.objects.get()
    submit(client, confirm_import, previewed)
    with refused("ILLEGAL_STATE"):
        confirm_import(by(superuser()), previewed)
    run_jobs()
    assert list(Sku.objects.order_by("pk").values_list("product__name", "name", "price", "code", "stock")) == [
        ("=1+1", "5 斤", Decimal("39.90"), "007", 12),
        ("=1+1", "10 斤", Decimal("69.90"), "", 0),
    ]
    assert AuditLog.objects.filter(action_code="MASTER_IMPORT", operator_id=superuser().pk).count() == 3
    resaved = "标题\n\n" + PRODUCTS.replace(",", ";").replace("售价", "PRICE")
    assert imported("catalog.product", resaved) == "Rows imported: 0. Already there: 2."
    assert (Product.objects.count(), Sku.objects.get(code="007").stock) == (1, 12)
    assert_consistent()


def test_every_bad_row_is_named_and_nothing_is_written(orchard):
    imported("catalog.product", PRODUCTS)
    header = PRODUCTS.partition("\n")[0]
    rows = ("果园,梨,箱,大,5,,", "别家,梨,箱,大,5,,", "果园,=1+1,箱,5 斤,1.00,,", "果园,梨,袋,小,5,,")
    assert problems("catalog.product", "\n".join((header, *rows))).splitlines()[1:] == [
        "Row 3: You have no merchant “别家”.",
        "Row 4: =1+1 / 5 斤 exists with another price. Edit it on its own page.",
        "Row 5: 梨 exists with another unit. Edit it on its own page.",
    ]
    for price in ("0.001", "-1", "NaN", "1e30"):
        assert "Row 2: 售价" in problems("catalog.product", f"{header}\n果园,梨,箱,大,{price},,")
    assert "duplicate of row 2" in problems("catalog.product", PRODUCTS + PRODUCTS.splitlines()[1])


def test_an_import_stays_within_scope_and_limits(orchard, monkeypatch):
    elsewhere = staff("operator", root=MerchantFactory(), domains=["shop"])
    elsewhere.user_permissions.set(elsewhere.user_permissions.model.objects.filter(content_type__app_label="catalog"))
    assert "You have no merchant" in problems("catalog.product", PRODUCTS, elsewhere)
    with refused("PERMISSION_DENIED"):
        confirm_import(by(superuser("second")), preview("catalog.product", PRODUCTS))
    monkeypatch.setitem(SHEETS.entries, "catalog.product", replace(SHEETS["catalog.product"], max_rows=2))
    assert preview("catalog.product", PRODUCTS + ",,\n" * 3).status == "succeeded"
    assert "more than 2 rows" in problems("catalog.product", PRODUCTS + "果园,梨,箱,大,5,,")


def test_an_import_that_loses_its_lease_or_is_cancelled_writes_nothing(orchard, monkeypatch):
    cancelled = confirm_import(by(superuser()), preview("catalog.product", PRODUCTS))
    cancel_operation(by(superuser()), cancelled)
    confirm_import(by(superuser()), preview("catalog.product", PRODUCTS))
    find = products.find

    def overtaken(*args):
        Operation.objects.filter(status="running").update(lease_owner="another worker")
        return find(*args)

    monkeypatch.setattr(products, "find", overtaken)
    running.carry_out(by(None), Operation.objects.latest("pk"))
    assert not Product.objects.exists()


def test_the_bar_moves_inside_the_imports_transaction(orchard, monkeypatch):
    operation = confirm_import(by(superuser()), preview("catalog.product", PRODUCTS))
    api, client, publish, seen = Api(superuser(), "/api/platform/v1/"), signed_in(superuser()), progress.publish, []

    def watched(*args):
        publish(*args)
        told = api.get(f"operations/{operation}").data
        bar = f'value="{told["progressDone"]}"></progress>' in client.get(record_url(operation)).text
        seen.append((told["currentStep"], told["progressDone"], told["progressTotal"], bar))

    monkeypatch.setattr(progress, "publish", watched)
    run_jobs()
    steps = [("Reading the file", 1), ("Importing the rows", 1), ("Importing the rows", 2)]
    assert seen[1:] == [(step, done, 2, True) for step, done in steps]


def test_the_api_previews_and_confirms(orchard):
    api = Api(superuser(), "/api/platform/v1/")
    upload = {"model": "catalog.product", "file": SimpleUploadedFile("a.csv", PRODUCTS.encode())}
    started = api.post("operations/imports", upload, format="multipart")
    assert started.status_code == 202
    run_jobs()
    confirmed = api.post(f"operations/{started.data['operationNo']}/confirm")
    run_jobs()
    assert api.get(f"operations/{confirmed.data['operationNo']}").data["successCount"] == Sku.objects.count() == 2


def test_plots():
    farm = FarmFactory(name="东坡")
    Zone.objects.create(farm=farm, zone_no="A", name="菜园")
    header = ("Farm", "Zone", "Plot no.", "Area", "Rentable area", "Unit of area")
    good = [("东坡", "a", "06-8108", 1.5, None, "亩"), (farm.farm_no, "菜园", "007", 100, 80, "M2")]
    assert [row[6] for row in preview("places.plot", xlsx_bytes(header, good)).findings[1:]] == [
        AreaUnit("mu").label,
        AreaUnit("m2").label,
    ]
    assert imported("places.plot", xlsx_bytes(header, good)) == "Rows imported: 2. Already there: 0."
    assert list(Plot.objects.order_by("pk").values_list("plot_no", "rentable_area", "area_unit")) == [
        ("06-8108", Decimal("1.5"), "mu"),
        ("007", 80, "m2"),
    ]
    assert "Rows imported: 1." in imported("places.plot", xlsx_bytes(header, [("东坡", "A", "8", 5, 5, "平方米")]))
    assert "cannot exceed" in problems("places.plot", xlsx_bytes(header, [("东坡", "A", "9", 1, 2, "亩")]))
    assert "one of these" in problems("places.plot", xlsx_bytes(header, [("东坡", "A", "9", 1, 1, "公顷")]))
    assert "into a date" in problems("places.plot", xlsx_bytes(header, [("东坡", "A", date(2025, 6, 8), 1, 1, "亩")]))


def test_animals():
    zone = Zone.objects.create(farm=FarmFactory(name="东坡"), zone_no="B", name="羊场")
    Enclosure.objects.create(farm=zone.farm, zone=zone, enclosure_no="E1", capacity=2)
    category = AdoptionCategory.objects.create(name="羊")
    Breed.objects.create(category=category, name="湖羊", cycle_days=180, output_name="羊肉", expected_output_qty=20)
    two = "农场,栏舍,品种,耳标,入场日期,健康状态\n东坡,E1,湖羊,001,2025/3/1,\n东坡,E1,湖羊,002,2025年3月2日,sick\n"
    assert "Row 4:" in problems("adoption.animal", two + "东坡,E1,湖羊,003,2025-03-03,\n")
    imported("adoption.animal", two)
    assert list(Animal.objects.order_by("pk").values_list("ear_tag", "arrived_on", "health_status")) == [
        ("001", date(2025, 3, 1), "healthy"),
        ("002", date(2025, 3, 2), "sick"),
    ]
    assert imported("adoption.animal", two) == "Rows imported: 0. Already there: 2."


def test_inbound_plans():
    site = Site()
    customer = site.acme
    start, sku = f"{site.warehouse.code},{customer.code}", customer.skus.earliest("pk").code
    header = "仓库编码,客户编码,柜号,箱码,SKU,数量\n"
    rows = f"{start},MSKU1,C1,{sku},24\n{start},MSKU2,C2,{sku},12\n{start},msku1,C3,{sku},6\n"
    assert "Row 5: This customer has no enabled SKU" in problems(
        "inventory.inboundplan", f"{header}{rows}{start},MSKU1,C4,NONE,1"
    )
    imported("inventory.inboundplan", header + rows)
    assert imported("inventory.inboundplan", header + rows) == "Rows imported: 0. Already there: 3."
    assert {plan.container_no: plan.cartons.count() for plan in InboundPlan.objects.all()} == {"MSKU1": 2, "MSKU2": 1}
    assert "with other cartons" in problems("inventory.inboundplan", header + rows.replace(",6\n", ",7\n"))
