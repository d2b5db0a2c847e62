from decimal import Decimal

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core.records import Journal, Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import KeyField, MoneyField, NumberField, StatusField
from apps.core.types.money import ZERO


class Wallet(Versioned):
    user = models.OneToOneField(User, models.PROTECT, related_name="wallet", verbose_name=_("buyer"))
    balance = MoneyField(_("balance"), default=ZERO)
    # Money from a card goes back to that card, or topping up would be a way to turn it into cash.
    online_balance = MoneyField(_("of which unspent online top-ups"), default=ZERO)
    # The sum of its open recoveries.
    owed = MoneyField(_("awaiting recovery"), default=ZERO)

    scope = Scope("finance", owner="user")
    lock_rank = Rank.WALLET

    class Meta:
        verbose_name = _("wallet")
        verbose_name_plural = _("wallets")
        default_permissions = ("view",)
        constraints = [models.CheckConstraint(name="wallet_not_overdrawn", condition=Q(balance__gte=0))]

    def __str__(self) -> str:
        return str(self.user)

    @property
    def withdrawable(self) -> Decimal:
        return self.balance - self.online_balance


class Bill(Journal):
    class Type(models.TextChoices):
        OPENING = "opening", _("Opening balance")
        TOP_UP = "top_up", _("Top-up")
        ONLINE_TOP_UP = "online_top_up", _("Online top-up")
        TOP_UP_RETURN = "top_up_return", _("Online top-up returned")
        ORDER_PAYMENT = "order_payment", _("Order payment")
        ORDER_REFUND = "order_refund", _("Order refund")
        TOP_UP_KEPT = "top_up_kept", _("Top-up too old to return, now withdrawable")
        GOODWILL = "goodwill", _("Goodwill credit")
        WITHDRAWAL = "withdrawal", _("Withdrawal")
        WITHDRAWAL_RETURN = "withdrawal_return", _("Withdrawal returned")
        CLOUD_PRINCIPAL = "cloud_principal", _("Consignment principal")
        CLOUD_PROFIT = "cloud_profit", _("Consignment profit")
        CLOUD_BUYBACK = "cloud_buyback", _("Buyback payment")
        CLOUD_ADJUSTMENT = "cloud_adjustment", _("Consignment supplement")
        CLOUD_REVERSAL = "cloud_reversal", _("Consignment reversal")
        CLOUD_FREIGHT = "farm_cloud_freight", _("Freight payment")
        CLOUD_FREIGHT_REFUND = "farm_cloud_freight_refund", _("Freight refund")
        OUTPUT_FREIGHT = "farm_output_freight", _("Harvest freight payment")
        OUTPUT_FREIGHT_REFUND = "farm_output_freight_refund", _("Harvest freight refund")

    bill_no = NumberField(_("bill no."), prefix="BL")
    wallet = models.ForeignKey(Wallet, models.PROTECT, related_name="bills", verbose_name=_("wallet"))
    bill_type = models.CharField(_("type"), max_length=32, choices=Type)
    amount = MoneyField(_("amount"))
    online_change = MoneyField(_("of which online top-ups"), default=ZERO)
    balance_after = MoneyField(_("balance after"))
    business_no = models.CharField(_("source no."), max_length=32, db_index=True)
    idempotency_key = KeyField(_("result key"), max_length=128, unique=True)

    scope = Wallet.scope.through("wallet")

    class Meta:
        verbose_name = _("wallet bill")
        verbose_name_plural = _("wallet bills")
        default_permissions = ("view",)
        indexes = [models.Index(fields=["created_at"]), models.Index(fields=["bill_type"])]

    def __str__(self) -> str:
        return self.bill_no


class TopUp(Versioned):
    """Money that reached the platform outside the product, such as a bank transfer."""

    class Status(models.TextChoices):
        PENDING_REVIEW = "pending_review", _("Awaiting review")
        SUCCEEDED = "succeeded", _("Credited")
        REJECTED = "rejected", _("Rejected")

    top_up_no = NumberField(_("top-up no."), prefix="TU")
    user = models.ForeignKey(User, models.PROTECT, related_name="top_ups", verbose_name=_("buyer"))
    amount = MoneyField(_("amount"))
    reference = models.CharField(_("bank or receipt reference"), max_length=64)
    # The reference until the request is rejected: one receipt is credited once.
    live_reference = KeyField(max_length=64, null=True, unique=True, editable=False)
    remark = models.TextField(_("remark"), blank=True)
    requested_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("requested by"))
    reviewed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("reviewed by"))
    reviewed_at = models.DateTimeField(_("reviewed at"), null=True)
    review_remark = models.TextField(_("review remark"), blank=True)
    bill = models.OneToOneField(Bill, models.PROTECT, null=True, related_name="top_up", verbose_name=_("wallet bill"))
    status = StatusField(choices=Status, default=Status.PENDING_REVIEW, db_index=True)

    approve = Transition([Status.PENDING_REVIEW], Status.SUCCEEDED)
    reject = Transition([Status.PENDING_REVIEW], Status.REJECTED)

    scope = Scope("finance")
    frozen_fields = ("user_id", "amount")
    secret_fields = ("live_reference",)

    class Meta:
        verbose_name = _("manual top-up")
        verbose_name_plural = _("manual top-ups")
        default_permissions = ("view",)
        permissions = [("request_topup", _("Request top-ups")), ("review_topup", _("Review top-ups"))]
        constraints = [models.CheckConstraint(name="top_up_positive", condition=Q(amount__gt=0))]

    def __str__(self) -> str:
        return self.top_up_no
