from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from typing import Any, Self

from django.db import models
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from apps.attachments.addresses import image_address
from apps.core.errors import BusinessError
from apps.core.records import Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import NumberField, RefField, StatusField
from apps.core.types.quantities import (
    POSITIVE,
    QuantityField,
    Unit,
    area_unit_field,
    convertible,
    show_quantity,
    square_metres,
    unit_field,
)
from apps.farm.rights.models import Allocation, Plan, Right, RightRefund
from apps.farm.rights.models.plans import days_field
from apps.farm.rights.models.rights import RIGHT_DOMAINS
from apps.orders.models import BusinessType
from apps.places.models import Place, PlaceStatus, Plot


class AllocationType(models.TextChoices):
    WHOLE = "whole", _("A whole plot")
    SHARE = "share", _("A share of a plot")


class Crop(Place):
    name = models.CharField(_("name"), max_length=50)
    variety = models.CharField(_("variety"), max_length=50, blank=True)
    cycle_days = days_field(_("days until output"))
    unit_code = unit_field(default=Unit.KG)
    image = image_address(_("picture"), editable=False)
    status = StatusField(choices=PlaceStatus, default=PlaceStatus.ENABLED)

    scope = Scope("agriculture")

    class Meta(Place.Meta):
        db_table = "eb_farm_crop"
        verbose_name = _("crop")
        verbose_name_plural = _("crops")
        constraints = [models.UniqueConstraint(fields=["name", "variety"], name="uk_crop")]

    def __str__(self) -> str:
        return f"{self.name}（{self.variety}）" if self.variety else self.name


class LandPlan(Plan):
    plan_no = NumberField(_("plan number"), prefix="LP")
    allocation_type = models.CharField(_("allocated as"), max_length=16, choices=AllocationType)
    area = QuantityField(_("area let"), validators=POSITIVE, help_text=_("A whole plot has at least this much."))
    area_unit = area_unit_field()
    crops: Any = models.ManyToManyField(Crop, through="LandPlanCrop", related_name="plans", verbose_name=_("crops"))

    TERMS = (*Plan.TERMS, "allocation_type", "area", "area_unit")

    class Meta(Plan.Meta):
        db_table = "eb_farm_land_plan"
        verbose_name = _("land plan")
        verbose_name_plural = _("land plans")

    @classmethod
    def describe_offer(cls, terms: dict[str, Any]) -> str:
        return f"{AllocationType(terms['allocation_type']).label} · {show_quantity(terms['area'], terms['area_unit'])}"

    def can_offer(self, crop: Crop) -> bool:
        return crop.status == PlaceStatus.ENABLED and convertible(crop.unit_code, self.promised_unit)

    def offered_crops(self) -> list[Crop]:
        return [crop for crop in self.crops.all() if self.can_offer(crop)]

    def require_complete(self) -> None:
        if not self.offered_crops():
            message = _("%(plan)s offers no crop. Choose its crops first.")
            raise BusinessError("PLAN_INCOMPLETE", message % {"plan": self})


class LandPlanCrop(Versioned):
    plan = models.ForeignKey(LandPlan, models.PROTECT, related_name="+", verbose_name=_("land plan"))
    crop = models.ForeignKey(Crop, models.PROTECT, related_name="+", verbose_name=_("crop"))

    scope = LandPlan.scope.through("plan")

    class Meta:
        db_table = "eb_farm_land_plan_crop"
        verbose_name = _("crop on offer")
        verbose_name_plural = _("crops on offer")
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["plan", "crop"], name="uk_land_plan_crop")]

    def __str__(self) -> str:
        return str(self.crop)


class LandOrder(Right):
    right_no = NumberField(_("land order no."), prefix="LO", db_column="land_order_no")
    plan = models.ForeignKey(LandPlan, models.PROTECT, related_name="rights", verbose_name=_("land plan"))
    crop = models.ForeignKey(Crop, models.PROTECT, related_name="+", verbose_name=_("crop"))
    # It stays when the term ends, so that the last harvest can still be traced to its plot.
    current_allocation = models.OneToOneField(
        "PlotOccupancy",
        models.PROTECT,
        null=True,
        related_name="+",
        db_column="current_occupancy_id",
        verbose_name=_("plot occupancy"),
    )
    expected_output_at = models.DateTimeField(_("harvest expected at"), null=True, db_column="expected_harvest_at")

    business_type = BusinessType.LAND
    scope = Scope(*RIGHT_DOMAINS, owner="user", farm="farm", zone="zone", plot="current_allocation__plot")

    class Meta(Right.Meta):
        db_table = "eb_farm_land_order"
        verbose_name = _("land order")
        verbose_name_plural = _("land orders")
        permissions = [
            ("allocate_landorder", _("Allocate plots")),
            ("refund_landorder", _("Request refunds of land orders")),
        ]


class PlotOccupancy(Allocation):
    allocation_no = NumberField(_("occupancy no."), prefix="OC", db_column="occupancy_no")
    right = models.ForeignKey(
        LandOrder, models.PROTECT, related_name="allocations", db_column="land_order_id", verbose_name=_("land order")
    )
    plot = models.ForeignKey(Plot, models.PROTECT, related_name="occupancies", verbose_name=_("plot"))
    planting_batch_id = RefField(_("planting batch"), to="production.ProductionBatch", null=True)
    allocation_type = models.CharField(_("allocated as"), max_length=16, choices=AllocationType)
    occupied_area = QuantityField(_("area let"))
    area_unit = area_unit_field()

    ASSETS = ("plot",)
    BY_PERIOD = True
    scope = Plot.scope.through("plot")

    class Meta(Allocation.Meta):
        db_table = "eb_farm_plot_occupancy"
        verbose_name = _("plot occupancy")
        verbose_name_plural = _("plot occupancies")
        indexes = [
            models.Index(fields=["status", "lock_expires_at", "id"], name="idx_occupancy_expiry"),
            models.Index(fields=["plot", "status", "start_at", "end_at"], name="idx_occupancy_overlap"),
        ]

    @classmethod
    def suitable(cls, terms: Mapping[str, Any], end_at: datetime) -> QuerySet:
        enabled = dict.fromkeys(("status", "zone__status", "farm__status"), PlaceStatus.ENABLED)
        plots = Plot.objects.filter(farm=terms["farm_id"], **enabled).select_related("zone")
        return plots.filter(zone=terms["zone_id"]) if terms["zone_id"] else plots

    @classmethod
    def draft(cls, terms: Mapping[str, Any], asset: Plot) -> Self:
        area, unit = Decimal(terms["area"]), terms["area_unit"]
        if terms["allocation_type"] == AllocationType.WHOLE and asset.capacity > square_metres(area, unit):
            area, unit = asset.rentable_area, asset.area_unit
        return cls(plot=asset, allocation_type=terms["allocation_type"], occupied_area=area, area_unit=unit)

    @property
    def size(self) -> Fraction:
        return square_metres(self.occupied_area, self.area_unit)

    @property
    def is_exclusive(self) -> bool:
        return self.allocation_type == AllocationType.WHOLE


class LandRefund(RightRefund):
    right = models.ForeignKey(LandOrder, models.PROTECT, related_name="refunds", verbose_name=_("land order"))

    scope = LandOrder.scope.through("right")

    class Meta(RightRefund.Meta):
        db_table = "eb_farm_land_refund"
        verbose_name = _("land refund")
        verbose_name_plural = _("land refunds")
