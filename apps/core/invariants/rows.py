"""A few columns of a row, which cost far less than a model object. Only a row that is named becomes one."""

from collections import defaultdict, namedtuple
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, ClassVar

from django.db import models


class Slim:
    """A named tuple of `pk` and some columns. It has its model's properties, which work if their columns were read."""

    __slots__ = ()
    model: ClassVar[type[models.Model]]
    pk: int


@cache
def slim_type(model: type[models.Model], columns: str) -> Any:
    names = list(dict.fromkeys(["pk", *columns.split()]))
    properties = {
        name: member
        for base in reversed(model.__mro__)
        for name, member in vars(base).items()
        if isinstance(member, property) and name not in names
    }
    return type(model.__name__, (namedtuple("Columns", names), Slim), {**properties, "model": model, "__slots__": ()})


def whole(rows: Sequence[Any]) -> Iterable[models.Model]:
    """Model objects for up to a chunk of rows, of which any may be slim."""
    ids = defaultdict(set)
    for row in rows:
        if isinstance(row, Slim):
            ids[row.model].add(row.pk)
    found = {model: model._base_manager.in_bulk(ids[model]) for model in ids}
    return (found[row.model][row.pk] if isinstance(row, Slim) else row for row in rows)
