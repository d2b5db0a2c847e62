import re
from decimal import Decimal
from html import unescape

import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.accounts.models import Merchant
from apps.catalog import commands
from apps.catalog.admin import price_grid
from apps.catalog.models import Sku
from apps.catalog.sku_edits import as_seen
from apps.core.approvals.commands import confirm
from apps.core.approvals.models import Approval
from apps.core.models import OutboxEvent
from apps.core.operations.commands import confirm_import
from apps.core.operations.models import Operation
from apps.core.spreadsheets import csv_bytes, xlsx_bytes
from tests.catalog.goods import merchant_user
from tests.factories import SkuFactory, staff, superuser
from tests.helpers import assert_consistent, by, corrupt, fresh, race, refused, run_jobs, signed_in
from tests.imports import KEY, imported, problems
from tests.orders import shop
from tests.portal.merchants import sheet

pytestmark = pytest.mark.django_db
GRID, SHEET = "/admin/catalog/sku/prices/", "/admin/catalog/sku/sheet/"
REASON = {"options": "reason=Stocktake"}


def form_of(page):
    """What a browser would send from it."""
    form, values = page.text[page.text.index('class="fc-form') :], {}
    for name, value in re.findall(r'<input[^>]* name="([^"]+)"[^>]* value="([^"]*)"', form):
        values.setdefault(name, []).append(unescape(value))
    return values


def typed(sku, price="", change=""):
    return {f"{sku.unique}-price": price, f"{sku.unique}-change": change}


def edit(sku, price=None, change=0):
    [(_sku, seen)] = as_seen([fresh(sku)])
    return seen.edit(price and Decimal(price), change)


def state(*skus):
    return [(str(sku.price), sku.stock) for sku in map(fresh, skus)]


def edited(downloaded, changes, write=xlsx_bytes):
    """`changes` has a SKU's new price and stock."""
    header, *rows = downloaded
    figures = {sku.unique: both for sku, both in changes.items()}
    return write(header, [[*row[:5], *figures.get(row[0], row[5:7]), row[7]] for row in rows])


def test_the_grid_previews_then_applies_once_and_keeps_what_happened_meanwhile():
    first = shop.goods("10.00", 100)
    merchant = first.product.merchant
    second, untouched = (shop.goods("20.00", 5, merchant=merchant) for _sku in range(2))
    client, grid = signed_in(merchant_user(merchant)), "/merchant/catalog/sku/prices/?is_active__exact=1"
    assert f'href="{grid}"' in client.get("/merchant/catalog/sku/?is_active__exact=1").text
    opened = form_of(client.get(grid))
    shop.placed({first: 3})
    corrupt(untouched, price=25)

    preview = client.post(grid, {**opened, **typed(first, "12.50", "50"), **typed(second, change="-2")})
    assert [change.cells()[2:] for change in preview.context["plan"].changes.values()] == [
        ["", "5 → 3 box (-2)"],
        ["10.00 → 12.50", "97 → 147 box (+50)"],
    ]
    assert form_of(client.post(grid, {**form_of(preview), "amend": ""}))[f"{first.unique}-price"] == ["12.50"]
    assert "This field is required" in client.post(grid, {**form_of(preview), "confirm": ""}).text
    assert state(first, second) == [("10.00", 97), ("20.00", 5)]

    shop.placed({first: 1})
    confirmed = {**form_of(preview), "confirm": "", "reason": "Picked today"}
    assert [client.post(grid, confirmed).url for _tap in range(2)] == ["/merchant/catalog/sku/?is_active__exact=1"] * 2
    assert "adjusted meanwhile" in client.post(grid, {**confirmed, "request_key": "b" * 32}).text
    assert state(first, second, untouched) == [("12.50", 146), ("20.00", 3), ("25.00", 5)]
    assert first.flows.values_list("flow_type", "change_qty", "remark").latest("pk") == (
        "adjustment",
        50,
        "Picked today",
    )
    assert list(OutboxEvent.objects.filter(event_type="product.edited").values_list("aggregate_id")) == [
        (first.product_id,)
    ]
    assert_consistent()


def test_the_grid_refuses_with_what_was_typed_and_the_figures_of_now():
    sku, client = shop.goods("10.00", 5), signed_in(staff("operator"))
    opened = form_of(client.get(GRID))
    corrupt(sku, price=11)
    assert "Nothing would change" in client.post(GRID, opened).text
    for row, cause in (
        (typed(sku, change="-6"), "Only 5 are in stock now"),
        (typed(sku, change="1000000000"), "Stock cannot go above"),
        (typed(sku, change="1.5"), "Enter a whole number"),
        (typed(sku, price="0"), "greater than or equal to 0.01"),
        (typed(sku, price="9"), "changed meanwhile, from 10.00 to 11.00"),
    ):
        page = client.post(GRID, {**opened, **row, **KEY, "confirm": "", "reason": "Count"})
        assert cause in page.text
        assert all(form_of(page)[name] == [value] for name, value in row.items() if value)
    assert state(sku) == [("11.00", 5)]
    assert "11.00 → 9.00" in client.post(GRID, form_of(page)).text


