import re
from decimal import Decimal

import pytest
from django.contrib import admin

from apps.accounts.models import Merchant
from apps.catalog.commands import adjust_stock
from apps.cloud.supply.commands import apply_to_supply, approve_supply
from apps.core import errors
from apps.core.admin.buttons import Button, arranged
from apps.core.commands import COMMANDS
from apps.core.models import AuditLog
from apps.places.models import Farm
from tests.cloud import cycle
from tests.factories import FarmFactory, MerchantFactory, SkuFactory, WarehouseFactory, staff, superuser
from tests.helpers import by, fresh, record_url, signed_in, submit

pytestmark = pytest.mark.django_db
FARM = {"name": "North", "public_address": "Yuhang"}


@pytest.fixture
def operator():
    return signed_in(staff("operator"))


def test_editing_master_data_is_audited_and_shown_in_the_timeline(operator):
    farm = FarmFactory(name="South")
    operator.post(record_url(farm) + "change/", {**FARM, "longitude": "120.1", "latitude": "30.2", "seen_version": 1})
    farm = fresh(farm)
    assert (farm.name, farm.version, farm.coordinate_system, farm.longitude) == ("North", 2, "GCJ02", Decimal("120.1"))
    assert AuditLog.objects.get(action_code="MASTER_EDIT").before_snapshot["name"] == "South"
    assert "South → North" in operator.get(record_url(farm)).text


def test_a_form_opened_before_another_edit_is_refused(operator):
    farm = FarmFactory()
    operator.post(record_url(farm) + "change/", {**FARM, "seen_version": 1})
    page = operator.post(record_url(farm) + "change/", {**FARM, "name": "Late", "seen_version": 1})
    assert "changed after you opened it" in page.text
    assert fresh(farm).name == "North"


@pytest.mark.parametrize("point", [("0", "0"), ("120", ""), ("", "30"), ("181", "30"), ("120", "91")])
def test_half_a_point_or_no_place_is_refused(operator, point):
    page = operator.post("/admin/places/farm/add/", {**FARM, "longitude": point[0], "latitude": point[1]})
    assert (page.status_code, Farm.objects.count()) == (200, 0)


def test_master_data_that_is_refused_while_it_is_saved_keeps_what_was_typed(operator, monkeypatch):
    def refuse(farm, ctx):
        raise errors.invalid("Not today")

    monkeypatch.setattr(Farm, "announce_edit", refuse)
    farm = FarmFactory(name="South")
    page = operator.post(record_url(farm) + "change/", {**FARM, "seen_version": 1}).text
    assert ("Not today" in page, 'value="Yuhang"' in page, fresh(farm).name) == (True, True, "South")


def test_a_stale_dialog_says_what_changed_and_can_then_be_confirmed(operator):
    sku, colleague = SkuFactory(), staff("operator")
    adjust_stock(by(colleague), sku, change=3, reason="In")
    page = submit(operator, adjust_stock, sku, change=5, reason="Counted", seen_version=1)
    assert f"Last change: Adjust stock, by {colleague}" in page.text
    assert ("Counted" in page.text, fresh(sku).stock) == (True, 3)
    submit(operator, adjust_stock, sku, change=5, reason="Counted", **page.context["hidden"].initial)
    assert fresh(sku).stock == 8


def test_a_stale_dialog_does_not_invite_what_can_no_longer_be_done():
    supply, reviewer = cycle.submitted_supply(), signed_in(staff("reviewer"))
    for _tab in range(2):
        page = submit(reviewer, COMMANDS["CW_SUPPLY_REJECT"], supply, reason="No", seen_version=supply.version)
    assert ("its status is “Rejected”" in page.text, "confirm it once more" in page.text) == (True, False)


def test_a_stale_edit_must_be_opened_again_since_it_would_put_old_values_back(operator):
    supply = apply_to_supply(cycle.root(), sku=SkuFactory(stocked=9), supply_price=Decimal(1), proposed_qty=1)
    edit = COMMANDS["CW_SUPPLY_EDIT"]
    submit(operator, edit, supply, supply_price=2, proposed_qty=1)
    assert "Draft</span> → <span" not in operator.get(record_url(supply)).text
    page = submit(operator, edit, supply, supply_price=1, proposed_qty=2, seen_version=supply.version)
    assert ">Open the form again</a>" in page.text
    assert (page.context["hidden"]["seen_version"].value(), fresh(supply).supply_price) == (str(supply.version), 2)


def test_one_usual_step_is_highlighted_and_rare_or_further_buttons_are_in_the_menu():
    first, second = (Button(name, name, usual=True) for name in "ab")
    harmful, rare = Button("c", "c", danger=True, rare=True), Button("d", "d", rare=True)
    plain = [Button(name, name) for name in "efg"]
    assert arranged([harmful, rare, *plain, first, second]) == (first, [second, *plain[:2]], [rare, plain[2], harmful])
    assert arranged([rare, plain[0]]) == (None, [plain[0]], [rare])


def test_a_stateful_record_cannot_be_edited():
    assert signed_in(superuser()).post(record_url(cycle.submitted_supply()) + "change/", {}).status_code == 403


