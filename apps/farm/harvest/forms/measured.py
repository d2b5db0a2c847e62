from decimal import Decimal
from typing import Any

from django import forms

from apps.core.commands.forms import CommandForm
from apps.core.types.quantities import THOUSANDTH
from apps.farm.rights.units import label_with_unit


class Quantity(forms.DecimalField):
    def __init__(self, label: Any, least: Decimal = THOUSANDTH, **options: Any) -> None:
        super().__init__(label=label, min_value=least, max_digits=14, decimal_places=3, **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value.normalize():f}" if isinstance(value, Decimal) else value


class MeasuredForm(CommandForm):
    def name_unit(self, unit: str) -> None:
        for field in self.fields.values():
            if isinstance(field, Quantity):
                label_with_unit(field, unit)
