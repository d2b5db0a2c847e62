from decimal import Decimal

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.catalog.models import Sku, StockFlow
from apps.core.records import Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import KeyField, NumberField, StatusField, UnitsField
from apps.core.types.quantities import NOTHING, QuantityField, unit_field
from apps.farm.adoption.models import AdoptionOrder
from apps.farm.harvest import rules
from apps.farm.harvest.models.output import OutputBatch
from apps.farm.land.models import LandOrder
from apps.farm.production.models import ProductionBatch
from apps.farm.rights.models import Right
from apps.fulfillment.models import Fulfillment
from apps.orders.models import BusinessType
from apps.places.models import Farm, Zone

# The foreign key to a right, by its business type.
RIGHT_KEYS: dict[str, str] = {BusinessType.LAND: "land_order", BusinessType.ADOPTION: "adoption_order"}


def right_columns(right: Right) -> dict[str, int | None]:
    return {f"{key}_id": right.pk if kind == right.business_type else None for kind, key in RIGHT_KEYS.items()}


class ForRight(Versioned):
    land_order = models.ForeignKey(
        LandOrder, models.PROTECT, null=True, related_name="%(class)ss", verbose_name=_("land order")
    )
    adoption_order = models.ForeignKey(
        AdoptionOrder, models.PROTECT, null=True, related_name="%(class)ss", verbose_name=_("adoption order")
    )

    class Meta:
        abstract = True

    @property
    def right(self) -> Right | None:
        return self.land_order or self.adoption_order

    def right_row(self) -> models.QuerySet:
        """To lock the right without reading it first."""
        model = LandOrder if self.land_order_id else AdoptionOrder
        return model.objects.filter(pk=self.land_order_id or self.adoption_order_id)


class OutputAllocation(ForRight):
    """Output given to a right, or to the shop as surplus. Its quantities are in the batch's unit."""

    class Status(models.TextChoices):
        ALLOCATED = "allocated", pgettext_lazy("output", "Allocated")
        SHIPPED = "shipped", pgettext_lazy("output", "Left the warehouse")
        CANCELLED = "cancelled", _("Cancelled")
        RETURNED = "returned", _("Came back")

    class Target(models.TextChoices):
        LAND = BusinessType.LAND.value, BusinessType.LAND.label
        ADOPTION = BusinessType.ADOPTION.value, BusinessType.ADOPTION.label
        SHOP = "shop_sku", _("Surplus for the shop")

    allocation_no = NumberField(_("allocation no."), prefix="OA")
    output_batch = models.ForeignKey(
        OutputBatch, models.PROTECT, related_name="allocations", verbose_name=_("output batch")
    )
    business_type = models.CharField(_("business"), max_length=32, choices=Target)
    business_id = models.BigIntegerField(_("source id"))
    allocation_sequence = models.PositiveIntegerField(_("delivery round"))
    # The first one. A buyer may split goods off into further fulfillments.
    fulfillment = models.ForeignKey(
        Fulfillment, models.PROTECT, null=True, related_name="output_allocations", verbose_name=_("fulfillment")
    )
    unit_code = unit_field()
    allocated_qty = QuantityField(_("quantity allocated"))
    shipped_qty = QuantityField(_("sent out"), default=NOTHING)
    received_qty = QuantityField(_("signed for"), default=NOTHING)
    returned_qty = QuantityField(_("came back or lost"), default=NOTHING)
    cancelled_qty = QuantityField(_("no longer to be sent"), default=NOTHING)
    # What `allocated_qty` is worth in the right's own unit.
    entitlement_qty = QuantityField(_("entitlement used"), default=NOTHING)
    entitlement_unit = unit_field(_("unit of delivery"), blank=True)
    sku = models.ForeignKey(Sku, models.PROTECT, null=True, related_name="output_allocations", verbose_name=_("SKU"))
    sku_units = UnitsField(_("units put on sale"), null=True)
    stock_flow = models.OneToOneField(
        StockFlow, models.PROTECT, null=True, related_name="output_allocation", verbose_name=_("SKU stock flow")
    )
    idempotency_key = KeyField(_("result key"), max_length=128, unique=True)
    status = StatusField(choices=Status, default=Status.ALLOCATED)

    ship = Transition([Status.ALLOCATED], Status.SHIPPED)
    cancel = Transition([Status.ALLOCATED], Status.CANCELLED)
    take_back = Transition([Status.ALLOCATED, Status.SHIPPED], Status.RETURNED)

    scope = OutputBatch.scope.through("output_batch")
    lock_rank = Rank.CHILD
    frozen_fields = ("output_batch_id", "business_type", "business_id", "allocated_qty", "entitlement_qty")

    class Meta:
        db_table = "eb_farm_output_allocation"
        verbose_name = _("output allocation")
        verbose_name_plural = _("output allocations")
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(
                fields=["business_type", "business_id", "allocation_sequence"], name="uk_output_allocation"
            ),
            models.CheckConstraint(name="output_allocation_positive", condition=Q(allocated_qty__gt=0)),
        ]
        indexes = [models.Index(fields=["status", "output_batch", "id"], name="idx_output_unshipped")]

    def __str__(self) -> str:
        return self.allocation_no

    @property
    def waiting_qty(self) -> Decimal:
        return self.allocated_qty - self.shipped_qty - self.cancelled_qty

    @property
    def standing_qty(self) -> Decimal:
        """What has reached its receiver, or still will."""
        return self.allocated_qty - self.cancelled_qty - self.returned_qty

    def worth(self, quantity: Decimal) -> Decimal:
        return rules.part_of(self.entitlement_qty, quantity, self.allocated_qty)


class Shortfall(ForRight):
    """A right that will not get what it was promised, or has waited past its tolerance. The right's lock guards it."""

    class Kind(models.TextChoices):
        SHORT = "shortfall", _("No more output will come")
        LATE = "delay", _("Later than tolerated")

    class Status(models.TextChoices):
        OPEN = "unresolved", pgettext_lazy("shortfall", "Open")
        SETTLED = "settled", pgettext_lazy("shortfall", "Settled")

    shortfall_no = NumberField(_("shortfall no."), prefix="SH")
    kind = models.CharField(_("type"), max_length=16, choices=Kind)
    farm = models.ForeignKey(Farm, models.PROTECT, db_constraint=False, related_name="+", verbose_name=_("farm"))
    zone = models.ForeignKey(
        Zone, models.PROTECT, db_constraint=False, null=True, related_name="+", verbose_name=_("farm zone")
    )
    production_batch = models.ForeignKey(
        ProductionBatch,
        models.PROTECT,
        db_constraint=False,
        null=True,
        related_name="shortfalls",
        verbose_name=_("production batch"),
    )
    quantity = QuantityField(_("owed when found"))
    unit_code = unit_field()
    below_minimum = models.BooleanField(_("below the guaranteed minimum"))
    settled_at = models.DateTimeField(_("settled at"), null=True)
    # Null once settled: a right has one open row of each kind.
    live_key = KeyField(_("unique key"), max_length=64, null=True, unique=True)
    status = StatusField(choices=Status, default=Status.OPEN, db_index=True)

    settle = Transition([Status.OPEN], Status.SETTLED)

    scope = Scope("agriculture", farm="farm", zone="zone", production_batch="production_batch")
    secret_fields = ("live_key",)

    class Meta:
        db_table = "eb_farm_output_shortfall"
        verbose_name = _("shortfall or delay")
        verbose_name_plural = _("shortfalls and delays")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return self.shortfall_no
