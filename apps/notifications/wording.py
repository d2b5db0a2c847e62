"""The template language: `{name}` stands for a value. There is nothing else, so a template can run nothing."""

import re
from collections.abc import Collection, Mapping
from datetime import datetime
from decimal import Decimal

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from apps.core.display import moment

PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")
WECHAT_LINE = re.compile(r"\s*([a-z_]+[0-9]+)\s*=\s*(\S.*)")
# WeChat refuses a whole message if one value is longer than its keyword's kind allows.
WECHAT_LENGTHS = {"thing": 20, "character_string": 32, "letter": 32, "name": 10, "phrase": 5, "symbol": 5}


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


def wechat_keywords(lines: str) -> dict[str, str]:
    """Reads lines such as `thing1={goods}`."""
    keywords = {}
    for line in filter(str.strip, lines.splitlines()):
        found = WECHAT_LINE.fullmatch(line)
        if not found or found[1] in keywords:
            message = _("“%(line)s”: write each keyword once, on its own line, as keyword=text.")
            raise ValidationError(message, params={"line": line})
        keywords[found[1]] = found[2]
    return keywords


def wechat_data(keywords: Mapping[str, str], values: Mapping[str, str]) -> dict[str, dict[str, str]]:
    return {
        keyword: {"value": one_line(fill(text, values))[: WECHAT_LENGTHS.get(keyword.rstrip("0123456789"))] or "-"}
        for keyword, text in keywords.items()
    }