def test_a_double_click_runs_the_command_once(operator):
    sku = SkuFactory()
    for _click in range(2):
        reply = submit(operator, adjust_stock, sku, change=5, reason="In", request_key="a" * 32, seen_version=1)
        assert reply.url == record_url(sku)
    assert fresh(sku).stock == 5


def test_a_refusal_shows_in_the_dialog_with_the_input_kept(operator):
    page = submit(operator, adjust_stock, SkuFactory(), change=-5, reason="Typed at length").text
    assert "has 0 in stock" in page
    assert "Typed at length" in page


def test_a_dialog_says_what_it_will_do(operator):
    supply = approve_supply(cycle.root(), cycle.submitted_supply(), approved_qty=1, warehouse=WarehouseFactory())
    page = operator.get(f"{record_url(supply)}do/CW_SUPPLY_RESERVE/").text
    assert "The approved quantity leaves the source SKU" in page
    assert "Reserve stock</button>" in page


def test_buttons_follow_state_and_permission(operator):
    supply = cycle.submitted_supply()
    assert "CW_SUPPLY_APPROVE" not in operator.get(record_url(supply)).text
    page = signed_in(staff("reviewer")).get(record_url(supply)).text
    assert "CW_SUPPLY_APPROVE" in page
    assert "CW_SUPPLY_RESERVE" not in page


def test_a_dialog_returns_only_to_this_site(operator):
    url = f"{record_url(SkuFactory())}do/SKU_STOCK_ADJUST/?next=//elsewhere.invalid/"
    assert operator.post(url, {"change": 1, "reason": "In", "request_key": "b" * 32}).url.startswith("/admin/")


def test_choices_and_inputs_stay_within_the_scope():
    mine, theirs = SkuFactory(), SkuFactory()
    client = signed_in(staff("operator", root=mine.product.merchant))
    found = client.get("/admin/supply/supply/do/CW_SUPPLY_CREATE/", {"choices": "sku", "term": "Oranges"}).json()
    assert [choice["id"] for choice in found["results"]] == [mine.pk]
    page = submit(client, apply_to_supply, sku=theirs.pk, supply_price=1, proposed_qty=1, fulfillment_type="other")
    assert list(page.context["form"].errors) == ["sku"]
    assert str(theirs) not in page.text
    assert client.get("/admin/accounts/merchant/add/").status_code == 403


def test_a_farm_scope_reaches_down_to_its_warehouses_supplies():
    warehouse = WarehouseFactory()
    mine, _theirs = cycle.reserved_supply(warehouse=warehouse), cycle.reserved_supply()
    client = signed_in(staff("operator", root=warehouse.farm))
    assert list(client.get("/admin/supply/supply/").context["cl"].result_list) == [mine]


def test_markup_in_a_name_or_reason_stays_text(operator):
    markup = "<script>alert(1)</script>"
    sku = SkuFactory(name=markup, product__merchant=MerchantFactory(name=markup))
    submit(operator, adjust_stock, sku, change=1, reason=markup)
    for url in (
        record_url(sku),
        record_url(sku.product),
        "/admin/catalog/product/",
        record_url(Merchant.objects.latest("pk")),
    ):
        page = operator.get(url).text
        assert "&lt;script&gt;alert" in page
        assert markup not in page


def test_password_hashes_are_neither_shown_nor_searchable():
    client = signed_in(superuser())
    assert superuser().password not in client.get(record_url(superuser())).text
    assert client.get("/admin/accounts/user/?password__startswith=md5").status_code == 400


def test_pages_are_chinese_until_their_user_switches(client):
    assert "用户名" in client.get("/admin/login/", headers={"Accept-Language": "en"}).text
    client.post("/i18n/setlang/", {"language": "en"})
    assert "Username" in client.get("/admin/login/").text


def test_an_absurd_id_in_a_filter_is_no_server_error(operator):
    assert operator.get("/admin/purchases/holding/?batch=" + "9" * 25).status_code in (200, 404)


@pytest.mark.parametrize(
    ("address", "marked"),
    [
        ("/admin/", "/admin/"),
        ("/admin/places/plot/add/", "/admin/places/plot/"),
        ("/admin/fulfillment/fulfillment/desk/", "/admin/fulfillment/fulfillment/desk/"),
    ],
)
def test_the_sidebar_marks_where_one_is_and_opens_only_that_group(address, marked):
    page = signed_in(staff("operator")).get(address).text
    assert re.findall(r'<a href="([^"]+)" class="active"', page) == [marked]
    assert page.count("<details open>") == (marked != "/admin/")
    assert "/admin/wallets/withdrawal/" not in page


def test_only_an_apps_index_builds_the_list_of_all_models(monkeypatch):
    client, built, build = signed_in(staff("operator")), [], admin.site._build_app_dict
    monkeypatch.setattr(admin.site, "_build_app_dict", lambda request, app: built.append(app) or build(request, app))
    for address in ("/admin/", "/admin/places/farm/", record_url(FarmFactory()), "/admin/places/"):
        assert client.get(address).status_code == 200
    assert built == ["places"]
