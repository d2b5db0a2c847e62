"""Entering a map point in the admin, from a Chinese map or from a phone."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminDecimalFieldWidget, UnfoldAdminSelectWidget

from apps.core.types.points import GCJ02, WGS84, from_wgs84, round_degrees

# For an admin's `fields`.
POINT = ("longitude", "latitude", "entered_as")


def _degrees(label: Any, limit: int) -> forms.DecimalField:
    """Takes as many decimals as a phone gives."""
    widget = UnfoldAdminDecimalFieldWidget()
    return forms.DecimalField(label=label, min_value=-limit, max_value=limit, required=False, widget=widget)


class PointForm(forms.ModelForm):
    longitude = _degrees(_("Longitude"), 180)
    latitude = _degrees(_("Latitude"), 90)
    entered_as = forms.ChoiceField(
        label=_("Taken from"),
        choices=[(GCJ02, _("Amap or Tencent Maps (GCJ02)")), (WGS84, _("A phone's GPS or a photo (WGS84)"))],
        required=False,
        help_text=_("A WGS84 position is converted, and kept as GCJ02."),
        widget=UnfoldAdminSelectWidget,
    )

    def clean(self) -> Any:
        data = self.cleaned_data
        if None not in (point := (data.get("longitude"), data.get("latitude"))):
            entered: Any = point
            stored = from_wgs84(*entered) if data.get("entered_as") == WGS84 else map(round_degrees, entered)
            data["longitude"], data["latitude"] = stored
        return super().clean()
