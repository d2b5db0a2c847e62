from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant, User
from apps.catalog.models import Product, Sku, goods_name
from apps.cloud.supply.pools import Pool, SupplyPool
from apps.core.records import Journal, Rank, Step, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import KeyField, MoneyField, NumberField, RefField, SnapshotField, StatusField, UnitsField
from apps.places.models import Warehouse, WarehouseLocation


class Party(models.TextChoices):
    PLATFORM = "platform", _("Platform")
    MERCHANT = "merchant", _("Merchant")


class Supply(Versioned):
    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        PENDING_AUDIT = "pending_audit", _("Awaiting audit")
        REJECTED = "rejected", _("Rejected")
        PENDING_RESERVE = "pending_reserve", _("To be reserved")
        PENDING_DELIVERY = "pending_delivery", _("To be delivered")
        INSPECTING = "inspecting", _("Being inspected")
        PARTIALLY_ACCEPTED = "partially_accepted", _("Partly accepted")
        ACCEPTED = "accepted", _("Accepted")
        RETURNING = "returning", _("Being returned")
        CLOSED = "closed", _("Closed")
        EXCEPTION = "exception", _("Needs attention")

    class SourceType(models.TextChoices):
        PLATFORM = "platform", _("Platform's own")
        MERCHANT = "merchant", _("Merchant supply")

    class FulfillmentType(models.TextChoices):
        CLOUD_WAREHOUSE = "cloud_warehouse", _("Delivered to the cloud warehouse first")
        PLATFORM_WAREHOUSE = "platform_warehouse", _("Already in a platform warehouse")
        OTHER = "other", _("Another agreed way")

    supply_no = NumberField(_("supply no."), prefix="SU")
    source_type = models.CharField(_("source"), max_length=16, choices=SourceType)
    merchant = models.ForeignKey(Merchant, models.PROTECT, related_name="supplies", verbose_name=_("merchant"))
    product = models.ForeignKey(Product, models.PROTECT, related_name="supplies", verbose_name=_("product"))
    source_sku_value = models.ForeignKey(Sku, models.PROTECT, related_name="supplies", verbose_name=_("source SKU"))
    source_sku_unique_snapshot = models.CharField(_("source SKU no."), max_length=32)
    source_sku_snapshot = SnapshotField(_("SKU snapshot"))
    warehouse = models.ForeignKey(
        Warehouse, models.PROTECT, null=True, related_name="supplies", verbose_name=_("warehouse")
    )
    supply_price = MoneyField(_("supply price"))
    proposed_qty = UnitsField(_("proposed quantity"))
    approved_qty = UnitsField(_("approved quantity"), default=0)
    source_reserved_qty = UnitsField(_("reserved, not yet received"), default=0)
    in_transit_qty = UnitsField(_("of which in transit"), default=0)
    delivered_qty = UnitsField(_("received"), default=0)
    accepted_qty = UnitsField(_("accepted"), default=0)
    pending_inspection_qty = UnitsField(_("awaiting inspection"), default=0)
    rejected_qty = UnitsField(_("refused"), default=0)
    shortage_qty = UnitsField(_("short"), default=0)
    allocated_activity_qty = UnitsField(_("allocated to activities"), default=0)
    cloud_available_qty = UnitsField(_("available for activities"), default=0)
    cancelled_qty = UnitsField(_("cancelled"), default=0)
    return_pending_qty = UnitsField(_("being returned"), default=0)
    returned_qty = UnitsField(_("returned"), default=0)
    platform_acquired_qty = UnitsField(_("acquired by the platform"), default=0)
    fulfillment_type = models.CharField(
        _("how goods arrive"), max_length=32, choices=FulfillmentType, default=FulfillmentType.CLOUD_WAREHOUSE
    )
    shipping_responsible_party = models.CharField(
        _("responsible for shipping"), max_length=16, choices=Party, default=Party.PLATFORM
    )
    quality_responsible_party = models.CharField(
        _("responsible for quality"), max_length=16, choices=Party, default=Party.MERCHANT
    )
    after_sale_responsible_party = models.CharField(
        _("responsible for after-sales"), max_length=16, choices=Party, default=Party.MERCHANT
    )
    responsibility_snapshot = SnapshotField(_("agreed responsibilities"))
    after_sale_days = models.PositiveSmallIntegerField(
        _("first-sale observation (days)"), default=7, validators=[MaxValueValidator(90)]
    )
    remark = models.TextField(_("remark"), blank=True)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("created by"))
    audit_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("reviewed by"))
    audit_at = models.DateTimeField(_("reviewed at"), null=True)
    audit_remark = models.TextField(_("review remark"), blank=True)
    accepted_at = models.DateTimeField(_("accepted at"), null=True)
    status = StatusField(choices=Status, default=Status.DRAFT, db_index=True)

    RECEIVING = (Status.PENDING_DELIVERY, Status.INSPECTING, Status.PARTIALLY_ACCEPTED)
    revise = Step([Status.DRAFT, Status.REJECTED], Status.DRAFT)
    submit = Step([Status.DRAFT], Status.PENDING_AUDIT)
    approve = Step([Status.PENDING_AUDIT], Status.PENDING_RESERVE)
    reject = Step([Status.PENDING_AUDIT], Status.REJECTED)
    withdraw = Step([Status.DRAFT, Status.REJECTED, Status.PENDING_AUDIT, Status.PENDING_RESERVE], Status.CLOSED)
    reserve = Step([Status.PENDING_RESERVE], Status.PENDING_DELIVERY)
    await_delivery = Step(RECEIVING, Status.PENDING_DELIVERY)
    await_inspection = Step(RECEIVING, Status.INSPECTING)
    accept_part = Step(RECEIVING, Status.PARTIALLY_ACCEPTED)
    accept = Step(RECEIVING, Status.ACCEPTED)
    flag = Step(RECEIVING, Status.EXCEPTION)
    close = Step(RECEIVING, Status.CLOSED)

    scope = Scope("cloud", merchant="merchant", warehouse="warehouse", farm="warehouse__farm")

    class Meta:
        db_table = "eb_farm_cloud_supply"
        verbose_name = _("supply")
        verbose_name_plural = _("supplies")
        default_permissions = ("view",)
        permissions = [
            ("apply_supply", _("Apply to supply goods")),
            ("audit_supply", _("Audit supplies")),
            ("deliver_supply", _("Reserve and deliver supplies")),
            ("inspect_supply", _("Inspect deliveries")),
        ]
        constraints = [
            models.CheckConstraint(
                name="supply_approved_adds_up",
                condition=Q(status="pending_reserve")
                | Q(
                    approved_qty=F("source_reserved_qty") + F("delivered_qty") + F("shortage_qty") + F("cancelled_qty")
                ),
            ),
            models.CheckConstraint(
                name="supply_delivered_adds_up",
                condition=Q(delivered_qty=F("accepted_qty") + F("rejected_qty") + F("pending_inspection_qty")),
            ),
            models.CheckConstraint(
                name="supply_accepted_adds_up",
                condition=Q(
                    accepted_qty=F("allocated_activity_qty")
                    + F("cloud_available_qty")
                    + F("return_pending_qty")
                    + F("returned_qty")
                    + F("platform_acquired_qty")
                ),
            ),
        ]

    def __str__(self) -> str:
        return f"{self.supply_no} {self.goods}"

    @property
    def goods(self) -> str:
        return goods_name(self.source_sku_snapshot)

    @property
    def unit_code(self) -> str:
        return str(self.source_sku_snapshot["unit_code"])

    @property
    def undispatched_qty(self) -> int:
        return self.source_reserved_qty - self.in_transit_qty


