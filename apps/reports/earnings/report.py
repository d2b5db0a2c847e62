"""A period's earnings, broken down and beside the period before."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from django.apps import apps
from django.db.models import Case, F, IntegerField, Q, When
from django.db.models.functions import Cast
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant
from apps.catalog.models import Product
from apps.cloud.activities.models import Batch
from apps.cloud.supply.models import InventoryFlow
from apps.cloud.supply.pools import Pool
from apps.core.invariants import totals
from apps.core.records import bulk
from apps.core.types.money import ZERO
from apps.reports.earnings.book import Book
from apps.reports.earnings.items import COSTS, RESULT, REVENUE, Line
from apps.reports.periods import DAY, Period

MOST_DAYS_CHARTED = 62
THE_PLATFORMS = (Pool.BUYBACK_PENDING, Pool.PLATFORM_BUYBACK_STOCK, Pool.PLATFORM_ASSUMED)
Cause = InventoryFlow.Type
TAKING_OVER = (Cause.CUTOVER, Cause.PICKUP_BUYBACK, Cause.REFUND_FREEZE, Cause.REFUND_VOID, Cause.REFUND_RESTOCK)


@dataclass
class Figures:
    by_item: dict[str, Decimal] = field(default_factory=dict)

    def _sum(self, items: Iterable[str]) -> Decimal:
        return sum((self.by_item.get(item, ZERO) for item in items), ZERO)

    @property
    def revenue(self) -> Decimal:
        return self._sum(REVENUE)

    @property
    def cost(self) -> Decimal:
        return ZERO - self._sum(COSTS)

    @property
    def result(self) -> Decimal:
        return self.revenue - self.cost


class Breakdown(NamedTuple):
    column: str
    title: Any
    heading: Any
    # The name of what belongs to none of them.
    rest: Any = ""


BREAKDOWNS = {
    "line": Breakdown("line", _("By business line"), _("Business line")),
    "merchant": Breakdown("merchant_id", _("By merchant"), _("Merchant")),
    "batch": Breakdown("batch_id", _("By batch"), _("Batch"), _("Outside any batch")),
    "product": Breakdown("goods", _("By product"), _("Product"), _("Outside any product")),
}


class Row(NamedTuple):
    key: Any
    now: Figures
    before: Figures


def figures_by(book: Book, column: str) -> dict[Any, Figures]:
    found: dict[Any, Figures] = defaultdict(Figures)
    for (key, item), amount in book.totals(column, "item", item=RESULT).items():
        found[key].by_item[item] = amount
    return found


def figures_of(book: Book, **where: Any) -> Figures:
    return Figures({item: amount for (item,), amount in book.totals("item", item=RESULT, **where).items()})


@dataclass
class Report:
    period: Period

    @cached_property
    def books(self) -> tuple[Book, Book]:
        return Book(self.period), Book(self.period.before())

    @cached_property
    def total(self) -> Row:
        return Row(None, *map(figures_of, self.books))

    def rows(self, by: str) -> list[Row]:
        """The worst result first. Last come those with nothing in this period, and what belongs to none."""
        now, before = (figures_by(book, BREAKDOWNS[by].column) for book in self.books)
        rows = [Row(key, now[key], before[key]) for key in now.keys() | before.keys()]
        return sorted(rows, key=lambda row: (not row.key, not row.now.by_item, row.now.result, str(row.key)))

    def results_over_time(self) -> list[tuple[str, Decimal]]:
        """By day, or for a long period by month. It runs from the first entry to the last."""
        days = {day: amount for (day,), amount in self.books[0].totals("day", item=RESULT).items()}
        first, last = min(days, default=date.max), max(days, default=date.min)
        pattern = "%m-%d" if (last - first).days < MOST_DAYS_CHARTED else "%Y-%m"
        bars: dict[str, Decimal] = defaultdict(Decimal)
        for day in (first + DAY * count for count in range((last - first).days + 1)):
            bars[day.strftime(pattern)] += days.get(day, ZERO)
        return list(bars.items())


def records(by: str, keys: Collection[Any]) -> Mapping[Any, Any]:
    """What the keys of a breakdown stand for."""
    if by == "line":
        return dict(Line.choices)
    wanted: dict[Any, dict[int, Any]] = defaultdict(dict)
    for key in filter(None, keys):
        if by == "product":
            kind, _colon, pk = key.partition(":")
            wanted[apps.get_model(kind)][int(pk)] = key
        else:
            wanted[Merchant if by == "merchant" else Batch][key] = key
    found = {
        ids[row.pk]: row
        for model, ids in wanted.items()
        for chunk in bulk.chunks(ids)
        for row in model.objects.select_related("merchant" if model is Product else None).filter(pk__in=chunk)
    }
    return {None: BREAKDOWNS[by].rest, "": BREAKDOWNS[by].rest, **found}


def units_taken_over(period: Period, **lookups: Any) -> dict[int, int]:
    """By batch. They have cost what their holders were paid, and count for nothing until they are sold."""
    flows = period.within(InventoryFlow.objects.filter(business_type__in=TAKING_OVER, **lookups), "occurred_at")
    units = Cast(F("change_qty"), IntegerField())
    change = Case(When(Q(pool_to__in=THE_PLATFORMS), then=units), When(pool_from__in=THE_PLATFORMS, then=-units))
    return totals(flows, change, "batch_id")
