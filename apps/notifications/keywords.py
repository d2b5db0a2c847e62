"""The fields of a provider's own template. One value that does not suit its field fails the whole message."""

import re
from collections.abc import Callable, Collection, Mapping

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from apps.notifications.wording import fill, one_line

WECHAT_LINE = re.compile(r"\s*([a-z_]+[0-9]+)\s*=\s*(\S.*)")
SMS_LINE = re.compile(r"\s*(\w+)\s*=\s*(\S.*)", re.ASCII)
SMS_VALUE_LENGTH = 35
CHINESE = "\u4e00-\u9fff"
DAY = r"(?:\d{4}[-/.年])?\d{1,2}[-/.月]\d{1,2}日?"
CLOCK = r"\d{1,2}:\d\d(?::\d\d)?"
# What the placeholders look like that are not free text. Those that end in `_no` are codes.
EXAMPLES = {
    "amount": "12.50",
    "quantity": "3",
    **dict.fromkeys(["answer_due_at", "deadline", "end", "maturity", "start", "until"], "2026-01-31 18:00"),
    **dict.fromkeys(["day", "expected"], "2026-01-31"),
}


def _keeping(allowed: str, length: int, otherwise: str = "") -> Callable[[str], str]:
    return lambda text: "".join(re.findall(allowed, text)).strip()[:length].strip() or otherwise


def _finding(pattern: str) -> Callable[[str], str]:
    """A figure is taken whole or not at all, since a part of one would mislead."""
    whole = re.compile(rf"[^0-9]*?({pattern})[^0-9]*", re.ASCII)
    return lambda text: found[1] if (found := whole.fullmatch(text)) else ""


def _name(text: str) -> str:
    return _keeping(f"[{CHINESE}A-Za-z]", 10 if re.search(f"[{CHINESE}]", text) else 20, "-")(text)


# By WeChat's kinds of keyword. Each gives what the kind takes of a text, or nothing.
FITS: dict[str, Callable[[str], str]] = {
    "thing": _keeping(".", 20, "-"),
    "short_thing": _keeping(".", 5, "-"),
    "character_string": _keeping("[!-~]", 32, "-"),
    "letter": _keeping("[A-Za-z]", 32),
    "symbol": _keeping(r"[^\w\s]", 5, "-"),
    "phrase": _keeping(f"[{CHINESE}]", 5, "详见消息"),
    "name": _name,
    "number": _finding(r"\d{1,20}(?:\.\d{1,10})?"),
    "amount": _finding(r"[¥￥]?\d{1,10}(?:\.\d{1,2})?元?"),
    "date": _finding(rf"{DAY}(?: {CLOCK})?(?: ?~ ?{DAY}(?: {CLOCK})?)?"),
    "time": _finding(rf"(?:{DAY}(?: {CLOCK})?|{CLOCK})(?: ?~ ?(?:{DAY}(?: {CLOCK})?|{CLOCK}))?"),
    "phone_number": _finding(r"[+\d][\d-]{4,16}"),
}


def parse(lines: str, form: re.Pattern[str] = WECHAT_LINE) -> dict[str, str]:
    """Reads lines such as `thing1={goods}`."""
    keywords = {}
    for line in filter(str.strip, lines.splitlines()):
        found = form.fullmatch(re.sub("[=＝]", "=", line, count=1))
        if not found or found[1] in keywords:
            message = _("“%(line)s”: write each keyword once, on its own line, as keyword=text.") % {"line": line}
            if not found and form is WECHAT_LINE:
                message += " " + _("WeChat's keywords end in a number, as thing1 does.")
            raise ValidationError(message)
        keywords[found[1]] = found[2]
    return keywords


def wechat_data(lines: str, values: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """A keyword that its text does not suit is left empty. See `unsuited`."""
    return {
        keyword: {"value": FITS.get(keyword.rstrip("0123456789"), str)(one_line(fill(text, values)))}
        for keyword, text in parse(lines).items()
    }


def unsuited(data: Mapping[str, Mapping[str, str]]) -> str:
    """Why WeChat would refuse these keywords, if it would."""
    names = [keyword for keyword, field in data.items() if not field["value"]]
    message = _("WeChat does not take this kind of text for %(keywords)s. Choose another placeholder or keyword.")
    return message % {"keywords": ", ".join(names)} if names else ""


def validate_wechat(lines: str, placeholders: Collection[str]) -> None:
    examples = {name: EXAMPLES.get(name, "OR1A2" if name.endswith("_no") else "示例") for name in placeholders}
    if problem := unsuited(wechat_data(lines, examples)):
        raise ValidationError(problem)


def sms_values(lines: str, values: Mapping[str, str]) -> list[list[str]]:
    """Pairs, since Tencent goes by their order, which a JSON column does not keep for a mapping."""
    return [
        [name, one_line(fill(text, values))[:SMS_VALUE_LENGTH] or "-"] for name, text in parse(lines, SMS_LINE).items()
    ]
