"""Slots and opening stock, as background operations."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.core.operations import imports, running
from apps.core.operations.commands import cancel_operation, confirm_import
from apps.core.operations.models import Operation
from apps.overseas.inventory.models import Position
from tests.helpers import Api, assert_consistent, by, corrupt, fresh, record_url, refused, signed_in
from tests.imports import KEY, confirmed, imported, preview, problems, worked
from tests.overseas.site import Site

SLOTS, STOCK = "resources.location", "inventory.stockpallet"
SKUS, ORDERS, PLANS = "inventory.customersku", "inventory.outboundorder", "inventory.inboundplan"
OPENING = "托盘号,库位,客户,SKU,数量,入库日期\nP1,D111,ACME,MUG,5,2024-01-01\nP2,A0,ACME,MUG,7,2024-01-02\n"


def here(site):
    return site.boss, f"warehouse={site.warehouse.pk}"


def test_slots_are_imported_from_the_warehouses_page(site):
    office, address = signed_in(site.boss), f"/admin/core/operation/import/{SLOTS}/"
    assert f"{address}?warehouse={site.warehouse.pk}" in office.get(record_url(site.warehouse)).text
    file = SimpleUploadedFile("slots.csv", b"code,zone\nN1,Z\nD111,DRY\n")
    started = office.post(address, {**KEY, "warehouse": site.warehouse.pk, "file": file})
    previewed = worked()
    assert "New rows: 1. Already there: 1." in office.get(started.url).text
    assert site.warehouse.locations.count() == 2
    assert confirmed(previewed, site.boss).status == "succeeded"
    assert site.slot("N1").zone_code == "Z"
    assert "Row 2: Slot N1 exists with another zone" in problems(SLOTS, "code,zone\nN1,Y", *here(site))
    assert f"{address}?warehouse={site.warehouse.pk}" in office.get(record_url(worked())).text


@pytest.mark.parametrize("model", [SLOTS, STOCK])
def test_a_warehouse_out_of_scope_is_refused_at_once(site, model):
    api, abroad = Api(site.boss, "/api/platform/v1/"), Site(code="HAM1").warehouse
    for options, status in (("", 400), (f"warehouse={abroad.pk}", 400), (here(site)[1], 202)):
        body = {"model": model, "file": SimpleUploadedFile("a.csv", b"a"), "options": options}
        assert api.post("operations/imports", body, format="multipart").status_code == status
    assert Operation.objects.count() == 1


def test_opening_stock_is_imported_once(site):
    assert "Row 2:" in problems(STOCK, OPENING.replace("D111", "NONE"), *here(site))
    assert "12 units on 2 pallets" in imported(STOCK, OPENING, *here(site))
    assert "Row 3:" in problems(STOCK, OPENING, *here(site))
    assert sorted(Position.objects.values_list("available_qty", flat=True)) == [5, 7]
    assert_consistent()


def test_opening_stock_whose_worker_died_after_writing_is_finished_and_cannot_be_cancelled(site, monkeypatch):
    operation = confirm_import(by(site.boss), preview(STOCK, OPENING, *here(site)))

    def die(*args):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):  # noqa: PT012
        patch.setattr(imports, "_finish", die)
        running.carry_out(by(None), operation)
    with refused("ILLEGAL_STATE"):
        cancel_operation(by(site.boss), operation)
    corrupt(operation, lease_until=fresh(operation).created_at)
    assert (worked().status, Position.objects.count()) == ("succeeded", 2)
    assert_consistent()


def test_skus_are_added_and_those_without_a_barcode_get_one(site):
    header = "仓库,客户,SKU,品名,条码\n"
    rows = "lax1,acme,vase,Vase,0012345678905\nLAX1,ACME,MUG,Mug,x1\nLAX1,ACME,LAMP,Lamp,\nLAX1,BETA,BOWL,Bowl,X1\n"
    assert imported(SKUS, header + rows, site.boss) == "Rows imported: 3. Already there: 1."
    assert dict(site.acme.skus.values_list("code", "barcode")) == {"VASE": "0012345678905", "MUG": "X1", "LAMP": None}
    bad = {
        "LAX1,ACME,MUG,Mug,X2": "exists with another product barcode",
        "LAX1,ACME,LAMP,Lamp,X1": "X1 already stands for MUG Mug",
        "LAX1,ACME,CUP,Cup,VASE": "VASE already stands for VASE Vase",
        "LAX1,BETA,MUG,Beaker,X3": "exists with another name",
        "HAM1,ACME,CUP,Cup,": "HAM1",
    }
    Site(code="HAM1")
    found = problems(SKUS, header + "\n".join(bad), site.boss).splitlines()[-len(bad) :]
    assert [cause in line for cause, line in zip(bad.values(), found, strict=True)] == [True] * len(bad), found


def test_orders_are_imported_once_and_a_changed_one_only_when_it_is_meant(site):
    header = "warehouse,customer,reference,ship to,SKU,qty\n"
    rows = "LAX1,ACME,007,Ontario,MUG,4\nLAX1,BETA,007,Reno,MUG,1\nLAX1,ACME,007,,lamp,2\n"
    assert "Row 4: This customer has no" in problems(ORDERS, header + rows.replace("lamp", "vase"), site.boss)
    assert "must give one address" in problems(ORDERS, header + rows.replace(",,", ",Reno,"), site.boss)
    assert imported(ORDERS, header + rows, site.boss) == "Rows imported: 3. Already there: 0."
    order = site.acme.orders.get(reference="007", ship_to="Ontario")
    assert sorted(map(str, order.lines.all())) == ["LAMP × 2", "MUG × 4"]
    changed = header + rows.replace("MUG,4", "MUG,5")
    assert f"Row 2: This customer's order 007 is already there as {order}" in problems(ORDERS, changed, site.boss)
    assert imported(ORDERS, changed, site.boss, "allow_duplicate=on") == "Rows imported: 2. Already there: 1."


def test_customers_share_a_container_within_a_file_but_a_later_file_is_asked(site):
    header = "warehouse,customer,container,carton,SKU,qty\n"
    shared, later = "LAX1,ACME,N1,C1,MUG,4\nLAX1,BETA,N1,C2,MUG,4\n", "LAX1,ACME,N1,C3,MUG,4\n"
    assert imported(PLANS, header + shared, site.boss) == "Rows imported: 2. Already there: 0."
    assert "Row 2: Container N1 is already on plan" in problems(PLANS, header + later, site.boss)
    assert imported(PLANS, header + later, site.boss, "allow_duplicate=on") == "Rows imported: 1. Already there: 0."
