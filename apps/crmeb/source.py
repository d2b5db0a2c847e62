"""A CRMEB database, read as of one moment on a connection that cannot write."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import environ
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.utils import ConnectionHandler
from django.utils.translation import gettext as _

from apps.core import errors
from apps.core.records.bulk import CHUNK

Row = dict[str, Any]
ENGINES = ("django.db.backends.mysql", "django.db.backends.sqlite3")


class Source:
    """Tables are named without their prefix. Columns vary by version, so rows hold whichever there are."""

    def __init__(self, connection: BaseDatabaseWrapper, prefix: str) -> None:
        self._connection = connection
        self.prefix = prefix
        self._whole: dict[str, dict[Any, Row]] = {}

    @cached_property
    def tables(self) -> set[str]:
        names = self._connection.introspection.table_names()
        return {name.removeprefix(self.prefix) for name in names if name.startswith(self.prefix)}

    def require(self, table: str, columns: Collection[str]) -> None:
        if table not in self.tables:
            message = _("The source has no table %(table)s. Check the database and --prefix.")
            raise errors.invalid(message % {"table": self.prefix + table})
        with self._connection.cursor() as cursor:
            cursor.execute(f"SELECT * FROM {self._quote(self.prefix + table)} LIMIT 0")
            missing = sorted(set(columns) - {column[0] for column in cursor.description})
        if missing:
            message = _("The table %(table)s lacks these columns: %(columns)s.")
            raise errors.invalid(message % {"table": self.prefix + table, "columns": ", ".join(missing)})

    def count(self, table: str) -> int:
        return self._select(table, what="COUNT(*) AS n")[0]["n"]

    def chunks(self, table: str, key: str) -> Iterator[list[Row]]:
        """Every row, in the order of a column that need not be unique."""
        column, last = self._quote(key), -1
        while page := self._select(table, f"WHERE {column} > %s ORDER BY {column} LIMIT {CHUNK}", [last], column):
            yield self._select(
                table, f"WHERE {column} > %s AND {column} <= %s ORDER BY {column}", [last, page[-1][key]]
            )
            last = page[-1][key]

    def grouped(self, table: str, column: str, values: Collection[Any]) -> dict[Any, list[Row]]:
        """The rows that point to each of `values`. A table that this version lacks has none."""
        groups = defaultdict(list)
        if values and table in self.tables:
            marks = ", ".join(["%s"] * len(values))
            for row in self._select(table, f"WHERE {self._quote(column)} IN ({marks})", list(values)):
                groups[row[column]].append(row)
        return groups

    def rows_by(self, table: str, key: str) -> dict[Any, Row]:
        """The whole of a small table."""
        if table not in self._whole:
            self._whole[table] = {row[key]: row for row in self._select(table)}
        return self._whole[table]

    def _select(self, table: str, clauses: str = "", parameters: Any = (), what: str = "*") -> list[Row]:
        with self._connection.cursor() as cursor:
            cursor.execute(f"SELECT {what} FROM {self._quote(self.prefix + table)} {clauses}", parameters)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, values, strict=True)) for values in cursor.fetchall()]

    def _quote(self, name: str) -> str:
        return self._connection.ops.quote_name(name)


@contextmanager
def open_source(url: str, prefix: str) -> Iterator[Source]:
    config = environ.Env.db_url_config(url) if url.startswith(("mysql://", "sqlite://")) else {}
    if config.get("ENGINE") not in ENGINES:
        raise errors.invalid(_("Give the source as mysql://user:password@host/database."))
    is_mysql = config["ENGINE"] == ENGINES[0]
    if is_mysql:
        config["OPTIONS"] = {"charset": "utf8mb4", "isolation_level": "repeatable read", **config.get("OPTIONS", {})}
    else:
        config["NAME"] = f"{Path(config['NAME']).absolute().as_uri()}?mode=ro"
    connection = ConnectionHandler({"default": {}, "crmeb": config})["crmeb"]
    # CRMEB runs on MySQL 5.7, which Django refuses to keep its own tables in.
    connection.features.minimum_database_version = None
    try:
        with connection.cursor() as cursor:
            cursor.execute("START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT" if is_mysql else "BEGIN")
        yield Source(connection, prefix)
    finally:
        connection.close()
