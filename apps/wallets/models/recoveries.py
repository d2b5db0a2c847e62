from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant, User
from apps.core.records import Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import MoneyField, NumberField, StatusField
from apps.wallets.models.postings import FinancialPosting


class Recovery(Versioned):
    """A debit that its account could not cover. Nothing was taken, and the account is held back until it ends."""

    class Status(models.TextChoices):
        WAITING = "recovery_pending", _("Awaiting recovery")
        PENDING_REVIEW = "pending_review", _("Write-off awaits review")
        RECOVERED = "completed", _("Recovered")
        WRITTEN_OFF = "written_off", _("Debt written off")

    recovery_no = NumberField(_("recovery no."), prefix="RV")
    posting = models.OneToOneField(FinancialPosting, models.PROTECT, related_name="recovery", verbose_name=_("posting"))
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="recoveries", verbose_name=_("buyer"))
    merchant = models.ForeignKey(
        Merchant, models.PROTECT, null=True, related_name="recoveries", verbose_name=_("merchant")
    )
    amount = MoneyField(_("amount"))
    business_no = models.CharField(_("source no."), max_length=32)
    write_off_reason = models.TextField(_("why it should be written off"), blank=True)
    requested_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("requested by"))
    reviewed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("reviewed by"))
    ended_at = models.DateTimeField(_("ended at"), null=True)
    status = StatusField(choices=Status, default=Status.WAITING, db_index=True)

    OPEN = (Status.WAITING, Status.PENDING_REVIEW)
    ask_write_off = Transition([Status.WAITING], Status.PENDING_REVIEW)
    keep = Transition([Status.PENDING_REVIEW], Status.WAITING)
    write_off = Transition([Status.PENDING_REVIEW], Status.WRITTEN_OFF)
    recover = Transition(OPEN, Status.RECOVERED)

    scope = Scope("finance", owner="user", merchant="merchant")
    frozen_fields = ("amount", "posting_id", "user_id", "merchant_id")

    class Meta:
        verbose_name = _("recovery")
        verbose_name_plural = _("recoveries")
        default_permissions = ("view",)
        permissions = [
            ("request_write_off", _("Ask to write off a recovery")),
            ("review_write_off", _("Review write-offs")),
        ]

    def __str__(self) -> str:
        return self.recovery_no

    @property
    def owner(self) -> User | Merchant | None:
        return self.user or self.merchant
