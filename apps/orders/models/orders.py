from decimal import Decimal
from typing import TYPE_CHECKING

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant, User
from apps.core.records import Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import MoneyField, NumberField, RateField, SnapshotField, StatusField
from apps.core.types.money import ZERO
from apps.core.types.phone_numbers import PhoneField
from apps.orders.models.coupons import UserCoupon
from apps.payments.models import Method, Payment
from apps.places.regions import full_name, region_code

if TYPE_CHECKING:
    from apps.orders.models.bindings import OrderBinding

ORDER_DOMAINS = ("shop", "cloud", "finance")


class FinancePolicy(models.TextChoices):
    NORMAL = "normal", _("Normal")
    FARM_MANAGED = "farm_managed", _("Managed by its business line")


class BusinessType(models.TextChoices):
    NORMAL = "normal", _("Shop order")
    CLOUD_PRIMARY = "cloud_primary", _("Flash sale")
    CLOUD_RESALE = "cloud_resale", _("Resale")
    LAND = "land", _("Land rental")
    ADOPTION = "adoption", _("Adoption")


# Their address and freight are part of the order. The other lines arrange a delivery afterwards.
SHIP_THEMSELVES = (BusinessType.NORMAL, BusinessType.CLOUD_RESALE)


class RefundStatus(models.TextChoices):
    NONE = "none", _("No refund")
    OPEN = "pending", _("Refund requested")
    PARTIAL = "partial", _("Partly refunded")
    FULL = "full", _("Fully refunded")


class GroupOrder(Versioned):
    """One checkout and one payment, with one order per merchant."""

    class Status(models.TextChoices):
        UNPAID = "unpaid", _("Unpaid")
        PAID = "paid", _("Paid")
        CANCELLED = "cancelled", _("Cancelled")

    group_order_no = NumberField(_("group order no."), prefix="GO")
    user = models.ForeignKey(User, models.PROTECT, related_name="group_orders", verbose_name=_("buyer"))
    finance_policy = models.CharField(_("finance policy"), max_length=16, choices=FinancePolicy)
    pay_amount = MoneyField(_("amount due"))
    expires_at = models.DateTimeField(_("pay before"))
    pay_method = models.CharField(_("payment method"), max_length=16, choices=Method, blank=True)
    paid_at = models.DateTimeField(_("paid at"), null=True)
    payment = models.OneToOneField(
        Payment, models.PROTECT, null=True, related_name="group_order", verbose_name=_("paid by")
    )
    coupon = models.ForeignKey(
        UserCoupon, models.PROTECT, null=True, related_name="group_orders", verbose_name=_("coupon")
    )
    cancelled_at = models.DateTimeField(_("cancelled at"), null=True)
    status = StatusField(choices=Status, default=Status.UNPAID)

    pay = Transition([Status.UNPAID], Status.PAID)
    cancel = Transition([Status.UNPAID], Status.CANCELLED)

    # Its orders and their bindings, once the transaction that locked it has locked those too.
    locked_contents: "tuple[list[Order], list[OrderBinding]] | None" = None

    scope = Scope(*ORDER_DOMAINS, owner="user")
    lock_rank = Rank.GROUP_ORDER
    frozen_fields = ("pay_amount", "finance_policy")
    buyer_deadlines = ("expires_at",)

    class Meta:
        verbose_name = _("group order")
        verbose_name_plural = _("group orders")
        default_permissions = ("view",)
        indexes = [models.Index(fields=["status", "expires_at", "id"], name="idx_group_order_lapse")]

    def __str__(self) -> str:
        return self.group_order_no


