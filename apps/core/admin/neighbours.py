"""The records that point to a record, found from the models so that no page has to list them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.apps import apps
from django.db import models
from django.http import HttpRequest

from apps.core.display import admin_for, admin_url
from apps.core.types.fields import RefField

ROWS_SHOWN = 8


@dataclass
class Table:
    title: Any
    headers: list[Any]
    # Cells and command buttons.
    rows: list[tuple[list[Any], list[Any]]]
    more_url: str = ""


def _pointers(model: type[models.Model]) -> Iterator[models.Field]:
    """A foreign key with `related_name="+"`, or a plain id without an index, stays off the page."""
    for other in apps.get_models():
        for field in () if other._meta.proxy else other._meta.concrete_fields:
            if isinstance(field, RefField):
                if field.to == model._meta.label and getattr(field, "db_index", False):
                    yield field
            elif field.related_model is model and not field.remote_field.hidden:  # type: ignore[union-attr]
                yield field


def neighbour_tables(request: HttpRequest, row: models.Model) -> list[Table]:
    tables = []
    for field in _pointers(type(row)):
        if model_admin := admin_for(request, field.model):
            rows = list(model_admin.get_queryset(request).filter(**{field.name: row.pk})[: ROWS_SHOWN + 1])
            if rows:
                table = model_admin.table(request, rows[:ROWS_SHOWN], without=field.name)
                if len(rows) > ROWS_SHOWN:
                    table.more_url = f"{admin_url(model_admin, 'changelist')}?{field.name}={row.pk}"
                tables.append(table)
    return tables
