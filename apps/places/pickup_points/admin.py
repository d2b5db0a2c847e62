from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminTextInputWidget

from apps.core.admin import MasterAdmin
from apps.core.display import EMPTY
from apps.places.admin import FarmForm
from apps.places.models.pickup_points import PickupPoint
from apps.places.pickers import DistrictInput
from apps.places.pickup_points import hours
from apps.places.point_form import POINT
from apps.places.regions import full_name

DAYS = {weekday: f"day_{weekday}" for weekday in hours.WEEK}


def _day(weekday: int) -> forms.CharField:
    return forms.CharField(
        label=WEEKDAYS[weekday - 1], required=False, max_length=100, widget=UnfoldAdminTextInputWidget
    )


class PickupPointForm(FarmForm):
    district_code = DistrictInput(PickupPoint._meta.get_field("district_code"), label=_("Region"))
    day_1, day_2, day_3, day_4, day_5, day_6, day_7 = map(_day, hours.WEEK)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for weekday, name in DAYS.items():
            self.initial[name] = hours.write_day(weekday, self.instance.business_hours)

    def clean(self) -> Any:
        periods = []
        for weekday, name in DAYS.items():
            try:
                periods += hours.read_day(weekday, self.cleaned_data.get(name, ""))
            except ValidationError as error:
                self.add_error(name, error)
        if not self.errors:
            self.instance.business_hours = periods
        return super().clean()


@admin.register(PickupPoint)
class PickupPointAdmin(MasterAdmin):
    list_display = ("name", "pickup_point_no", "region", "public_address", "opening_hours", "status")
    list_filter = ("status",)
    search_fields = ("name", "=pickup_point_no", "public_address")
    form = PickupPointForm
    other_details = False
    sections = (
        (_("Details"), ("pickup_point_no", "region", "public_address", "detail_address", "longitude", "latitude")),
        (_("Opening hours"), ("opening_hours", "contact_name", "contact_phone")),
    )
    fieldsets = (
        (None, {"fields": ("name", "district_code", "public_address", "detail_address", POINT)}),
        (
            _("Contact"),
            {"fields": (("contact_name", "contact_phone"),), "description": _("Buyers see these partly masked.")},
        ),
        (
            _("Opening hours"),
            {
                "fields": tuple(DAYS.values()),
                "description": _("Beijing time, such as 09:00-12:00, 14:00-18:00. Leave a closed day empty."),
            },
        ),
    )

    @admin.display(description=_("Region"), ordering="district_code")
    def region(self, point: PickupPoint) -> str:
        return full_name(point.district_code)

    @admin.display(description=_("opening hours"))
    def opening_hours(self, point: PickupPoint) -> str:
        return hours.describe(point.business_hours) or EMPTY
