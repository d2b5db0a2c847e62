"""An audit entry's before and after, in words."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

from django.db import models
from django.utils.text import capfirst
from django_stubs_ext import StrOrPromise

from apps.core.display import EMPTY, show_value
from apps.core.history.models import AuditLog
from apps.core.records import hidden_fields
from apps.core.records.personal import of_closed_accounts, personal_fields
from apps.core.registry import Registry
from apps.core.types.fields import RefField


class AuditedValue(NamedTuple):
    label: StrOrPromise
    in_words: Callable[[Any], Any]


OTHER_VALUES: Registry[str, AuditedValue] = Registry("Audited values that are not columns, by name")


class Change(NamedTuple):
    label: Any
    before: Any
    after: Any


def columns_of(model: type[models.Model]) -> dict[str, models.Field]:
    """Without the hidden ones, which an older audit entry may hold."""
    hidden = hidden_fields(model)
    return {field.attname: field for field in model._meta.concrete_fields if field.name not in hidden}


def points_elsewhere(column: models.Field) -> bool:
    return column.is_relation or isinstance(column, RefField)


def erased_values(audit: AuditLog, model: type[models.Model], names: Collection[str]) -> set[str]:
    """Those of `names` that name the owner of a closed account. The entry keeps them, and no page shows them."""
    personal = {*personal_fields(model), *getattr(model, "renamed_on_closing", ())} & {*names}
    return personal if personal and of_closed_accounts(model).filter(pk=audit.target_id).exists() else set()


def changes(
    audit: AuditLog,
    model: type[models.Model],
    names: Collection[str],
    whole_phones: bool,
    pointer: Callable[[Any, Any], Any] = lambda column, pk: f"#{pk}",
) -> list[Change]:
    """Those of `names`. `pointer` words the id of another record."""
    columns, told = columns_of(model), []
    erased = erased_values(audit, model, names)
    for name in (name for name in names if name not in erased):
        pair = audit.before_snapshot.get(name), audit.after_snapshot.get(name)
        if column := columns.get(name):
            label = column.verbose_name
            if points_elsewhere(column):
                before, after = (pointer(column, pk) if pk else EMPTY for pk in pair)
            else:
                before, after = (show_value(column, value, whole_phones) for value in pair)
        elif name in OTHER_VALUES:
            label, word = OTHER_VALUES[name]
            before, after = (EMPTY if value in (None, []) else word(value) for value in pair)
        else:
            continue
        if (before, after) != (EMPTY, EMPTY):
            told.append(Change(capfirst(label), before, after))
    return told
