from typing import Any

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.catalog.models import Product, Sku
from apps.cloud.activities.models import Activity, ActivityProduct, ActivitySku, Batch
from apps.cloud.activities.rules import Terms
from apps.core.history.models import Operator
from apps.core.records import Transition, Versioned
from apps.core.types.fields import MoneyField, RefField, SnapshotField, StatusField, UnitsField
from apps.core.types.money import ZERO
from apps.orders.models import GroupOrder, Order, OrderLine, RefundStatus

# For keys copied from the batch, whose own constraints guard them. A constraint here would share-lock
# the activity after the batch, against the lock order.
COPIED: dict[str, Any] = {"on_delete": models.PROTECT, "db_constraint": False, "db_index": False, "related_name": "+"}


class UserQuota(Versioned):
    activity_sku = models.ForeignKey(ActivitySku, verbose_name=_("activity SKU"), **COPIED)
    user = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("buyer"))
    limit_qty = UnitsField(_("limit per buyer"))
    locked_unpaid_qty = UnitsField(_("ordered, unpaid"), default=0)
    paid_qty = UnitsField(_("paid for"), default=0)
    refunded_qty = UnitsField(_("refunded"), default=0)

    scope = Batch.scope.through("activity_sku__batch", owner="user")

    class Meta:
        db_table = "eb_farm_cloud_user_quota"
        verbose_name = _("purchase quota")
        verbose_name_plural = _("purchase quotas")
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(fields=["activity_sku", "user"], name="uk_quota"),
            models.CheckConstraint(
                name="quota_not_passed",
                condition=Q(limit_qty__gte=F("locked_unpaid_qty") + F("paid_qty") - F("refunded_qty")),
            ),
        ]

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} #{self.pk}"

    @property
    def left_qty(self) -> int:
        return self.limit_qty - self.locked_unpaid_qty - self.paid_qty + self.refunded_qty


