"""The platform's own goods in one form, and a flash sale on one page."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils.timezone import localtime

from apps.accounts.models import Merchant
from apps.catalog.models import FreightTemplate, Product
from apps.cloud.activities.commands import compose_sale, edit_display
from apps.cloud.activities.models import Activity
from apps.cloud.supply.commands import receive_own_goods
from apps.cloud.supply.models import Supply
from apps.core import clock
from apps.core.approvals.models import Approval
from apps.core.history.models import AuditLog
from apps.demo.catalogue_pictures import produce
from tests.cloud import cycle
from tests.factories import ProductFactory, SkuFactory, WarehouseFactory, staff
from tests.helpers import assert_consistent, by, confirm, fresh, refused, signed_in, submit

pytestmark = pytest.mark.django_db
SALE_PAGE = "/admin/activities/activity/do/CW_ACTIVITY_COMPOSE/"


@pytest.fixture
def skus():
    freight = FreightTemplate.objects.create(merchant=Merchant.platform(), name="Flat", first_price=8, step_price=0)
    product = ProductFactory(merchant=freight.merchant, freight_template=freight)
    return [SkuFactory(product=product, name=name, stocked=20) for name in ("5 kg", "10 kg")]


def line(sku, quantity=10, price="6.00"):
    return {"sku": sku, "quantity": quantity, "supply_price": Decimal(price)}


def received(*lines):
    receive_own_goods(cycle.root(), lines=lines, warehouse=WarehouseFactory())
    return list(Supply.objects.order_by("pk"))


def sale(client, prices, **changes):
    """What the page sends if only a name, prices and limits are typed."""
    form = client.get(SALE_PAGE).context["form"]
    typed = {field.name: field.value() for field in form if field.value() not in (None, False)}
    typed |= {name: f"{localtime(form.initial[name]):%Y-%m-%dT%H:%M}" for name in ("start_at", "end_at")}
    for supply, price in prices.items():
        row = {"offer": "on", "activity_unit_price": price, "per_user_limit": 2}
        typed |= {f"{name}_{supply.pk}": value for name, value in row.items()}
    return {**typed, "name": "Sale", **changes}


def cover():
    return SimpleUploadedFile("cover.png", produce("cover").content)


def test_own_goods_get_the_rows_of_the_long_way(skus):
    long_way, theirs = cycle.accepted_supply(20), SkuFactory(stocked=5)
    client, shared = signed_in(staff("operator")), {"warehouse": long_way.warehouse_id, "request_key": "a" * 32}
    typed = {f"{name}_{sku.pk}": value for sku in skus for name, value in (("quantity", 20), ("supply_price", 6))}
    for wrong, cause in (
        ({f"quantity_{skus[1].pk}": 21}, "in stock, so 21 cannot"),
        ({f"supply_price_{skus[1].pk}": ""}, "is required"),
        ({f"quantity_{theirs.pk}": 1, f"supply_price_{theirs.pk}": 1}, "can no longer be used here"),
        ({f"quantity_{sku.pk}": "" for sku in skus}, "from 1 to 100 rows"),
    ):
        assert cause in submit(client, receive_own_goods, **shared, **typed | wrong).text
    assert Supply.objects.count() == 1
    assert [submit(client, receive_own_goods, **shared, **typed).status_code for _twice in range(2)] == [302, 302]

    def rows(supply):
        flows = supply.flows.order_by("pk").values_list("business_type", "pool_from", "pool_to", "change_qty")
        return supply.status, list(flows), supply.deliveries.get().arrived_qty, supply.inspections.get().accepted_qty

    own = Supply.objects.filter(source_type="platform", audit_by=None, quality_responsible_party="platform")
    assert [rows(supply) for supply in own] == [rows(long_way)] * 2
    assert [fresh(sku).stock for sku in skus] == [0, 0]
    assert AuditLog.objects.filter(action_code=receive_own_goods.code).count() == 2
    assert_consistent()


def test_a_merchants_goods_and_another_warehouse_are_out_of_reach(skus):
    warehouse = WarehouseFactory()
    with refused("NOT_OWN_GOODS"):
        receive_own_goods(cycle.root(), lines=[line(skus[0]), line(SkuFactory(stocked=10))], warehouse=warehouse)
    elsewhere = staff("operator", domains=["cloud"], root=WarehouseFactory())
    with refused("NOT_FOUND"):
        receive_own_goods(by(elsewhere), lines=[line(skus[0])], warehouse=warehouse)
    assert not Supply.objects.exists()


def test_one_page_publishes_and_the_next_sale_starts_from_its_terms(skus):
    first, second = received(*map(line, skus))
    client = signed_in(staff("operator"))
    assert SALE_PAGE in client.get("/admin/activities/activity/").text
    typed = sale(client, {first: "10.00"}, buyback_rate="75", publish="on", request_key="a" * 32)
    for _twice in range(2):
        submit(client, compose_sale, **typed, cover=cover())
    activity = Activity.objects.get()
    batch, product = activity.batches.get(), activity.products.get()
    assert (batch.activity_qty, batch.buyback_rate, batch.rule_snapshot["supports_shipping"]) == (10, 7500, True)
    assert client.get(product.cover_image).status_code == 200
    assert "it takes ¥100.00. Buybacks cost at most ¥75.00" in client.get(SALE_PAGE).text
    assert client.get(SALE_PAGE, {"q": "no such goods"}).context["form"].records == []

    submit(client, compose_sale, **sale(client, {second: "10.00"}))
    draft = Activity.objects.get(status="draft")
    assert (draft.skus.get().buyback_rate, fresh(second).cloud_available_qty) == (7500, 10)
    submit(client, edit_display, draft.products.get(), display_title="Oranges", choice_days=3, cover=cover())
    assert draft.products.get().cover_image.startswith("/images/")
    assert_consistent()


def test_a_refused_sale_saves_nothing(skus):
    first, second = received(*map(line, skus))
    client = signed_in(staff("operator"))
    typed = sale(client, {first: 10, second: 10}, publish="on")
    Product.objects.update(freight_template=None)
    for wrong, cause in (
        ({f"activity_qty_{second.pk}": 11}, "available, so 11 cannot be offered"),
        ({f"per_user_limit_{second.pk}": ""}, "is required"),
        ({"end_at": "2020-01-01T00:00"}, "The end must be after the start"),
        ({}, "has no freight template"),
    ):
        assert cause in submit(client, compose_sale, **typed | wrong).text
    assert (Activity.objects.count(), fresh(first).cloud_available_qty) == (0, 10)


def test_a_cost_that_one_person_typed_does_not_let_them_give_goods_away(skus):
    (supply,) = received(line(skus[0], price="0.01"))
    offer = {"supply": supply, "activity_unit_price": Decimal("7.49"), "activity_qty": 10, "per_user_limit": 10}
    terms = {"settlement_mode": "final_all", "user_profit_rate": 6000, "buyback_rate": 8000}
    period = {"start_at": clock.now(), "end_at": clock.now() + timedelta(days=1)}
    activity = compose_sale(by(staff("operator")), name="Gift", offers=[offer], terms=terms, publish=True, **period)
    assert (activity.status, fresh(supply).cloud_available_qty) == ("draft", 10)
    assert "under half of the 15.00" in Approval.waiting_on(activity).get().sentences[0]
    confirm()
    assert (fresh(activity).status, fresh(supply).cloud_available_qty) == ("scheduled", 0)
    assert_consistent()
