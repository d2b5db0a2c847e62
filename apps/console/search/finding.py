"""Finds records by what is written on a label, a receipt or a phone: exact matches, on indexed columns only."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

from django.contrib import admin
from django.db import models
from django.http import HttpRequest

from apps.console.navigation import FLOW
from apps.core.admin import RecordAdmin
from apps.core.types.fields import NumberField

MOST_ROWS = 20
IDENTIFIER = re.compile(r"(_no|phone|username|ear_tag|transaction_id|(pallet|carton|public|trace)_code)\Z")
Hits = dict[Any, list[Any]]


def _is_indexed(field: Any) -> bool:
    opts = field.model._meta
    leading = {index.fields[0] for index in (*opts.indexes, *opts.constraints) if getattr(index, "fields", None)}
    return bool(field.unique or field.db_index or field.name in leading)


@cache
def columns() -> tuple[list[Any], list[Any], list[Any]]:
    """Records' own numbers; other identifiers on the main lists; those on lists of details."""
    main = {entry for entries in FLOW.values() for entry in entries}
    own: list[Any] = []
    on_main: list[Any] = []
    on_details: list[Any] = []
    for model, page in admin.site._registry.items():
        for field in model._meta.concrete_fields if isinstance(page, RecordAdmin) else ():
            if field.name in getattr(model, "secret_fields", ()) or not isinstance(field, models.CharField):
                continue
            if isinstance(field, NumberField):
                own.append((page, field.name))
            elif IDENTIFIER.search(field.name) and _is_indexed(field):
                (on_main if model._meta.label in main else on_details).append((page, field.name))
    return own, on_main, on_details


def spellings(text: str) -> set[str]:
    """As typed, and as it may be stored: people paste spaced phone numbers, full-width digits and trace links."""
    typed = unicodedata.normalize("NFKC", text).strip()
    if link := re.search(r"/t/([\w-]+)", typed):
        typed = link[1]
    compact = re.sub(r"[\s-]", "", typed).removeprefix("+86")
    return {typed, typed.upper(), compact, compact.upper()} - {""}


def _matches(request: HttpRequest, searched: list[Any], values: set[str]) -> Iterator[tuple[Any, Any]]:
    for page, name in searched:
        lookup = {f"{name}__in": values}
        # Working out a scope costs queries of its own, and nearly every column has no match.
        if page.has_view_permission(request) and page.model._base_manager.filter(**lookup).exists():
            yield from ((page, row) for row in page.get_queryset(request).filter(**lookup)[: MOST_ROWS + 1])


def _grouped(request: HttpRequest, searched: list[Any], values: set[str]) -> Hits:
    hits: Hits = {}
    for page, row in _matches(request, searched, values):
        if row not in hits.setdefault(page, []):
            hits[page].append(row)
    return hits


def numbered(request: HttpRequest, number: str) -> Hits:
    return _grouped(request, columns()[0], {number})


def find(request: HttpRequest, text: str) -> Hits:
    """Rows by their admin page. The record that bears a number hides those that only mention it."""
    values = spellings(text)
    return next(filter(None, (_grouped(request, searched, values) for searched in columns())), {})
