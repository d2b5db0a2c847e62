from typing import Any
from zoneinfo import ZoneInfo

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core.records import Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import KeyField, MoneyField, NumberField, StatusField
from apps.core.types.money import ZERO
from apps.payments.purposes import PAYMENT_PURPOSES
from apps.wallets.models import Bill

# The providers' zone, whatever the install's is.
BEIJING = ZoneInfo("Asia/Shanghai")


class Provider(models.TextChoices):
    BALANCE = "balance", _("Balance")
    WECHAT = "wechat", _("WeChat Pay")
    ALIPAY = "alipay", _("Alipay")


class Method(models.TextChoices):
    BALANCE = "balance", _("Balance")
    FREE = "free", _("Nothing to pay")
    WECHAT_JSAPI = "wechat_jsapi", _("WeChat Pay, inside WeChat")
    WECHAT_MINI = "wechat_mini", _("WeChat Pay, mini-program")
    WECHAT_H5 = "wechat_h5", _("WeChat Pay, mobile web")
    WECHAT_QR = "wechat_qr", _("WeChat Pay, QR code")
    ALIPAY_WAP = "alipay_wap", _("Alipay, mobile web")
    ALIPAY_QR = "alipay_qr", _("Alipay, QR code")


PROVIDER_OF: dict[str, str] = {
    Method.BALANCE: Provider.BALANCE,
    Method.FREE: Provider.BALANCE,
    Method.WECHAT_JSAPI: Provider.WECHAT,
    Method.WECHAT_MINI: Provider.WECHAT,
    Method.WECHAT_H5: Provider.WECHAT,
    Method.WECHAT_QR: Provider.WECHAT,
    Method.ALIPAY_WAP: Provider.ALIPAY,
    Method.ALIPAY_QR: Provider.ALIPAY,
}


def purposes() -> list[tuple[str, Any]]:
    return [(code, purpose.label) for code, purpose in PAYMENT_PURPOSES.items()]


