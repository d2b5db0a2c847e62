"""How a check reads a table that grows: a page at a time, with the totals of that page only."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import attrgetter
from typing import Any

from django.db.models import Q, QuerySet

from apps.core.invariants.rows import slim_type
from apps.core.invariants.sums import Totals, sums
from apps.core.records import bulk, undocumented

SLIM_PAGE, WHOLE_PAGE = 2000, bulk.CHUNK


@dataclass
class Page:
    """Its methods read the rows of another table whose first key is the column `by` of a row here.

    `by` is the column that the scan is ordered by, unless it is given. Rows of other keys may come along.
    """

    rows: list[Any]
    order: str
    # At most a page of the table lies between its first and last row, so a range can stand for a list of them.
    is_compact: bool

    def __iter__(self) -> Iterator[Any]:
        return iter(self.rows)

    def totals(self, rows: QuerySet, column: Any, *keys: str, by: str = "") -> Totals:
        return self.sums(rows, [column], *keys, by=by)[0]

    def sums(self, rows: QuerySet, columns: Sequence[Any], *keys: str, by: str = "") -> list[Totals]:
        return sums(self._parts(rows, keys[0], by), columns, *keys)

    def grouped(self, rows: QuerySet, key: str, columns: str = "", *, by: str = "") -> dict[Any, list[Any]]:
        """In id order, and slim if there are `columns`. Only for a key that has few rows."""
        slim, groups = _slim(rows, key, columns), defaultdict(list)
        for part in self._parts(rows, key, by):
            found = map(slim._make, part.values_list(*slim._fields)) if slim else part
            for row in sorted(found, key=attrgetter("pk")):
                groups[getattr(row, key)].append(row)
        return groups

    def chunks(self, column: str) -> Iterator[list[Any]]:
        """The values of a column, each once, in lists that are short enough for `__in`."""
        return bulk.chunks(sorted(set(map(attrgetter(column), self.rows)) - {None}))

    def _parts(self, rows: QuerySet, key: str, by: str) -> list[QuerySet]:
        if self.is_compact and not by:
            first, last = getattr(self.rows[0], self.order), getattr(self.rows[-1], self.order)
            return [rows.filter(**{f"{key}__gte": first, f"{key}__lte": last})]
        return [rows.filter(**{f"{key}__in": values}) for values in self.chunks(by or self.order)]


def scan(rows: QuerySet, columns: str = "", *, order: str = "pk") -> Iterator[Page]:
    """Pages of model objects, or of slim rows if there are `columns`, which are separated by spaces.

    `order` is a column that has an index and is never null. Rows that share its value come in id order.
    """
    slim = _slim(rows, order, columns)
    rows, size = (rows.values_list(*slim._fields), SLIM_PAGE) if slim else (rows, WHOLE_PAGE)
    is_complete = not undocumented.is_filtered(rows)
    in_windows = order == "pk" and undocumented.joins_other_tables(rows)
    if order != "pk":
        pages = _pages_by(rows, order, size)
    else:
        pages = _windows(rows, size) if in_windows else bulk.pages(rows, size)
    for number, page in enumerate(pages):
        yield Page(list(map(slim._make, page)) if slim else page, order, is_complete or (in_windows and number > 0))


def walk(rows: QuerySet, columns: str = "", *, order: str = "pk") -> Iterator[Any]:
    """The rows of `scan`, for a check that needs no totals."""
    return chain.from_iterable(scan(rows, columns, order=order))


def _slim(rows: Any, first: str, columns: str) -> Any:
    return slim_type(rows.model, f"{first} {columns}") if columns else None


def _windows(rows: QuerySet, size: int) -> Iterator[list[Any]]:
    """After the first page, each has both ends given. For a join, MariaDB may otherwise sort all the rest each time."""
    if first := next(bulk.pages(rows, size), []):
        yield first
    start = _position(first[-1], "pk")[0] if len(first) == size else None
    while start is not None:
        later = rows.model._base_manager.filter(pk__gt=start).order_by("pk").values_list("pk", flat=True)
        end = later[size - 1 :].first()
        window = rows.filter(pk__gt=start) if end is None else rows.filter(pk__gt=start, pk__lte=end)
        if page := list(window.order_by("pk")):
            yield page
        start = end


def _pages_by(rows: QuerySet, column: str, size: int) -> Iterator[list[Any]]:
    rest = rows = rows.order_by(column, "pk")
    while page := list(rest[:size]):
        yield page
        if len(page) < size:
            return
        pk, value = _position(page[-1], column)
        later = Q(**{f"{column}__gt": value}) | Q(**{column: value, "pk__gt": pk})
        # MariaDB finds its place in the index by the first condition, and SQLite by the second.
        rest = rows.filter(later, **{f"{column}__gte": value})


def _position(row: Any, column: str) -> tuple[Any, ...]:
    return row[:2] if isinstance(row, tuple) else (row.pk, getattr(row, column))
