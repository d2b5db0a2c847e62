"""For a caller that asks every job for work many times at one moment: a query costs more to build than to run."""

from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connection
from django.db.models import QuerySet

Due = Callable[[datetime], QuerySet]
# The table that each query reads. While that is empty, the query need not be built at all.
_tables: dict[Due, str] = {}


class Probes:
    def __init__(self, now: datetime) -> None:
        self._now = now
        self._compiled: dict[Due, tuple[str, Any]] = {}

    def has_work(self, due: Due) -> bool:
        if due in self._compiled:
            return _finds(*self._compiled[due])
        if due in _tables and not _finds(f"SELECT 1 FROM {_tables[due]} LIMIT 1"):
            return False
        reads = []

        def note_read(execute: Any, sql: str, *arguments: Any) -> Any:
            reads.append(sql)
            return execute(sql, *arguments)

        with connection.execute_wrapper(note_read):
            rows = due(self._now)
        _tables[due] = connection.ops.quote_name(rows.model._meta.db_table)
        try:
            statement = rows.query.exists().sql_with_params()
        except EmptyResultSet:
            return False
        # A query that was built from what the database held may be out of date by the next turn.
        if not reads:
            self._compiled[due] = statement
        return _finds(*statement)


def _finds(sql: str, parameters: Any = None) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchone() is not None
