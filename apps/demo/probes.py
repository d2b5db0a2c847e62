"""For a caller that asks every job for work again and again: a query costs more to build than to run."""

from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.core.exceptions import EmptyResultSet
from django.db import connection

from apps.core.background.jobs import Due
from apps.core.records import undocumented

# A query that stayed the same over so many days does not depend on the time.
TIMELESS_AFTER = timedelta(days=3)
# The table that each query reads. While that is empty, the query need not be built at all.
_tables: dict[Due, str] = {}


class Built(NamedTuple):
    statement: tuple[str, Any]
    # The first and the last moment for which the query came out like this.
    first: datetime
    last: datetime


class Probes:
    def __init__(self) -> None:
        self._built: dict[Due, Built] = {}

    def has_work(self, due: Due, now: datetime) -> bool:
        built = self._built.get(due)
        if built and (built.last == now or built.last - built.first > TIMELESS_AFTER):
            return _finds(*built.statement)
        if due in _tables and not _finds(f"SELECT 1 FROM {_tables[due]} LIMIT 1"):
            return False
        reads = []

        def note_read(execute: Any, sql: str, *arguments: Any) -> Any:
            reads.append(sql)
            return execute(sql, *arguments)

        with connection.execute_wrapper(note_read):
            rows = due(now)
        _tables[due] = undocumented.quoted(rows.model._meta.db_table)
        try:
            statement = undocumented.exists_statement(rows)
        except EmptyResultSet:
            return False
        # A query that was built from what the database held may be out of date by the next turn.
        if not reads:
            self._built[due] = Built(statement, built.first if built and built.statement == statement else now, now)
        return _finds(*statement)


def _finds(sql: str, parameters: Any = None) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return cursor.fetchone() is not None
