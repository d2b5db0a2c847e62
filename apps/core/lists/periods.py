"""Periods of whole days, in the zone that rows are shown in."""

from calendar import monthrange
from datetime import date, datetime, time, timedelta, tzinfo
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.core.commands.forms import date_input

FIRST_YEAR, LAST_YEAR = 1900, 2999
# By the value of `?days=`. They are counted from today, so that a saved view stays current.
RECENT = {
    "1": _("Today"),
    "7": _("Past 7 days"),
    "30": _("Past 30 days"),
    "this_month": _("This month"),
    "last_month": _("Last month"),
}


def recent_days(name: str, today: date) -> tuple[date, date]:
    if name.isdecimal():
        return today - timedelta(days=int(name) - 1), today
    within = today.replace(day=1) - timedelta(days=1) if name == "last_month" else today
    return within.replace(day=1), within.replace(day=monthrange(within.year, within.month)[1])


def bounds(first: date | None, last: date | None, zone: tzinfo) -> tuple[datetime, datetime]:
    """The start of the first day, and that of the day after the last. A missing day leaves its side open."""
    days = first or date(FIRST_YEAR, 1, 1), (last or date(LAST_YEAR, 12, 31)) + timedelta(days=1)
    return datetime.combine(days[0], time(), zone), datetime.combine(days[1], time(), zone)


def _plausible(day: date) -> None:
    if not FIRST_YEAR <= day.year <= LAST_YEAR:
        raise forms.ValidationError(_("Write a real date with the year first, such as 2025-01-31."))


class DayField(forms.DateField):
    widget = date_input()
    input_formats = ["%Y-%m-%d"]
    default_validators = [_plausible]
    default_error_messages = {"invalid": _("Write a real date with the year first, such as 2025-01-31.")}


class PeriodForm(forms.Form):
    """`?from=&to=`, both days included."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["from"] = DayField(label=pgettext_lazy("period", "From"), required=False)
        self.fields["to"] = DayField(label=pgettext_lazy("period", "To"), required=False)

    def clean(self) -> None:
        first, last = self.days()
        if first and last and first > last:
            raise forms.ValidationError(_("The first day must not be after the last."))

    def days(self) -> tuple[date | None, date | None]:
        return self.cleaned_data.get("from"), self.cleaned_data.get("to")
