from typing import Any

from django.db.models.base import ModelBase


class Renamed(ModelBase):
    """A model whose class has a new name keeps the label by which addresses, permissions and migrations know it."""

    def __new__(cls, name: str, bases: tuple[type, ...], attrs: dict[str, Any], released_as: str) -> "Renamed":
        model = super().__new__(cls, released_as, bases, attrs)
        model.__name__ = name
        return model
