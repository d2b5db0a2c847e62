from decimal import Decimal

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Holding, equivalent_units
from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import (
    KeyField,
    MoneyField,
    NumberField,
    RefField,
    SnapshotField,
    StatusField,
)
from apps.core.types.money import ZERO
from apps.wallets.models import Bill, Direction, FinancialPosting

# A scope on a farm or an activity reaches money only if it is in the finance domain.
FINANCE_SCOPE = Batch.scope.through("batch", domains=("finance",), owner="user")


class LedgerRow(Versioned):
    """One amount owed to a holder. It reaches the wallet through a posting, and never changes."""

    class Type(models.TextChoices):
        PRINCIPAL = "principal", _("Principal")
        PROFIT = "profit", _("Profit")
        BUYBACK = "buyback", _("Buyback payment")
        RECALL_CREDIT = "recall_credit", _("Recall credit")
        CREDIT_ADJUSTMENT = "credit_adjustment", _("Credit adjustment")
        DEBIT_REVERSAL = "debit_reversal", _("Debit reversal")

    class Status(models.TextChoices):
        PENDING_CHECK = "pending_check", _("To be checked")
        POSTABLE = "postable", _("Ready to post")
        PENDING_REVIEW = "pending_review", _("Awaiting review")
        FROZEN = "frozen", _("Frozen")
        SETTLED = "settled", _("Settled")
        REVERSED = "reversed", _("Reversed")
        VOID = "void", _("Void")
        WRITTEN_OFF = "written_off", _("Debt written off")

    class PostingStatus(models.TextChoices):
        UNPOSTED = "unposted", _("Not posted")
        PROCESSING = "processing", _("Processing")
        SUCCEEDED = "succeeded", _("Succeeded")
        FAILED = "failed", _("Failed")
        RECOVERY_PENDING = "recovery_pending", _("Awaiting recovery")

    MILESTONES = [*((str(percent), f"{percent}%") for percent in (0, 25, 50, 75, 100)), ("final", _("Final"))]

    # Why an adjustment wrote its rows, in words for the holder.
    GROUNDS = {
        "duplicate": _("An earlier payout reached you twice"),
        "wrong_amount": _("An earlier payout was posted in error, and is worked out again"),
        "payment_revoked": _("The payment for these goods was revoked"),
        "supplement": _("An earlier payout fell short"),
        "void": _("It replaces a payout that was voided"),
    }

    ledger_no = NumberField(_("ledger no."), prefix="LG")
    # No constraint here or on the batch: a node would share-lock both against checkouts until it commits.
    user = models.ForeignKey(
        User, models.PROTECT, db_constraint=False, related_name="ledger_rows", verbose_name=_("buyer")
    )
    # An overdue pickup's buyback, and its corrections, have a pickup in place of a holding.
    holding = models.ForeignKey(
        Holding, models.PROTECT, null=True, related_name="ledger_rows", verbose_name=_("holding")
    )
    pickup_id = RefField(_("pickup"), to="purchases.Pickup", null=True)
    batch = models.ForeignKey(
        Batch, models.PROTECT, db_constraint=False, related_name="ledger_rows", verbose_name=_("batch")
    )
    ledger_type = models.CharField(_("type"), max_length=32, choices=Type)
    # An adjustment's row points to the row that began its story, and takes that row's milestone.
    corrects = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="corrections", verbose_name=_("corrects")
    )
    # The type among whose earlier rows it counts. Empty if it takes back a duplicate or a revoked payment.
    counts_as = models.CharField(_("counts as"), max_length=32, choices=Type, blank=True)
    milestone = models.CharField(_("milestone"), max_length=8, choices=MILESTONES, blank=True)
    direction = models.CharField(_("direction"), max_length=8, choices=Direction, default=Direction.CREDIT)
    amount = MoneyField(_("amount"))
    cumulative_effective_qty = equivalent_units(_("share of units resold"))
    cumulative_due_amount = MoneyField(_("due in all"))
    historical_ledger_amount = MoneyField(_("in earlier rows"))
    pending_posting_amount = MoneyField(_("of which not yet posted"))
    rounding_adjustment_amount = MoneyField(_("rounding at the end"), default=ZERO)
    calculation_version = models.PositiveIntegerField(_("calculation version"), default=1)
    calculation_snapshot = SnapshotField(_("calculation"))
    platform_cost_policy_snapshot = SnapshotField(_("who bears operating costs"))
    ledger_status = StatusField(choices=Status)
    # Where a freeze found it. Empty for a row that its reviewer refused.
    status_before_freeze = models.CharField(_("status before the freeze"), max_length=32, choices=Status, blank=True)
    posting_status = models.CharField(
        _("posting status"), max_length=16, choices=PostingStatus, default=PostingStatus.UNPOSTED
    )
    posting = models.OneToOneField(
        FinancialPosting, models.PROTECT, null=True, related_name="ledger_row", verbose_name=_("posting")
    )
    balance_bill = models.OneToOneField(
        Bill, models.PROTECT, null=True, related_name="ledger_row", verbose_name=_("wallet bill")
    )
    idempotency_key = KeyField(_("result key"), max_length=128, unique=True)
    settled_at = models.DateTimeField(_("settled at"), null=True)

    UNPOSTED = (Status.POSTABLE, Status.PENDING_REVIEW, Status.FROZEN)
    POSTED = (Status.SETTLED, Status.REVERSED)
    approve = Transition([Status.PENDING_REVIEW, Status.FROZEN], Status.POSTABLE, "ledger_status")
    refuse = Transition([Status.PENDING_REVIEW], Status.FROZEN, "ledger_status")
    freeze = Transition([Status.POSTABLE, Status.PENDING_REVIEW], Status.FROZEN, "ledger_status")
    thaw = Transition([Status.FROZEN], Status.POSTABLE, "ledger_status")
    return_to_review = Transition([Status.FROZEN], Status.PENDING_REVIEW, "ledger_status")
    void = Transition(UNPOSTED, Status.VOID, "ledger_status")
    reverse = Transition([Status.SETTLED], Status.REVERSED, "ledger_status")
    write_off = Transition([Status.POSTABLE, Status.FROZEN], Status.WRITTEN_OFF, "ledger_status")
    settle = Transition([Status.POSTABLE], Status.SETTLED, "ledger_status")

    scope = FINANCE_SCOPE
    lock_rank = Rank.LEDGER
    frozen_fields = ("amount", "direction", "ledger_type", "user_id", "holding_id", "calculation_snapshot")

    class Meta:
        db_table = "eb_farm_cloud_user_ledger"
        verbose_name = _("ledger row")
        verbose_name_plural = _("consignment ledger")
        default_permissions = ("view",)
        permissions = [
            ("review_ledger", _("Review large ledger rows")),
            ("freeze_settlement", _("Freeze batches, holdings and ledger rows")),
        ]
        constraints = [models.CheckConstraint(name="ledger_positive", condition=Q(amount__gt=0))]
        indexes = [
            models.Index(fields=["created_at"]),
            models.Index(fields=["ledger_type"]),
            models.Index(fields=["posting_status"]),
            models.Index(fields=["milestone"]),
            models.Index(fields=["ledger_status", "id"], name="idx_ledger_status"),
        ]

    def __str__(self) -> str:
        return self.ledger_no

    @property
    def status(self) -> str:
        return self.ledger_status

    def get_status_display(self) -> str:
        return self.get_ledger_status_display()

    @property
    def grounds(self) -> str:
        return str(self.GROUNDS[self.calculation_snapshot["action"]]) if self.corrects_id else ""

    @property
    def signed_amount(self) -> Decimal:
        return self.amount if self.direction == Direction.CREDIT else -self.amount
