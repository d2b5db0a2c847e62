"""China's provinces, cities and districts by six-digit code. Read once from a file; no table holds them."""

from collections import defaultdict
from functools import cache
from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from config.home import RESOURCE_DIR

PROVINCE, CITY, DISTRICT = LEVELS = ("province", "city", "district")
UNKNOWN = _("No region has this code.")


@cache
def names() -> dict[str, str]:
    lines = (RESOURCE_DIR / "fixtures/regions/regions.tsv").read_text(encoding="utf-8").splitlines()
    return dict(line.split("\t") for line in lines)


def lineage(code: str) -> list[str]:
    """The codes from the province down to `code`."""
    return list(dict.fromkeys([code[:2] + "0000", code[:4] + "00", code]))


def level(code: str) -> str:
    return LEVELS[len(lineage(code)) - 1]


@cache
def _tree() -> dict[str, list[str]]:
    below = defaultdict(list)
    for code in names():
        below[["", *lineage(code)][-2]].append(code)
    return dict(below)


def children(parent: str = "") -> list[str]:
    """Without a parent, the provinces."""
    return _tree().get(parent, [])


def region_name(code: str) -> str:
    """A code that was abolished after it was stored is shown as it is."""
    return names().get(code, code)


def full_name(code: str) -> str:
    # A municipality is its own city.
    return " ".join(dict.fromkeys(map(region_name, lineage(code)))) if code in names() else code


def search(text: str) -> list[str]:
    """The codes whose full name or code has every word of `text`, the widest regions first."""
    found = [code for code in names() if all(word in f"{code} {full_name(code)}" for word in text.split())]
    return sorted(found, key=lambda code: len(lineage(code)))


def validate_region(province_code: str, city_code: str, district_code: str) -> None:
    codes = [province_code, city_code, district_code]
    unknown = (
        _("“%(code)s” is not the code of a province."),
        _("“%(code)s” is not the code of a city."),
        _("“%(code)s” is not the code of a district."),
    )
    for code, expected, message in zip(codes, LEVELS, unknown, strict=True):
        if code not in names() or level(code) != expected:
            raise ValidationError(message, "unknown_region", {"code": code})
    if lineage(district_code) != codes:
        given = f"{region_name(province_code)} {region_name(city_code)}"
        values = {"district": full_name(district_code), "given": given}
        raise ValidationError(_("%(district)s is not in %(given)s."), "region_mismatch", values)


def region_code(label: Any, *, blank: bool = False) -> Any:
    six_digits = RegexValidator(r"^[0-9]{6}\Z", _("Enter the six-digit administrative division code."))
    return models.CharField(label, max_length=6, blank=blank, validators=[six_digits])


def split_codes(listed: str) -> list[str]:
    """A column that lists regions holds their codes, separated by commas."""
    return listed.split(",") if listed else []
