"""A month's earnings at 100,000 and at 1,000,000 shop orders. All fall in that month and the one before it."""

import time
from datetime import timedelta

from django.db import connection

from apps.accounts.models import Merchant
from apps.core.commands import Context
from apps.orders.models import Order, OrderLine
from apps.reports.earnings import book
from apps.reports.models import DayTotal
from apps.reports.periods import ALL_TIME, Period, last_months
from benchmarks.console import LARGE, SMALL, milliseconds
from tests.factories import staff
from tests.growth import grow
from tests.helpers import signed_in
from tests.orders import shop

PRODUCTS, LIVE = 200, 10_000
PRICE = 10


def run():
    skus = [shop.goods(PRICE, merchant=Merchant.platform()) for _ in range(PRODUCTS)]
    shop.paid({skus[0]: 1})
    before, month, current = last_months(3)
    client, days = signed_in(staff("finance")), f"from={month.start}&to={month.last}"
    pages = {
        "a month's earnings": f"/admin/earnings/?{days}",
        "the same by product": f"/admin/earnings/?{days}&by=product",
        "the rows behind its revenue": f"/admin/earnings/rows/?{days}&figure=revenue",
    }
    times = {}
    for size in (SMALL, LARGE):
        spread(size, skus, Period(before.start, month.end))
        started = time.perf_counter()
        for stretch in book.stretches(Period(ALL_TIME.start, current.start)):
            book.store(Context(), stretch)
        yield f"storing the days of {size:,} orders", f"{time.perf_counter() - started:.0f} s", True
        with connection.cursor() as cursor:
            cursor.execute(f"ANALYZE TABLE {DayTotal._meta.db_table}")
        _label, now, earlier = client.get(pages["a month's earnings"]).context_data["sums"][0]
        assert now.amount + earlier.amount == size * PRICE
        times[size] = {name: milliseconds(client, url) for name, url in pages.items()}
    for name in pages:
        small, large = times[SMALL][name], times[LARGE][name]
        figure = f"{small:.0f} ms, {large:.0f} ms"
        yield f"{name} at {SMALL:,} and {LARGE:,} orders (at most twice)", figure, large <= 2 * small

    todays = list(Order.objects.order_by("-pk").values_list("pk", flat=True)[LIVE - 1 : LIVE])
    Order.objects.filter(pk__gte=todays[0]).update(paid_at=current.moments[0])
    live = milliseconds(client, f"/admin/earnings/?from={current.start}&to={current.last}")
    yield f"this month's, with {LIVE:,} orders whose day is not stored yet", f"{live:.0f} ms", True


def spread(size, skus, period):
    """Copies of one real order, evenly over the period's days and the products."""
    grow(Order, size, apart=True, merchant=Merchant.platform().pk)
    grow(OrderLine, size, apart=True)
    start = period.moments[0] + timedelta(hours=12)
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {Order._meta.db_table} SET paid_at = %s + INTERVAL (id DIV {PRODUCTS} MOD %s) DAY",
            [connection.ops.adapt_datetimefield_value(start), (period.end - period.start).days],
        )
        cursor.execute(f"UPDATE {OrderLine._meta.db_table} SET sku_id = {skus[0].pk} + id MOD {PRODUCTS}")
