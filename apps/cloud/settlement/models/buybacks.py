from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.catalog.models import Product, Sku, StockFlow
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Holding, equivalent_units
from apps.cloud.settlement.models.ledger import FINANCE_SCOPE, LedgerRow
from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import (
    MoneyField,
    NumberField,
    RateField,
    RefField,
    SnapshotField,
    StatusField,
    UnitsField,
)


class Buyback(Versioned):
    class Status(models.TextChoices):
        PREPARED = "prepared", _("Prepared")
        PENDING_REVIEW = "pending_review", _("Awaiting review")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")
        EXECUTING = "executing", _("Executing")
        EXECUTION_FAILED = "execution_failed", _("Execution failed")
        POSTING_PENDING = "posting_pending", _("Executed, not yet posted")
        SUCCEEDED = "succeeded", _("Succeeded")
        FROZEN = "frozen", _("Frozen")
        VOID = "void", _("Void")

    buyback_no = NumberField(_("buyback no."), prefix="BY")
    # The keys to what orders lock have no constraint: the final node would share-lock those rows until it commits.
    batch = models.ForeignKey(
        Batch, models.PROTECT, db_constraint=False, related_name="buybacks", verbose_name=_("batch")
    )
    holding = models.OneToOneField(
        Holding, models.PROTECT, null=True, related_name="buyback", verbose_name=_("holding")
    )
    # In place of a holding: an overdue pickup's buyback, which is no part of the batch's settlement.
    pickup_id = RefField(_("pickup"), to="purchases.Pickup", null=True)
    user = models.ForeignKey(User, models.PROTECT, db_constraint=False, related_name="+", verbose_name=_("buyer"))
    remaining_equivalent_qty = equivalent_units(_("share of units unsold"))
    physical_qty = UnitsField(_("units into platform stock"))
    unit_principal = MoneyField(_("flash price"))
    buyback_rate = RateField(_("buyback rate"))
    buyback_amount = MoneyField(_("buyback amount"))
    payable_amount = MoneyField(_("to pay, after withholding"))
    calculation_snapshot = SnapshotField(_("calculation"))
    calculation_version = models.PositiveIntegerField(_("calculation version"), default=1)
    target_platform_product = models.ForeignKey(
        Product, models.PROTECT, db_constraint=False, related_name="+", verbose_name=_("buyback product")
    )
    target_platform_sku = models.ForeignKey(
        Sku, models.PROTECT, db_constraint=False, related_name="+", verbose_name=_("buyback SKU")
    )
    platform_stock_flow = models.ForeignKey(
        StockFlow, models.PROTECT, null=True, related_name="buybacks", verbose_name=_("SKU stock flow")
    )
    ledger = models.OneToOneField(
        LedgerRow, models.PROTECT, null=True, related_name="buyback", verbose_name=_("ledger row")
    )
    prepared_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("recalculated by")
    )
    prepared_at = models.DateTimeField(_("calculated at"))
    reviewed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("reviewed by"))
    reviewed_at = models.DateTimeField(_("reviewed at"), null=True)
    review_remark = models.TextField(_("review remark"), blank=True)
    executed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("executed by"))
    executed_at = models.DateTimeField(_("executed at"), null=True)
    failure_step = models.CharField(_("failed step"), max_length=64, blank=True)
    last_error = models.TextField(_("last error"), blank=True)
    completed_at = models.DateTimeField(_("completed at"), null=True)
    status = StatusField(choices=Status, default=Status.PENDING_REVIEW)

    EXECUTABLE = (Status.APPROVED, Status.EXECUTION_FAILED)
    OPEN = (Status.PENDING_REVIEW, Status.REJECTED, *EXECUTABLE)
    approve = Transition([Status.PENDING_REVIEW], Status.APPROVED)
    reject = Transition([Status.PENDING_REVIEW], Status.REJECTED)
    recalculate = Transition(OPEN, Status.PENDING_REVIEW)
    freeze = Transition([Status.PENDING_REVIEW, *EXECUTABLE], Status.FROZEN)
    unfreeze = Transition([Status.FROZEN], Status.PENDING_REVIEW)
    void = Transition([*OPEN, Status.FROZEN], Status.VOID)
    fail = Transition(EXECUTABLE, Status.EXECUTION_FAILED)
    execute = Transition(EXECUTABLE, Status.POSTING_PENDING)
    succeed = Transition([Status.POSTING_PENDING], Status.SUCCEEDED)

    scope = FINANCE_SCOPE
    # Lock its holding first, where both are needed: posting does so without the batch's lock.
    lock_rank = Rank.CHILD
    frozen_fields = ("unit_principal", "buyback_rate")

    class Meta:
        db_table = "eb_farm_cloud_buyback"
        verbose_name = _("buyback")
        verbose_name_plural = _("buybacks")
        default_permissions = ("view",)
        permissions = [
            ("review_buyback", _("Review buybacks")),
            ("recalculate_buyback", _("Recalculate buybacks")),
            ("execute_buyback", _("Execute approved buybacks")),
        ]
        indexes = [models.Index(fields=["status", "batch"], name="idx_buyback_status")]

    def __str__(self) -> str:
        return self.buyback_no
