"""Checks that recompute summaries from the journals. Each yields the rows that disagree, and why."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import Any

from django.db import connection, models
from django.db.models import QuerySet, Sum

from apps.core.records import undocumented
from apps.core.registry import Registry

Problems = Iterator[tuple[models.Model, str]]
Check = Callable[[], Problems]
INVARIANTS: Registry[str, Check] = Registry("Invariants, by name")
SUMMARIES: Registry[str, Check] = Registry("Checks that recompute a model's summaries, by its label")


class Mismatch(str):
    """A finding that also says what the column should hold."""

    column: str
    expected: Any


def invariant(check: Check) -> Check:
    return INVARIANTS.add(check.__name__, check)


def recomputes(model: type[models.Model]) -> Callable[[Check], Check]:
    """The check works out this model's summaries from nothing but a journal, so staff may set them to its values."""
    return lambda check: SUMMARIES.add(model._meta.label_lower, check)


def verify() -> dict[str, list[str]]:
    """Check name -> its findings, all read from one snapshot so that it can run beside live traffic."""
    with snapshot():
        return {
            name: [f"{row._meta.db_table} #{row.pk} ({row}): {problem}" for row, problem in check()]
            for name, check in INVARIANTS.items()
        }


def totals(rows: QuerySet, column: Any, *keys: str) -> dict[Any, Any]:
    """Sums of `column` by one key, or by a tuple of several. A missing key gives 0."""
    sums: dict[Any, Any] = defaultdict(int)
    for *key, total in rows.order_by().values(*keys).annotate(total_=Sum(column)).values_list(*keys, "total_"):
        # SQLite adds decimals as floats.
        exact = round(total, _places(rows, column)) if isinstance(total, Decimal) else total or 0
        sums[key[0] if len(key) == 1 else tuple(key)] = exact
    return sums


def compare(row: models.Model, **expected: Any) -> Problems:
    for name, value in expected.items():
        if getattr(row, name) != value:
            mismatch = Mismatch(f"{name} is {getattr(row, name)}, expected {value}")
            mismatch.column, mismatch.expected = name, value
            yield row, mismatch


def _places(rows: QuerySet, column: Any) -> int:
    field = rows.model._meta.get_field(column) if isinstance(column, str) else None
    return getattr(field, "decimal_places", 2)


@contextmanager
def snapshot() -> Iterator[None]:
    if connection.in_atomic_block:
        yield
        return
    with connection.cursor() as cursor:
        if connection.vendor == "mysql":
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
    # SQLite's usual IMMEDIATE transaction would keep every writer waiting.
    with undocumented.atomic_without_write_lock():
        yield
