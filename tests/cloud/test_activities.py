from datetime import timedelta
from decimal import Decimal

import pytest

from apps.catalog.commands import adjust_stock
from apps.catalog.models import Product, Sku
from apps.cloud.activities import commands
from apps.cloud.activities.models import ActivityProduct, Batch
from apps.cloud.activities.outlets import Outlets
from apps.cloud.supply.commands import apply_to_supply, request_return
from apps.core import clock
from tests.cloud import cycle
from tests.cloud.cycle import root
from tests.factories import SkuFactory, staff
from tests.helpers import (
    Api,
    agreed,
    assert_consistent,
    awaiting,
    by,
    confirm,
    fresh,
    record_url,
    refused,
    signed_in,
    submit,
)
from tests.orders import shop

pytestmark = pytest.mark.django_db


def publish_page(activity):
    return signed_in(staff("operator")).get(f"{record_url(activity)}do/CW_ACTIVITY_PUBLISH/").text


def test_publishing_allocates_the_supply_and_creates_the_batch_and_its_outlets():
    batch = cycle.batch_on_sale(60, supply=cycle.accepted_supply(100))
    assert (batch.supply.allocated_activity_qty, batch.supply.cloud_available_qty) == (60, 40)
    assert cycle.pools(batch) == {"activity_available": 60}
    assert batch.choice_deadline_at == batch.activity.end_at + timedelta(days=3)
    assert (batch.resale_sku.stock_source, batch.buyback_sku.stock_source) == ("cloud_only", "normal")
    assert batch.resale_sku.product.merchant.is_platform
    assert_consistent()


def test_the_same_goods_reuse_their_outlets():
    supply = cycle.accepted_supply(100)
    first, second = (cycle.batch_on_sale(10, supply=supply) for _ in range(2))
    assert (second.resale_sku, second.buyback_sku) == (first.resale_sku, first.buyback_sku)


def test_every_blocker_is_listed_at_once(time):
    supply = cycle.accepted_supply(200)
    activity = cycle.draft_activity(200, supply=supply)
    request_return(root(), supply, kind="accepted", quantity=100, reason="Needed elsewhere")
    Sku.objects.update(is_active=False)
    time.skip(hours=2)
    with refused("PUBLISH_BLOCKED") as refusal:
        commands.publish_activity(root(), activity)
    assert len(refusal.value.details) == 3
    page = publish_page(activity)
    assert all(cause in page for cause in ("already passed", "Source missing", "100 free of activities"))
    assert not Batch.objects.exists()


def test_a_resale_price_below_the_flash_price_must_be_confirmed():
    activity = cycle.draft_activity(100, activity_unit_price=Decimal("20.00"))
    page = publish_page(activity)
    assert "The resale price 15.00 is below the flash price" in page
    assert "1,600.00" in page, "the worst-case buyback cash"
    agreed(commands.publish_activity, root(), activity)
    assert fresh(activity).status == "scheduled"


def test_an_offer_ships_by_default_and_one_that_can_only_be_consigned_needs_a_second_person():
    shipped = cycle.draft_activity(5, supply=cycle.accepted_supply(5, shop.goods("15.00", freight="6.00")))
    commands.publish_activity(root(), shipped)
    assert shipped.batches.get().rule_snapshot["supports_shipping"] is True

    approval = awaiting(commands.publish_activity, root(), without_freight := cycle.draft_activity())
    assert (len(approval.sentences), without_freight.batches.exists()) == (1, False)
    assert "would never get the goods" in approval.sentences[0]


def test_a_merchants_sku_cannot_be_an_outlet():
    activity = cycle.draft_activity()
    with refused("PUBLISH_BLOCKED"):
        commands.publish_activity(root(), activity, chosen={activity.skus.get().pk: Outlets(resale_sku=SkuFactory())})


def rebuild(sku, *names):
    Sku.objects.filter(pk=sku.pk).update(is_active=False)
    for name in names:
        SkuFactory(product=sku.product, name=name)


