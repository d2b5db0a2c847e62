import math
from decimal import Decimal
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

GCJ02 = "GCJ02"
WGS84 = "WGS84"
# The Krasovsky 1940 ellipsoid, on which GCJ02 is defined.
SEMI_MAJOR_AXIS = 6378245.0
ECCENTRICITY_SQUARED = 0.00669342162296594323


def round_degrees(degrees: Decimal | float) -> Decimal:
    return Decimal(f"{degrees:.7f}")


def from_wgs84(longitude: Decimal, latitude: Decimal) -> tuple[Decimal, Decimal]:
    """A satellite position as Chinese maps show it, a few hundred metres away. Far from China the two agree."""
    lon, lat = float(longitude), float(latitude)
    if not (72.004 <= lon <= 137.8347 and 0.8293 <= lat <= 55.8271):
        return round_degrees(longitude), round_degrees(latitude)
    x, y = lon - 105, lat - 35

    def waves(degrees: float, *terms: tuple[int, float]) -> float:
        return 2 / 3 * sum(metres * math.sin(math.pi * degrees * frequency) for metres, frequency in terms)

    both = 0.1 * x * y + waves(x, (20, 6), (20, 2))
    east = 300 + x + 2 * y + 0.1 * x**2 + 0.1 * math.sqrt(abs(x)) + both
    east += waves(x, (20, 1), (40, 1 / 3), (150, 1 / 12), (300, 1 / 30))
    north = -100 + 2 * x + 3 * y + 0.2 * y**2 + 0.2 * math.sqrt(abs(x)) + both
    north += waves(y, (20, 1), (40, 1 / 3), (160, 1 / 12), (320, 1 / 30))
    flattening = 1 - ECCENTRICITY_SQUARED * math.sin(math.radians(lat)) ** 2
    parallel = SEMI_MAJOR_AXIS / math.sqrt(flattening) * math.cos(math.radians(lat))
    meridian = SEMI_MAJOR_AXIS * (1 - ECCENTRICITY_SQUARED) / flattening**1.5
    return round_degrees(lon + math.degrees(east / parallel)), round_degrees(lat + math.degrees(north / meridian))


def _degrees(label: Any, limit: int) -> Any:
    validators = [MinValueValidator(-limit), MaxValueValidator(limit)]
    return models.DecimalField(label, max_digits=10, decimal_places=7, null=True, blank=True, validators=validators)


class MapPoint(models.Model):
    """An optional GCJ02 point. A model that has one lists `point_constraint()` in its Meta."""

    longitude = _degrees(_("longitude (GCJ02)"), 180)
    latitude = _degrees(_("latitude (GCJ02)"), 90)
    coordinate_system = models.CharField(_("coordinate system"), max_length=8, blank=True, editable=False)

    derived_fields = ("coordinate_system",)

    class Meta:
        abstract = True

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.coordinate_system = GCJ02 if self.has_point else ""
        super().save(*args, **kwargs)

    @property
    def has_point(self) -> bool:
        return self.longitude is not None


def point_constraint() -> models.CheckConstraint:
    absent = Q(longitude__isnull=True, latitude__isnull=True)
    present = Q(
        longitude__isnull=False, latitude__isnull=False, longitude__range=(-180, 180), latitude__range=(-90, 90)
    )
    return models.CheckConstraint(
        name="%(app_label)s_%(class)s_point",
        condition=absent | (present & ~Q(longitude=0, latitude=0)),
        violation_error_message=_("Enter both longitude and latitude, or neither. 0,0 is not a place."),
    )
