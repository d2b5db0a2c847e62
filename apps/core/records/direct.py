"""One-table statements for hot paths. The ORM takes several times longer to build one than the database to run it."""

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any, TypeVar

from django.db import connections, models, transaction
from django.db.models.expressions import RawSQL

M = TypeVar("M", bound=models.Model)
TAKES_AS_IT_IS: dict[type, tuple[type, ...]] = {
    int: (models.IntegerField, models.ForeignKey),
    str: (models.CharField, models.TextField),
    Decimal: (models.DecimalField,),
}
MOMENT: models.Field = models.DateTimeField()


def select(model: type[M], *, lock: bool = False, **where: Any) -> list[M]:
    """The rows with these values, in id order. A set means any of its values, and RawSQL a subquery."""
    connection = connections["default"]
    head, names, converters = _reading(model)
    condition, parameters = _condition(model, where)
    ending = " FOR UPDATE" if lock and connection.features.has_select_for_update else ""
    with connection.cursor() as cursor:
        cursor.execute(f"{head} WHERE {condition} ORDER BY id{ending}", parameters)
        rows = [list(row) for row in cursor.fetchall()]
    for row in rows:
        for position, convert, column in converters:
            row[position] = convert(row[position], column, connection)
    return [model.from_db("default", names, row) for row in rows]


def insert(row: models.Model) -> None:
    connection = connections["default"]
    table, columns = _inserting(type(row))
    values = {
        column: for_the_driver(field, value, connection)
        for column, field in columns
        if (value := field.pre_save(row, True)) is not None or not field.null
    }
    sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join(['%s'] * len(values))})"
    with transaction.mark_for_rollback_on_error(), connection.cursor() as cursor:
        cursor.execute(sql, list(values.values()))
        row.pk = cursor.lastrowid
    row._state.adding, row._state.db = False, "default"


def update(model: type[models.Model], values: Mapping[str, Any], **where: Any) -> int:
    """Returns how many rows matched."""
    connection = connections["default"]
    columns = _columns(model)
    assignments = ", ".join(f"{columns[name][0]} = %s" for name in values)
    parameters = [for_the_driver(columns[name][1], value, connection) for name, value in values.items()]
    condition, more = _condition(model, where)
    with transaction.mark_for_rollback_on_error(), connection.cursor() as cursor:
        cursor.execute(f"UPDATE {_quoted(model._meta.db_table)} SET {assignments} WHERE {condition}", parameters + more)
        return cursor.rowcount


def for_the_driver(field: Any, value: Any, connection: Any) -> Any:
    if value is None or isinstance(field, TAKES_AS_IT_IS.get(type(value), ())):
        return value
    if type(value) is datetime and type(field) is models.DateTimeField:
        return _moment(value)
    return field.get_db_prep_save(value, connection)


@lru_cache(maxsize=8)
def _moment(value: datetime) -> Any:
    """A command writes the same few moments into every row."""
    return MOMENT.get_db_prep_save(value, connections["default"])


def _condition(model: type[models.Model], where: Mapping[str, Any]) -> tuple[str, list[Any]]:
    connection = connections["default"]
    tests: list[str] = []
    parameters: list[Any] = []
    for name, wanted in where.items():
        column, field = _columns(model)[name]
        if wanted is None:
            tests.append(f"{column} IS NULL")
        elif isinstance(wanted, RawSQL):
            tests.append(f"{column} = ({wanted.sql})")
            parameters += wanted.params
        else:
            values = wanted if isinstance(wanted, set) else [wanted]
            tests.append(f"{column} IN ({', '.join(['%s'] * len(values)) or 'NULL'})")
            parameters += [field.get_db_prep_value(value, connection) for value in values]
    return " AND ".join(tests), parameters


def _quoted(name: Any) -> str:
    return connections["default"].ops.quote_name(name)


@cache
def _columns(model: type[models.Model]) -> dict[str, tuple[str, Any]]:
    return {field.attname: (_quoted(field.column), field) for field in model._meta.concrete_fields}


@cache
def _reading(model: type[models.Model]) -> tuple[str, list[str], list[tuple[int, Any, Any]]]:
    connection, columns = connections["default"], _columns(model)
    converters = [
        (position, convert, column)
        for position, column in enumerate(field.get_col(model._meta.db_table) for _name, field in columns.values())
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    ]
    names = ", ".join(name for name, _field in columns.values())
    return f"SELECT {names} FROM {_quoted(model._meta.db_table)}", list(columns), converters


@cache
def _inserting(model: type[models.Model]) -> tuple[str, list[tuple[str, Any]]]:
    written = [(name, field) for name, field in _columns(model).values() if not (field.primary_key or field.generated)]
    return _quoted(model._meta.db_table), written
