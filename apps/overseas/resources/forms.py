from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.core.commands.forms import CommandForm, like
from apps.core.spreadsheets.forms import PREVIEW_ROWS, PreviewedForm, spreadsheet_field
from apps.overseas.resources import slot_lists
from apps.overseas.resources.codes import NewCodeField, ScanField
from apps.overseas.resources.models import Location, LocationType
from apps.overseas.resources.slot_lists import Slot, not_reserved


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


class SlotListForm(PreviewedForm):
    def describe(self) -> dict[str, Any]:
        slots = self.read_inputs["slots"]
        new = slot_lists.new_slots(self.target, slots)
        counts = {"new": len(new), "zones": len({s.zone_code for s in new}), "old": len(slots) - len(new)}
        shown = new if len(new) <= PREVIEW_ROWS else [*new[: PREVIEW_ROWS - 2], Slot(0, "…", "…"), new[-1]]
        return {
            "summary": _("%(new)s new slots in %(zones)s zones. %(old)s exist already and stay as they are.") % counts,
            "headers": [_("Slot code"), _("Storage zone"), _("maximum load (kg)")],
            "rows": [slot[1:] for slot in shown],
        }


class RangeForm(SlotListForm):
    pattern = ScanField(
        label=_("Codes"),
        max_length=100,
        help_text=_("Put each range in brackets: A-[01-20]-[1-3] is A-01-1, A-01-2 and so on to A-20-3."),
    )
    zone_code = ScanField(label=_("Storage zone"), validators=[not_reserved])
    max_load_kg = like(Location, "max_load_kg")

    def read(self) -> dict[str, Any]:
        code = NewCodeField(validators=[not_reserved])
        zone, load = self.cleaned_data["zone_code"], self.cleaned_data["max_load_kg"]
        codes = slot_lists.expand(self.cleaned_data["pattern"])
        return {"slots": [Slot(number, code.clean(text), zone, load) for number, text in enumerate(codes, 1)]}


class ImportForm(SlotListForm):
    file = spreadsheet_field(_("Columns: location code and zone code; optionally type and max load kg."))

    def read(self) -> dict[str, Any]:
        return {"slots": slot_lists.read_slots(self.cleaned_data["file"])}
