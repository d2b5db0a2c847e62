"""Counting and searching whose cost does not grow with the table."""

from functools import cached_property
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q, QuerySet
from django.utils.text import smart_split, unescape_string_literal

from apps.core.records import undocumented

MOST_COUNTED = 1000
MOST_IDS = 500
LOOKUPS = {"=": "iexact", "^": "istartswith"}


def count_up_to(rows: QuerySet, limit: int) -> int:
    """Gives `limit + 1` if there are more."""
    return rows.order_by()[: limit + 1].count()


class BoundedPaginator(Paginator):
    """Counts only some way past the page being read, so that every page can still be reached."""

    template_name = "admin/bounded_pagination.html"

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
    """What Django's admin search finds. Each field is asked alone, because an OR across joins can use no index."""
    for word in dict.fromkeys(smart_split(text)):
        quoted = word[0] in "\"'" and word[0] == word[-1]
        value = unescape_string_literal(word) if quoted else word
        matches = [match for field in search_fields if (match := _match(rows, field, value))]
        if not matches:
            return rows.none()
        rows = rows.filter(Q(*matches, _connector=Q.OR))
    return rows


def _match(rows: QuerySet, field: str, value: str) -> Q | None:
    path, lookup = field.lstrip("=^"), LOOKUPS.get(field[0], "icontains")
    if undocumented.is_annotation(rows, path):
        return Q(**{f"{path}__{lookup}": value})
    relation, _, rest = path.partition("__")
    holder: Any = rows.model._meta.get_field(relation).related_model if rest else rows.model
    found = holder._base_manager.filter(**{f"{rest or path}__{lookup}": value}).order_by()
    ids = list(found.values_list("pk", flat=True)[: MOST_IDS + 1])
    if len(ids) > MOST_IDS:
        return Q(**{f"{path}__{lookup}": value})
    return Q(**{f"{relation if rest else 'pk'}__in": ids}) if ids else None
