"""Set-based writes. `bulk_create` and `bulk_update` spend most of their time building expressions."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from typing import Any, TypeVar

from django.db import connections, models

# Well below 1000, where MariaDB turns an IN list into a subquery and may scan, and lock, the whole table.
CHUNK = 500
T = TypeVar("T")
Row = Mapping[str, Any]
PASSED_AS_THEY_ARE = (models.CharField, models.TextField, models.IntegerField, models.DecimalField, models.ForeignKey)


def chunks(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def _adapter(field: models.Field) -> Callable[[Any], Any]:
    connection = connections["default"]
    if isinstance(field, PASSED_AS_THEY_ARE):
        return lambda value: value
    adapt = partial(field.get_db_prep_save, connection=connection)
    # Nearly every row of a command carries the same moment.
    return cache(adapt) if isinstance(field, models.DateTimeField) else adapt


def _columns(model: type[models.Model]) -> dict[str, models.Field]:
    return {f.attname: f for f in model._meta.concrete_fields if not f.primary_key and not f.generated}


def insert(model: type[models.Model], rows: Sequence[Row]) -> None:
    """Insert rows given as dicts with the same keys (`user_id`, not `user`). Other columns get their defaults."""
    if not rows:
        return
    connection = connections["default"]
    fields = _columns(model)
    given = [(name, _adapter(fields.pop(name))) for name in rows[0]]
    generated = [field for field in fields.values() if field.unique and field.has_default()]
    constant = [field for field in fields.values() if field not in generated]
    defaults = [_adapter(field)(field.get_default()) for field in constant]
    ordered = [_columns(model)[name] for name in rows[0]] + generated + constant
    names = ", ".join(connection.ops.quote_name(str(field.column)) for field in ordered)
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
            assignments, parameters = [], []
            for name in rows[ids[0]]:
                adapt, column = _adapter(fields[name]), connection.ops.quote_name(str(fields[name].column))
                values = [rows[pk][name] for pk in ids]
                if all(value == values[0] for value in values):
                    assignments.append(f"{column} = %s")
                    parameters.append(adapt(values[0]))
                else:
                    assignments.append(f"{column} = CASE id {' '.join(f'WHEN {pk:d} THEN %s' for pk in ids)} END")
                    parameters.extend(map(adapt, values))
            where = ", ".join(f"{pk:d}" for pk in ids)
            cursor.execute(
                f"UPDATE {model._meta.db_table} SET {', '.join(assignments)} WHERE id IN ({where})", parameters
            )
