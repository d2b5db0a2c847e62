"""Set-based reads and writes. `bulk_create` and `bulk_update` spend most of their time building expressions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import connections, models
from django.db.models import QuerySet

from apps.core.records import undocumented
from apps.core.records.direct import for_the_driver

# Well below 1000, where MariaDB turns an IN list into a subquery and may scan, and lock, the whole table.
CHUNK = 500
T = TypeVar("T")
Row = Mapping[str, Any]
PASSED_AS_THEY_ARE = (models.CharField, models.TextField, models.IntegerField, models.DecimalField, models.ForeignKey)


def chunks(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def pages(rows: "QuerySet[Any, T]", size: int = CHUNK) -> Iterator[list[T]]:
    """The rows in id order, a statement for each page. `iterator` would not do: MySQL's driver holds the whole result.

    `values` must include "pk", and `values_list` must start with it.
    """
    rest = rows = rows.order_by("pk")
    while page := list(rest[:size]):
        yield page
        if len(page) < size:
            return
        rest = rows.filter(pk__gt=_id_of(page[-1]))


def each(rows: "QuerySet[Any, T]") -> Iterator[T]:
    return chain.from_iterable(pages(rows))


def _id_of(row: Any) -> int:
    if isinstance(row, tuple):
        return row[0]
    return row["pk"] if isinstance(row, dict) else getattr(row, "pk", row)


def _adapter(field: models.Field, connection: Any) -> Callable[[Any], Any]:
    if isinstance(field, PASSED_AS_THEY_ARE):
        return lambda value: value
    known: dict[int, tuple[Any, Any]] = {}

    def adapt(value: Any) -> Any:
        # Many rows carry the very same moment or snapshot. Keeping the value keeps its id from being reused.
        if id(value) not in known:
            known[id(value)] = value, for_the_driver(field, value, connection)
        return known[id(value)][1]

    return adapt


@cache
def _columns(model: type[models.Model]) -> dict[str, models.Field]:
    return {f.attname: f for f in model._meta.concrete_fields if not f.primary_key and not f.generated}


def insert(model: type[models.Model], rows: Sequence[Row]) -> None:
    """Insert rows given as dicts with the same keys (`user_id`, not `user`). Other columns get their defaults."""
    if not rows:
        return
    connection = connections["default"]
    fields = dict(_columns(model))
    given = [(name, _adapter(fields.pop(name), connection)) for name in rows[0]]
    generated = [field for field in fields.values() if field.unique and field.has_default()]
    constant = [field for field in fields.values() if not (field.unique and field.has_default())]
    defaults = [_adapter(field, connection)(field.get_default()) for field in constant]
    ordered = [_columns(model)[name] for name in rows[0]] + generated + constant
    names = ", ".join(undocumented.quoted(field.column) for field in ordered)
    sql = f"INSERT INTO {model._meta.db_table} ({names}) VALUES ({', '.join(['%s'] * len(ordered))})"
    with connection.cursor() as cursor:
        for chunk in chunks(rows):
            values = [
                [adapt(row[name]) for name, adapt in given] + [field.get_default() for field in generated] + defaults
                for row in chunk
            ]
            cursor.executemany(sql, values)


def update(model: type[models.Model], rows: Mapping[int, Row]) -> None:
    """Give each id its own values for the same columns, in one statement per chunk."""
    connection = connections["default"]
    fields = _columns(model)
    with connection.cursor() as cursor:
        for ids in chunks(rows):
            assignments: list[str] = []
            parameters: list[Any] = []
            for name in rows[ids[0]]:
                adapt, groups = _adapter(fields[name], connection), defaultdict(list)
                for pk in ids:
                    groups[adapt(rows[pk][name])].append(pk)
                cases = " ".join(f"WHEN id IN ({_listed(group)}) THEN %s" for group in groups.values())
                column = undocumented.quoted(fields[name].column)
                assignments.append(f"{column} = %s" if len(groups) == 1 else f"{column} = CASE {cases} END")
                parameters.extend(groups)
            sql = f"UPDATE {model._meta.db_table} SET {', '.join(assignments)} WHERE id IN ({_listed(ids)})"
            cursor.execute(sql, parameters)


def _listed(ids: list[int]) -> str:
    return ", ".join(f"{pk:d}" for pk in ids)
