"""How phone numbers are written. They keep only their ends for anyone without the permission to see them."""

import re
import unicodedata
from typing import Any

from django.utils.safestring import SafeString

SEE_PHONES = "accounts.see_phones"
# A mainland mobile number that stands by itself, not as part of a longer number or a hash.
MOBILE = re.compile(
    r"(?<![0-9A-Za-z])((?:\+?86[ -]?)?1[3-9][0-9])[ -]?[0-9]{4}[ -]?([0-9]{4})(?![0-9A-Za-z]|\.[0-9]{2})"
)
# Tracking numbers, barcodes and bank references can look like one.
IDENTIFIERS = ("_no", "code", "reference")


def may_see(user: Any) -> bool:
    return bool(user.has_perm(SEE_PHONES))


def mask(value: Any, name: str = "") -> Any:
    """`name` is the column or key that holds the value. One that ends in "phone" holds any kind of number."""
    if isinstance(value, dict):
        return {key: mask(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [mask(item, name) for item in value]
    if not isinstance(value, str) or name.endswith(IDENTIFIERS):
        return value
    digits = re.sub(r"[^0-9]", "", value) if name.endswith("phone") and "*" not in value else ""
    if digits:
        return f"{digits[:3]}****{digits[-4:]}" if len(digits) > 10 else f"****{digits[-2:]}"
    masked = mask_name(value) if name in ("username", "name", "email") else MOBILE.sub(r"\1****\2", value)
    return SafeString(masked) if isinstance(value, SafeString) else masked


def mask_name(name: str) -> str:
    """People also put letters right beside the number in a username."""
    return re.sub(r"(?<![0-9])((?:86)?1[3-9][0-9])[ -]?[0-9]{4}[ -]?([0-9]{4})(?![0-9])", r"\1****\2", name)


def plain(text: str) -> str:
    """A mainland mobile number as its eleven digits. Anything else stays as it is."""
    compact = re.sub(r"[\s-]", "", unicodedata.normalize("NFKC", text))
    return compact[-11:] if MOBILE.fullmatch(compact) else text


def is_miscounted(text: str) -> bool:
    """It begins like a mainland mobile number, but has too few digits or too many."""
    return bool(re.match(r"(\+86[ -]?)?1[3-9]", text)) and not MOBILE.fullmatch(plain(text))


def spellings(text: str) -> set[str]:
    """For an exact search. A buyer's number is stored as they typed it."""
    if not MOBILE.fullmatch(digits := plain(text)):
        return {text}
    grouped = [gap.join((digits[:3], digits[3:7], digits[7:])) for gap in ("", " ", "-")]
    return {text, *(country + number for country in ("", "86", "+86", "+86 ", "+86-") for number in grouped)}
