"""Finds the records that a person may see by the exact value of a column."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from django.contrib import admin
from django.db import models
from django.http import HttpRequest

from apps.core.admin.records import RecordAdmin
from apps.core.records import hidden_fields
from apps.core.types.fields import NumberField

MOST_ROWS = 20
# Rows by their admin page.
Hits = dict[Any, list[Any]]


def text_columns() -> Iterator[tuple[RecordAdmin, models.CharField]]:
    for model, page in admin.site._registry.items():
        if isinstance(page, RecordAdmin):
            for field in model._meta.concrete_fields:
                if isinstance(field, models.CharField) and field.name not in hidden_fields(model):
                    yield page, field


@cache
def number_columns() -> list[tuple[RecordAdmin, str]]:
    """Those that hold a record's own number."""
    return [(page, field.name) for page, field in text_columns() if isinstance(field, NumberField)]


def _matches(request: HttpRequest, searched: list[Any], values: set[str]) -> Iterator[tuple[Any, Any]]:
    for page, name in searched:
        lookup = {f"{name}__in": values}
        # Working out a scope costs queries of its own, and nearly every column has no match.
        if page.has_view_permission(request) and page.model._base_manager.filter(**lookup).exists():
            yield from ((page, row) for row in page.get_queryset(request).filter(**lookup)[: MOST_ROWS + 1])


def rows_with(request: HttpRequest, searched: list[Any], values: set[str]) -> Hits:
    hits: Hits = {}
    for page, row in _matches(request, searched, values):
        if row not in hits.setdefault(page, []):
            hits[page].append(row)
    return hits


def numbered(request: HttpRequest, number: str) -> Hits:
    return rows_with(request, number_columns(), {number})
