from collections.abc import Collection
from functools import cache
from typing import Any, Self

from django.db import models

from apps.core.records import undocumented


class Tracked(models.Model):
    """A row that remembers what it last read or wrote. A commit is refused while a locked one differs from that."""

    _stored: dict[str, Any]

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        super().save(*args, **kwargs)
        self._remember(kwargs.get("update_fields"))

    @classmethod
    def from_db(cls, db: str | None, field_names: Collection[str], values: Collection[Any]) -> Self:
        stored = dict(zip(field_names, values, strict=True))
        row = undocumented.loaded(cls, db, stored)
        row._stored = stored
        return row

    def refresh_from_db(self, using: Any = None, fields: Any = None, from_queryset: Any = None) -> None:
        super().refresh_from_db(using, fields, from_queryset)
        self._remember(fields)

    def _remember(self, only: Collection[str] | None = None) -> None:
        attributes, every = self.__dict__, self._meta.concrete_fields
        fields = every if only is None else [f for f in every if {f.name, f.attname} & set(only)]
        loaded = {f.attname: attributes[f.attname] for f in fields if f.attname in attributes}
        self._stored = {**attributes.get("_stored", {}), **loaded}

    def changes(self) -> dict[str, Any]:
        """Columns assigned since the row was read. Replace a JSON value; an edit in place is not seen."""
        return changes_in(type(self), self.__dict__)


@cache
def _columns(model: type[models.Model]) -> frozenset[str]:
    return frozenset(field.attname for field in model._meta.concrete_fields if not field.generated)


def changes_in(model: type[models.Model], attributes: dict[str, Any]) -> dict[str, Any]:
    """Those of a row's attributes that differ from what it last read or wrote."""
    stored = attributes.get("_stored", attributes)
    # A column that was deferred, and then assigned without being read.
    changes = {name: attributes[name] for name in _columns(model).intersection(attributes.keys() - stored.keys())}
    if not stored.items() <= attributes.items():
        changes |= {name: attributes[name] for name, value in stored.items() if attributes[name] != value}
    return changes
