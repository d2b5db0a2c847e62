"""From a raw cell to a field's value. What a spreadsheet program may have changed is refused, not guessed."""

import re
import unicodedata
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

EXACT_DIGITS = 15
MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
BECAME_DATE = re.compile(rf"\d\d?-{MONTH}(-\d+)?|{MONTH}-\d\d|(\d+年)?\d+月(\d+日)?|\d{{4}}/\d\d?/\d\d?", re.I)
BECAME_ROUNDED = re.compile(r"\d(\.\d+)?E\+\d+", re.I)
ERROR_VALUE = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!)")
YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?([ T]\d\d?:\d\d(:\d\d)?)?|(\d{4})(\d\d)(\d\d)")
TWO_READINGS = re.compile(r"(-?[1-9]\d{0,2})[.,](\d{3})")
WRITTEN_NUMBER = re.compile(
    r"(?P<whole>-?(\d+|[1-9]\d{0,2}(?P<group>[,. ])\d{3}((?P=group)\d{3})*))((?P<point>[.,])(?P<fraction>\d+))?"
)


class CodeField(forms.CharField):
    """An identifier. In a CSV file too, one that Excel turned into a date or rounded is refused."""


def clean(field: forms.Field, cell: Any) -> Any:
    if isinstance(field, forms.DateField | forms.DateTimeField) and isinstance(cell, date):
        return field.clean(cell)
    text = _text(field, cell)
    if isinstance(field, forms.DateField) and text:
        return field.clean(_date(text))
    if isinstance(field, forms.IntegerField) and isinstance(cell, str):  # Decimal fields too.
        text = unicodedata.normalize("NFKC", text)
        _require_one_reading(field, text)
        return field.clean(_number(text))
    return field.clean(cell if text and isinstance(cell, str) and isinstance(field.widget, forms.Textarea) else text)


def _require_one_reading(field: forms.Field, text: str) -> None:
    if not (found := TWO_READINGS.fullmatch(text)):
        return
    readings = {"whole": found[1] + found[2], "fraction": f"{found[1]}.{found[2]}0" if int(found[2]) else found[1]}
    accepted = [reading for reading in readings.values() if _accepts(field, reading)]
    if not accepted:
        field.clean(readings["whole"])
    if len(accepted) == 1:
        raise ValidationError(_("It could be misread. If you mean %(number)s, write that.") % {"number": accepted[0]})
    raise ValidationError(_("It could be read in two ways. Write %(whole)s or %(fraction)s.") % readings)


def _accepts(field: forms.Field, text: str) -> bool:
    try:
        field.clean(_number(text))
    except ValidationError:
        return False
    return True


def _number(text: str) -> str:
    """Without grouping, and with a decimal point."""
    found = WRITTEN_NUMBER.fullmatch(text)
    if not found or (found["point"] and found["point"] == found["group"]):
        return text
    fraction = found["fraction"] or ""
    return f"{re.sub('[,. ]', '', found['whole'])}.{fraction[:2]}{fraction[2:].rstrip('0')}".rstrip(".")


def _text(field: forms.Field, cell: Any) -> str:
    text = "" if cell is None else " ".join(str(cell).split())
    is_code = isinstance(field, CodeField)
    if isinstance(cell, date | time | timedelta) or (is_code and BECAME_DATE.fullmatch(text)):
        raise ValidationError(
            _("The spreadsheet turned this into a date. Format the column as text and type it again.")
        )
    is_number = type(cell) in (int, float)
    if (is_number and abs(cell) >= 10**EXACT_DIGITS) or (is_code and BECAME_ROUNDED.fullmatch(text)):
        raise ValidationError(_("The spreadsheet rounded this number. Format the column as text and type it again."))
    if ERROR_VALUE.fullmatch(text):
        raise ValidationError(_("This is a formula's error, not a value."))
    return f"{Decimal(f'{cell:.{EXACT_DIGITS}g}'):f}" if is_number else text


def _date(text: str) -> date:
    try:
        if found := YEAR_FIRST.fullmatch(unicodedata.normalize("NFKC", text)):
            return date(*map(int, found.group(1, 2, 3) if found[1] else found.group(6, 7, 8)))
    except ValueError:
        pass
    raise ValidationError(_("Write a real date with the year first, such as 2025-01-31."))
