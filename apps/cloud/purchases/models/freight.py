from decimal import Decimal
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.cloud.purchases.models.purchases import Purchase
from apps.core.history.models import Operator
from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import KeyField, MoneyField, NumberField, RefField, StatusField, UnitsField
from apps.fulfillment.models import FreightOrder, Fulfillment
from apps.fulfillment.models.fulfillments import NO_DB_CONSTRAINT
from apps.payments.models import Method, Provider, Refund


class CloudFreightOrder(FreightOrder):
    cloud_order_item = models.ForeignKey(
        Purchase, related_name="freight_orders", verbose_name=_("flash purchase"), **NO_DB_CONSTRAINT
    )
    choice_version = models.PositiveIntegerField(_("choice version"))
    quantity = UnitsField(_("quantity"))
    # For what is left of an overdue pickup, and not for the buyer's choice.
    converts_pickup = models.BooleanField(_("in place of an overdue pickup"), default=False)
    fulfillment = models.ForeignKey(
        Fulfillment, null=True, related_name="cloud_freight_orders", verbose_name=_("fulfillment"), **NO_DB_CONSTRAINT
    )

    purpose = "farm_cloud_freight"
    QUOTED = (*FreightOrder.QUOTED, "cloud_order_item_id", "choice_version", "quantity", "converts_pickup")
    scope = Purchase.scope.through("cloud_order_item", owner="user")

    class Meta(FreightOrder.Meta):
        db_table = "eb_farm_cloud_freight_order"
        verbose_name = _("flash freight order")
        verbose_name_plural = _("flash freight orders")
        indexes = [
            models.Index(fields=["status", "expired_at", "id"], name="idx_cloud_freight_expiry"),
            models.Index(fields=["callback_at", "pay_time"], name="idx_cloud_freight_paid"),
        ]

    @property
    def unrefunded_amount(self) -> Decimal:
        """A refund counts from when it is decided."""
        return self.paid_amount - sum(row.refund_amount for row in self.freight_refunds.all())


class FreightRefund(Versioned):
    """All or part of a freight order's money going back, and why. Its payment refund does the sending."""

    class Reason(models.TextChoices):
        LATE_PAYMENT = "late_payment", _("Paid too late")
        STALE_PAYMENT = "stale_payment", _("Paid for a replaced or outdated freight order")
        PRIMARY_REFUND = "primary_refund", _("The purchase was refunded")
        LOST = "lost", _("The parcel was lost")
        PLATFORM = "platform", _("Decided by the platform")

    class Status(models.TextChoices):
        PENDING = "pending", _("To be sent")
        PROCESSING = "processing", _("Processing")
        SUCCEEDED = "succeeded", _("Succeeded")
        RETRYING = "failed_retry", _("Failed, to be retried")
        MANUAL_REQUIRED = "manual_required", _("Needs a person")

    freight_refund_no = NumberField(_("freight refund no."), prefix="FR")
    freight_order = models.ForeignKey(
        CloudFreightOrder, related_name="freight_refunds", verbose_name=_("freight order"), **NO_DB_CONSTRAINT
    )
    user = models.ForeignKey(User, related_name="+", verbose_name=_("buyer"), **NO_DB_CONSTRAINT)
    reason_type = models.CharField(_("why it is refunded"), max_length=16, choices=Reason)
    reason_snapshot = models.CharField(_("reason"), max_length=500, blank=True)
    refund_amount = MoneyField(_("amount"))
    pay_type = models.CharField(_("payment method"), max_length=16, choices=Method)
    pay_driver = models.CharField(_("payment provider"), max_length=16, choices=Provider)
    refund = models.OneToOneField(Refund, models.PROTECT, null=True, related_name="+", verbose_name=_("payment refund"))
    provider_refund_id = KeyField(_("provider's refund no."), max_length=64, blank=True)
    attempt_count = models.PositiveIntegerField(_("attempts"), default=0)
    next_retry_at = models.DateTimeField(_("next attempt at"), null=True)
    requested_at = models.DateTimeField(_("requested at"))
    completed_at = models.DateTimeField(_("refund completed at"), null=True)
    operator_type = models.CharField(_("operator type"), max_length=16, choices=Operator)
    operator_id = RefField(_("requested by"), to="accounts.User", null=True)
    error_code = models.CharField(_("error code"), max_length=32, blank=True)
    error_message = models.CharField(_("last error"), max_length=255, blank=True)
    status = StatusField(choices=Status, default=Status.PENDING, db_index=True)

    OPEN = (Status.PENDING, Status.PROCESSING, Status.RETRYING, Status.MANUAL_REQUIRED)
    process = Transition(OPEN, Status.PROCESSING)
    fail = Transition(OPEN, Status.RETRYING)
    hand_over = Transition(OPEN, Status.MANUAL_REQUIRED)
    succeed = Transition(OPEN, Status.SUCCEEDED)

    scope = CloudFreightOrder.scope.through("freight_order", owner="user")
    lock_rank = Rank.GROUP_ORDER
    frozen_fields = ("freight_order_id", "refund_amount")

    class Meta:
        db_table = "eb_farm_cloud_freight_refund"
        verbose_name = _("freight refund")
        verbose_name_plural = _("freight refunds")
        default_permissions = ("view",)
        permissions = [("refund_freight", _("Refund the freight of flash purchases"))]

    def __str__(self) -> str:
        return self.freight_refund_no

    @staticmethod
    def columns_from(refund: Refund) -> dict[str, Any]:
        """What it repeats of its payment refund, besides the status."""
        return {
            "refund_id": refund.pk,
            "provider_refund_id": refund.provider_refund_id,
            "attempt_count": refund.attempt_count,
            "next_retry_at": refund.next_attempt_at,
            "completed_at": refund.succeeded_at,
            "error_code": "REFUND_FAILED" if refund.last_error else "",
            "error_message": refund.last_error,
        }
