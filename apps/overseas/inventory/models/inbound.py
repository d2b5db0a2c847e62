from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.core.history.models import OperatorJournal
from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import NumberField, StatusField, UnitsField
from apps.overseas.inventory.models.stock import (
    IN_WAREHOUSE,
    Customer,
    CustomerSku,
    location_code,
    location_ref,
    pallet_key,
    warehouse_ref,
)
from apps.overseas.resources.codes import LabelCodeField


class InboundPlan(Versioned):
    """One customer's goods in one container."""

    class Status(models.TextChoices):
        PLANNED = "PLANNED", _("Awaiting the container")
        RECEIVING = "RECEIVING", _("Being received")
        COMPLETED = "INBOUND_COMPLETED", _("Stock posted")
        CANCELLED = "CANCELLED", _("Cancelled")

    plan_no = NumberField(_("plan no."), prefix="IN")
    warehouse_id = warehouse_ref()
    customer = models.ForeignKey(Customer, models.PROTECT, related_name="plans", verbose_name=_("customer"))
    container_no = LabelCodeField(_("container no."))
    expected_on = models.DateField(_("expected on"), null=True, blank=True)
    arrived_at = models.DateTimeField(_("container arrived at"), null=True)
    completed_at = models.DateTimeField(_("receiving finished at"), null=True)
    status = StatusField(choices=Status, default=Status.PLANNED)

    arrive = Transition([Status.PLANNED], Status.RECEIVING)
    complete = Transition([Status.RECEIVING], Status.COMPLETED)
    reopen = Transition([Status.COMPLETED], Status.RECEIVING)
    cancel = Transition([Status.PLANNED, Status.RECEIVING], Status.CANCELLED)

    # What posting a pallet has just written, for its reply.
    last_posted: "StockReceipt | None" = None

    scope = IN_WAREHOUSE

    class Meta:
        db_table = "ll_inbound_plan"
        verbose_name = _("inbound plan")
        verbose_name_plural = _("inbound plans")
        default_permissions = ("view",)
        permissions = [
            ("plan_inbound", _("Create and cancel inbound plans")),
            ("receive_goods", _("Receive containers and post their stock")),
        ]
        indexes = [models.Index(fields=["container_no"])]

    def __str__(self) -> str:
        return self.plan_no


class PlanPallet(Versioned):
    class Status(models.TextChoices):
        RECEIVING = "RECEIVING", _("Being received")
        POSTED = "POSTED", _("Stock posted")
        CLOSED = "CLOSED", _("Emptied")

    plan = models.ForeignKey(InboundPlan, models.PROTECT, related_name="pallets", verbose_name=_("inbound plan"))
    pallet = pallet_key("plan_pallets")
    # A copy of the pallet's current location.
    warehouse_location_id = location_ref(_("slot"))
    already_placed = models.BooleanField(_("was already placed"), default=False)
    status = StatusField(choices=Status, default=Status.RECEIVING)

    reopen = Transition([Status.POSTED, Status.CLOSED], Status.RECEIVING)
    post = Transition([Status.RECEIVING], Status.POSTED)
    close = Transition([Status.RECEIVING, Status.POSTED], Status.CLOSED)

    scope = InboundPlan.scope.through("plan")
    lock_rank = Rank.CHILD

    class Meta:
        db_table = "ll_inbound_plan_pallet"
        verbose_name = _("inbound pallet")
        verbose_name_plural = _("inbound pallets")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["plan", "pallet"], name="uk_plan_pallet")]

    def __str__(self) -> str:
        return str(self.pallet)


class Carton(Versioned):
    """Its plan's lock guards it. One that was not on the packing list expects nothing."""

    class Status(models.TextChoices):
        EXPECTED = "EXPECTED", _("Not scanned")
        SCANNED = "SCANNED", _("Scanned")
        POSTED = "POSTED", _("Stock posted")
        MISSING = "MISSING", _("Did not arrive")

    plan = models.ForeignKey(InboundPlan, models.PROTECT, related_name="cartons", verbose_name=_("inbound plan"))
    carton_code = LabelCodeField(_("carton code"))
    sku = models.ForeignKey(CustomerSku, models.PROTECT, related_name="+", verbose_name=_("SKU"))
    expected_qty = UnitsField(_("units expected"))
    received_qty = UnitsField(_("units received"), default=0)
    damaged_qty = UnitsField(_("of which damaged"), default=0)
    pallet = pallet_key("+", null=True)
    status = StatusField(choices=Status, default=Status.EXPECTED)

    scan = Transition([Status.EXPECTED], Status.SCANNED)
    undo = Transition([Status.SCANNED], Status.EXPECTED)
    post = Transition([Status.SCANNED], Status.POSTED)
    miss = Transition([Status.EXPECTED], Status.MISSING)
    expect = Transition([Status.MISSING], Status.EXPECTED)

    scope = InboundPlan.scope.through("plan")
    lock_rank = Rank.CHILD

    class Meta:
        db_table = "ll_inbound_carton"
        verbose_name = _("carton")
        verbose_name_plural = _("cartons")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["plan", "carton_code"], name="uk_plan_carton")]
        indexes = [models.Index(fields=["status"]), models.Index(fields=["carton_code"])]

    def __str__(self) -> str:
        return self.carton_code


class StockReceipt(OperatorJournal):
    """What was posted from one pallet, and where that pallet stood then."""

    receipt_no = NumberField(_("receipt no."), prefix="GR")
    plan = models.ForeignKey(InboundPlan, models.PROTECT, related_name="receipts", verbose_name=_("inbound plan"))
    pallet = pallet_key("+")
    location_code = location_code(_("slot when posted"))
    carton_count = UnitsField(_("cartons"))
    received_qty = UnitsField(_("units received"))
    damaged_qty = UnitsField(_("of which damaged"))

    scope = InboundPlan.scope.through("plan")

    class Meta:
        db_table = "ll_inbound_stock_receipt"
        verbose_name = _("goods receipt")
        verbose_name_plural = _("goods receipts")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return self.receipt_no
