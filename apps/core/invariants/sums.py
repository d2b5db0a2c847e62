"""Sums that the database works out, exact on SQLite too."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet, Sum, Value

Totals = dict[Any, Any]
# Its sum is the number of rows.
ONE = Value(1)


def totals(rows: QuerySet, column: Any, *keys: str) -> Totals:
    """Sums of `column` by one key, or by a tuple of several. A missing key gives 0."""
    return sums([rows], [column], *keys)[0]


def sums(parts: Sequence[QuerySet], columns: Sequence[Any], *keys: str) -> list[Totals]:
    """`totals` of each column, in one statement for each part. No two parts may have a key in common."""
    found: list[Totals] = [defaultdict(int) for _ in columns]
    named = {f"total_{place}": Sum(column) for place, column in enumerate(columns)}
    for rows in parts:
        groups = list(rows.order_by().values_list(*keys).annotate(**named))
        ids = [group[0] if len(keys) == 1 else group[: len(keys)] for group in groups]
        for place, column in enumerate(columns):
            figures, places = (group[len(keys) + place] for group in groups), _places(rows, column)
            # SQLite adds decimals as floats.
            exact = (round(total, places) if isinstance(total, Decimal) else total or 0 for total in figures)
            found[place].update(zip(ids, exact, strict=True))
    return found


def _places(rows: QuerySet, column: Any) -> int:
    field = rows.model._meta.get_field(column) if isinstance(column, str) else None
    return getattr(field, "decimal_places", 2)
