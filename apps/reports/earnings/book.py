"""Earnings come from the business records. Days that are over are stored, so that only the rest is worked out."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from decimal import Decimal
from functools import cached_property
from typing import Any

from django.db.models import Max, QuerySet, Sum

from apps.core.commands import Context, transact
from apps.core.records import bulk
from apps.core.types.money import ZERO, round_money
from apps.orders.models import Order
from apps.payments.models import BEIJING
from apps.reports.earnings import claims, of_batches, of_losses, of_orders, of_payments
from apps.reports.earnings.entries import Entry, Owner
from apps.reports.models import Closing, DayTotal, StoredEntry
from apps.reports.periods import ALL_TIME, DAY, Period

SOURCES = (
    of_orders.sales,
    of_orders.refunds,
    of_orders.commission,
    of_payments.freight,
    of_payments.freight_refunds,
    of_payments.fees,
    of_batches.ledger,
    of_batches.deductions,
    of_batches.operating_costs,
    of_batches.acquisitions,
    claims.set_aside,
    of_losses.goodwill,
    of_losses.debts_written_off,
    of_losses.goods_lost,
)
# A job's run dates its work by its start, and may last half an hour.
CLOSED_AFTER = timedelta(hours=2)
ORDERS_AT_A_TIME = 10_000


def work_out(period: Period) -> Iterator[Entry]:
    return (entry for source in SOURCES for entry in source(period) if entry.amount)


def stretches(period: Period) -> Iterator[Period]:
    """Whole days, few enough at a time that their entries fit in memory."""
    start = period.start
    while start < period.end:
        paid = Period(start, period.end).within(Order.objects.all(), "paid_at").order_by("paid_at")
        full_at = paid.values_list("paid_at", flat=True)[ORDERS_AT_A_TIME:].first()
        end = max(start + DAY, full_at.astimezone(BEIJING).date()) if full_at else period.end
        yield Period(start, end)
        start = end


def closed_until() -> date:
    return Closing.objects.aggregate(day=Max("until"))["day"] or ALL_TIME.start


def closable_until(now: datetime) -> date:
    return (now - CLOSED_AFTER).astimezone(BEIJING).date()


def day_totals(entries: Iterable[Entry]) -> dict[tuple[date, str, Owner], tuple[Decimal, int]]:
    amounts: dict[Any, Decimal] = defaultdict(Decimal)
    counts: Counter[Any] = Counter()
    for entry in entries:
        key = entry.day, entry.item, entry.owner
        amounts[key] += entry.amount
        counts[key] += 1
    return {key: (amount, counts[key]) for key, amount in amounts.items()}


def store(ctx: Context, stretch: Period) -> None:
    """In place of what was stored for these days."""
    entries = sorted(work_out(stretch), key=_in_order)

    def write(ctx: Context) -> None:
        # First, so that a rival waits for this transaction and then replaces its rows.
        ctx.lock(Closing.objects.filter(pk=Closing.objects.get_or_create(until=stretch.end)[0].pk))
        stretch.within(StoredEntry.objects.all(), "at").delete()
        stretch.within(DayTotal.objects.all(), "day").delete()
        for chunk in bulk.chunks(entries):
            rows = [
                _columns(each.day, each.item, each.owner)
                | {"amount": each.amount, "at": each.at, "record_type": each.record_type, "record_id": each.record_id}
                for each in chunk
            ]
            bulk.insert(StoredEntry, rows)
        sums = day_totals(entries).items()
        bulk.insert(
            DayTotal, [_columns(*key) | {"amount": amount, "entry_count": count} for key, (amount, count) in sums]
        )

    transact(ctx, write)


@dataclass
class Book:
    """One reading of a period. `where` has values of an entry's columns, and under `item` a collection of them."""

    period: Period

    @cached_property
    def _closed(self) -> Period:
        return Period(self.period.start, max(self.period.start, min(self.period.end, closed_until())))

    def _open_entries(self) -> Iterator[Entry]:
        for stretch in stretches(Period(self._closed.end, self.period.end)):
            yield from work_out(stretch)

    @cached_property
    def _open_totals(self) -> list[tuple[dict[str, Any], Decimal]]:
        return [(_columns(*key), amount) for key, (amount, _count) in day_totals(self._open_entries()).items()]

    def _stored(self, model: Any, column: str, where: dict[str, Any]) -> QuerySet:
        lookups = {f"{name}__in" if name == "item" else name: value for name, value in where.items()}
        return self._closed.within(model.objects.filter(**lookups), column)

    def totals(self, *columns: str, **where: Any) -> dict[tuple[Any, ...], Decimal]:
        """By the values of `columns`."""
        sums: dict[tuple[Any, ...], Decimal] = defaultdict(lambda: ZERO)
        stored = self._stored(DayTotal, "day", where).values(*columns).annotate(total=Sum("amount"))
        for *key, amount in stored.values_list(*columns, "total"):
            sums[tuple(key)] += round_money(amount)
        for values, amount in self._open_totals:
            if _matches(values, where):
                sums[tuple(values[name] for name in columns)] += amount
        return dict(sums)

    def total(self, items: Collection[str]) -> Decimal:
        """Unlike `totals` it keeps nothing, however many days are not stored yet."""
        stored = self._stored(DayTotal, "day", {"item": items}).aggregate(total=Sum("amount", default=ZERO))["total"]
        return sum((entry.amount for entry in self._open_entries() if entry.item in items), round_money(stored))

    def entries(self, **where: Any) -> "Entries":
        recent = [each for each in self._open_entries() if _matches(_columns(each.day, each.item, each.owner), where)]
        sums = self._stored(DayTotal, "day", where).aggregate(
            count=Sum("entry_count", default=0), total=Sum("amount", default=ZERO)
        )
        return Entries(
            recent=sorted(recent, key=_in_order, reverse=True),
            stored=self._stored(StoredEntry, "at", where).order_by("-at", "-pk"),
            number=len(recent) + sums["count"],
            total=round_money(sums["total"]) + sum(each.amount for each in recent),
        )


def _columns(day: date, item: str, owner: Owner) -> dict[str, Any]:
    return {"day": day, "item": str(item), **owner._asdict(), "line": str(owner.line)}


def _matches(values: dict[str, Any], where: dict[str, Any]) -> bool:
    return all(values[name] in wanted if name == "item" else values[name] == wanted for name, wanted in where.items())


def _in_order(entry: Entry) -> tuple[Any, ...]:
    return entry.at, entry.record_type, entry.record_id, entry.item, entry.owner.batch_id or 0, entry.owner.goods


@dataclass
class Entries:
    """The newest first. It can be sliced, for a paginator."""

    recent: Sequence[Entry]
    stored: QuerySet
    number: int
    total: Decimal

    def __len__(self) -> int:
        return self.number

    def __getitem__(self, part: slice) -> list[Entry]:
        start, stop = (max(0, edge - len(self.recent)) for edge in (part.start, part.stop))
        rows = self.stored.values_list("at", "item", "amount", "record_type", "record_id", *Owner._fields)[start:stop]
        older = [Entry(at, item, Owner(*owner), amount, kind, pk) for at, item, amount, kind, pk, *owner in rows]
        return [*self.recent[part], *older]
