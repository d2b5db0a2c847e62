"""The columns that say who a buyer is, which models list as their `personal_fields`."""

from typing import Any

from django.apps import apps
from django.db import models


def personal_fields(model: type[models.Model]) -> tuple[str, ...]:
    return getattr(model, "personal_fields", ())


def personal_tables() -> list[Any]:
    return [model for model in apps.get_models() if personal_fields(model) and not model._meta.proxy]


def emptied(model: Any) -> dict[str, Any]:
    def nothing(column: models.Field) -> Any:
        return column.get_default() if isinstance(column, models.JSONField) else None if column.null else ""

    return {name: nothing(model._meta.get_field(name)) for name in personal_fields(model)}


def of_closed_accounts(model: Any) -> models.QuerySet:
    owner = "" if model.scope.owner == "pk" else f"{model.scope.owner}__"
    return model._base_manager.filter(**{f"{owner}closed_at__isnull": False})