class Delivery(Versioned):
    class Status(models.TextChoices):
        IN_TRANSIT = "in_transit", _("In transit")
        DELIVERED = "delivered", _("Received")

    delivery_no = NumberField(_("delivery no."), prefix="DL")
    supply = models.ForeignKey(Supply, models.PROTECT, related_name="deliveries", verbose_name=_("supply"))
    dispatched_qty = UnitsField(_("quantity sent"))
    arrived_qty = UnitsField(_("quantity received"), null=True)
    carrier = models.CharField(_("carrier"), max_length=50, blank=True)
    tracking_no = models.CharField(_("tracking no."), max_length=64, blank=True)
    evidence = models.TextField(_("evidence"), max_length=500, blank=True)
    dispatched_at = models.DateTimeField(_("sent at"))
    arrived_at = models.DateTimeField(_("received at"), null=True)
    status = StatusField(choices=Status, default=Status.IN_TRANSIT)

    arrive = Step([Status.IN_TRANSIT], Status.DELIVERED)

    scope = Supply.scope.through("supply")
    lock_rank = Rank.CHILD

    class Meta:
        db_table = "eb_farm_cloud_supply_delivery"
        verbose_name = _("supply delivery")
        verbose_name_plural = _("supply deliveries")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return self.delivery_no