class Purchase(Versioned):
    """One flash order line, with the rules that its buyer confirmed and what became of the goods."""

    class Status(models.TextChoices):
        UNPAID = "unpaid", _("Unpaid")
        AWAITING_CHOICE = "awaiting_choice", _("Awaiting a choice")
        CONSIGN_PENDING = "consign_pending", _("Awaiting the batch's start")
        SHIPPING = "shipping", _("Being shipped")
        PICKUP_PENDING = "pickup_pending", _("Awaiting pickup")
        PICKUP_PARTIAL = "pickup_partially_verified", _("Partly picked up")
        PICKUP_OVERDUE = "pickup_overdue", _("Pickup overdue")
        COMPLETED = "completed", _("Completed")
        REFUNDED = "refunded", _("Refunded")
        CANCELLED = "cancelled", _("Cancelled")

    class Freight(models.TextChoices):
        NONE = "none", _("No freight")
        UNPAID = "unpaid", _("Unpaid")
        PAID = "paid", _("Paid")
        REFUNDED = "refunded", _("Refunded")

    class Disposition(models.TextChoices):
        NONE = "none", _("Not chosen")
        SHIPPING = "shipping", _("Ship home")
        PICKUP = "pickup", _("Pick up")
        CONSIGN = "consign", _("Consign")

    class Choice(models.TextChoices):
        PENDING = "pending", _("Awaiting a choice")
        USER = "user_chosen", _("Chosen by the buyer")
        SYSTEM = "system_chosen", _("Chosen at the deadline")

    group_order = models.ForeignKey(GroupOrder, models.PROTECT, related_name="+", verbose_name=_("group order"))
    order = models.ForeignKey(Order, models.PROTECT, related_name="purchases", verbose_name=_("order"))
    order_product = models.OneToOneField(
        OrderLine, models.PROTECT, related_name="purchase", verbose_name=_("order line")
    )
    user = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("buyer"))
    activity = models.ForeignKey(Activity, verbose_name=_("activity"), **COPIED)
    activity_product = models.ForeignKey(ActivityProduct, verbose_name=_("activity product"), **COPIED)
    activity_sku = models.ForeignKey(ActivitySku, verbose_name=_("activity SKU"), **COPIED)
    # A constraint would share-lock the batch before the order locks it for update. No batch is ever deleted.
    batch = models.ForeignKey(
        Batch, models.PROTECT, db_constraint=False, related_name="purchases", verbose_name=_("batch")
    )
    product = models.ForeignKey(Product, verbose_name=_("product"), **COPIED)
    source_sku_value = models.ForeignKey(Sku, verbose_name=_("source SKU"), **COPIED)
    sku_snapshot = SnapshotField(_("SKU snapshot"))
    purchase_unit_price = MoneyField(_("flash price"))
    purchase_qty = UnitsField(_("quantity"))
    gross_goods_amount = MoneyField(_("goods amount"))
    discount_amount = MoneyField(_("discount"), default=ZERO)
    principal_amount = MoneyField(_("principal"))
    goods_paid_amount = MoneyField(_("paid for the goods"))
    disposition = models.CharField(_("disposition"), max_length=16, choices=Disposition, default=Disposition.NONE)
    choice_status = models.CharField(_("choice"), max_length=16, choices=Choice, default=Choice.PENDING)
    choice_version = models.PositiveIntegerField(_("choice version"), default=1)
    choice_deadline_at = models.DateTimeField(_("choice deadline"))
    choice_at = models.DateTimeField(_("chosen at"), null=True)
    choice_operator_type = models.CharField(_("chosen by"), max_length=16, choices=Operator, blank=True)
    current_freight_order_id = RefField(_("freight order"), to="purchases.CloudFreightOrder", null=True)
    freight_status = models.CharField(_("freight"), max_length=16, choices=Freight, default=Freight.NONE)
    freight_amount = MoneyField(_("freight paid"), default=ZERO)
    pickup_deadline_at = models.DateTimeField(_("pickup deadline"), null=True)
    primary_completed_at = models.DateTimeField(_("completed at"), null=True)
    primary_settlement_eligible_at = models.DateTimeField(_("observation ends at"), null=True)
    primary_refund_status = models.CharField(
        _("refund"), max_length=16, choices=RefundStatus, default=RefundStatus.NONE
    )
    primary_refund_qty = UnitsField(_("refunded"), default=0)
    # Set under its lock with every change that its supply payable copies, so that no job compares whole tables.
    payable_is_behind = models.BooleanField(_("its supply payable awaits an update"), default=False, db_index=True)
    shipping_fulfillment_id = RefField(_("shipment"), to="fulfillment.Fulfillment", null=True)
    pickup_id = RefField(_("pickup"), to="purchases.Pickup", null=True)
    rule_snapshot = SnapshotField(_("rules as confirmed by the buyer"))
    status = StatusField(choices=Status, default=Status.UNPAID)

    pay = Transition([Status.UNPAID], Status.AWAITING_CHOICE)
    cancel = Transition([Status.UNPAID], Status.CANCELLED)
    consign = Transition([Status.AWAITING_CHOICE], Status.CONSIGN_PENDING)
    ship = Transition([Status.AWAITING_CHOICE], Status.SHIPPING)
    pick_up_part = Transition(
        [Status.PICKUP_PENDING, Status.PICKUP_PARTIAL, Status.PICKUP_OVERDUE, Status.COMPLETED], Status.PICKUP_PARTIAL
    )
    await_pickup = Transition([Status.AWAITING_CHOICE, *pick_up_part.sources], Status.PICKUP_PENDING)
    ship_remainder = Transition([Status.PICKUP_OVERDUE], Status.SHIPPING)
    miss_pickup = Transition([Status.PICKUP_PENDING, Status.PICKUP_PARTIAL], Status.PICKUP_OVERDUE)
    complete = Transition([Status.CONSIGN_PENDING], Status.COMPLETED)
    hand_over = Transition(
        [Status.SHIPPING, Status.PICKUP_PENDING, Status.PICKUP_PARTIAL, Status.PICKUP_OVERDUE], Status.COMPLETED
    )
    refund = Transition(
        [Status.AWAITING_CHOICE, Status.CONSIGN_PENDING, *hand_over.sources, Status.COMPLETED], Status.REFUNDED
    )

    scope = Batch.scope.through("batch", owner="user")
    unused_fields = ("discount_amount",)
    frozen_fields = ("purchase_unit_price", "purchase_qty", "principal_amount", "rule_snapshot", "sku_snapshot")
    buyer_deadlines = ("choice_deadline_at", "pickup_deadline_at", "primary_settlement_eligible_at")

    class Meta:
        db_table = "eb_farm_cloud_order_item"
        verbose_name = _("flash purchase")
        verbose_name_plural = _("flash purchases")
        default_permissions = ("view",)
        constraints = [
            models.CheckConstraint(
                name="purchase_without_discount",
                condition=Q(
                    discount_amount=0, principal_amount=F("gross_goods_amount"), goods_paid_amount=F("principal_amount")
                ),
            ),
            models.CheckConstraint(
                name="purchase_one_destination",
                condition=Q(shipping_fulfillment_id__isnull=True) | Q(pickup_id__isnull=True),
            ),
        ]
        indexes = [models.Index(fields=["status", "choice_deadline_at", "id"], name="idx_purchase_choice")]

    def __str__(self) -> str:
        return f"{self.sku_snapshot['product_name']} × {self.purchase_qty}"

    @property
    def net_qty(self) -> int:
        return self.purchase_qty - self.primary_refund_qty

    @property
    def terms(self) -> Terms:
        """Its batch's, without reading the batch."""
        rules = self.rule_snapshot
        return Terms(
            self.purchase_unit_price, rules["settlement_mode"], rules["user_profit_rate"], rules["buyback_rate"]
        )
