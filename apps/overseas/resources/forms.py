from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.core.commands.forms import CommandForm, like
from apps.overseas.resources.codes import NewCodeField, ScanField
from apps.overseas.resources.models import Location, LocationType, OverseasWarehouse
from apps.overseas.resources.slot_lists import not_reserved


class SlotForm(CommandForm):
    prefill = True

    location_code = NewCodeField(label=_("Slot code"))
    zone_code = ScanField(label=_("Storage zone"))
    location_type = forms.ChoiceField(
        label=_("Type"), choices=[(LocationType.NORMAL.value, LocationType.NORMAL.label)], required=False
    )
    max_load_kg = like(Location, "max_load_kg")

    def inputs(self) -> dict[str, Any]:
        return {name: value for name, value in self.cleaned_data.items() if name != "location_type"}


class WarehouseForm(CommandForm):
    warehouse = forms.ModelChoiceField(OverseasWarehouse.objects.order_by("code"), label=_("Warehouse"))


class RangeForm(CommandForm):
    pattern = ScanField(
        label=_("Codes"),
        max_length=100,
        help_text=_("Put each range in brackets: A-[01-20]-[1-3] is A-01-1, A-01-2 and so on to A-20-3."),
    )
    zone_code = ScanField(label=_("Storage zone"), validators=[not_reserved])
    max_load_kg = like(Location, "max_load_kg")
