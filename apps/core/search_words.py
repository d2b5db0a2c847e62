"""What was typed into a list's search box, and how a column may hold it."""

from collections.abc import Sized

from django.core.exceptions import ValidationError
from django.utils.text import smart_split, unescape_string_literal
from django.utils.translation import gettext as _

from apps.core import phones
from apps.core.types import barcodes, phone_numbers
from apps.core.types.text import compact, tidy, visible

SHORTEST_SPACED_BARCODE = 12
# Each word is compared with several columns of every row.
MAX_WORDS = 8


def require_few(found: Sized) -> None:
    if len(found) > MAX_WORDS:
        raise ValidationError(_("Search for at most %(limit)s words."), "too_many_words", {"limit": MAX_WORDS})


def validate_words(typed: str) -> None:
    require_few(set(typed.split()))


def words(typed: str) -> list[str]:
    """The spaces within a phone number or a barcode do not part it."""
    whole = compact(typed)
    if phone_numbers.is_valid(typed) or (len(whole) >= SHORTEST_SPACED_BARCODE and barcodes.is_gs1(whole)):
        return [whole]
    every = list(smart_split(phones.MOBILE.sub(lambda found: compact(found[0]), visible(typed))))
    # A name as pages show it, such as "Oranges / 5 kg", has its parts in several fields.
    kept = [word for word in every if word not in ("/", "·")] or every
    return list(dict.fromkeys(map(_unquoted, kept)))


def _unquoted(word: str) -> str:
    return unescape_string_literal(word) if word[0] in "\"'" and word[0] == word[-1] else word


def spellings(word: str, column: str) -> list[str]:
    found = [word, tidy(word) or word]
    if column.endswith(("phone", "username")):
        found.append(phone_numbers.plain(word))
    elif column.endswith("code"):
        found += barcodes.product_spellings(found[-1])
    return list(dict.fromkeys(found))
