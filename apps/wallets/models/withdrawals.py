from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant, User
from apps.core.records import Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import MoneyField, NumberField, StatusField


class PayoutBatch(Versioned):
    """The withdrawals of one payout file. Each is in one file only."""

    class Status(models.TextChoices):
        AWAITING_RESULTS = "awaiting_results", _("Awaiting results")
        COMPLETED = "completed", _("Completed")

    batch_no = NumberField(_("payout file no."), prefix="PO")
    withdrawal_count = models.PositiveIntegerField(_("number of withdrawals"))
    total_amount = MoneyField(_("total amount"))
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("created by"))
    status = StatusField(choices=Status, default=Status.AWAITING_RESULTS, db_index=True)

    complete = Transition([Status.AWAITING_RESULTS], Status.COMPLETED)

    scope = Scope("finance")
    frozen_fields = ("withdrawal_count", "total_amount")

    class Meta:
        verbose_name = _("payout file")
        verbose_name_plural = _("payout files")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return self.batch_no


class Withdrawal(Versioned):
    """A buyer's or a merchant's. The money leaves the balance with the request, and returns unless it is paid."""

    class Status(models.TextChoices):
        PENDING_REVIEW = "pending_review", _("Awaiting review")
        PENDING_PAYOUT = "pending_payout", _("Awaiting payout")
        PAYING = "paying", _("Being paid out")
        SUCCEEDED = "succeeded", _("Paid out")
        REJECTED = "rejected", _("Rejected")
        CANCELLED = "cancelled", _("Cancelled")
        FAILED = "failed", _("Bounced")

    class AccountType(models.TextChoices):
        BANK = "bank", _("Bank account")
        ALIPAY = "alipay", _("Alipay")

    OPEN = (Status.PENDING_REVIEW, Status.PENDING_PAYOUT, Status.PAYING)
    ACCOUNT = ("account_type", "account_name", "account_no", "bank_name", "bank_code")
    RETURNED = (Status.REJECTED, Status.CANCELLED, Status.FAILED)

    withdrawal_no = NumberField(_("withdrawal no."), prefix="WD")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="withdrawals", verbose_name=_("buyer"))
    merchant = models.ForeignKey(
        Merchant, models.PROTECT, null=True, related_name="withdrawals", verbose_name=_("merchant")
    )
    amount = MoneyField(_("amount"))
    account_type = models.CharField(_("pay out to"), max_length=16, choices=AccountType)
    account_name = models.CharField(_("account holder"), max_length=100)
    account_no = models.CharField(_("account number"), max_length=100)
    bank_name = models.CharField(_("bank and branch"), max_length=100, blank=True)
    bank_code = models.CharField(_("bank code (联行号)"), max_length=12, blank=True)
    requested_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("requested by"))
    reviewed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("reviewed by"))
    reviewed_at = models.DateTimeField(_("reviewed at"), null=True)
    batch = models.ForeignKey(
        PayoutBatch, models.PROTECT, null=True, related_name="withdrawals", verbose_name=_("payout file")
    )
    payout_reference = models.CharField(_("transfer reference"), max_length=64, blank=True)
    paid_at = models.DateTimeField(_("paid out at"), null=True)
    return_reason = models.TextField(_("why it was returned"), blank=True)
    returned_at = models.DateTimeField(_("returned to the balance at"), null=True)
    in_doubt_since = models.DateTimeField(_("held since a restore at"), null=True, db_index=True)
    status = StatusField(choices=Status, default=Status.PENDING_REVIEW, db_index=True)

    approve = Transition([Status.PENDING_REVIEW], Status.PENDING_PAYOUT)
    reject = Transition([Status.PENDING_REVIEW, Status.PENDING_PAYOUT], Status.REJECTED)
    cancel = Transition([Status.PENDING_REVIEW], Status.CANCELLED)
    export = Transition([Status.PENDING_PAYOUT], Status.PAYING)
    succeed = Transition([Status.PAYING], Status.SUCCEEDED)
    find_paid = Transition(OPEN, Status.SUCCEEDED)
    # A bank can send a transfer back days after reporting it as paid.
    bounce = Transition([Status.PAYING, Status.SUCCEEDED], Status.FAILED)

    scope = Scope("finance", owner="user", merchant="merchant")
    lock_rank = Rank.LEDGER
    frozen_fields = ("user_id", "merchant_id", "amount", *ACCOUNT)
    secret_fields = ("account_no",)

    class Meta:
        verbose_name = _("withdrawal")
        verbose_name_plural = _("withdrawals")
        default_permissions = ("view",)
        permissions = [
            ("request_withdrawal", _("Request withdrawals for merchants")),
            ("review_withdrawal", _("Review withdrawals")),
            ("pay_withdrawal", _("Export payout files and record their results")),
        ]
        constraints = [
            models.CheckConstraint(name="withdrawal_positive", condition=Q(amount__gt=0)),
            models.CheckConstraint(
                name="withdrawal_has_one_owner",
                condition=Q(user__isnull=False, merchant__isnull=True) | Q(user__isnull=True, merchant__isnull=False),
            ),
        ]

    def __str__(self) -> str:
        return self.withdrawal_no

    @property
    def owner(self) -> User | Merchant | None:
        return self.user or self.merchant

    @property
    def masked_account_no(self) -> str:
        name, at, domain = self.account_no.partition("@")
        return f"{name[:2]}****@{domain}" if at else f"****{name[-4:]}"

    def is_certain(self) -> bool:
        """After a restore it neither goes out nor returns, until someone has asked the bank."""
        return self.in_doubt_since is None
