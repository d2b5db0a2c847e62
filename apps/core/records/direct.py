"""One-table statements for hot paths. The ORM takes several times longer to build one than the database to run it."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache, lru_cache, wraps
from operator import attrgetter
from typing import Any, NamedTuple, ParamSpec, TypeVar

from django.db import connections, models
from django.db.models import QuerySet

from apps.core.records import undocumented
from apps.core.records.tracked import Tracked

M = TypeVar("M", bound=models.Model)
P = ParamSpec("P")
TAKES_AS_IT_IS: dict[type, tuple[type, ...]] = {
    int: (models.IntegerField, models.ForeignKey),
    str: (models.CharField, models.TextField),
    Decimal: (models.DecimalField,),
}
MOMENT: models.Field = models.DateTimeField()
# What stands for each argument while a prepared query is built.
MARKS: dict[type, Callable[[int], Any]] = {
    int: lambda position: 987_654_321 + position,
    datetime: lambda position: datetime(2999, 1, 1 + position, tzinfo=UTC),
}


class Subquery(NamedTuple):
    """SQL that gives at most one value."""

    sql: str
    parameters: list[Any]


def select(model: type[M], *, lock: bool = False, only: tuple[str, ...] = (), **where: Any) -> list[M]:
    """The rows with these values, in id order. A set means any of its values, and a `Subquery` its value.

    With `only`, the other columns are deferred.
    """
    condition, parameters = _condition(model, where)
    # Through another index, the database would lock in that one's order anyway, and then set up a sort.
    order = " ORDER BY id" if "id" in where else ""
    ending = " FOR UPDATE" if lock and _has_row_locks() else ""
    rows = _fetch(model, f"{_reading(model, only)[0]} WHERE {condition}{order}{ending}", parameters, only)
    return sorted(rows, key=attrgetter("id"))


def follow(row: models.Model, key: str, only: tuple[str, ...] = ()) -> None:
    """Read the row that this foreign key points to, unless `row` has it already."""
    field: Any = row._meta.get_field(key)
    if not field.is_cached(row) and (pk := getattr(row, field.attname)):
        setattr(row, key, select(field.related_model, only=only, id=pk)[0])


def prepared(*only: str) -> Callable[[Callable[P, QuerySet[M]]], Callable[P, list[M]]]:
    """For a query that `select` cannot say. Its SQL is built once, so it must be the same for all ids and moments.

    It takes only ids and moments, by position, and gives rows of one model: whole, or `only` these columns.
    """
    return lambda query: _prepared(query, only)


def _prepared(query: Any, only: tuple[str, ...]) -> Any:
    @cache
    def compiled(kinds: tuple[type, ...]) -> tuple[type[models.Model], str, list[Any], list[int | None]]:
        marks = [MARKS[kind](position) for position, kind in enumerate(kinds)]
        rows = query(*marks)
        sql, parameters = undocumented.statement(rows.values_list("id", *only) if only else rows)
        sent = list(map(_sent, marks))
        assert all(mark in parameters for mark in sent), f"{query.__name__} does not use its arguments as they are"
        return rows.model, sql, list(parameters), [sent.index(one) if one in sent else None for one in parameters]

    @wraps(query)
    def run(*arguments: Any) -> list[models.Model]:
        model, sql, parameters, positions = compiled(tuple(map(type, arguments)))
        values = [one if at is None else _sent(arguments[at]) for one, at in zip(parameters, positions, strict=True)]
        return _fetch(model, sql, values, only)

    return run


def _sent(value: int | datetime) -> Any:
    return _moment(value) if isinstance(value, datetime) else value


def _fetch(model: type[M], sql: str, parameters: list[Any], only: tuple[str, ...] = ()) -> list[M]:
    connection = connections["default"]
    _head, names, readers = _reading(model, only)
    rows = []
    for raw in undocumented.execute(sql, parameters).fetchall():
        values = dict(zip(names, raw, strict=True))
        for name, read in readers:
            if values[name] is not None:
                values[name] = read(values[name], connection)
        rows.append(undocumented.loaded(model, "default", values))
        if isinstance(rows[-1], Tracked):
            rows[-1]._stored = values
    return rows


def insert(row: models.Model) -> None:
    connection = connections["default"]
    table, columns = _inserting(type(row))
    values = {}
    for column, field, is_plain, takes in columns:
        value = row.__dict__[field.attname] if is_plain else field.pre_save(row, True)
        if value is not None or not field.null:
            values[column] = value if type(value) is takes else for_the_driver(field, value, connection)
    sql = f"INSERT INTO {table} ({', '.join(values)}) VALUES ({', '.join(['%s'] * len(values))})"
    with undocumented.doom_transaction_on_error():
        row.pk = undocumented.execute(sql, list(values.values())).lastrowid
    row._state.adding, row._state.db = False, "default"


def update(model: type[models.Model], values: Mapping[str, Any], **where: Any) -> int:
    """Returns how many rows matched."""
    connection = connections["default"]
    columns = _columns(model)
    assignments = ", ".join(f"{columns[name][0]} = %s" for name in values)
    parameters = [for_the_driver(columns[name][1], value, connection) for name, value in values.items()]
    condition, more = _condition(model, where)
    sql = f"UPDATE {undocumented.quoted(model._meta.db_table)} SET {assignments} WHERE {condition}"
    with undocumented.doom_transaction_on_error():
        return undocumented.execute(sql, parameters + more).rowcount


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
    tests: list[str] = []
    parameters: list[Any] = []
    for name, wanted in where.items():
        column, field = _columns(model)[name]
        if wanted is None:
            tests.append(f"{column} IS NULL")
        elif isinstance(wanted, Subquery):
            tests.append(f"{column} = ({wanted.sql})")
            parameters += wanted.parameters
        else:
            values = wanted if isinstance(wanted, set) else [wanted]
            tests.append(f"{column} IN ({', '.join(['%s'] * len(values)) or 'NULL'})")
            parameters += [
                value
                if isinstance(field, TAKES_AS_IT_IS.get(type(value), ()))
                else field.get_db_prep_value(value, connections["default"])
                for value in values
            ]
    return " AND ".join(tests), parameters


@cache
def _has_row_locks() -> bool:
    return connections["default"].features.has_select_for_update


@cache
def _columns(model: type[models.Model]) -> dict[str, tuple[str, Any]]:
    return {field.attname: (undocumented.quoted(field.column), field) for field in model._meta.concrete_fields}


@cache
def _reading(model: type[models.Model], only: tuple[str, ...]) -> tuple[str, list[str], list[tuple[str, Any]]]:
    columns = {name: _columns(model)[name] for name in ("id", *only)} if only else _columns(model)
    readers = [(name, read) for name, (_column, field) in columns.items() if (read := undocumented.reader(field))]
    names = ", ".join(name for name, _field in columns.values())
    return f"SELECT {names} FROM {undocumented.quoted(model._meta.db_table)}", list(columns), readers


@cache
def _inserting(model: type[models.Model]) -> tuple[str, list[tuple[str, Any, bool, type | None]]]:
    """For each column, whether its value is the row's attribute, and which type of value needs no conversion."""
    written = [
        (
            name,
            field,
            type(field).pre_save is models.Field.pre_save,
            next((kind for kind, fields in TAKES_AS_IT_IS.items() if isinstance(field, fields)), None),
        )
        for name, field in _columns(model).values()
        if not (field.primary_key or field.generated)
    ]
    return undocumented.quoted(model._meta.db_table), written
