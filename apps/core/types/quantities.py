"""Harvests and areas: three decimals and a unit. Different units meet only through a conversion."""

import math
from decimal import Decimal
from fractions import Fraction
from typing import Any

from django.core.validators import MinValueValidator
from django.db import models
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from apps.core.errors import BusinessError

THOUSANDTH = Decimal("0.001")
NOTHING = Decimal("0.000")
MAX_QUANTITY = Decimal("99999999999.999")
POSITIVE = [MinValueValidator(THOUSANDTH)]


class Unit(models.TextChoices):
    KG = "kg", pgettext_lazy("unit", "kg")
    JIN = "jin", pgettext_lazy("unit", "jin")
    GRAM = "g", pgettext_lazy("unit", "g")
    LITRE = "l", pgettext_lazy("unit", "litres")
    PIECE = "piece", pgettext_lazy("unit", "pieces")
    HEAD = "head", pgettext_lazy("unit", "head")
    BOX = "box", pgettext_lazy("unit", "boxes")
    JAR = "jar", pgettext_lazy("unit", "jars")


class AreaUnit(models.TextChoices):
    SQUARE_METRE = "m2", pgettext_lazy("unit", "m²")
    MU = "mu", pgettext_lazy("unit", "mu")


COUNTED = (Unit.PIECE, Unit.HEAD, Unit.BOX, Unit.JAR)
# Unit -> the base unit of its kind, and how many of those it is. Any other unit is a kind of its own.
SIZES: dict[str, tuple[str, Fraction]] = {
    Unit.JIN: (Unit.KG, Fraction(1, 2)),
    Unit.GRAM: (Unit.KG, Fraction(1, 1000)),
    AreaUnit.MU: (AreaUnit.SQUARE_METRE, Fraction(2000, 3)),
}


class QuantityField(models.DecimalField):
    default_validators = [MinValueValidator(NOTHING)]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **{"max_digits": 14, "decimal_places": 3, **kwargs})


def unit_field(label: Any = _("unit"), **options: Any) -> Any:  # noqa: B008
    return models.CharField(label, max_length=8, choices=Unit, **options)


def area_unit_field() -> Any:
    return models.CharField(_("unit of area"), max_length=8, choices=AreaUnit, default=AreaUnit.SQUARE_METRE)


def unit_label(unit: str) -> str:
    return str(dict(Unit.choices + AreaUnit.choices)[unit])


def show_quantity(quantity: Decimal, unit: str) -> str:
    return f"{Decimal(quantity).normalize():f} {unit_label(unit)}"


def precision(unit: str) -> int:
    """How many decimals a quantity of `unit` may have."""
    return 0 if unit in COUNTED else 3


def _size(unit: str) -> tuple[str, Fraction]:
    return SIZES.get(unit, (unit, Fraction(1)))


def convertible(source: str, target: str) -> bool:
    return _size(source)[0] == _size(target)[0]


def exactly(quantity: Decimal | Fraction, source: str, target: str) -> Fraction:
    """Unrounded, for comparing: three shares of one mu fill 2000 m², and three of 666.667 m² do not fit."""
    if not convertible(source, target):
        message = gettext("“%(source)s” cannot be converted to “%(target)s”.")
        raise BusinessError("UNIT_MISMATCH", message % {"source": unit_label(source), "target": unit_label(target)})
    return Fraction(quantity) * _size(source)[1] / _size(target)[1]


def convert(quantity: Decimal | Fraction, source: str, target: str, *, down: bool = False) -> Decimal:
    """To three decimals, rounded half up or else down."""
    thousandths = exactly(quantity, source, target) * 1000
    return Decimal(math.floor(thousandths if down else thousandths + Fraction(1, 2))).scaleb(-3)


def square_metres(area: Decimal, unit: str) -> Fraction:
    return exactly(area, unit, AreaUnit.SQUARE_METRE)


def require_quantity(quantity: Decimal, unit: str, *, allow_zero: bool = False) -> Decimal:
    """Refuse what a quantity column cannot hold, and fractions of what is counted."""
    step = Decimal(1).scaleb(-precision(unit))
    if not (quantity.is_finite() and (0 if allow_zero else step) <= quantity <= MAX_QUANTITY and not quantity % step):
        message = gettext("%(quantity)s is not a valid quantity: use a positive multiple of %(step)s.")
        values = {"quantity": quantity, "step": show_quantity(step, unit)}
        raise BusinessError("INVALID_QUANTITY", message % values, status=400)
    return quantity.quantize(THOUSANDTH)
