from typing import ClassVar

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core.records import Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import KeyField, MoneyField, NumberField, RefField, SnapshotField, StatusField
from apps.core.types.money import ZERO
from apps.fulfillment.models.fulfillments import NO_DB_CONSTRAINT, Fulfillment
from apps.payments.models import Method, Payment, Provider

# The topic of marks on deliveries whose freight order may be owed a refund.
FREIGHT_TO_REFUND = "freight_to_refund"


class FreightOrder(Versioned):
    """Freight for one quote, paid by one payment. Another address or channel makes another freight order."""

    class Status(models.TextChoices):
        UNPAID = "unpaid", _("Unpaid")
        CONFIRMED = "confirmed", _("Shipping confirmed")
        CANCELLED = "cancelled", _("Cancelled")
        EXPIRED = "expired", _("Timed out")
        EXCEPTION = "exception", _("Paid, but out of date")

    class PayStatus(models.TextChoices):
        UNPAID = "unpaid", _("Unpaid")
        PAYING = "paying", _("Being paid")
        PAID = "paid", _("Paid")
        FREE = "free", _("Nothing to pay")
        LATE = "late", _("Paid too late")
        REFUNDING = "refunding", _("Being refunded")
        REFUNDED = "refunded", _("Refunded")

    class CloseStatus(models.TextChoices):
        NONE = "none", _("Nothing to close")
        PENDING = "pending", _("To be closed")
        CLOSED = "closed", _("Closed")
        FAILED = "failed", _("Could not be closed")

    class RefundStatus(models.TextChoices):
        NONE = "none", _("No refund")
        PROCESSING = "processing", _("Processing")
        SUCCEEDED = "succeeded", _("Succeeded")
        RETRYING = "failed_retry", _("Failed, to be retried")
        MANUAL_REQUIRED = "manual_required", _("Needs a person")

    freight_order_no = NumberField(_("freight order no."), prefix="FO")
    user = models.ForeignKey(User, related_name="+", verbose_name=_("buyer"), **NO_DB_CONSTRAINT)
    quote_version = models.PositiveIntegerField(_("quote version"))
    address_snapshot = SnapshotField(_("address snapshot"))
    freight_template_id = RefField(_("freight template"), to="catalog.FreightTemplate", null=True)
    freight_rule_snapshot = SnapshotField(_("freight calculation"))
    charge_basis_snapshot = SnapshotField(_("what was charged for"))
    quote_hash = KeyField(_("quote hash"), max_length=64)
    freight_amount = MoneyField(_("freight due"))
    expired_at = models.DateTimeField(_("pay before"))
    cancelled_at = models.DateTimeField(_("cancelled at"), null=True)
    status = StatusField(choices=Status, default=Status.UNPAID, db_column="business_status")

    # From here on, the state of the payment and its refund. `FreightPurpose` writes it as they change.
    payment = models.OneToOneField(
        Payment, models.PROTECT, null=True, related_name="+", verbose_name=_("payment record")
    )
    paid_amount = MoneyField(_("freight paid"), default=ZERO)
    pay_status = models.CharField(_("payment"), max_length=16, choices=PayStatus, default=PayStatus.UNPAID)
    pay_time = models.DateTimeField(_("paid at"), null=True)
    pay_type = models.CharField(_("payment method"), max_length=16, choices=Method, blank=True)
    pay_driver = models.CharField(_("payment provider"), max_length=16, choices=Provider, blank=True)
    provider_transaction_id = KeyField(_("provider's transaction no."), max_length=64, null=True, unique=True)
    callback_amount = MoneyField(_("amount reported by the provider"), null=True)
    callback_at = models.DateTimeField(_("reported by the provider at"), null=True)
    close_status = models.CharField(
        _("closing at the provider"), max_length=16, choices=CloseStatus, default=CloseStatus.NONE, db_index=True
    )
    refund_status = models.CharField(
        _("refund"), max_length=16, choices=RefundStatus, default=RefundStatus.NONE, db_index=True
    )
    refund_amount = MoneyField(_("refunded amount"), default=ZERO)
    error_code = models.CharField(_("error code"), max_length=32, blank=True)
    error_message = models.CharField(_("last error"), max_length=255, blank=True)

    confirm = Transition([Status.UNPAID], Status.CONFIRMED)
    cancel = Transition([Status.UNPAID], Status.CANCELLED)
    expire = Transition([Status.UNPAID], Status.EXPIRED)
    refuse = Transition([Status.UNPAID], Status.EXCEPTION)

    # Its payment purpose.
    purpose: ClassVar[str]
    # What the order that replaces it for another channel keeps.
    QUOTED: ClassVar[tuple[str, ...]] = (
        "user_id",
        "address_snapshot",
        "freight_template_id",
        "freight_rule_snapshot",
        "charge_basis_snapshot",
        "quote_hash",
        "freight_amount",
    )
    lock_rank = Rank.GROUP_ORDER
    personal_fields = ("address_snapshot",)
    frozen_fields = ("freight_amount", "quote_hash", "address_snapshot", "charge_basis_snapshot", "expired_at")

    class Meta:
        abstract = True
        default_permissions = ("view",)

    def __str__(self) -> str:
        return self.freight_order_no

    def note_payment(self, payment: Payment, pay_status: str) -> None:
        self.payment, self.pay_status = payment, pay_status
        self.pay_type, self.pay_driver = payment.method, payment.provider


class OutputFreightOrder(FreightOrder):
    fulfillment = models.ForeignKey(
        Fulfillment, related_name="freight_orders", verbose_name=_("fulfillment"), **NO_DB_CONSTRAINT
    )
    address_version = models.PositiveIntegerField(_("address version"))

    purpose = "farm_output_freight"
    QUOTED = (*FreightOrder.QUOTED, "fulfillment_id", "address_version")
    scope = Scope("agriculture", "finance", owner="user", farm="fulfillment__farm", warehouse="fulfillment__warehouse")

    class Meta(FreightOrder.Meta):
        db_table = "eb_farm_fulfillment_freight_order"
        verbose_name = _("harvest freight order")
        verbose_name_plural = _("harvest freight orders")
        indexes = [models.Index(fields=["status", "expired_at", "id"], name="idx_output_freight_expiry")]
