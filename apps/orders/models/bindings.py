from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant, User
from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import StatusField
from apps.orders.models.lines import OrderLine
from apps.orders.models.orders import BusinessType, FinancePolicy, GroupOrder, Order, RefundStatus


class OrderBinding(Versioned):
    """Which business a line belongs to. Payment, cancellation and refunds read this, and guess nothing."""

    class Status(models.TextChoices):
        ACTIVE = "active", _("Active")
        CLOSED = "closed", _("Closed")
        REVERSED = "reversed", _("Reversed")

    class StockPolicy(models.TextChoices):
        NORMAL = "normal", _("Normal")
        CLOUD_PRIMARY = "cloud_primary", _("Flash sale")
        CLOUD_RESALE = "cloud_resale", _("Resale")
        ASSET_CAPACITY = "asset_capacity", _("Asset capacity")

    class FulfillmentPolicy(models.TextChoices):
        NORMAL = "normal", _("Normal")
        DEFERRED_CHOICE = "deferred_choice", _("Buyer chooses later")
        FARM_FULFILLMENT = "farm_fulfillment", _("Farm delivery")

    group_order = models.ForeignKey(GroupOrder, models.PROTECT, related_name="+", verbose_name=_("group order"))
    order = models.ForeignKey(Order, models.PROTECT, related_name="+", verbose_name=_("order"))
    order_product = models.OneToOneField(
        OrderLine, models.PROTECT, related_name="binding", verbose_name=_("order line")
    )
    user = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("buyer"))
    merchant = models.ForeignKey(Merchant, models.PROTECT, related_name="+", verbose_name=_("merchant"))
    business_type = models.CharField(_("business"), max_length=32, choices=BusinessType)
    aggregate_type = models.CharField(_("target type"), max_length=64)
    aggregate_id = models.BigIntegerField(_("target id"))
    finance_policy = models.CharField(_("finance policy"), max_length=16, choices=FinancePolicy)
    stock_policy = models.CharField(_("stock policy"), max_length=16, choices=StockPolicy)
    fulfillment_policy = models.CharField(_("fulfillment policy"), max_length=16, choices=FulfillmentPolicy)
    payment_status = models.CharField(_("payment"), max_length=16, choices=GroupOrder.Status, default="unpaid")
    refund_status = models.CharField(_("refund"), max_length=16, choices=RefundStatus, default=RefundStatus.NONE)
    status = StatusField(choices=Status, default=Status.ACTIVE)

    close = Transition([Status.ACTIVE], Status.CLOSED)
    reverse = Transition([Status.ACTIVE], Status.REVERSED)

    # The row that it names, once a policy has locked that.
    locked_aggregate: models.Model | None = None

    scope = Order.scope.through("order")
    lock_rank = Rank.ORDER_LINE

    class Meta:
        db_table = "eb_farm_order_binding"
        verbose_name = _("order binding")
        verbose_name_plural = _("order bindings")
        default_permissions = ("view",)
        indexes = [
            models.Index(fields=["business_type", "aggregate_id"], name="idx_binding_aggregate"),
            models.Index(fields=["payment_status", "status"], name="idx_binding_payment"),
        ]

    def __str__(self) -> str:
        return f"{self.get_business_type_display()} #{self.pk}"