class Order(Versioned):
    class Status(models.TextChoices):
        UNPAID = "unpaid", _("Unpaid")
        PAID = "paid", _("Paid")
        PENDING_SHIPMENT = "pending_shipment", _("To be shipped")
        SHIPPED = "shipped", _("Shipped")
        RECEIVED = "received", _("Received")
        COMPLETED = "completed", _("Completed")
        CANCELLED = "cancelled", _("Cancelled")
        REFUNDED = "refunded", _("Refunded")

    order_no = NumberField(_("order no."), prefix="OR")
    group_order = models.ForeignKey(GroupOrder, models.PROTECT, related_name="orders", verbose_name=_("group order"))
    user = models.ForeignKey(User, models.PROTECT, related_name="orders", verbose_name=_("buyer"))
    merchant = models.ForeignKey(Merchant, models.PROTECT, related_name="orders", verbose_name=_("merchant"))
    business_type = models.CharField(_("business"), max_length=32, choices=BusinessType)
    goods_amount = MoneyField(_("goods amount"))
    subsidy_amount = MoneyField(_("platform coupon"), default=ZERO)
    freight_amount = MoneyField(_("freight amount"), default=ZERO)
    freight_snapshot = SnapshotField(_("freight calculation"))
    pay_amount = MoneyField(_("amount due"))
    receiver_name = models.CharField(_("receiver"), max_length=50, blank=True)
    receiver_phone = PhoneField(_("receiver's phone"), blank=True)
    province_code = region_code(_("province code"), blank=True)
    city_code = region_code(_("city code"), blank=True)
    district_code = region_code(_("district code"), blank=True)
    receiver_address = models.CharField(_("delivery address"), max_length=255, blank=True)
    note = models.CharField(_("buyer's note"), max_length=200, blank=True)
    # These three are copied when the order is placed, so that a later change does not reach it.
    commission_rate = RateField(_("commission rate"), null=True)
    after_sale_days = models.PositiveSmallIntegerField(_("after-sale period (days)"), null=True)
    auto_receipt_days = models.PositiveSmallIntegerField(_("receipt confirms itself after (days)"), null=True)
    paid_at = models.DateTimeField(_("paid at"), null=True)
    ship_due_at = models.DateTimeField(_("to be shipped before"), null=True)
    # When its first parcel left, and when its last arrived.
    shipped_at = models.DateTimeField(_("shipped at"), null=True)
    received_at = models.DateTimeField(_("received at"), null=True)
    after_sale_ends_at = models.DateTimeField(_("after-sale period ends at"), null=True)
    # Its money stays locked while a rejection can be appealed.
    appeal_ends_at = models.DateTimeField(_("can be appealed until"), null=True)
    completed_at = models.DateTimeField(_("completed at"), null=True)
    refund_status = models.CharField(_("refund"), max_length=16, choices=RefundStatus, default=RefundStatus.NONE)
    refunded_amount = MoneyField(_("refunded amount"), default=ZERO)
    refunded_freight_amount = MoneyField(_("of which freight"), default=ZERO)
    locked_amount = MoneyField(_("locked for the merchant"), default=ZERO)
    commission_amount = MoneyField(_("commission taken"), default=ZERO)
    released_amount = MoneyField(_("released to the merchant"), default=ZERO)
    status = StatusField(choices=Status, default=Status.UNPAID)

    pay = Transition([Status.UNPAID], Status.PAID)
    pay_for_shipment = Transition([Status.UNPAID], Status.PENDING_SHIPMENT)
    cancel = Transition([Status.UNPAID], Status.CANCELLED)
    ship = Transition([Status.PENDING_SHIPMENT], Status.SHIPPED)
    receive = Transition([Status.SHIPPED], Status.RECEIVED)
    complete = Transition([Status.PAID, Status.RECEIVED], Status.COMPLETED)
    reopen = Transition([Status.COMPLETED], Status.PAID)
    refund = Transition(
        [Status.PAID, Status.PENDING_SHIPMENT, Status.SHIPPED, Status.RECEIVED, Status.COMPLETED], Status.REFUNDED
    )

    # A flash order names its supplier, but its buyer and its refunds are the platform's.
    scope = Scope(*ORDER_DOMAINS, owner="user", merchant="merchant").merchants_only_where(
        business_type=BusinessType.NORMAL, paid_at__isnull=False
    )
    personal_fields = ("receiver_name", "receiver_phone", "receiver_address", "note")
    lock_rank = Rank.ORDER
    frozen_fields = ("goods_amount", "subsidy_amount", "freight_amount", "pay_amount", "commission_rate")
    buyer_deadlines = ("after_sale_ends_at", "appeal_ends_at")

    class Meta:
        verbose_name = _("order")
        verbose_name_plural = _("orders")
        default_permissions = ("view",)
        permissions = [("ship_order", _("Ship orders"))]
        indexes = [
            models.Index(fields=["created_at"]),
            models.Index(fields=["paid_at"]),
            models.Index(fields=["receiver_phone"]),
            models.Index(fields=["status", "after_sale_ends_at", "id"], name="idx_order_release"),
        ]

    def __str__(self) -> str:
        return self.order_no

    @property
    def created_by_id(self) -> int:
        """For its timeline."""
        return self.user_id

    @property
    def is_a_merchants(self) -> bool:
        """A flash order names its supplier, but is the platform's."""
        return self.business_type == BusinessType.NORMAL and not self.merchant.is_platform

    @property
    def ships_itself(self) -> bool:
        return self.business_type in SHIP_THEMSELVES

    @property
    def receiver_detail(self) -> str:
        """The address without its district."""
        return self.receiver_address.removeprefix(full_name(self.district_code) if self.district_code else "").strip()

    @property
    def has_open_refund(self) -> bool:
        return self.refund_status == RefundStatus.OPEN

    @property
    def kept_freight_amount(self) -> Decimal:
        return self.freight_amount - self.refunded_freight_amount
