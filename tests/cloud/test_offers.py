"""A crowd shares one read of its batch."""

from datetime import timedelta

import pytest

from apps.catalog.models import Product
from apps.cloud.purchases import offers
from apps.core import clock
from apps.orders.commands import cancel_order, pay_order
from tests.cloud import cycle
from tests.factories import funded_buyer
from tests.helpers import assert_consistent, by, fresh, refused, statements

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def seconds(settings, monkeypatch):
    seconds = [0.0]
    settings.SHARE_REPLIES = True
    monkeypatch.setattr(offers, "monotonic", lambda: seconds[0])
    return seconds


def test_the_second_buyer_costs_no_read_of_the_batch():
    batch = cycle.batch_on_sale(5)
    cycle.ordered(batch)
    with statements() as sql:
        assert offers.batch_to_confirm(batch.activity_sku_id, 1, clock.now()).lot == batch.lot
        assert offers.batch_to_order(batch.pk, 1, clock.now()) == batch
    assert [one for one in sql if "cloud_batch" in one] == []


def test_the_sale_still_ends_on_the_second():
    batch = fresh(cycle.batch_on_sale(5))
    offers.batch_to_order(batch.pk, 1, batch.sale_end_at - timedelta(microseconds=1))
    with refused("SALE_ENDED"):
        offers.batch_to_order(batch.pk, 1, batch.sale_end_at)


def test_terms_that_were_read_early_open_no_sale():
    batch = fresh(cycle.batch_on_sale(5))
    early = batch.sale_start_at - timedelta(microseconds=1)
    offers.batch_to_confirm(batch.activity_sku_id, 1, early)
    with refused("SALE_NOT_STARTED"):
        offers.batch_to_order(batch.pk, 1, early)


def test_sold_out_is_told_at_once_and_so_is_a_unit_that_came_back():
    batch, buyer = cycle.batch_on_sale(2), funded_buyer()
    first, _last = cycle.ordered(batch), cycle.ordered(batch)
    with refused("SOLD_OUT"):
        cycle.token(buyer, batch)
    cancel_order(by(first.user), first.group_order)
    cycle.paid(batch, buyer=buyer)
    assert_consistent()


def test_an_order_in_the_second_after_its_product_was_disabled_cannot_be_paid(seconds):
    batch = cycle.batch_on_sale(5)
    cycle.ordered(batch)
    Product.objects.filter(pk=batch.source_product_id).update(is_active=False)
    late = cycle.ordered(batch)
    with refused("NOT_FOR_SALE"):
        pay_order(by(late.user), late.group_order)
    seconds[0] += offers.KEPT_SECONDS
    with refused("NOT_FOR_SALE"):
        offers.batch_to_order(batch.pk, 1, clock.now())
