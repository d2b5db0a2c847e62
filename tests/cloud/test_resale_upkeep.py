import pytest
from django.core.exceptions import ValidationError
from django.db.models import F

from apps.catalog.models import Sku
from apps.cloud.activities.models import Batch
from apps.cloud.resale import shelf, upkeep
from apps.cloud.resale.models import ResaleStock
from apps.core.commands import Context, transact
from apps.core.freezes.holds import lift_freezes, place_freeze
from apps.notifications.models import NotificationLog
from apps.orders.commands import cancel_order
from tests.cloud import cycle
from tests.cloud.cycle import root
from tests.factories import staff
from tests.helpers import assert_consistent, by, corrupt, findings, fresh, record_url, refused, signed_in, submit
from tests.orders import shop


def stock_of(batch):
    return ResaleStock.objects.get(pk=batch.resale_stock_id)


def figures(batch):
    stock = stock_of(batch)
    return stock.resale_sku_value.stock, stock.available_qty, stock.withheld_qty


def set_frozen(batch, frozen=True, follow=True):
    def work(ctx):
        ctx.lock_row(Sku, batch.resale_sku_id)
        locked = ctx.lock_row(Batch, batch.pk)
        place_freeze(ctx, locked, "allocation", reason="Recall") if frozen else lift_freezes(ctx, target=locked)
        if follow:
            shelf.follow_freeze(ctx, locked)

    transact(Context(), work)


def two_batches(time):
    supply = cycle.accepted_supply(15)
    return [cycle.consigning_batch(time, [units], supply=fresh(supply)) for units in (10, 5)]


def test_a_paused_stock_sells_nothing_and_takes_back_what_is_cancelled(time):
    batch = cycle.consigning_batch(time, [10])
    unpaid = cycle.resale_order(batch, 3)
    upkeep.pause_resale(root(), stock_of(batch), reason="Stocktaking")
    with refused("INSUFFICIENT_STOCK"):
        cycle.resale_order(batch, 1)
    cancel_order(by(unpaid.user), unpaid)
    assert (figures(batch), stock_of(batch).is_saleable) == ((0, 0, 10), False)
    assert_consistent()
    assert upkeep.resume_resale(root(), stock_of(batch)).status == "on_sale"
    cycle.resale_order(batch, 10)
    assert_consistent()


def test_a_paused_batch_still_matures(time):
    batch = cycle.consigning_batch(time, [10])
    upkeep.pause_resale(root(), stock_of(batch), reason="Stocktaking")
    time.advance(days=30)
    assert (figures(batch), upkeep.resume_resale(root(), stock_of(batch)).status) == ((0, 0, 0), "closed")
    assert_consistent()


def test_orders_pass_over_a_frozen_batch(time):
    older, newer = two_batches(time)
    earlier = cycle.received(older, 2)
    set_frozen(older)
    assert figures(older) == (5, 5, 8)
    assert cycle.resale_order(older, 4).orders.get().allocations.get().batch == newer
    with refused("INSUFFICIENT_STOCK"):
        cycle.resale_order(older, 2)
    shop.take_back(earlier)
    assert figures(older) == (1, 1, 10)
    assert_consistent()
    set_frozen(older, False)
    assert figures(older) == (11, 11, 0)
    assert_consistent()


def test_a_frozen_batch_matures_without_touching_the_others_stock(time):
    older, _newer = two_batches(time)
    set_frozen(older)
    time.advance(days=29, hours=23)
    assert (fresh(older).status, figures(older)) == ("matured", (5, 5, 0))
    assert_consistent()


def test_a_freeze_that_the_shelf_has_not_followed_still_binds_and_is_caught_up(time):
    batch = cycle.consigning_batch(time, [10])
    set_frozen(batch, follow=False)
    with refused("INSUFFICIENT_STOCK"):
        cycle.resale_order(batch, 1)
    assert "resale_stock_matches_sku_and_batches" in findings()
    time.advance(days=1)
    assert figures(batch) == (0, 0, 10)
    assert_consistent()


def test_a_wrong_shop_figure_is_corrected_at_once_and_reported(time):
    batch, operator = cycle.consigning_batch(time, [10]), staff("operator")
    corrupt(batch.resale_sku, stock=4)
    time.advance(minutes=1)
    assert figures(batch) == (10, 10, 0)
    assert NotificationLog.objects.filter(receiver=operator, template_code="resale_stock.corrected").exists()
    assert_consistent()


def test_reconciling_recounts_from_the_pools_and_says_what_it_found(time):
    batch, client = cycle.resell(time, cycle.consigning_batch(time, [10]), 2), signed_in(staff("operator"))
    cycle.resale_order(batch, 3)
    stock = stock_of(batch)
    corrupt(stock, locked_qty=F("locked_qty") - 1, effective_sold_qty=F("effective_sold_qty") + 1)
    for verdict in ("were corrected", "the batches agree"):
        assert verdict in client.get(submit(client, upkeep.reconcile_stock, stock).url).text
    assert fresh(stock).last_reconciled_at > stock.last_reconciled_at
    assert_consistent()


@pytest.mark.parametrize(("path", "switch"), [("sku", "is_active"), ("product", "is_active"), ("product", "is_listed")])
def test_the_catalogue_keeps_a_resale_sku_on_sale_until_its_batches_mature(time, path, switch):
    batch = cycle.consigning_batch(time, [10])
    row = batch.resale_sku if path == "sku" else batch.resale_sku.product
    setattr(row, switch, False)
    with pytest.raises(ValidationError, match=batch.batch_no):
        row.full_clean()
    time.advance(days=30)
    row.full_clean()


def test_the_sku_form_explains_why_it_cannot_be_disabled(db):
    batch = cycle.batch_on_sale()
    page = signed_in(staff("operator")).post(f"{record_url(batch.resale_sku)}change/", {"name": "5 kg", "price": "15"})
    assert "pause its resale stock" in page.text
    assert fresh(batch.resale_sku).is_active
