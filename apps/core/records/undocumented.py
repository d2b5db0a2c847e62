"""Every call into Django's ORM that its documentation does not promise.

tests/core/test_undocumented.py says what each must do, so those tests show what a new Django has changed.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from decimal import Decimal
from functools import cache
from time import monotonic
from typing import Any, TypeVar

from django.db import connections, models, transaction
from django.db.models import QuerySet
from django.db.models.base import ModelState
from django.db.models.lookups import In

M = TypeVar("M", bound=models.Model)
TRUSTED_SECONDS = 1


def reader(field: models.Field) -> Callable[[Any, Any], Any] | None:
    """What turns the driver's value for this column into Python's, given the connection, if it needs turning."""
    setup: Any = connections["default"]
    column = field.get_col(field.model._meta.db_table)
    converters = setup.ops.get_db_converters(column) + column.get_db_converters(setup)

    def read(value: Any, connection: Any) -> Any:
        for convert in converters:
            value = convert(value, column, connection)
        return value

    return read if converters else None


@cache
def quoted(name: Any) -> str:
    return connections["default"].ops.quote_name(name)


def mysql_literals(values: Iterable[Any], connection: Any) -> list[str]:
    """The values as SQL, quoted by the driver just as it quotes a statement's parameters."""
    literal, text = connection.connection.literal, connection.connection.string_literal
    shortcuts: dict[type, Callable[[Any], str]] = {
        int: str,
        Decimal: "{:f}".format,
        str: lambda value: text(value.encode()).decode(),
    }
    return [quote(value) if (quote := shortcuts.get(type(value))) else literal(value).decode() for value in values]


def read_moments_faster(connection: Any, **signal: Any) -> None:
    """For a new connection. MySQL's driver takes a moment apart in Python, for zero dates that only others store."""
    if connection.vendor == "mysql" and connection.alias == "default":
        connection.connection.converter[connection.Database.constants.FIELD_TYPE.DATETIME] = datetime.fromisoformat


def spare_the_ping(**signal: Any) -> None:
    """For a request that starts. Django would ping its connection, though one that answered a moment ago is sound."""
    database: Any = connections["default"]
    if monotonic() < vars(database).get("trusted_until", 0):
        database.health_check_done = True


def loaded(model: type[M], db: str | None, values: Mapping[str, Any]) -> M:
    """What `Model.from_db` gives, without the constructor, which takes longer than reading the row."""
    row = model.__new__(model)
    row._state = ModelState()
    row._state.adding, row._state.db = False, db
    row.__dict__.update(values)
    return row


def construct(row: models.Model, values: Mapping[str, Any]) -> bool:
    """What `Model.__init__` does with values for fields, but faster. It sends no signal, and declines other values."""
    columns, constants, makers = _defaults(type(row))
    if not values.keys() <= columns.keys():
        return False
    given, attributes = set(map(columns.__getitem__, values)), row.__dict__
    row._state = ModelState()
    attributes.update(constants)
    for column in given.intersection(constants):
        del attributes[column]
    for column in makers.keys() - given:
        attributes[column] = makers[column]()
    for name, value in values.items():
        setattr(row, name, value)
    return True


@cache
def _defaults(model: type[models.Model]) -> tuple[dict[str, str], dict[str, Any], dict[str, Any]]:
    """Each field's column by either of its names, the defaults that never change, and what makes the others."""
    fields = [field for field in model._meta.concrete_fields if not field.generated]
    made = [field for field in fields if field.has_default() and callable(field.default)]
    return (
        {name: field.attname for field in fields for name in (field.name, field.attname)},
        {field.attname: field.get_default() for field in fields if field not in made},
        {field.attname: field.default for field in made},
    )


def execute(sql: str, parameters: list[Any]) -> Any:
    """Gives the cursor, to be read at once. A transaction reuses one, since making it is slow."""
    database: Any = connections["default"]
    made_for, cursor = vars(database).get("reused_cursor", (None, None))
    if not database.in_atomic_block or made_for != (database.connection, database.queries_logged):
        cursor = database.cursor()
        database.reused_cursor = (database.connection, database.queries_logged), cursor
    cursor.execute(sql, parameters)
    database.trusted_until = monotonic() + TRUSTED_SECONDS
    return cursor.cursor


def doom_transaction_on_error() -> AbstractContextManager[None]:
    """As the ORM's own writes do, so that nothing commits after a statement that failed."""
    return transaction.mark_for_rollback_on_error()


@contextmanager
def atomic_without_write_lock() -> Iterator[None]:
    """`atomic`, but on SQLite DEFERRED in place of the IMMEDIATE of the settings."""
    database: Any = connections["default"]
    database.ensure_connection()
    usual, database.transaction_mode = getattr(database, "transaction_mode", None), None
    try:
        with transaction.atomic():
            yield
    finally:
        database.transaction_mode = usual


def without_locking_parents() -> AbstractContextManager[None]:
    """For writing rows whose parents are sure to exist. MySQL would share-lock those, to check the foreign keys."""
    return connections["default"].constraint_checks_disabled()


def joins_other_tables(rows: QuerySet) -> bool:
    return rows.query.count_active_tables() > 1 or bool(rows.query.select_related)


def is_annotation(rows: QuerySet, name: str) -> bool:
    return name in rows.query.annotations


def is_filtered(rows: QuerySet) -> bool:
    return bool(rows.query.where)


def statement(rows: QuerySet) -> tuple[str, Any]:
    """The SQL and parameters of `rows`. Raises EmptyResultSet if no row could match."""
    return rows.query.sql_with_params()


def ordering(rows: QuerySet) -> tuple[Any, ...]:
    """What was given to `order_by`."""
    return tuple(rows.query.order_by)


def exists_statement(rows: QuerySet) -> tuple[str, Any]:
    """The SQL and parameters of `rows.exists()`. Raises EmptyResultSet if no row could match."""
    return rows.query.exists().sql_with_params()


class ManagedJoin(models.ManyToOneRel):
    def get_extra_restriction(self, alias: str, related_alias: str) -> In:  # type: ignore[override]
        model: Any = self.related_model
        return In(model._meta.pk.get_col(alias), model.objects.values("pk").query)


class ManagedJoinKey(models.ForeignKey):
    """A foreign key whose joins reach only the rows that its model's `objects` gives."""

    rel_class = ManagedJoin

    def deconstruct(self) -> Any:
        """The column is a plain foreign key."""
        name, _path, args, kwargs = super().deconstruct()
        return name, "django.db.models.ForeignKey", args, kwargs