class Inspection(Versioned):
    """One verdict. Units left awaiting inspection get a further record, which points back to this one."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Some units await a verdict")
        COMPLETED = "completed", _("Completed")

    inspection_no = NumberField(_("inspection no."), prefix="IN")
    supply = models.ForeignKey(Supply, models.PROTECT, related_name="inspections", verbose_name=_("supply"))
    delivery = models.ForeignKey(
        Delivery, models.PROTECT, related_name="inspections", verbose_name=_("supply delivery")
    )
    follows = models.OneToOneField(
        "self", models.PROTECT, null=True, related_name="+", verbose_name=_("earlier inspection")
    )
    received_qty = UnitsField(_("quantity inspected"))
    accepted_qty = UnitsField(_("accepted"))
    pending_inspection_qty = UnitsField(_("awaiting inspection"), default=0)
    rejected_qty = UnitsField(_("refused"), default=0)
    shortage_qty = UnitsField(_("short"), default=0)
    unit_code = models.CharField(_("unit"), max_length=16)
    warehouse = models.ForeignKey(Warehouse, models.PROTECT, related_name="+", verbose_name=_("warehouse"))
    location = models.ForeignKey(
        WarehouseLocation, models.PROTECT, null=True, related_name="inspections", verbose_name=_("warehouse location")
    )
    inspected_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("inspected by"))
    remark = models.TextField(_("remark"), blank=True)
    status = StatusField(choices=Status)

    complete = Step([Status.PENDING], Status.COMPLETED)

    scope = Supply.scope.through("supply")
    lock_rank = Rank.CHILD
    frozen_fields = ("received_qty", "accepted_qty", "pending_inspection_qty", "rejected_qty", "shortage_qty")

    class Meta:
        db_table = "eb_farm_cloud_supply_inspection"
        verbose_name = _("inspection")
        verbose_name_plural = _("inspections")
        default_permissions = ("view",)
        constraints = [
            models.CheckConstraint(
                name="inspection_adds_up",
                condition=Q(received_qty=F("accepted_qty") + F("pending_inspection_qty") + F("rejected_qty")),
            )
        ]

    def __str__(self) -> str:
        return self.inspection_no


class InventoryFlow(Journal):
    """Units moving between two pools: a supply's pools if there is no batch, else that batch's."""

    class Type(models.TextChoices):
        SUPPLY_RESERVE = "supply_reserve", _("Supply reserved")
        SUPPLY_DISPATCH = "supply_dispatch", _("Supply sent")
        SUPPLY_RECEIVE = "supply_receive", _("Supply received")
        SUPPLY_INSPECT = "supply_inspect", _("Supply inspected")
        SUPPLY_CANCEL = "supply_cancel", _("Supply cancelled")
        ACTIVITY_ALLOCATE = "activity_allocate", _("Activity published")
        ACTIVITY_RELEASE = "activity_release", _("Unsold units released")
        ORDER_LOCK = "order_lock", _("Order placed")
        ORDER_PAID = "order_paid", _("Order paid")
        ORDER_RELEASE = "order_release", _("Order cancelled")
        CHOICE = "choice", _("Disposition chosen")
        RESALE_PUBLISH = "resale_publish", _("Consigned goods put on sale")
        RESALE_LOCK = "resale_lock", _("Resale order placed")
        RESALE_RELEASE = "resale_release", _("Resale order cancelled")
        RESALE_RECEIVE = "resale_receive", _("Resale order received")
        RESALE_EFFECTIVE = "resale_effective", _("Resale took effect")
        REFUND_FREEZE = "refund_freeze", _("Refund requested")
        REFUND_VOID = "refund_void", _("Refund rejected or withdrawn")
        REFUND_RESTOCK = "refund_restock", _("Refunded, fit for sale")
        REFUND_WRITE_OFF = "refund_write_off", _("Refunded, written off")
        CUTOVER = "cutover", _("Ownership cutover")
        BUYBACK = "buyback", _("Bought back")

    POOLS = [*SupplyPool.choices, *Pool.choices]

    flow_no = NumberField(_("flow no."), prefix="IF")
    # No database constraint: it would share-lock the supply after the batch, against the lock order.
    supply = models.ForeignKey(
        Supply, models.PROTECT, db_constraint=False, related_name="flows", verbose_name=_("supply")
    )
    activity_sku_id = RefField(_("activity SKU"), to="activities.ActivitySku", null=True, db_index=False)
    batch_id = RefField(_("batch"), to="activities.Batch", null=True)
    warehouse = models.ForeignKey(Warehouse, models.PROTECT, null=True, related_name="+", verbose_name=_("warehouse"))
    location = models.ForeignKey(
        WarehouseLocation, models.PROTECT, null=True, related_name="+", verbose_name=_("warehouse location")
    )
    pool_from = models.CharField(_("from pool"), max_length=32, choices=POOLS)
    pool_to = models.CharField(_("to pool"), max_length=32, choices=POOLS)
    unit_code = models.CharField(_("unit"), max_length=16)
    change_qty = UnitsField(_("quantity"))
    before_qty = UnitsField(_("target pool before"))
    after_qty = UnitsField(_("target pool after"))
    business_type = models.CharField(_("cause"), max_length=32, choices=Type)
    business_id = models.BigIntegerField(_("source id"))
    idempotency_key = KeyField(_("result key"), max_length=128, unique=True)
    occurred_at = models.DateTimeField(_("occurred at"))

    # Not for merchants: batch flows would show what happens to buyers' holdings.
    scope = Scope("cloud", warehouse="supply__warehouse", farm="supply__warehouse__farm")

    class Meta:
        db_table = "eb_farm_cloud_inventory_flow"
        verbose_name = _("cloud inventory flow")
        verbose_name_plural = _("cloud inventory flows")
        default_permissions = ("view",)
        constraints = [models.CheckConstraint(name="flow_positive", condition=Q(change_qty__gt=0))]

    def __str__(self) -> str:
        return self.flow_no