@pytest.mark.parametrize(
    ("edit", "sync", "status"),
    [
        (lambda sku: None, "matched", "pending_publish"),
        (lambda sku: Product.objects.update(name="Renamed"), "changed", "pending_publish"),
        (lambda sku: rebuild(sku, "５ KG"), "changed", "pending_publish"),
        (lambda sku: rebuild(sku, "10 kg"), "missing", "draft"),
        (lambda sku: rebuild(sku, "5 kg", "5kg"), "ambiguous", "draft"),
        (lambda sku: Product.objects.update(unit_code="bag"), "unresolved", "draft"),
    ],
)
def test_the_source_check(edit, sync, status):
    activity = cycle.draft_activity()
    edit(activity.skus.get().source_value)
    assert commands.check_sources(root(), activity).status == status
    assert activity.skus.get().source_sync_status == sync


def test_a_renamed_and_rebuilt_source_changes_no_history():
    batch = cycle.batch_on_sale()
    purchase = cycle.paid(batch)
    api = Api(purchase.user)

    def history():
        return [
            str(fresh(batch)),
            *(api.get(path).json() for path in ("cloud/purchases", "orders", "cloud/activities")),
        ]

    before = history()
    Product.objects.filter(pk=batch.source_product_id).update(name="Renamed")
    rebuild(batch.source_value, "5 kg")
    commands.check_sources(root(), batch.activity)
    assert fresh(batch.activity_sku).source_sync_status == "changed"
    assert history() == before


def test_rules_are_frozen_once_published():
    batch = cycle.batch_on_sale()
    with refused("ILLEGAL_STATE"):
        commands.edit_sku(root(), batch.activity_sku, buyback_rate=100)


@pytest.mark.parametrize("rules", [{"user_profit_rate": 10_001}, {"buyback_rate": 0}])
def test_impossible_rates_are_refused(rules):
    with refused("INVALID_INPUT"):
        cycle.draft_activity(**rules)


def test_the_dialog_takes_percentages_and_bounds_the_grace_period():
    offer, client = cycle.draft_activity().skus.get(), signed_in(staff("operator"))
    typed = {**cycle.RULES, "activity_qty": 5, "user_profit_rate": "33.33", "buyback_rate": "100"}
    page = submit(client, commands.edit_sku, offer, **{**typed, "maturity_resolution_days": 6})
    assert list(page.context["form"].errors) == ["maturity_resolution_days"]
    submit(client, commands.edit_sku, offer, **typed)
    offer = fresh(offer)
    assert (offer.user_profit_rate, offer.platform_profit_rate, offer.buyback_rate) == (3333, 6667, 10_000)


def test_a_sku_is_in_an_activity_once_and_can_be_removed():
    activity = cycle.draft_activity()
    offer = activity.skus.get()
    with refused("DUPLICATE_SKU"):
        commands.add_sku(root(), activity, supply=offer.supply, activity_qty=1, **cycle.RULES)
    assert submit(signed_in(staff("operator")), commands.remove_sku, offer).url == record_url(activity)
    assert not ActivityProduct.objects.exists()


def test_a_copy_is_a_draft_with_the_same_rules():
    original = cycle.batch_on_sale(buyback_rate=7500).activity
    start = clock.now() + timedelta(days=7)
    copy = commands.copy_activity(root(), original, name="Again", start_at=start, end_at=start + timedelta(hours=2))
    assert (copy.status, copy.skus.get().buyback_rate, copy.batches.count()) == ("draft", 7500, 0)
    assert commands.discard_activity(root(), copy, reason="Not needed").status == "closed"


def test_an_activity_cannot_end_before_it_starts():
    with refused("INVALID_INPUT"):
        commands.create_activity(
            root(), name="x", start_at=clock.now() + timedelta(days=2), end_at=clock.now() + timedelta(days=1)
        )


def test_the_inventory_closes_once_no_order_is_unpaid(time):
    batch = cycle.batch_on_sale(10)
    cycle.paid(batch, 3)
    time.advance(minutes=55)
    assert fresh(batch.activity).status == "running"
    cycle.ordered(batch, 2)
    time.advance(minutes=6)
    with refused("UNPAID_ORDERS"):
        commands.close_inventory(root(), batch.activity)

    time.advance(minutes=10)
    assert (fresh(batch.activity).status, fresh(batch).status) == ("closed", "awaiting_choice")
    assert cycle.pools(batch) == {"paid_waiting_choice": 3, "released_to_source": 7}
    assert (fresh(batch.supply).allocated_activity_qty, fresh(batch.supply).cloud_available_qty) == (3, 7)
    assert_consistent()


