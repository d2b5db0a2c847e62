"""One short harvest, shared out over 5,000 land orders."""

import time
from decimal import Decimal

from apps.accounts.models import User
from apps.core.records import bulk
from apps.farm.harvest.commands import allocate_output
from apps.farm.land.models import LandOrder
from apps.fulfillment.models import Fulfillment
from benchmarks.settlement import clone
from tests.farm.harvest import season
from tests.helpers import fresh, statements

ORDERS = 5_000


def prepare(orders):
    """Tenants copied from a real one, each with their own account, order, occupancy and link."""
    source, (first,) = season.garden("5")
    count, first = orders - 1, fresh(first)
    users = clone(User.objects.get(pk=first.user_id), count, username="tenant", username_key="tenant")
    shop_orders = clone(first.order, count, user_id=users)
    lines = clone(first.order_product, count, order_id=shop_orders)
    bought = {"user_id": users, "order_id": shop_orders, "order_product_id": lines}
    rights = clone(first, count, current_allocation_id=[None] * count, **bought)
    places = clone(first.current_allocation, count, right_id=rights)
    bulk.update(LandOrder, {pk: {"current_allocation_id": place} for pk, place in zip(rights, places, strict=True)})
    clone(source.links.get(), count, land_order_id=rights, plot_occupancy_id=places)
    return season.passed(source, Decimal(orders * 10 + 1) // 3)


def run(orders=ORDERS):
    batch, ctx = prepare(orders), season.root()
    started = time.perf_counter()
    with statements() as seen:
        batch = allocate_output(ctx, batch)
    seconds = time.perf_counter() - started
    assert (Fulfillment.objects.count(), batch.allocated_qty) == (orders, batch.qualified_qty)
    yield f"one harvest over {orders:,} orders (under 20 s)", f"{seconds:.1f} s", seconds < 20
    per_chunk = len(seen) / -(-orders // bulk.CHUNK)
    yield f"statements per {bulk.CHUNK} orders (under 50)", f"{per_chunk:.0f}", per_chunk < 50
