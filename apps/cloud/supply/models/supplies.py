from decimal import Decimal

from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant, User
from apps.catalog.models import Product, Sku, goods_name, lot_key
from apps.core.records import Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import MoneyField, NumberField, SnapshotField, StatusField, UnitsField
from apps.core.types.money import ZERO
from apps.places.models import Warehouse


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
    # From when its stock is reserved.
    lot = lot_key("supplies", null=True)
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
    # Refused units stay counted in `rejected_qty`. These four say where they are now.
    rejected_held_qty = UnitsField(_("refused, in the warehouse"), default=0)
    rejected_returning_qty = UnitsField(_("refused, being returned"), default=0)
    rejected_returned_qty = UnitsField(_("refused, returned"), default=0)
    rejected_discarded_qty = UnitsField(_("refused, given up"), default=0)
    shortage_qty = UnitsField(_("short"), default=0)
    allocated_activity_qty = UnitsField(_("allocated to activities"), default=0)
    cloud_available_qty = UnitsField(_("available for activities"), default=0)
    cancelled_qty = UnitsField(_("cancelled"), default=0)
    return_pending_qty = UnitsField(_("being returned"), default=0)
    returned_qty = UnitsField(_("returned"), default=0)
    platform_acquired_qty = UnitsField(_("acquired by the platform"), default=0)
    spoilt_qty = UnitsField(_("recalled or expired, written off"), default=0)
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
    unit_charge = MoneyField(_("agreed charge per unit sold"), default=ZERO)
    delivery_due_at = models.DateTimeField(_("deliver before"), null=True)
    overdue_since = models.DateTimeField(_("delivery overdue since"), null=True)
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
    leftover_since = models.DateTimeField(_("unsold units left since"), null=True)
    status = StatusField(choices=Status, default=Status.DRAFT, db_index=True)

    RECEIVING = (Status.PENDING_DELIVERY, Status.INSPECTING, Status.PARTIALLY_ACCEPTED)
    AFTER_RECEIVING = (Status.ACCEPTED, Status.RETURNING, Status.EXCEPTION, Status.CLOSED)
    revise = Transition([Status.DRAFT, Status.REJECTED], Status.DRAFT)
    submit = Transition([Status.DRAFT], Status.PENDING_AUDIT)
    approve = Transition([Status.PENDING_AUDIT], Status.PENDING_RESERVE)
    reject = Transition([Status.PENDING_AUDIT], Status.REJECTED)
    withdraw = Transition([Status.DRAFT, Status.REJECTED, Status.PENDING_AUDIT, Status.PENDING_RESERVE], Status.CLOSED)
    reserve = Transition([Status.PENDING_RESERVE], Status.PENDING_DELIVERY)
    await_delivery = Transition(RECEIVING, Status.PENDING_DELIVERY)
    await_inspection = Transition(RECEIVING, Status.INSPECTING)
    accept_part = Transition(RECEIVING, Status.PARTIALLY_ACCEPTED)
    accept = Transition(RECEIVING + AFTER_RECEIVING, Status.ACCEPTED)
    give_back = Transition(RECEIVING + AFTER_RECEIVING, Status.RETURNING)
    flag = Transition(RECEIVING + AFTER_RECEIVING, Status.EXCEPTION)
    close = Transition(RECEIVING + AFTER_RECEIVING, Status.CLOSED)

    scope = Scope("cloud", "finance", merchant="merchant", warehouse="warehouse", farm="warehouse__farm")
    unused_fields = ("fulfillment_type",)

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
            ("receive_own_goods", _("Receive the platform's own goods")),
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
                name="supply_rejected_adds_up",
                condition=Q(
                    rejected_qty=F("rejected_held_qty")
                    + F("rejected_returning_qty")
                    + F("rejected_returned_qty")
                    + F("rejected_discarded_qty")
                ),
            ),
            models.CheckConstraint(
                name="supply_accepted_adds_up",
                condition=Q(
                    accepted_qty=F("allocated_activity_qty")
                    + F("cloud_available_qty")
                    + F("return_pending_qty")
                    + F("returned_qty")
                    + F("platform_acquired_qty")
                    + F("spoilt_qty")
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
    def unit_cost(self) -> Decimal:
        """What each unit that is sold costs the platform."""
        charge = self.unit_charge if self.source_type == self.SourceType.MERCHANT else ZERO
        return max(ZERO, self.supply_price - charge)

    @property
    def is_unaudited(self) -> bool:
        """The platform's own goods, received in one step: no reviewer has seen their supply price."""
        return self.accepted_qty > 0 and self.audit_by_id is None

    @property
    def undispatched_qty(self) -> int:
        return self.source_reserved_qty - self.in_transit_qty
