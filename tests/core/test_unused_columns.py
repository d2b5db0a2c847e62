"""Columns that are kept for the specs decide nothing, so no screen shows them."""

from decimal import Decimal

import pytest
from django.apps import apps
from django.contrib.admin.sites import all_sites
from django.contrib.admin.utils import flatten
from django.utils.text import capfirst

from apps.cloud.supply import commands
from apps.cloud.supply.models import Supply
from apps.core import clock
from apps.core.admin.records import RecordAdmin
from apps.core.history.models import AuditLog, IdempotencyRecord, StateTransition
from apps.places.models import WarehouseLocation
from tests.cloud import cycle
from tests.factories import SkuFactory, WarehouseFactory, superuser
from tests.helpers import fresh, record_url, signed_in, submit

pytestmark = pytest.mark.django_db

MODELS = [model for model in apps.get_models() if getattr(model, "unused_fields", ())]


@pytest.fixture
def client():
    return signed_in(superuser())


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.__name__)
def test_they_exist_and_no_page_names_them(model):
    unused = {model._meta.get_field(name).name for name in model.unused_fields}
    pages = [site._registry[model] for site in all_sites if isinstance(site._registry.get(model), RecordAdmin)]
    assert pages
    for page in pages:
        in_sections = [name for _title, names in page.sections for name in names]
        in_form = flatten(
            [*(page.fields or ()), *(name for _t, part in page.fieldsets or () for name in part["fields"])]
        )
        assert not unused & {*in_sections, *in_form, *page.list_display, *page.list_filter, *page.exported}


def test_a_location_neither_asks_for_allowed_goods_nor_loses_them(client):
    row = WarehouseLocation.objects.create(warehouse=WarehouseFactory(), location_no="A1", allowed_categories="Rice")
    for url in (record_url(row), record_url(row) + "change/"):
        page = client.get(url).text
        assert ("Capacity" in page, "Allowed goods" in page) == (True, False)
    client.post(record_url(row) + "change/", {"name": "Cold"})
    assert (fresh(row).name, fresh(row).allowed_categories) == ("Cold", "Rice")


def test_a_supply_is_made_and_edited_without_saying_how_goods_arrive(client):
    terms = {"supply_price": Decimal(5), "proposed_qty": 10}
    supply = commands.apply_to_supply(cycle.root(), sku=SkuFactory(stocked=10), fulfillment_type="other", **terms)
    submit(client, commands.edit_supply, supply, supply_price=6, proposed_qty=10)
    assert (fresh(supply).supply_price, fresh(supply).fulfillment_type) == (6, "other")
    submit(client, commands.apply_to_supply, sku=SkuFactory(stocked=10).pk, **terms)
    assert Supply.objects.count() == 2


def test_no_page_shows_them_even_from_an_older_audit_entry(client):
    supply = cycle.submitted_supply()
    submit(client, commands.apply_to_supply, sku=SkuFactory(stocked=10).pk, supply_price=5, proposed_qty=10)
    older = AuditLog.objects.create(
        operator_type="system",
        occurred_at=clock.now(),
        action_code=commands.edit_supply.code,
        target_type="supply.supply",
        target_id=supply.pk,
        before_snapshot={"fulfillment_type": "cloud_warehouse"},
        after_snapshot={"fulfillment_type": "other"},
    )
    for url, model in (
        (record_url(supply), Supply),
        (f"{record_url(supply)}do/{commands.approve_supply.code}/", Supply),
        (record_url(older), Supply),
        (record_url(StateTransition.objects.latest("pk")), StateTransition),
        (record_url(IdempotencyRecord.objects.latest("pk")), IdempotencyRecord),
    ):
        page = client.get(url)
        assert page.status_code == 200, url
        for name in model.unused_fields:
            assert str(capfirst(model._meta.get_field(name).verbose_name)) not in page.text, url
