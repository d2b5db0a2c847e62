from collections.abc import Callable, Iterable
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from django.db import connection, models

from apps.core import errors
from apps.core.records import direct

M = TypeVar("M", bound=models.Model)


class LockOrderError(AssertionError):
    """Code took locks in an order that could deadlock."""


class Locks:
    """The row locks of one transaction. The order is checked on SQLite too, so any test finds a mistake."""

    def __init__(self) -> None:
        self._last: Any = None
        self._held: set[tuple[type, int]] = set()
        self._objects: WeakValueDictionary[tuple[type, int], Any] = WeakValueDictionary()

    def take(self, rows: models.QuerySet[M]) -> list[M]:
        if rows.query.count_active_tables() > 1 or rows.query.select_related:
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
        return [self._objects.setdefault(key, row) for key, row in found.items()]

    def note_inserted(self, row: models.Model) -> None:
        self._held.add((type(row), row.pk))
        self._objects[type(row), row.pk] = row

    def holds(self, row: models.Model) -> bool:
        return (type(row), row.pk) in self._held

    def take_one(self, model: type[M], pk: int | None) -> M:
        known = self._objects.get((model, pk or 0))
        rows = [known] if known else self.take_where(model, id=pk)
        if not rows:
            raise errors.not_found()
        return rows[0]
