"""A quantity is never shown, or asked for, without its unit."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from django import forms
from django.contrib import admin
from django.utils.translation import gettext

from apps.core.types.quantities import show_quantity, unit_label


def with_unit(model: Any, column: str, unit: str = "promised_unit") -> Callable[..., str]:
    """An admin method that shows a quantity together with its unit. `unit` may be a dotted path."""

    @admin.display(description=model._meta.get_field(column).verbose_name, ordering=column)
    def shown(self: Any, row: Any) -> str:
        return show_quantity(getattr(row, column), attrgetter(unit)(row))

    return shown


def label_with_unit(field: forms.Field, unit: str) -> None:
    field.label = gettext("%(label)s (%(unit)s)") % {"label": field.label, "unit": unit_label(unit)}