def test_staff_can_open_and_end_a_sale_early_without_moving_the_choice_deadline():
    batch = cycle.batch_on_sale(starts_in=timedelta(days=1))
    commands.start_activity(root(), batch.activity)
    purchase = cycle.ordered(batch)
    commands.end_activity(root(), batch.activity, reason="Enough")
    with refused("SALE_ENDED"):
        cycle.ordered(batch)
    assert fresh(batch).choice_deadline_at == purchase.choice_deadline_at == batch.choice_deadline_at


def test_buyers_see_an_activity_from_its_preview_on(time):
    activity = cycle.draft_activity(starts_in=timedelta(days=2))
    commands.edit_activity(root(), activity, preview_at=clock.now() + timedelta(days=1))
    agreed(commands.publish_activity, root(), activity)
    cycle.draft_activity()
    assert Api().get("cloud/activities").json()["count"] == 0
    time.skip(days=1)
    (shown,) = Api().get("cloud/activities").json()["results"]
    assert (shown["phase"], shown["skus"][0]["available_qty"]) == ("scheduled", "100")
    assert "supply_unit_price" not in shown["skus"][0]


def test_another_products_resale_sku_must_be_confirmed():
    other, activity = cycle.batch_on_sale(), cycle.draft_activity()
    chosen = {activity.skus.get().pk: Outlets(resale_sku=other.resale_sku)}
    with refused("PUBLISH_BLOCKED"):
        commands.publish_activity(root(), activity, chosen=chosen)
    page = publish_page(activity)
    assert "same_goods" not in page
    assert "neither shipped nor picked up" in page
    (pk,) = chosen
    typed, client = {f"resale_{pk}": other.resale_sku_id, f"price_{pk}": 15}, signed_in(staff("operator"))
    assert 'name="same_goods"' in submit(client, commands.publish_activity, activity, **typed).text
    submit(client, commands.publish_activity, activity, same_goods="on", **typed)
    confirm()
    assert activity.batches.get().resale_sku == other.resale_sku
    again = cycle.batch_on_sale(5, supply=cycle.accepted_supply(5, restocked(other.source_value)))
    assert again.resale_sku == other.resale_sku, "confirmed once"


def restocked(sku):
    return adjust_stock(root(), sku, change=5, reason="New harvest")


def test_more_than_is_available_is_refused_when_it_is_offered():
    supply = cycle.accepted_supply(10)
    with refused("INSUFFICIENT_SUPPLY") as refusal:
        cycle.draft_activity(11, supply=supply)
    assert f"has 10 {supply.unit_code} available, so 11 cannot" in refusal.value.message
    offer = cycle.draft_activity(10, supply=supply).skus.get()
    with refused("INSUFFICIENT_SUPPLY"):
        commands.edit_sku(root(), offer, activity_qty=11)


def test_a_finance_scope_shows_activities_but_runs_no_command_on_them():
    activity, user = cycle.draft_activity(), staff("operator", domains=["finance", "shop"])
    assert signed_in(user).get(record_url(activity)).status_code == 200
    with refused("NOT_FOUND"):
        commands.publish_activity(by(user), activity)
    with refused("NOT_FOUND"):
        apply_to_supply(by(user), sku=SkuFactory(), supply_price=Decimal(1), proposed_qty=1)


@pytest.mark.parametrize("window", [("2030-01-01T00:00", "9999-12-31T23:59"), ("0001-01-01T00:00", "2099-01-01T00:00")])
def test_an_implausible_date_is_refused(window):
    typed = {
        "name": "x",
        "start_at": window[0],
        "end_at": window[1],
        "payment_timeout_minutes": 15,
        "choice_days_default": 3,
    }
    assert "between the years" in submit(signed_in(staff("operator")), commands.create_activity, **typed).text
