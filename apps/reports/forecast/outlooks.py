"""Each open batch's outlook, from its result so far and the pace at which its resale SKU sells."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from django.db.models import Count, F, Min, QuerySet, Sum

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Purchase
from apps.cloud.resale.models import Allocation
from apps.core.invariants import totals
from apps.core.types.money import ZERO
from apps.reports.earnings.book import Book
from apps.reports.earnings.claims import standings
from apps.reports.earnings.report import figures_of
from apps.reports.forecast.rules import Position, likely_sales
from apps.reports.periods import ALL_TIME, DAY

OPEN = Batch.objects.exclude(status=Batch.Status.CLOSED).select_related("resale_sku", "lot").order_by("pk")
PACE_OVER = timedelta(days=14)
FEWEST_ORDERS, FEWEST_DAYS = 3, 2
# After this long on sale, too few sales to tell are bad news themselves.
PATIENCE = timedelta(days=7)


@dataclass
class Outlook:
    position: Position
    now: datetime
    undecided_qty: int
    # Of its resale SKU, in units a day. Empty while there are too few sales to tell.
    pace: Decimal | None = None
    # The units that it will yet sell at that pace.
    likely_qty: int | None = None

    @property
    def batch(self) -> Batch:
        return self.position.batch

    @property
    def price(self) -> Decimal:
        return self.batch.resale_sku.price

    @property
    def ends_at(self) -> datetime | None:
        return self.batch.maturity_at and min(filter(None, (self.batch.maturity_at, self.batch.lot.sell_by_at)))

    @property
    def left_qty(self) -> int | None:
        return None if self.likely_qty is None else self.position.on_sale - self.likely_qty

    @property
    def result_at_pace(self) -> Decimal | None:
        return None if self.likely_qty is None else self.position.result(self.likely_qty, self.price)

    @property
    def result_unsold(self) -> Decimal:
        return self.position.result(0, self.price)

    @property
    def result_sold_out(self) -> Decimal:
        return self.position.result(self.position.on_sale, self.price)

    @property
    def is_losing(self) -> bool:
        """Only while a price or a promotion can still change that."""
        if not self.position.on_sale or self.batch.status == Batch.Status.ON_SALE:
            return False
        if self.result_at_pace is not None:
            return self.result_at_pace < 0
        has_had_time = self.batch.consign_start_at and self.now >= self.batch.consign_start_at + PATIENCE
        return (self.result_unsold if has_had_time else max(self.result_unsold, self.result_sold_out)) < 0


def outlooks(batches: QuerySet[Batch], now: datetime, book: Book | None = None) -> list[Outlook]:
    """`batches` are of `OPEN`, and hold all of each resale SKU's, since those sell one after the other."""
    rows, book = list(batches), book or Book(ALL_TIME)
    so_far = standings([batch.pk for batch in rows])
    waiting = Purchase.objects.filter(batch__in=rows, status=Purchase.Status.AWAITING_CHOICE)
    undecided = totals(waiting, F("purchase_qty") - F("primary_refund_qty"), "batch")
    by_sku = defaultdict(list)
    for batch in rows:
        standing = so_far[batch.pk]
        before_claims = figures_of(book, batch_id=batch.pk).result + standing.claim(batch).total
        standing.consigned += undecided[batch.pk]  # No choice means consign.
        position = Position(batch, standing, before_claims, _on_sale(batch, standing.consigned, now))
        by_sku[batch.resale_sku_id].append(Outlook(position, now, undecided[batch.pk]))
    for sku_id, together in by_sku.items():
        _project(sku_id, [each for each in together if each.ends_at and each.position.on_sale], now)
    return sorted((each for together in by_sku.values() for each in together), key=lambda each: each.batch.pk)


def _on_sale(batch: Batch, consigned: int, now: datetime) -> int:
    has_ended = any(at and at <= now for at in (batch.maturity_at, batch.lot.sell_by_at))
    if has_ended or batch.lot.is_recalled or batch.ownership_cutover_at:
        return 0
    return batch.remaining_qty if batch.resale_stock_id else consigned


def _project(sku_id: int, selling: Sequence[Outlook], now: datetime) -> None:
    if not selling or (pace := _pace(sku_id, now)) is None:
        return
    ordered: list[Any] = sorted(selling, key=lambda each: (each.batch.maturity_at, each.batch.pk))
    queue = [(_days(each.ends_at - now), each.position.on_sale) for each in ordered]
    for each, units in zip(ordered, likely_sales(pace, queue), strict=True):
        each.pace, each.likely_qty = pace, units


def _pace(sku_id: int, now: datetime) -> Decimal | None:
    """Paid and not refunded, over the last two weeks or since its goods came on sale."""
    earliest = now - PACE_OVER
    recent = Batch.objects.filter(resale_sku=sku_id, maturity_at__gt=earliest).exclude(closed_at__lt=earliest)
    since = max(earliest, recent.aggregate(at=Min("consign_start_at"))["at"])
    kept = Allocation.objects.filter(batch__in=recent, allocated_qty__gt=F("refunded_qty"))
    sales = kept.filter(secondary_order__paid_at__gte=since).aggregate(
        orders=Count("secondary_order", distinct=True), units=Sum(F("allocated_qty") - F("refunded_qty"))
    )
    days = _days(now - since)
    return sales["units"] / days if sales["orders"] >= FEWEST_ORDERS and days >= FEWEST_DAYS else None


def _days(span: timedelta) -> Decimal:
    return max(ZERO, Decimal(span // timedelta(seconds=1)) / int(DAY.total_seconds()))
