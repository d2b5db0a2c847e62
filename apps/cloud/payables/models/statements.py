from datetime import date

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant
from apps.core.records import Journal, Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import MoneyField, NumberField, SnapshotField, StatusField, UnitsField
from apps.core.types.money import ZERO
from apps.wallets.models import FinancialPosting, MerchantBill


class Statement(Versioned):
    """A merchant's payables of one Beijing day. Its total is negative if corrections outweigh the sales."""

    class Status(models.TextChoices):
        BUILDING = "building", _("Being drawn up")
        GENERATED = "posting_pending", _("Drawn up, not yet posted")
        FAILED = "posting_failed", _("Posting failed")
        RECOVERY_PENDING = "recovery_pending", _("Awaiting recovery")
        SETTLED = "settled", _("Settled")
        WRITTEN_OFF = "written_off", _("Debt written off")

    statement_no = NumberField(_("statement no."), prefix="ST")
    merchant = models.ForeignKey(Merchant, models.PROTECT, related_name="statements", verbose_name=_("merchant"))
    period_start = models.DateTimeField(_("period starts at"))
    period_end = models.DateTimeField(_("period ends at"))
    ledger_count = models.PositiveIntegerField(_("number of payables"), default=0)
    gross_amount = MoneyField(_("before deductions"), default=ZERO)
    deduction_amount = MoneyField(_("deductions"), default=ZERO)
    settle_amount = MoneyField(_("amount payable"), default=ZERO)
    posting = models.OneToOneField(
        FinancialPosting, models.PROTECT, null=True, related_name="statement", verbose_name=_("posting")
    )
    financial_record = models.OneToOneField(
        MerchantBill, models.PROTECT, null=True, related_name="statement", verbose_name=_("merchant bill")
    )
    generated_at = models.DateTimeField(_("drawn up at"), null=True)
    posted_at = models.DateTimeField(_("posted at"), null=True)
    status = StatusField(choices=Status, default=Status.BUILDING, db_index=True)

    UNPOSTED = (Status.GENERATED, Status.FAILED, Status.RECOVERY_PENDING)
    seal = Transition([Status.BUILDING], Status.GENERATED)
    fail = Transition(UNPOSTED, Status.FAILED)
    hold = Transition(UNPOSTED, Status.RECOVERY_PENDING)
    settle = Transition(UNPOSTED, Status.SETTLED)
    write_off = Transition([Status.RECOVERY_PENDING], Status.WRITTEN_OFF)

    scope = Scope("finance", merchant="merchant")
    # Before its payables.
    lock_rank = Rank.LEDGER - 1
    frozen_fields = ("merchant_id", "period_start", "period_end")

    class Meta:
        db_table = "eb_farm_merchant_supply_statement"
        verbose_name = _("daily statement")
        verbose_name_plural = _("daily statements")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["merchant", "period_start"], name="uk_statement_day")]
        indexes = [models.Index(fields=["merchant", "period_end"], name="idx_statement_end")]

    def __str__(self) -> str:
        return self.statement_no

    @property
    def day(self) -> date:
        return timezone.localdate(self.period_start, timezone.get_default_timezone())


class StatementItem(Journal):
    statement = models.ForeignKey(Statement, models.PROTECT, related_name="items", verbose_name=_("daily statement"))
    merchant_supply_ledger = models.OneToOneField(
        "payables.Payable", models.PROTECT, related_name="+", verbose_name=_("supply payable")
    )
    goods = models.CharField(_("goods"), max_length=255)
    quantity = UnitsField(_("quantity"))
    supply_unit_price = MoneyField(_("supply price"))
    gross_amount = MoneyField(_("before deductions"))
    deduction_amount = MoneyField(_("deductions"))
    settle_amount = MoneyField(_("amount payable"))
    ledger_snapshot = SnapshotField(_("calculation"))

    scope = Statement.scope.through("statement")

    class Meta:
        db_table = "eb_farm_merchant_supply_statement_item"
        verbose_name = _("statement line")
        verbose_name_plural = _("statement lines")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return self.goods
