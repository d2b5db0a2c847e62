from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.core.records import Rank, Record, Transition, Versioned
from apps.core.types.fields import NumberField, StatusField, UnitsField
from apps.overseas.inventory.models.loads import LoadPlan
from apps.overseas.inventory.models.stock import (
    IN_WAREHOUSE,
    Customer,
    CustomerSku,
    Position,
    location_code,
    pallet_key,
    warehouse_ref,
)


class OutboundOrder(Versioned):
    class Status(models.TextChoices):
        PENDING = "PENDING", _("Awaiting allocation")
        PICKING = "PICKING", _("Being picked")
        PICKED = "PICKED", _("Ready to load")
        LOADED = "LOADED", _("Loaded")
        DISPATCHED = "DISPATCHED", _("Left the warehouse")
        CANCELLED = "CANCELLED", _("Cancelled")

    OPEN = (Status.PENDING, Status.PICKING, Status.PICKED, Status.LOADED)

    order_no = NumberField(_("outbound no."), prefix="OUT")
    warehouse_id = warehouse_ref()
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="orders", verbose_name=_("customer"))
    reference = models.CharField(_("customer's reference"), max_length=64, blank=True)
    ship_to = models.CharField(_("ship to"), max_length=255)
    load_plan = models.ForeignKey(
        LoadPlan, models.PROTECT, null=True, related_name="orders", verbose_name=LoadPlan._meta.verbose_name
    )
    # Not found by a picker, and not made up from other stock.
    short_qty = models.PositiveBigIntegerField(_("units short"), default=0)
    vehicle = models.CharField(_("vehicle or trailer"), max_length=64, blank=True)
    dispatched_at = models.DateTimeField(_("left at"), null=True)
    status = StatusField(choices=Status, default=Status.PENDING)

    start_picking = Transition([Status.PENDING, Status.PICKED, Status.LOADED], Status.PICKING)
    finish_picking = Transition([Status.PICKING], Status.PICKED)
    load = Transition([Status.PICKED], Status.LOADED)
    unload = Transition([Status.LOADED], Status.PICKED)
    dispatch = Transition([Status.LOADED], Status.DISPATCHED)
    cancel = Transition([Status.PENDING, Status.PICKING, Status.PICKED], Status.CANCELLED)

    scope = IN_WAREHOUSE

    class Meta:
        db_table = "ll_outbound_order"
        verbose_name = _("outbound order")
        verbose_name_plural = _("outbound orders")
        default_permissions = ("view",)
        permissions = [
            ("plan_outbound", _("Create and cancel outbound orders")),
            ("ship_goods", _("Allocate, pick, load and dispatch")),
        ]
        indexes = [models.Index(fields=["status"]), models.Index(fields=["reference"], name="idx_outbound_reference")]

    def __str__(self) -> str:
        return self.order_no

    @property
    def title(self) -> str:
        """With the number that its customer knows it by."""
        return f"{self.order_no} ({self.reference})" if self.reference else self.order_no


class OutboundLine(Record):
    order = models.ForeignKey(OutboundOrder, models.PROTECT, related_name="lines", verbose_name=_("outbound order"))
    sku = models.ForeignKey(CustomerSku, models.PROTECT, related_name="+", verbose_name=_("SKU"))
    ordered_qty = UnitsField(_("units ordered"))

    scope = OutboundOrder.scope.through("order")

    class Meta:
        db_table = "ll_outbound_line"
        verbose_name = _("outbound line")
        verbose_name_plural = _("outbound lines")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["order", "sku"], name="uk_outbound_sku")]

    def __str__(self) -> str:
        return f"{self.sku.code} × {self.ordered_qty}"


class PickTask(Versioned):
    """Units of one position that an order takes. Its order's lock guards it."""

    class Status(models.TextChoices):
        PENDING = "PENDING", _("To be picked")
        PICKED = "PICKED", _("Goods picked")
        DISPATCHED = "DISPATCHED", _("Left the warehouse")
        CANCELLED = "CANCELLED", _("Cancelled")

    order = models.ForeignKey(OutboundOrder, models.PROTECT, related_name="tasks", verbose_name=_("outbound order"))
    position = models.ForeignKey(Position, models.PROTECT, related_name="tasks", verbose_name=_("stock position"))
    pallet = pallet_key("+")
    sku = models.ForeignKey(CustomerSku, models.PROTECT, related_name="+", verbose_name=_("SKU"))
    quantity = UnitsField(_("units to pick"))
    picked_qty = UnitsField(_("picked"), default=0)
    short_qty = UnitsField(_("not found"), default=0)
    picked_from = location_code(_("slot when picked"))
    status = StatusField(choices=Status, default=Status.PENDING)

    finish = Transition([Status.PENDING], Status.PICKED)
    reopen = Transition([Status.PENDING, Status.PICKED], Status.PENDING)
    dispatch = Transition([Status.PICKED], Status.DISPATCHED)
    cancel = Transition([Status.PENDING, Status.PICKED], Status.CANCELLED)

    scope = OutboundOrder.scope.through("order")
    lock_rank = Rank.CHILD

    class Meta:
        db_table = "ll_outbound_pick"
        verbose_name = _("pick task")
        verbose_name_plural = _("pick tasks")
        default_permissions = ("view",)
        indexes = [models.Index(fields=["status"])]

    def __str__(self) -> str:
        return f"{self.pallet} · {self.sku.code}"

    @property
    def location_code(self) -> str:
        """Where to go, and afterwards where the picker was: the pallet may have moved on."""
        return self.pallet.warehouse_location_code if self.status == self.Status.PENDING else self.picked_from

    @property
    def open_qty(self) -> int:
        return self.quantity - self.picked_qty - self.short_qty