def test_only_listed_skus_that_the_person_may_edit_are_offered_or_accepted(monkeypatch):
    plums, pears = SkuFactory(product__name="Plums"), SkuFactory(product__name="Pears")
    resale = SkuFactory(product=plums.product, name="Resale", stock_source=Sku.StockSource.CLOUD_ONLY)
    operator = signed_in(staff("operator"))
    assert [sku for sku, _row in operator.get(f"{GRID}?q=Plums").context["rows"]] == [plums]
    assert [row[0] for row in sheet(operator.get(f"{SHEET}?q=Plums"))[1:]] == [plums.unique]
    owner = merchant_user(plums.product.merchant)
    for foreign in (pears, resale):
        with refused("SKU_EDITS_REFUSED"):
            commands.edit_skus(by(owner), edits=[edit(plums, "1"), edit(foreign, "1")], reason="")
    pricer = staff()
    pricer.user_permissions.set(Permission.objects.filter(codename="change_sku"))
    with refused("SKU_EDITS_REFUSED"):
        commands.edit_skus(by(pricer), edits=[edit(plums, change=1)], reason="More")
    assert state(plums) == [(f"{plums.price:.2f}", 0)]
    reviewer = signed_in(staff("reviewer"))
    assert [reviewer.get(page).status_code for page in (GRID, SHEET)] == [403, 403]
    assert GRID not in reviewer.get("/admin/catalog/sku/").text

    monkeypatch.setattr(price_grid, "MAX_ROWS", 1)
    monkeypatch.setattr(price_grid, "MAX_EDITS", 1)
    assert "Only the first 1 SKUs" in operator.get(GRID).text
    assert "at most 1 rows" in operator.get(SHEET, follow=True).text


def test_a_deep_cut_or_a_write_off_holds_every_change_until_a_second_person_confirms():
    cut, own = shop.goods("100.00"), shop.goods("10.00", merchant=Merchant.platform())
    operator = staff("operator")
    commands.edit_skus(by(operator), edits=[edit(cut, "50")], reason="")
    client = signed_in(operator)
    preview = client.post(GRID, {**form_of(client.get(GRID)), **typed(cut, "40", "7"), **typed(own, change="-10")})
    assert "need a second person" in preview.text
    replies = [client.post(GRID, {**form_of(preview), "confirm": "", "reason": "Spoilt"}) for _tap in range(2)]
    assert state(cut, own) == [("50.00", 100), ("10.00", 100)]
    request = client.get(replies[1].url).text
    for sentence in ("under half of the 100.00", "worth 100.00", "price 50.00 → 40.00", "stock +7 box"):
        assert sentence in request

    shop.placed({own: 2})
    confirm(by(staff("reviewer")), Approval.objects.get())
    assert state(cut, own) == [("40.00", 107), ("10.00", 88)]
    assert_consistent()


def test_a_merchants_sheet_changes_only_what_was_edited_in_it_and_only_once():
    sold = shop.goods("10.00", 100)
    repriced, same = (shop.goods("20.00", 5, merchant=sold.product.merchant) for _sku in range(2))
    owner = merchant_user(sold.product.merchant)
    client, page = signed_in(owner), "/merchant/core/operation/import/catalog.sku/"
    assert 'href="/merchant/catalog/sku/sheet/"' in client.get(page).text
    downloaded = sheet(client.get("/merchant/catalog/sku/sheet/"))
    content = edited(downloaded, {sold: (12.5, 150), repriced: (20, 6)})
    shop.placed({sold: 3, same: 1})
    corrupt(repriced, price=25)

    started = client.post(page, {**KEY, "reason": "Stocktake", "file": SimpleUploadedFile("prices.xlsx", content)})
    run_jobs()
    shown = client.get(started.url)
    assert "SKUs to change: 2. Unchanged: 1." in shown.text
    assert [row[3:] for row in shown.context["findings"][1:]] == [
        ["", "5 → 6 box (+1)"],
        ["10.00 → 12.50", "97 → 147 box (+50)"],
    ]
    assert state(sold) == [("10.00", 97)]
    confirm_import(by(owner), Operation.objects.get())
    run_jobs()
    assert "adjusted meanwhile" in problems("catalog.sku", content, **REASON)
    assert state(sold, repriced, same) == [("12.50", 147), ("25.00", 6), ("20.00", 4)]
    assert_consistent()


def test_a_sheet_is_refused_by_row_or_waits_for_a_second_person():
    sku, other = shop.goods("100.00"), shop.goods()
    downloaded = sheet(signed_in(superuser(), "zh-hans").get(SHEET))
    header, first, second = downloaded
    corrupt(other, price=11)
    for content, cause in (
        (edited(downloaded, {sku: (90, 100), other: (9, 100)}), "changed meanwhile, from 10.00 to 11.00"),
        (edited(downloaded, {sku: (90, -1)}), "Row 3: 库存 “-1”"),
        (csv_bytes(header, [[*first[:7], second[7]]]), "Row 2: Its download stamp belongs to another SKU"),
        (csv_bytes(header, [[*first[:7], "1"]]), "This cell was changed"),
        (csv_bytes(header, [first, first]), "duplicate of row 2"),
    ):
        assert cause in problems("catalog.sku", content, **REASON)
    summary = imported("catalog.sku", edited(downloaded, {sku: (40, 101)}, csv_bytes), **REASON)
    assert f"a second person must confirm request {Approval.objects.get()}" in summary
    assert state(sku) == [("100.00", 100)]
    confirm(by(staff("reviewer")), Approval.objects.get())
    assert state(sku) == [("40.00", 101)]


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_the_same_edit_sent_twice_at_once_beside_orders_counts_once():
    sku, admin = shop.goods(), superuser()
    edits, buyers = [edit(sku, change=50)], [shop.funded_buyer() for _buyer in range(2)]
    sendings = [lambda: commands.edit_skus(by(admin), edits=edits, reason="Picked")] * 2
    results = race([*sendings, *(lambda buyer=buyer: shop.placed({sku: 1}, buyer) for buyer in buyers)])
    assert (set(results[:2]), fresh(sku).stock) == ({1, "SKU_EDITS_REFUSED"}, 148)
