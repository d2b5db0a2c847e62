"""One spelling for each phone number: `13800138000`, `0571-88881234`, or `+12135550100` for one abroad."""

import re
from typing import Any

import phonenumbers
from django import forms
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext as _
from rest_framework import serializers

from apps.core.records import bulk
from apps.core.types.text import compact

MAINLAND = 86
STORED_LENGTH, TYPED_LENGTH = 20, 64
# Not left to the library, which learns of a new prefix only after people have numbers in it.
MOBILE = re.compile(r"(?:\+86|0086|86)?(1[3-9][0-9]*)")
WITH_EXTENSION = re.compile(r"(.*[0-9]{4})(?:转|分机|-|#|,|x|ext\.?)([0-9]{1,6})", re.I)
PUNCTUATION = re.compile(r"[-‐-―−().]")


def stored(typed: str) -> str:
    """Raises a `ValidationError` that says what is wrong with it."""
    text = compact(typed) if len(typed) <= TYPED_LENGTH else ""
    bare = PUNCTUATION.sub("", text)
    if not re.fullmatch(r"\+?[0-9]+", bare) and not WITH_EXTENSION.fullmatch(text):
        raise ValidationError(_("Enter a phone number, such as 13800138000."))
    if mobile := MOBILE.fullmatch(bare):
        if len(mobile[1]) != 11:
            raise ValidationError(_("A mobile number has 11 digits. This one has %(n)s.") % {"n": len(mobile[1])})
        return mobile[1]
    if number := _landline_or_foreign(bare):
        return number
    if (parts := WITH_EXTENSION.fullmatch(text)) and (number := _landline_or_foreign(PUNCTUATION.sub("", parts[1]))):
        # Numbers abroad vary in length, so after a hyphen the extension could be read as more of the number.
        whole = f"{number}{'x' if number.startswith('+') else '-'}{parts[2]}"
        if len(whole) > STORED_LENGTH:
            raise ValidationError(_("With its extension this number is too long. Leave the extension out."))
        return whole
    if bare.startswith(("+", "00")):
        raise ValidationError(_("No such number exists under this country code. Check its digits."))
    raise ValidationError(
        _(
            "This is not a whole phone number. A mobile number has 11 digits, a landline needs its area code"
            " (0571-88881234), and a number abroad its country code (+1 213 555 0100)."
        )
    )


def _landline_or_foreign(bare: str) -> str:
    if not re.fullmatch(r"(\+|0|400|800)[0-9]+", bare):
        return ""
    try:
        number = phonenumbers.parse(bare, "CN")
    except phonenumbers.NumberParseException:
        return ""
    if not phonenumbers.is_valid_number(number):
        return ""
    if number.country_code != MAINLAND:
        return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)
    area, *rest = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL).split()
    return ("-" if area.startswith("0") else "").join((area, "".join(rest)))


def plain(text: str) -> str:
    """As it is stored, if it is a phone number. Anything else stays as it is."""
    if not text or (len(text) == 11 and text[0] == "1" and text.isascii() and text.isdigit()):
        return text
    try:
        return stored(text)
    except ValidationError:
        return text


def is_valid(text: str) -> bool:
    try:
        return bool(stored(text))
    except ValidationError:
        return False


def is_mobile(number: str) -> bool:
    """Whether a stored number is a mainland mobile's."""
    return bool(MOBILE.fullmatch(number))


def masked(typed: str) -> str:
    """The network, area or country, and the last digits. At least four are hidden, and an extension is left out."""
    if not is_valid(typed):
        return f"****{re.sub('[^0-9]', '', compact(typed))[-2:]}"
    number = stored(typed)
    if number.startswith("+"):
        head = f"+{phonenumbers.parse(number).country_code}"
    else:
        head = number[: number.index("-") + 1] if number.startswith("0") else number[:3]
    rest = re.split("[-x]", number.removeprefix(head))[0]
    return f"{head}****{rest[4:][-4:]}"


def respelled(model: Any, column: str) -> dict[int, str]:
    """For a migration: the numbers that are stored in another spelling, by the id of their row."""
    rows = model._base_manager.exclude(**{column: None}).values_list("pk", column)
    return {pk: number for pk, old in bulk.each(rows) if (number := plain(old)) != old}


def respell(model: Any, column: str) -> None:
    bulk.update(model, {pk: {column: number} for pk, number in respelled(model, column).items()})


class PhoneInput(forms.CharField):
    """A form takes back the number that it began with, valid or not, so that the rest of a row can be edited."""

    widget = forms.TelInput
    began_with = ""

    def __init__(self, **options: Any) -> None:
        # The column's length would cut a pasted number short, spaces and all.
        super().__init__(**{**options, "max_length": TYPED_LENGTH})

    def get_bound_field(self, form: forms.BaseForm, field_name: str) -> forms.BoundField:
        self.began_with = form.get_initial_for_field(self, field_name) or ""
        return super().get_bound_field(form, field_name)

    def to_python(self, value: Any) -> str:
        text = str(value or "")
        if not compact(text):
            return ""
        return plain(self.began_with) if compact(text) == compact(self.began_with) else stored(text)


class Phone(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        super().__init__(max_length=TYPED_LENGTH, **options)

    def to_internal_value(self, data: Any) -> str:
        return stored(super().to_internal_value(data))


class PhoneField(models.CharField):
    """`save` stores one spelling, and an exact filter finds it. For `store` and bulk writes, call `plain` first."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"max_length": STORED_LENGTH, **kwargs})

    def deconstruct(self) -> Any:
        # Plain text to migrations, which must see what is really stored.
        name, _path, args, kwargs = super().deconstruct()
        return name, "django.db.models.CharField", args, kwargs

    def to_python(self, value: Any) -> Any:
        text = super().to_python(value)
        return text and plain(text)

    def validate(self, value: Any, model_instance: models.Model | None) -> None:
        super().validate(value, model_instance)
        if value and value != getattr(model_instance, "_stored", {}).get(self.attname):
            stored(value)

    def pre_save(self, model_instance: models.Model, add: bool) -> Any:
        setattr(model_instance, self.attname, number := self.to_python(getattr(model_instance, self.attname)))
        return number

    def formfield(self, *args: Any, **kwargs: Any) -> Any:
        return super().formfield(**{"form_class": PhoneInput, **kwargs})
