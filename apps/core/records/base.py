from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self

from django.db import models
from django.utils.translation import gettext_lazy as _
from django_fsm import FSMModelMixin

from apps.core import clock, errors
from apps.core.records import bulk, direct, undocumented
from apps.core.records.tracked import Tracked
from apps.core.scopes.declaration import Scope

if TYPE_CHECKING:
    from apps.core.commands.context import Context


class Rank(IntEnum):
    """The order in which a transaction takes row locks. Rows of one rank are guarded by a lock above them."""

    INFRASTRUCTURE = 0
    USER = 5
    GROUP_ORDER = 10
    ORDER = 11
    ORDER_LINE = 12
    ACTIVITY = 20
    ACTIVITY_SKU = 21
    AGGREGATE = 25
    SKU = 30
    RESOURCE = 35
    CHILD = 40
    LEDGER = 50
    POSTING = 55
    WALLET = 60


class ImmutableError(Exception):
    """Code tried to rewrite history."""


class GuardedQuerySet(models.QuerySet):
    def update(self, **kwargs: Any) -> int:
        self.model.require_mutable(kwargs)
        return super().update(**kwargs)

    def delete(self) -> tuple[int, dict[str, int]]:
        self.model.require_mutable(self.model.frozen_fields)
        return super().delete()


class Record(models.Model):
    created_at = models.DateTimeField(_("created at"), default=clock.now, editable=False)

    objects = GuardedQuerySet.as_manager()

    scope: ClassVar[Scope] = Scope()
    lock_rank: ClassVar[int] = Rank.AGGREGATE
    # Columns that never change once written. A row that has any cannot be deleted either.
    frozen_fields: ClassVar[tuple[str, ...]] = ()
    # Moments by which a buyer must act, and their copies. Maintenance moves them.
    buyer_deadlines: ClassVar[tuple[str, ...]] = ()
    # Columns that say who the buyer is. Closing the account empties them, even if they are frozen.
    personal_fields: ClassVar[tuple[str, ...]] = ()
    # Columns that stay out of the admin and the audit log.
    secret_fields: ClassVar[tuple[str, ...]] = ()
    # Columns of the specs that decide nothing. They stay out as well, so that no screen suggests an effect.
    unused_fields: ClassVar[tuple[str, ...]] = ()

    class Meta:
        abstract = True

    def __init__(self, *args: Any, **values: Any) -> None:
        if args or not undocumented.construct(self, values):
            super().__init__(*args, **values)

    def insert(self) -> Self:
        """`save` for a new row on a hot path. The rows that it points to must have their ids already."""
        direct.insert(self)
        return self

    def delete(self, *args: Any, **kwargs: Any) -> tuple[int, dict[str, int]]:
        self.require_mutable(self.frozen_fields)
        return super().delete(*args, **kwargs)

    @classmethod
    def require_mutable(cls, columns: Iterable[str]) -> None:
        # `update` takes a foreign key by either of its names.
        if frozen := {name for column in columns for name in (column, f"{column}_id")} & set(cls.frozen_fields):
            raise ImmutableError(f"{cls.__name__}.{', '.join(sorted(frozen))} cannot change")


def hidden_fields(model: type[models.Model]) -> tuple[str, ...]:
    """Those that no page, form, filter, search or audit entry shows."""
    return (*getattr(model, "secret_fields", ()), *getattr(model, "unused_fields", ()))


class Journal(Record):
    """Facts: rows are added, never updated or deleted."""

    # Some of its rows are cleaned up, so the database allows a delete.
    is_pruned: ClassVar[bool] = False

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            self.require_mutable(())
        super().save(*args, **kwargs)

    @classmethod
    def require_mutable(cls, columns: Iterable[str]) -> NoReturn:
        raise ImmutableError(f"{cls.__name__} rows cannot change")


class Versioned(Tracked, FSMModelMixin, Record):
    """A business row that changes. `store` writes only the difference, as its next version."""

    updated_at = models.DateTimeField(_("updated at"), default=clock.now, editable=False)
    version = models.PositiveIntegerField(_("version"), default=1, editable=False)

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        if not self._state.adding:
            self.require_mutable(self.changes())
        super().save(*args, **kwargs)

    def insert(self) -> Self:
        super().insert()._remember()
        return self

    def announce_edit(self, ctx: "Context") -> None:
        """Called when a form has saved this row."""

    def store(self, ctx: "Context") -> None:
        """Write what changed as the next version. Refuses if someone else wrote first."""
        read_version = self.version
        self.version, self.updated_at = read_version + 1, ctx.now
        changes = self.changes()
        self.require_mutable(changes)
        if not direct.update(type(self), changes, id=self.pk, version=read_version):
            raise errors.version_conflict()
        self._stored.update(changes)


def store_all(ctx: "Context", rows: Sequence[Versioned]) -> None:
    """`store` for many locked rows of one model. Rows without changes are left alone."""
    changed = [(row, changes) for row in rows if (changes := row.changes())]
    if not changed:
        return
    model = type(rows[0])
    columns = {"version", "updated_at"}.union(*(changes for _row, changes in changed))
    model.require_mutable(columns)
    values = {}
    for row, _changes in changed:
        row.version, row.updated_at = row._stored["version"] + 1, ctx.now
        values[row.pk] = {name: row.__dict__[name] for name in columns}
        row._stored.update(values[row.pk])
    bulk.update(model, values)
