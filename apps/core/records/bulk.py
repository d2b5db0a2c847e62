"""Set-based reads and writes. `bulk_create` and `bulk_update` spend most of their time building expressions."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice, repeat
from operator import is_, itemgetter, sub
from typing import Any, TypeVar

from django.db import connections, models
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from apps.core.records import undocumented
from apps.core.records.direct import for_the_driver

# Well below 1000, where MariaDB turns an IN list into a subquery and may scan, and lock, the whole table.
CHUNK = 500
# In characters, and well below any server's `max_allowed_packet`.
LONGEST_STATEMENT = 500_000
# The database tries a CASE's branches in turn for every row, so a longer one is halved by id.
LONGEST_CASE = 32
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


@cache
def _columns(model: type[models.Model]) -> dict[str, models.Field]:
    return {f.attname: f for f in model._meta.concrete_fields if not f.primary_key and not f.generated}


def insert(model: type[models.Model], rows: Sequence[Row]) -> None:
    """Insert rows given as dicts with the same keys (`user_id`, not `user`). Other columns get their defaults."""
    _insert(model, rows)


def insert_for_ids(model: type[models.Model], rows: Sequence[Row], key: str) -> dict[Any, int]:
    """`insert`, which gives the new ids by `key`, a unique column of the rows."""
    connection = connections["default"]
    if getattr(connection, "mysql_is_mariadb", False):
        return dict(_insert(model, rows, f" RETURNING {undocumented.quoted(key)}, id"))
    _insert(model, rows)
    found = (model._base_manager.filter(**{f"{key}__in": among([row[key] for row in chunk])}) for chunk in chunks(rows))
    return dict(chain.from_iterable(written.values_list(key, "pk") for written in found))


def _insert(model: type[models.Model], rows: Sequence[Row], returning: str = "") -> list[Any]:
    if not rows:
        return []
    connection, fields = connections["default"], _columns(model)
    returned: list[Any] = []
    others = {name: field for name, field in fields.items() if name not in rows[0]}
    generated = [name for name, field in others.items() if field.unique and field.has_default()]
    defaults = {name: field.get_default() for name, field in others.items() if name not in generated}
    defaults = {name: value for name, value in defaults.items() if value is not None or not fields[name].null}
    names = ", ".join(undocumented.quoted(fields[name].column) for name in (*rows[0], *generated, *defaults))
    head = f"INSERT INTO {model._meta.db_table} ({names}) VALUES "
    with connection.cursor() as cursor:
        for chunk in chunks(rows):
            columns = {name: list(map(itemgetter(name), chunk)) for name in rows[0]}
            columns |= {name: [fields[name].get_default() for _row in chunk] for name in generated}
            columns |= {name: [value] * len(chunk) for name, value in defaults.items()}
            ready = zip(*(_prepared(fields[name], values, connection) for name, values in columns.items()), strict=True)
            if connection.vendor != "mysql":
                cursor.executemany(f"{head}({', '.join(['%s'] * len(columns))})", list(ready))
                continue
            texts = list(map(",".join, ready))
            for part in chunks(texts, max(1, LONGEST_STATEMENT // max(map(len, texts)))):
                cursor.execute(f"{head}({'),('.join(part)}){returning}")
                returned += cursor.fetchall() if returning else ()
    return returned


def _prepared(field: models.Field, values: list[Any], connection: Any) -> list[Any]:
    """For the driver, or on MySQL as SQL, since its driver would quote a value anew for each row that carries it."""
    if all(map(is_, values, repeat(values[0]))):
        return _ready(field, values[:1], connection) * len(values)
    if isinstance(field, PASSED_AS_THEY_ARE):
        return _ready(field, values, connection)
    # Many rows carry the very same moment or snapshot.
    distinct = dict(zip(map(id, values), values, strict=True))
    known = dict(zip(distinct, _ready(field, list(distinct.values()), connection), strict=True))
    return [known[id(value)] for value in values]


def _ready(field: models.Field, values: list[Any], connection: Any) -> list[Any]:
    values = _adapted(field, values, connection)
    return undocumented.mysql_literals(values, connection) if connection.vendor == "mysql" else values


def _adapted(field: models.Field, values: list[Any], connection: Any) -> list[Any]:
    if isinstance(field, PASSED_AS_THEY_ARE):
        return values
    return [for_the_driver(field, value, connection) for value in values]


def update(model: type[models.Model], rows: Mapping[int, Row]) -> None:
    """Give each id its own values for the same columns, in one statement per chunk."""
    connection, fields = connections["default"], _columns(model)
    for ids in chunks(sorted(rows)):
        assignments: list[str] = []
        parameters: list[Any] = []
        for name in rows[ids[0]]:
            values = [rows[pk][name] for pk in ids]
            is_shared = all(map(is_, values, repeat(values[0])))
            values = _adapted(fields[name], values[:1] if is_shared else values, connection)
            assignments.append(f"{undocumented.quoted(fields[name].column)} = {_by_id(ids, values, parameters)}")
        sql = f"UPDATE {model._meta.db_table} SET {', '.join(assignments)} WHERE id IN ({_listed(ids)})"
        undocumented.execute(sql, parameters)


def _by_id(ids: list[int], values: list[Any], parameters: list[Any]) -> str:
    """SQL that gives each of the ascending ids its value. A single one is for all. It adds to `parameters`."""
    groups = defaultdict(list)
    for pk, value in zip(ids, values, strict=False):
        groups[value].append(pk)
    if len(groups) == 1:
        parameters.append(values[0])
        return "%s"
    if all(type(value) is int for value in values) and len(set(map(sub, values, ids))) == 1:
        return f"id + {values[0] - ids[0]:d}"  # Keys to rows that were inserted in the same order.
    if len(groups) <= LONGEST_CASE:
        parameters.extend(groups)
        return f"CASE {' '.join(f'WHEN id IN ({_listed(group)}) THEN %s' for group in groups.values())} END"
    half = len(ids) // 2
    low, high = (_by_id(ids[part], values[part], parameters) for part in (slice(half), slice(half, None)))
    return f"CASE WHEN id < {ids[half]:d} THEN {low} ELSE {high} END"


def among(values: Collection[int] | Collection[str]) -> RawSQL:
    """A chunk of ids or keys for an `__in` filter. The ORM takes longer over such a list than the database does."""
    if all(type(value) is int for value in values):
        return RawSQL(", ".join(map(str, values)) or "NULL", ())
    return RawSQL(", ".join(["%s"] * len(values)), tuple(values))


def _listed(ids: list[int]) -> str:
    return ", ".join(f"{pk:d}" for pk in ids)
