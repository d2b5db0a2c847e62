"""The template language: `{name}` stands for a value. There is nothing else, so a template can run nothing."""

import re
from collections.abc import Collection, Mapping
from datetime import datetime
from decimal import Decimal

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from apps.core.display import moment

PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")


def as_text(value: object) -> str:
    if isinstance(value, datetime):
        return moment(value)
    return f"{value:.2f}" if isinstance(value, Decimal) else str(value)


def fill(text: str, values: Mapping[str, str]) -> str:
    """One pass, so that braces inside a value stay as they are."""
    return PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)


def one_line(text: str) -> str:
    return " ".join(text.split())


def validate_placeholders(text: str, known: Collection[str]) -> None:
    rest = fill(text, dict.fromkeys(known, ""))
    if stray := re.search(r"\{[^{}]{0,40}\}?|\}", rest):
        raise ValidationError(_("%(text)s is not a placeholder of this message."), params={"text": stray[0]})
