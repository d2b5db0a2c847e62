from datetime import date, datetime, time, timedelta

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core.records import Journal, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import KeyField, MoneyField, StatusField
from apps.payments.models.payments import BEIJING, Payment, Provider, Refund

# Providers promise a day's bill by 10:00 the next morning.
READY_AT = time(10, 30)


class DailyBill(Versioned):
    """What one provider says happened on one Beijing day."""

    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting")
        MATCHED = "matched", _("Agrees with our records")
        DISPUTED = "disputed", _("Had differences")
        FAILED = "failed", _("Could not be fetched")

    provider = models.CharField(_("payment provider"), max_length=16, choices=Provider)
    account = KeyField(_("account at the provider"), max_length=64)
    day = models.DateField(_("bill date"))
    line_count = models.PositiveIntegerField(_("bill lines"), null=True)
    paid_amount = MoneyField(_("payments in the bill"), null=True)
    refunded_amount = MoneyField(_("refunds in the bill"), null=True)
    fee_amount = MoneyField(_("fees in the bill"), null=True)
    difference_count = models.PositiveIntegerField(_("differences"), null=True)
    attempt_count = models.PositiveIntegerField(_("attempts"), default=0)
    next_attempt_at = models.DateTimeField(_("next attempt at"), null=True)
    last_error = models.CharField(_("last error"), max_length=255, blank=True)
    status = StatusField(choices=Status, default=Status.PENDING, db_index=True)

    match = Transition([Status.PENDING], Status.MATCHED)
    dispute = Transition([Status.PENDING], Status.DISPUTED)
    fail = Transition([Status.PENDING], Status.FAILED)
    reopen = Transition([Status.MATCHED, Status.DISPUTED, Status.FAILED], Status.PENDING)

    scope = Scope("finance")

    class Meta:
        verbose_name = _("daily provider bill")
        verbose_name_plural = _("daily provider bills")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["provider", "account", "day"], name="uk_daily_bill")]

    def __str__(self) -> str:
        return f"{self.get_provider_display()} {self.day}"

    @classmethod
    def expect(cls, provider: str, account: str, day: date) -> None:
        ready_at = datetime.combine(day + timedelta(days=1), READY_AT, BEIJING)
        cls.objects.get_or_create({"next_attempt_at": ready_at}, provider=provider, account=account, day=day)


class ProviderFee(Journal):
    """What a provider kept of one payment, or gave back with a refund. A bill that is read again adds differences."""

    daily_bill = models.ForeignKey(
        DailyBill, models.PROTECT, related_name="fees", verbose_name=_("daily provider bill")
    )
    # Empty for lines that we have not recorded as paid, and for the rounding of the bill's total.
    payment = models.ForeignKey(
        Payment, models.PROTECT, null=True, db_constraint=False, related_name="fees", verbose_name=_("payment record")
    )
    amount = MoneyField(_("amount"))

    scope = Scope("finance")

    class Meta:
        verbose_name = _("provider's fee")
        verbose_name_plural = _("providers' fees")
        default_permissions = ("view",)
        indexes = [models.Index(fields=["created_at"])]

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} #{self.pk}"


class Discrepancy(Versioned):
    """A provider's signed word differs from our records. It moves no money; a person looks into it."""

    class Status(models.TextChoices):
        UNRESOLVED = "unresolved", _("To be looked into")
        SETTLED = "settled", _("Explained")

    class Kind(models.TextChoices):
        NOT_OURS = "not_ours", _("We have no such number")
        NOT_RECORDED = "not_recorded", _("Done at the provider, but not here")
        NOT_IN_BILL = "not_in_bill", _("Missing from the provider's bill")
        AMOUNT = "amount", _("The amounts differ")
        TRANSACTION = "transaction", _("The transaction numbers conflict")
        REFUNDED_TWICE = "refunded_twice", _("Refunded another way, and by the provider too")
        UNREADABLE = "unreadable", _("A line of the bill cannot be read")
        UNCHECKED = "unchecked", _("Refunded by hand while the provider gave no answer")

    provider = models.CharField(_("payment provider"), max_length=16, choices=Provider)
    number = KeyField(_("payment or refund number"), max_length=64)
    kind = models.CharField(_("difference"), max_length=16, choices=Kind)
    our_amount = MoneyField(_("our amount"), null=True)
    their_amount = MoneyField(_("provider's amount"), null=True)
    their_id = models.CharField(_("provider's transaction no."), max_length=64, blank=True)
    bill_line = models.CharField(_("line of the bill"), max_length=500, blank=True)
    daily_bill = models.ForeignKey(DailyBill, models.PROTECT, null=True, verbose_name=_("daily provider bill"))
    payment = models.ForeignKey(Payment, models.PROTECT, null=True, verbose_name=_("payment record"))
    refund = models.ForeignKey(Refund, models.PROTECT, null=True, verbose_name=_("payment refund"))
    explanation = models.TextField(_("explanation"), blank=True)
    settled_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("explained by"))
    status = StatusField(choices=Status, default=Status.UNRESOLVED, db_index=True)

    settle = Transition([Status.UNRESOLVED], Status.SETTLED)

    scope = Scope("finance")

    class Meta:
        verbose_name = _("payment difference")
        verbose_name_plural = _("payment differences")
        default_permissions = ("view",)
        permissions = [("reconcile", _("Reconcile daily bills and explain differences"))]
        constraints = [models.UniqueConstraint(fields=["provider", "number", "kind"], name="uk_discrepancy")]

    def __str__(self) -> str:
        return self.number
