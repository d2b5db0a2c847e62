from collections.abc import Mapping
from datetime import datetime
from fractions import Fraction
from typing import Any, Self

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from apps.core.errors import BusinessError
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import NumberField, UnitsField
from apps.core.types.quantities import convertible
from apps.farm.adoption.models.livestock import AT_LEAST_ONE, AllocationMode, Animal, Breed, BreedingBatch, Enclosure
from apps.farm.rights.models import Allocation, Plan, Right, RightRefund
from apps.farm.rights.models.rights import RIGHT_DOMAINS
from apps.orders.models import BusinessType
from apps.places.models import PlaceStatus


class AdoptionPlan(Plan):
    plan_no = NumberField(_("plan number"), prefix="AP")
    breed = models.ForeignKey(Breed, models.PROTECT, related_name="plans", verbose_name=_("breed"))
    allocation_mode = models.CharField(_("allocated as"), max_length=16, choices=AllocationMode)
    share_qty = UnitsField(_("shares"), default=1, validators=AT_LEAST_ONE, help_text=_("For each order."))

    TERMS = (*Plan.TERMS, "breed_id", "allocation_mode", "share_qty")

    class Meta(Plan.Meta):
        db_table = "eb_farm_adoption_plan"
        verbose_name = _("adoption plan")
        verbose_name_plural = _("adoption plans")

    def clean(self) -> None:
        super().clean()
        if self.allocation_mode == AllocationMode.SINGLE and self.share_qty != 1:
            raise ValidationError(_("A single animal is not divided: enter 1 share."))

    @classmethod
    def describe_offer(cls, terms: dict[str, Any]) -> str:
        mode = AllocationMode(terms["allocation_mode"])
        return str(mode.label) if mode == AllocationMode.SINGLE else f"{mode.label} × {terms['share_qty']}"

    def require_complete(self) -> None:
        if self.breed.status != PlaceStatus.ENABLED or not convertible(self.breed.unit_code, self.promised_unit):
            message = _("%(plan)s needs an enabled breed whose output is measured like its deliveries.")
            raise BusinessError("PLAN_INCOMPLETE", message % {"plan": self})


class AdoptionOrder(Right):
    right_no = NumberField(_("adoption order no."), prefix="AO", db_column="adoption_order_no")
    plan = models.ForeignKey(AdoptionPlan, models.PROTECT, related_name="rights", verbose_name=_("adoption plan"))
    breed = models.ForeignKey(Breed, models.PROTECT, related_name="+", verbose_name=_("breed"))
    allocation_mode = models.CharField(_("allocated as"), max_length=16, choices=AllocationMode)
    # It stays when the term ends, so that the last output can still be traced to its animal.
    current_allocation = models.OneToOneField(
        "AdoptionAllocation", models.PROTECT, null=True, related_name="+", verbose_name=_("adoption allocation")
    )

    business_type = BusinessType.ADOPTION
    scope = Scope(
        *RIGHT_DOMAINS,
        owner="user",
        farm="farm",
        zone="zone",
        enclosure="current_allocation__enclosure",
        asset="current_allocation__animal_asset",
    )

    class Meta(Right.Meta):
        db_table = "eb_farm_adoption_order"
        verbose_name = _("adoption order")
        verbose_name_plural = _("adoption orders")
        permissions = [
            ("allocate_adoptionorder", _("Allocate animals and shares")),
            ("refund_adoptionorder", _("Request refunds of adoption orders")),
        ]


class AdoptionAllocation(Allocation):
    allocation_no = NumberField(_("allocation no."), prefix="AA")
    right = models.ForeignKey(
        AdoptionOrder,
        models.PROTECT,
        related_name="allocations",
        db_column="adoption_order_id",
        verbose_name=_("adoption order"),
    )
    allocation_mode = models.CharField(_("allocated as"), max_length=16, choices=AllocationMode)
    animal_asset = models.ForeignKey(
        Animal, models.PROTECT, null=True, related_name="allocations", verbose_name=_("animal")
    )
    breeding_batch = models.ForeignKey(
        BreedingBatch, models.PROTECT, null=True, related_name="allocations", verbose_name=_("breeding batch")
    )
    # The asset's, so that one scope path serves both modes. It follows an animal that is moved.
    enclosure = models.ForeignKey(
        Enclosure, models.PROTECT, related_name="+", db_constraint=False, verbose_name=_("enclosure")
    )
    share_qty = UnitsField(_("shares"), null=True)
    start_at = models.DateTimeField(_("held from"), db_column="effective_from")
    end_at = models.DateTimeField(_("held until"), db_column="effective_to")

    ASSETS = ("animal_asset", "breeding_batch")
    BY_PERIOD = False
    scope = Scope("agriculture", **Enclosure.scope.through("enclosure").roots, asset="animal_asset")

    class Meta(Allocation.Meta):
        db_table = "eb_farm_adoption_allocation"
        verbose_name = _("adoption allocation")
        verbose_name_plural = _("adoption allocations")
        indexes = [models.Index(fields=["status", "lock_expires_at", "id"], name="idx_adoption_expiry")]
        constraints = [
            *Allocation.Meta.constraints,
            models.CheckConstraint(
                name="adoption_allocation_asset",
                condition=Q(allocation_mode="single", animal_asset__isnull=False, breeding_batch__isnull=True)
                | Q(allocation_mode="share", animal_asset__isnull=True, breeding_batch__isnull=False, share_qty__gt=0),
            ),
        ]

    @classmethod
    def suitable(cls, terms: Mapping[str, Any], end_at: datetime) -> QuerySet:
        enabled = dict.fromkeys(("status", "zone__status", "farm__status"), PlaceStatus.ENABLED)
        enclosures = Enclosure.objects.filter(farm=terms["farm_id"], **enabled)
        if terms["zone_id"]:
            enclosures = enclosures.filter(zone=terms["zone_id"])
        if terms["allocation_mode"] == AllocationMode.SINGLE:
            assets = Animal.objects.filter(status=Animal.Status.ON_FARM, health_status=Animal.Health.HEALTHY)
            # What it yields is still its last adopter's, until they have been served or refunded.
            owed = AdoptionOrder.objects.filter(
                status=Right.Status.TERM_ENDED, allocation_mode=AllocationMode.SINGLE, remaining_qty__gt=0
            )
            assets = assets.exclude(pk__in=owed.values("current_allocation__animal_asset"))
        else:
            assets = BreedingBatch.objects.filter(status=BreedingBatch.Status.OPEN, end_at__gte=end_at)
        return assets.filter(breed=terms["breed_id"], enclosure__in=enclosures).select_related("breed", "enclosure")

    @classmethod
    def draft(cls, terms: Mapping[str, Any], asset: Animal | BreedingBatch) -> Self:
        shared = {"allocation_mode": terms["allocation_mode"], "enclosure_id": asset.enclosure_id}
        if isinstance(asset, Animal):
            return cls(animal_asset=asset, **shared)
        return cls(breeding_batch=asset, share_qty=terms["share_qty"], **shared)

    @property
    def size(self) -> Fraction:
        return Fraction(self.share_qty or 1)

    @property
    def is_exclusive(self) -> bool:
        return self.allocation_mode == AllocationMode.SINGLE


class AdoptionRefund(RightRefund):
    right = models.ForeignKey(AdoptionOrder, models.PROTECT, related_name="refunds", verbose_name=_("adoption order"))

    scope = AdoptionOrder.scope.through("right")

    class Meta(RightRefund.Meta):
        db_table = "eb_farm_adoption_refund"
        verbose_name = _("adoption refund")
        verbose_name_plural = _("adoption refunds")
