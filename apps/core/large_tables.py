"""Counting and searching whose cost does not grow with the table."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.core.paginator import Paginator
from django.db import connection
from django.db.models import Q, QuerySet

from apps.core import search_words
from apps.core.records import undocumented

MOST_COUNTED = 1000
MOST_IDS = 500
LOOKUPS = {"=": "iexact", "^": "istartswith"}


def count_up_to(rows: QuerySet, limit: int) -> int:
    """Gives `limit + 1` if there are more."""
    return rows.order_by()[: limit + 1].count()


def count_each(selections: Sequence[QuerySet]) -> list[int]:
    """`count_up_to(rows, MOST_COUNTED)` for each, in one statement."""
    counts, parameters = [], []
    for rows in selections:
        try:
            sql, values = undocumented.statement(rows.order_by().values("pk")[: MOST_COUNTED + 1])
        except EmptyResultSet:
            counts.append("0")
        else:
            counts.append(f"(SELECT COUNT(*) FROM ({sql}) counted)")
            parameters += values
    if not counts:
        return []
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(counts)}", parameters)
        return list(cursor.fetchone())


def shown_count(count: int) -> str:
    return f"{MOST_COUNTED}+" if count > MOST_COUNTED else str(count)


class BoundedPaginator(Paginator):
    """Counts only some way past the page being read, so that every page can still be reached."""

    def __init__(self, rows: QuerySet, per_page: int, page: str) -> None:
        super().__init__(rows, per_page)
        before = max(int(page[:9]) - 1, 0) if page.isdecimal() else 0
        self.rows, self.limit = rows, before * per_page + MOST_COUNTED

    @cached_property
    def count(self) -> int:
        return count_up_to(self.rows, self.limit)

    @property
    def has_more(self) -> bool:
        return self.count > self.limit


def search(rows: QuerySet, search_fields: Any, text: str) -> QuerySet:
    """What Django's admin search finds. Each field is asked alone, because an OR across joins can use no index.

    Raises ValidationError for too many words.
    """
    words = search_words.words(text)
    search_words.require_few(words)
    for word in words:
        matches = [match for field in search_fields if (match := _match(rows, field, word))]
        if not matches:
            return rows.none()
        rows = rows.filter(Q(*matches, _connector=Q.OR))
    return rows


def _match(rows: QuerySet, field: str, word: str) -> Q | None:
    path, lookup = field.lstrip("=^"), LOOKUPS.get(field[0], "icontains")

    def fits(column: str) -> Q:
        return Q(*((f"{column}__{lookup}", value) for value in search_words.spellings(word, path)), _connector=Q.OR)

    if undocumented.is_annotation(rows, path):
        return fits(path)
    relation, _, rest = path.partition("__")
    way: Any = rows.model._meta.get_field(relation)
    holder: Any = way.related_model if rest else rows.model
    found = holder._base_manager.filter(fits(rest or path)).order_by()
    if way.one_to_many:  # A join would repeat the row for each of its lines.
        owners = found.values_list(way.field.attname, flat=True)
        ids = list(owners[: MOST_IDS + 1])
        return Q(pk__in=owners if len(ids) > MOST_IDS else ids) if ids else None
    ids = list(found.values_list("pk", flat=True)[: MOST_IDS + 1])
    if len(ids) > MOST_IDS:
        return fits(path)
    return Q(**{f"{relation if rest else 'pk'}__in": ids}) if ids else None
