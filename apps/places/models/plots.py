from fractions import Fraction

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.attachments.addresses import image_address
from apps.core.records import Rank
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import StatusField
from apps.core.types.points import MapPoint, point_constraint
from apps.core.types.quantities import POSITIVE, QuantityField, area_unit_field, square_metres
from apps.places.models.base import Place, PlaceStatus
from apps.places.models.farms import Farm


def require_own_zone(zone: "Zone | None", farm_id: int | None) -> None:
    if zone and farm_id and zone.farm_id != farm_id:
        raise ValidationError(_("%(zone)s is a zone of another farm.") % {"zone": zone})


class Zone(MapPoint, Place):
    class Purpose(models.TextChoices):
        PLANTING = "planting", _("Growing crops")
        LIVESTOCK = "livestock", _("Keeping animals")
        MIXED = "mixed", _("Crops and animals")

    farm = models.ForeignKey(Farm, models.PROTECT, related_name="zones", verbose_name=_("farm"))
    zone_no = models.CharField(_("zone no."), max_length=32)
    name = models.CharField(_("name"), max_length=100)
    purpose = models.CharField(_("used for"), max_length=16, choices=Purpose, default=Purpose.PLANTING)
    area = QuantityField(_("total area"), null=True, blank=True, validators=POSITIVE)
    area_unit = area_unit_field()
    sketch_image = image_address(_("sketch map"), editable=False)
    status = StatusField(choices=PlaceStatus, default=PlaceStatus.ENABLED)

    scope = Scope("agriculture", farm="farm", zone="pk")

    class Meta(Place.Meta):
        db_table = "eb_farm_zone"
        verbose_name = _("farm zone")
        verbose_name_plural = _("farm zones")
        constraints = [point_constraint(), models.UniqueConstraint(fields=["farm", "zone_no"], name="uk_farm_zone")]

    def __str__(self) -> str:
        return f"{self.zone_no} {self.name}"


class Plot(MapPoint, Place):
    farm = models.ForeignKey(Farm, models.PROTECT, related_name="plots", verbose_name=_("farm"))
    zone = models.ForeignKey(Zone, models.PROTECT, related_name="plots", verbose_name=_("farm zone"))
    plot_no = models.CharField(_("plot no."), max_length=32)
    area = QuantityField(_("total area"), validators=POSITIVE)
    rentable_area = QuantityField(_("rentable area"))
    area_unit = area_unit_field()
    soil = models.CharField(_("soil"), max_length=100, blank=True)
    purpose = models.CharField(_("used for"), max_length=100, blank=True)
    location_note = models.CharField(
        _("where to find it"), max_length=255, blank=True, help_text=_("Its tenants can read this.")
    )
    sketch_image = image_address(_("sketch map"), editable=False)
    status = StatusField(choices=PlaceStatus, default=PlaceStatus.ENABLED)

    scope = Scope("agriculture", farm="farm", zone="zone", plot="pk")
    lock_rank = Rank.RESOURCE

    class Meta(Place.Meta):
        db_table = "eb_farm_plot"
        verbose_name = _("plot")
        verbose_name_plural = _("plots")
        constraints = [
            point_constraint(),
            models.UniqueConstraint(fields=["farm", "plot_no"], name="uk_farm_plot"),
            models.CheckConstraint(
                name="plot_rentable_area",
                condition=Q(rentable_area__lte=F("area")),
                violation_error_message=_("The rentable area cannot exceed the total area."),
            ),
        ]

    def __str__(self) -> str:
        return self.plot_no

    def clean(self) -> None:
        require_own_zone(self.zone if self.zone_id else None, self.farm_id)

    @property
    def capacity(self) -> Fraction:
        return square_metres(self.rentable_area, self.area_unit)
