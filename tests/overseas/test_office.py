"""What the office reads: history as it was, days as the warehouse counts them, and sums that add up."""

from datetime import UTC, datetime, timedelta
from io import BytesIO

import openpyxl
import pytest
from django.contrib import admin

from apps.core import clock
from apps.overseas.inventory import commands, lists
from apps.overseas.inventory.models import CustomerSku, Flow, InboundPlan, OutboundOrder
from apps.overseas.resources.admin_base import OverseasAdmin
from tests.factories import staff, superuser
from tests.helpers import by, corrupt, fresh, record_url, refused, run_jobs, signed_in, submit
from tests.imports import KEY, preview
from tests.overseas.site import Site

NEW_SKU = "warehouse,customer,SKU,name\nLAX1,ACME,VASE,Vase"


@pytest.fixture
def office(site):
    return signed_in(site.boss)


def listed(client, model, **query):
    return list(client.get(f"/admin/inventory/{model}/", query).context["cl"].result_list)


def cells(reply):
    return list(openpyxl.load_workbook(BytesIO(reply.getvalue())).active.values)


def test_a_shipped_order_keeps_the_slot_where_it_was_picked(site, office):
    pallet, order = site.received("P1", at="D111"), site.ship("MUG 4")
    site.move(pallet, "D112")
    assert "<td>D111</td><td>P1</td>" in office.get(f"{record_url(order)}pick_list/").text
    assert [task["locationCode"] for task in site.pda().get(f"outbound-orders/{order.pk}").json()["tasks"]] == ["D111"]
    assert "D112" not in office.get(record_url(order)).text


def test_a_plan_a_repair_and_an_emptied_position_do_not_follow_their_pallet_into_its_next_use(site, office):
    pallet = site.received("P1", at="D111")
    position, own_move = pallet.positions.get(), pallet.moves.get()
    case = commands.report_misplaced(by(site.worker), pallet, reason="x")
    commands.repair_pallet(by(site.boss), case, location_code="A0", reason="x")
    site.ship()
    run_jobs()
    site.received("P1", "LAMP 1 3", site.beta, at="D112")
    assert list(office.get(record_url(position.plan)).context["moves"]) == [own_move]
    repair = office.get(record_url(case)).text
    assert ("D111 → A0" in repair, "D112" in repair) == (True, False)
    assert "D112" not in office.get("/admin/inventory/position/", {"customer": site.acme.pk}).text


