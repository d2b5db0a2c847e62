"""Which records a page may link to. A link to one outside the reader's scope would answer 404."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.apps import apps
from django.db import models
from django.http import HttpRequest

from apps.core.records import undocumented
from apps.core.types.fields import RefField


def model_behind(field: Any) -> Any:
    """The model that a column points to, if it does."""
    if isinstance(field, RefField):
        return field.to and apps.get_model(field.to)
    return getattr(field, "related_model", None)


def _known(request: HttpRequest) -> dict[type[models.Model], dict[Any, bool]]:
    return vars(request).setdefault("linkable", defaultdict(dict))


def note_visible(request: HttpRequest, model: type[models.Model], ids: Collection[Any]) -> None:
    _known(request)[model].update(dict.fromkeys(ids, True))


def look_up(request: HttpRequest, page: Any, ids: Collection[Any]) -> None:
    """One query for a whole column, and none for someone who sees the whole table."""
    known = _known(request)[page.model] if page else {}
    if page and (wanted := set(ids) - {None, *known}):
        rows = page.get_queryset(request)
        found = (
            set(rows.filter(pk__in=wanted).values_list("pk", flat=True)) if undocumented.is_filtered(rows) else wanted
        )
        known.update({pk: pk in found for pk in wanted})


def opens(request: HttpRequest, page: Any, pk: Any) -> bool:
    look_up(request, page, [pk])
    return _known(request)[page.model].get(pk, False)