class Payment(Versioned):
    """One attempt to pay a source, such as a group order, by one method. The provider sees its number."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Unpaid")
        SUCCEEDED = "succeeded", _("Paid")
        CLOSED = "closed", _("Closed")
        UNRESOLVED = "unresolved", _("Outcome unknown")

    payment_no = NumberField(_("payment number"), prefix="PY")
    purpose = models.CharField(_("payment for"), max_length=32, choices=purposes)
    source_id = models.BigIntegerField(_("source id"))
    source_no = models.CharField(_("source no."), max_length=32, db_index=True)
    subject = models.CharField(_("shown to the payer as"), max_length=40)
    user = models.ForeignKey(User, models.PROTECT, related_name="payments", verbose_name=_("buyer"))
    method = models.CharField(_("payment method"), max_length=16, choices=Method)
    provider = models.CharField(_("payment provider"), max_length=16, choices=Provider)
    # A provider knows a payment only under the merchant account that it was made with.
    account = KeyField(_("account at the provider"), max_length=64, blank=True)
    # Set by the first launch. A provider takes a number again only with the same terms.
    app_id = KeyField(_("AppID"), max_length=32, blank=True)
    payer = KeyField(_("payer's openid or address"), max_length=64, blank=True)
    amount = MoneyField(_("amount"))
    # Refunds count from their request, so that those still on their way cannot be promised twice.
    refunded_amount = MoneyField(_("refunded or being refunded"), default=ZERO)
    accepted = models.BooleanField(_("accepted by its source"), default=False)
    expires_at = models.DateTimeField(_("pay before"))
    # The expiry, or earlier if the source was cancelled or is being paid another way.
    close_at = models.DateTimeField(_("closes at"))
    launched_at = models.DateTimeField(_("sent to the provider at"), null=True)
    paid_at = models.DateTimeField(_("paid at"), null=True)
    transaction_id = KeyField(_("provider's transaction no."), max_length=64, null=True)
    bill = models.OneToOneField(Bill, models.PROTECT, null=True, related_name="payment", verbose_name=_("wallet bill"))
    check_count = models.PositiveIntegerField(_("times asked"), default=0)
    checked_at = models.DateTimeField(_("last asked at"), null=True)
    next_check_at = models.DateTimeField(_("next attempt at"), null=True)
    last_error = models.CharField(_("last error"), max_length=255, blank=True)
    status = StatusField(choices=Status, default=Status.PENDING)

    # Money can arrive after we closed a payment, and is then still a fact.
    succeed = Transition([Status.PENDING, Status.UNRESOLVED, Status.CLOSED], Status.SUCCEEDED)
    close = Transition([Status.PENDING, Status.UNRESOLVED], Status.CLOSED)
    give_up = Transition([Status.PENDING], Status.UNRESOLVED)

    scope = Scope("finance", "shop", owner="user")
    personal_fields = ("payer",)
    # After its source, which has the same rank.
    lock_rank = Rank.GROUP_ORDER
    frozen_fields = ("purpose", "source_id", "user_id", "method", "provider", "account", "amount")
    secret_fields = ("payer",)

    class Meta:
        verbose_name = _("payment record")
        verbose_name_plural = _("payment records")
        default_permissions = ("view",)
        permissions = [("resolve_payment", _("Ask providers about payments, and close unresolved ones"))]
        constraints = [
            models.UniqueConstraint(fields=["provider", "transaction_id"], name="uk_payment_transaction"),
            models.CheckConstraint(
                name="refunds_within_payment", condition=Q(refunded_amount__gte=0, refunded_amount__lte=F("amount"))
            ),
        ]
        indexes = [
            models.Index(fields=["transaction_id"]),
            models.Index(fields=["purpose", "source_id"], name="idx_payment_source"),
            models.Index(fields=["status", "next_check_at", "id"], name="idx_payment_chase"),
            models.Index(fields=["provider", "paid_at"], name="idx_payment_day"),
        ]

    def __str__(self) -> str:
        return self.payment_no

    @property
    def is_online(self) -> bool:
        return self.provider != Provider.BALANCE


class Refund(Versioned):
    """Money going back the way it came. Every attempt uses the same number until the provider closes that one."""

    class Status(models.TextChoices):
        PENDING = "pending", _("To be sent")
        PROCESSING = "processing", _("Processing")
        SUCCEEDED = "succeeded", _("Succeeded")
        MANUAL_REQUIRED = "manual_required", _("Needs a person")

    refund_no = NumberField(_("refund number"), prefix="RF")
    payment = models.ForeignKey(Payment, models.PROTECT, related_name="refunds", verbose_name=_("payment record"))
    amount = MoneyField(_("amount"))
    # The row that asked for it. None returns money that its source did not accept.
    origin_id = models.BigIntegerField(_("source id"), null=True)
    origin_no = models.CharField(_("source no."), max_length=32, db_index=True)
    reason = models.CharField(_("reason"), max_length=255)
    provider_refund_id = KeyField(_("provider's refund no."), max_length=64, blank=True)
    accepted_at = models.DateTimeField(_("accepted by the provider at"), null=True, db_index=True)
    succeeded_at = models.DateTimeField(_("refund completed at"), null=True)
    bill = models.OneToOneField(Bill, models.PROTECT, null=True, related_name="refund", verbose_name=_("wallet bill"))
    closed_count = models.PositiveSmallIntegerField(_("times closed by the provider"), default=0)
    manual_reference = models.CharField(_("transfer reference"), max_length=64, blank=True)
    attempt_count = models.PositiveIntegerField(_("attempts"), default=0)
    next_attempt_at = models.DateTimeField(_("next attempt at"), null=True)
    last_error = models.CharField(_("last error"), max_length=255, blank=True)
    status = StatusField(choices=Status, default=Status.PENDING)

    process = Transition([Status.PENDING, Status.MANUAL_REQUIRED], Status.PROCESSING)
    succeed = Transition([Status.PENDING, Status.PROCESSING, Status.MANUAL_REQUIRED], Status.SUCCEEDED)
    hand_over = Transition([Status.PENDING, Status.PROCESSING], Status.MANUAL_REQUIRED)
    retry = Transition([Status.MANUAL_REQUIRED], Status.PENDING)
    renumber = Transition([Status.PROCESSING], Status.PENDING)

    scope = Payment.scope.through("payment")
    lock_rank = Rank.GROUP_ORDER
    frozen_fields = ("payment_id", "amount", "origin_id")

    class Meta:
        verbose_name = _("payment refund")
        verbose_name_plural = _("payment refunds")
        default_permissions = ("view",)
        permissions = [("resolve_refund", _("Retry or settle refunds that need a person"))]
        constraints = [
            models.UniqueConstraint(fields=["payment", "origin_id"], name="uk_refund_origin"),
            models.CheckConstraint(name="refund_not_negative", condition=Q(amount__gte=0)),
        ]
        indexes = [
            models.Index(fields=["created_at"]),
            models.Index(fields=["status", "next_attempt_at", "id"], name="idx_refund_due"),
        ]

    def __str__(self) -> str:
        return self.refund_no

    @property
    def provider_no(self) -> str:
        """A provider never pays under a number that it has closed."""
        return f"{self.refund_no}_{self.closed_count}" if self.closed_count else self.refund_no

    @staticmethod
    def number_in(provider_no: str) -> str:
        return provider_no.partition("_")[0]

    @property
    def was_diverted(self) -> bool:
        """It went to the balance because its provider would not take it. A notice of its own says so."""
        return self.bill_id is not None and self.payment.is_online
