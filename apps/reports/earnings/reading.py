from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from apps.core.records import bulk

# A stretch seldom has more, so only a very busy day is read in several statements.
ROWS_AT_A_TIME = 10_000


def read(rows: QuerySet, *columns: Any) -> Iterator[tuple[Any, ...]]:
    """`values_list`, for rows of which one day can have too many to hold."""
    for page in bulk.pages(rows.values_list("id", *columns), ROWS_AT_A_TIME):
        for row in page:
            yield row[1:]
