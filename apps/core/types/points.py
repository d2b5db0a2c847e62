from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

GCJ02 = "GCJ02"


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
