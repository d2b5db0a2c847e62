from collections.abc import Callable, Iterable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from django.db import connection, models

from apps.core import errors
from apps.core.records import direct, undocumented
from apps.core.records.tracked import changes_in

M = TypeVar("M", bound=models.Model)
SWEEP_EVERY = 2000


class LockOrderError(AssertionError):
    """Code took locks in an order that could deadlock."""


class UnsavedChangesError(AssertionError):
    """Code changed a locked row and did not store it, so the commit would have lost the change."""


class Locks:
    """The row locks of one transaction. The order is checked on SQLite too, so any test finds a mistake."""

    def __init__(self) -> None:
        self._last: Any = None
        self._held: set[tuple[type, int]] = set()
        self._objects: WeakValueDictionary[tuple[type, int], Any] = WeakValueDictionary()
        # Each row's attributes, which outlive it, so that a change is found even if the row was dropped.
        self._attributes: dict[tuple[type, int], dict[str, Any]] = {}
        self._sweep_at = SWEEP_EVERY

    def take(self, rows: models.QuerySet[M]) -> list[M]:
        if undocumented.joins_other_tables(rows):
            raise LockOrderError(f"a join would lock more than {rows.model.__name__}")
        return self._take(rows.model, lambda: rows.select_for_update().order_by("pk"))

    def take_where(self, model: type[M], **where: Any) -> list[M]:
        return self._take(model, lambda: direct.select(model, lock=True, **where))

    def _take(self, model: Any, read: Callable[[], Iterable[M]]) -> list[M]:
        if not connection.in_atomic_block:
            raise LockOrderError(f"{model.__name__} locked outside a transaction")
        found = {(model, row.pk): row for row in read()}
        if not self._held.issuperset(found):
            if self._last and model.lock_rank < self._last.lock_rank:
                raise LockOrderError(f"{model.__name__} locked after {self._last.__name__}")
            self._last = model
            self._held.update(found)
        if len(self._attributes) > self._sweep_at:
            self._release_dropped_rows()
        return [self._objects.get(key) or self._track(row) for key, row in found.items()]

    def _track(self, row: M) -> M:
        key = type(row), row.pk
        self._require_stored(key)
        self._objects[key], self._attributes[key] = row, vars(row)
        return row

    def _release_dropped_rows(self) -> None:
        """A settlement goes through more rows than memory should hold."""
        for key in [key for key in self._attributes if key not in self._objects]:
            self._require_stored(key)
            del self._attributes[key]
        self._sweep_at = len(self._attributes) + SWEEP_EVERY

    def _require_stored(self, key: tuple[type, int]) -> None:
        attributes = self._attributes.get(key, {})
        # Deleting a row clears its id.
        if attributes.get("id") and (changes := changes_in(key[0], attributes)):
            raise UnsavedChangesError(f"{key[0].__name__} #{key[1]}: {', '.join(changes)} changed but was not stored")

    def start_order_again(self) -> None:
        self._last = None

    def require_all_stored(self) -> None:
        for key in self._attributes:
            self._require_stored(key)

    def note_inserted(self, row: models.Model) -> None:
        self._held.add((type(row), row.pk))
        self._track(row)

    def holds(self, row: models.Model) -> bool:
        return (type(row), row.pk) in self._held

    def take_one(self, model: type[M], pk: int | None) -> M:
        known = self._objects.get((model, pk or 0))
        rows = [known] if known else self.take_where(model, id=pk)
        if not rows:
            raise errors.not_found()
        return rows[0]