def test_each_row_is_filtered_by_the_days_of_its_own_warehouse(site):
    hamburg, client = Site(code="HAM1", time_zone="Europe/Berlin"), signed_in(superuser())
    west, east = (Flow.objects.filter(position__pallet=each.received()).earliest("pk") for each in (site, hamburg))
    for flow in (west, east):
        corrupt(flow, occurred_at=datetime(2025, 1, 15, 7, 59, tzinfo=UTC))
    assert listed(client, "flow", **{"from": "2025-01-14", "to": "2025-01-14"}) == [west]
    assert listed(client, "flow", **{"from": "2025-01-15", "to": "2025-01-15"}) == [east]
    assert listed(client, "flow", to="2025-01-15", site="HAM1") == [east]

    midnight = clock.now().astimezone(site.warehouse.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    for moment, is_today in ((midnight, True), (midnight - timedelta(seconds=1), False)):
        corrupt(west, occurred_at=moment)
        assert (west in listed(client, "flow", days="1")) == is_today
    for query in ("from=2025-02-30", "to=9999-12-31", "from=2025-01-02&to=2025-01-01"):
        reply = client.get(f"/admin/inventory/flow/?{query}")
        assert (reply.context["cl"].result_count, 'class="fc-error"' in reply.text) == (0, True)


def test_no_overseas_list_has_a_date_filter_in_the_platforms_zone():
    pages = [page for page in admin.site._registry.values() if isinstance(page, OverseasAdmin)]
    dated = {page.opts.model_name for page in pages if page.dated_by}
    assert dated >= {"flow", "inboundplan", "outboundorder", "loadplan", "position", "count", "move", "palletoperation"}
    assert [name for page in pages for name in page.list_filter if str(name).endswith("_at")] == []


def test_a_movements_document_is_no_material_in_chinese(site):
    site.received()
    page = signed_in(site.boss, "zh-hans").get("/admin/inventory/flow/").text
    assert ("单据号" in page, "材料编号" in page) == (True, False)


def test_a_customer_of_two_warehouses_is_told_apart(site):
    Site(code="HAM1").received()
    client, names = signed_in(superuser()), {"ACME ACME · HAM1", "ACME ACME · LAX1"}
    for url in (
        "/admin/inventory/outboundorder/do/OS_ORDER_CREATE/?choices=customer&term=acme",
        "/admin/inventory/inboundplan/do/OS_PLAN_CREATE/?choices=customer&term=acme",
        "/admin/autocomplete/?app_label=inventory&model_name=customersku&field_name=customer&term=acme",
    ):
        assert {choice["text"] for choice in client.get(url).json()["results"]} == names
    for model in ("position", "flow", "skustock"):
        assert ">HAM1</td>" in client.get(f"/admin/inventory/{model}/").text


@pytest.mark.parametrize(
    ("command", "number", "data"),
    [
        (commands.create_plan, "container_no", {"lines": "MUG 1 1"}),
        (commands.create_order, "reference", {"lines": "MUG 1", "ship_to": "Here"}),
    ],
)
def test_a_number_that_comes_twice_is_refused_until_it_is_confirmed(site, office, command, number, data):
    data, question = {**data, "customer": site.acme.pk}, "is meant to be entered again</label>"
    assert question not in submit(office, command, **data | {number: "N1", "lines": "?"}).text
    submit(office, command, **data, **{number: "N1"})
    first = command.model.objects.get()
    again = submit(office, command, **data, **{number: " n1 "})
    assert (question in again.text, str(first) in again.context["form"].non_field_errors()[0]) == (True, True)
    submit(office, command, **data, **{number: "n1"}, allow_duplicate="on")
    assert command.model.objects.count() == 2


def test_which_numbers_count_as_repeated(site):
    boss, lines = by(site.boss), lists.typed_cartons("MUG 1 1")
    plan = commands.create_plan(boss, customer=site.acme, container_no="N1", lines=lines)
    with refused("DUPLICATE_CONTAINER"):
        commands.create_plan(boss, customer=site.beta, container_no="N1", lines=lines)
    commands.create_plan(by(None), customer=Site(code="HAM1").acme, container_no="N1", lines=lines)
    commands.cancel_plan(boss, plan, reason="x")
    commands.create_plan(boss, customer=site.beta, container_no="N1", lines=lines)
    commands.cancel_order(boss, site.order(reference="N1"), reason="x")
    for customer, reference in ((site.acme, "N1"), (site.beta, "N1"), (site.acme, ""), (site.acme, "")):
        site.order(customer=customer, reference=reference)
    assert (InboundPlan.objects.count(), OutboundOrder.objects.count()) == (3, 5)


def test_a_barcode_is_normalised_and_means_one_sku_of_its_customer(site, office):
    def edit(customer, code, barcode):
        sku = customer.skus.get(code=code)
        reply = office.post(f"{record_url(sku)}change/", {"name": "Name", "barcode": barcode, "is_active": "on"})
        return reply.status_code, fresh(sku).barcode

    assert edit(site.acme, "MUG", " ｘ0012 ") == edit(site.beta, "MUG", "X0012") == (302, "X0012")
    assert edit(site.acme, "LAMP", "x0012") == edit(site.acme, "LAMP", "MUG") == (200, None)
    assert edit(site.acme, "MUG", "") == edit(site.acme, "LAMP", "") == (302, None)


def test_stock_is_summed_by_customer_and_sku_and_exports(site, office):
    pallet = site.received(at="D111")
    site.received(at="D112"), site.received(customer=site.beta), site.short("MUG 5")
    commands.hold(by(site.boss), pallet.positions.get(), quantity=1, damaged=True, reason="x")
    query = f"?customer={site.acme.pk}&holds=goods"
    (row,) = office.get(f"/admin/inventory/skustock/{query}").context["cl"].result_list
    assert "D112" in office.get(record_url(row)).text
    started = office.post(f"/admin/core/operation/export/inventory.skustock/{query}", {"request_key": "0" * 32})
    run_jobs()
    header, values = cells(office.get(f"{started.url}file/", follow=True))
    assert values == ("LAX1", "ACME", "MUG", "Mug", None, 20, 14, 4, 1, 3, 0, 2, 0)
    assert header[5:10] == ("On the books", "Free to ship", "On hold", "On hold: damaged", "On hold: missing")


def test_a_statement_adds_up_and_counts_the_warehouses_days(site, office):
    def during(moment):
        for flow in Flow.objects.filter(occurred_at__gt=datetime(2025, 6, 1, tzinfo=UTC)):
            corrupt(flow, occurred_at=datetime.fromisoformat(moment).replace(tzinfo=site.warehouse.zone))

    site.received(cartons="MUG 1 20", at="D111"), site.received(customer=site.beta)
    during("2025-02-28 23:59:59")
    lamps = site.received(cartons="LAMP 1 6", at="D112").positions.get()
    during("2025-03-01 00:00")
    order = commands.load(by(site.worker), site.short("MUG 8"), vehicle="T1")
    commands.dispatch(by(site.worker), order, accept_short=True)
    commands.approve_count(by(staff("reviewer")), commands.count_position(by(site.boss), lamps, counted_qty=5))
    commands.split(by(site.boss), lamps, quantity=2, reason="x")
    unposted = site.plan()
    site.scan(unposted, str(commands.add_pallet(by(site.worker), unposted)))
    during("2025-03-31 23:59:59")
    site.ship("MUG 1")
    during("2025-04-01 00:00")

    url, march = f"{record_url(site.acme)}statement/", {"from": "2025-03-01", "to": "2025-03-31"}
    page = office.get(record_url(site.acme))
    titles = [table.title for table in page.context["tables"]]
    assert (url in page.text, len(titles)) == (True, len(set(titles)))
    expected = [("LAMP", "Lamp", [0, 6, 0, -1, 5, 0, 0]), ("MUG", "Mug", [20, 0, 5, 0, 15, 0, 3])]
    assert office.get(url, march).context["rows"] == expected
    _header, *rows = cells(office.get(url, {**march, "format": "xlsx"}))
    assert [list(row[6:]) for row in rows] == [*(row[2] for row in expected), [20, 6, 5, -1, 20, 0, 3]]
    assert office.get(url, {"to": "2025-04-30"}).context["totals"] == [20, 0, 1, 0, 19, 0, 3]
    assert office.get(url, {"from": "2025-04-02", "to": "2025-04-01"}).status_code == 400
    assert signed_in(Site(code="HAM1").boss).get(url).status_code == 404


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_exported_skus_import_again_and_leave_nothing_to_confirm(site, office, language):
    corrupt(site.beta, is_active=False), corrupt(site.acme.skus.get(code="MUG"), barcode="0012")
    office.cookies["django_language"] = language
    started = office.post("/admin/core/operation/export/inventory.customersku/", KEY)
    run_jobs()
    file = office.get(f"{started.url}file/", follow=True).getvalue()
    previewed = preview("inventory.customersku", file, site.boss)
    assert (previewed.error_message, previewed.success_count) == ("", CustomerSku.objects.count())
    assert "SYS_IMPORT/" not in office.get(record_url(previewed)).text
    assert "SYS_IMPORT/" in office.get(record_url(preview("inventory.customersku", NEW_SKU, site.boss))).text


def test_a_repeated_code_is_named(site, office):
    customer = {"warehouse_id": site.warehouse.pk, "code": "acme", "name": "Again"}
    assert "already has a customer ACME" in office.post("/admin/inventory/customer/add/", customer).text
    sku = {"customer": site.acme.pk, "code": "mug", "name": "Again"}
    assert "already has a SKU with the code MUG" in office.post("/admin/inventory/customersku/add/", sku).text


def test_a_customers_movements_name_them_within_the_viewers_scope(site, office):
    for customer, named in ((site.acme, site.acme), (Site(code="HAM1").acme, None)):
        reply = office.get("/admin/inventory/flow/", {"position__customer": customer.pk})
        assert (reply.context["of_customer"], customer.name in reply.text) == (named, bool(named))


def test_a_pallets_stock_has_only_the_columns_that_say_something(site, office):
    page = office.get(record_url(site.received(at="D111"))).text
    assert ("<th>Free to ship</th>" in page, "<th>Picked</th>" in page, "<th>Warehouse</th>" in page) == (
        True,
        False,
        False,
    )


def test_whoever_counted_is_not_offered_to_approve(site, office):
    count = commands.count_position(by(site.boss), site.received(at="D111").positions.get(), counted_qty=9)
    pages = [client.get(record_url(count)).text for client in (office, signed_in(superuser()))]
    assert ["OS_COUNT_APPROVE" in page for page in pages] == [False, True]
