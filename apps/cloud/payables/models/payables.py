from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant, User
from apps.cloud.activities.models import Batch
from apps.cloud.payables.models.statements import Statement
from apps.cloud.payables.wording import recall_grounds
from apps.cloud.purchases.models import Purchase
from apps.cloud.supply.models import Supply
from apps.core.records import Journal, Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import KeyField, MoneyField, NumberField, RefField, SnapshotField, StatusField, UnitsField
from apps.core.types.money import ZERO
from apps.wallets.models import FinancialPosting, MerchantBill


class Payable(Versioned):
    """What a merchant is owed for one flash purchase, or a later correction of that.

    Its amounts follow the purchase until it enters a statement, and never change after.
    """

    class Kind(models.TextChoices):
        SUPPLY = "supply", _("Goods supplied")
        REFUND = "refund", _("Refund after the statement")
        SUPPLEMENT = "supplement", _("Supplement")
        REVERSAL = "reversal", _("Reversal")
        DUPLICATE = "duplicate", _("Duplicate payment taken back")
        RECALL = "recall", _("Costs of a recall")

    class Status(models.TextChoices):
        WAITING = "pending_condition", _("Not yet due")
        READY = "eligible", _("Due, for the next statement")
        STATED = "in_statement", _("In a statement")
        FROZEN = "frozen", _("Frozen")
        SETTLED = "settled", _("Settled")
        REVERSED = "reversed", _("Reversed")
        VOID = "void", _("Void")

    class Reason(models.TextChoices):
        OBSERVED = "after_sale_ended", _("The after-sale period ended")
        ACCEPTED = "warehouse_accepted", _("The warehouse accepted the goods")
        REFUND_DECIDED = "refund_decided", _("A refund request was decided")
        UNFROZEN = "unfrozen", _("Its freeze or dispute ended")
        ADJUSTED = "adjusted", _("An adjustment was executed")

    class Dispute(models.TextChoices):
        NONE = "none", _("No dispute")
        ACCEPTED = "accepted", _("Charges accepted")
        OPEN = "disputed", _("In dispute")
        UPHELD = "upheld", _("Decided: the amount stands")
        WAIVED = "waived", _("Decided: charges waived")

    ledger_no = NumberField(_("payable no."), prefix="SP")
    kind = models.CharField(_("type"), max_length=16, choices=Kind, default=Kind.SUPPLY)
    # No constraints: they would share-lock these busy rows against the lock order.
    merchant = models.ForeignKey(
        Merchant, models.PROTECT, db_constraint=False, related_name="+", verbose_name=_("merchant")
    )
    supply = models.ForeignKey(
        Supply, models.PROTECT, db_constraint=False, related_name="payables", verbose_name=_("supply")
    )
    # Empty for what a recall cost in the platform's own shop.
    batch = models.ForeignKey(
        Batch, models.PROTECT, null=True, db_constraint=False, related_name="payables", verbose_name=_("batch")
    )
    # Empty for the costs of a recall, which are those of a whole batch or supply.
    cloud_order_item = models.ForeignKey(
        Purchase,
        models.PROTECT,
        null=True,
        db_constraint=False,
        related_name="payables",
        verbose_name=_("flash purchase"),
    )
    corrects = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="corrections", verbose_name=_("corrects")
    )
    goods = models.CharField(_("goods"), max_length=255)
    effective_qty = UnitsField(_("effective quantity"), default=0)
    # On a purchase's own row, all refunds so far: those after its statement have corrections.
    refunded_qty = UnitsField(_("units refunded"), default=0)
    # Of those, the ones that the platform lost on their way. The merchant is paid for them all the same.
    lost_qty = UnitsField(_("refunded at the platform's cost"), default=0)
    supply_unit_price = MoneyField(_("supply price"))
    gross_supply_amount = MoneyField(_("supply price × quantity"), default=ZERO)
    refund_deduction = MoneyField(_("deducted for refunds"), default=ZERO)
    merchant_charge_amount = MoneyField(_("agreed charges"), default=ZERO)
    correction_amount = MoneyField(_("adjusted by"), default=ZERO)
    settle_amount = MoneyField(_("amount payable"), default=ZERO)
    warehouse_accepted_at = models.DateTimeField(_("accepted at"), null=True, db_index=True)
    primary_completed_at = models.DateTimeField(_("purchase completed at"), null=True)
    after_sale_end_at = models.DateTimeField(_("observation ends at"), null=True)
    refund_is_open = models.BooleanField(_("a refund request is open"), default=False)
    eligible_at = models.DateTimeField(_("falls due at"), null=True)
    eligible_reason = models.CharField(_("due because"), max_length=32, choices=Reason, blank=True)
    freeze_reason = models.CharField(_("why it is frozen"), max_length=255, blank=True)
    dispute_status = models.CharField(_("dispute"), max_length=16, choices=Dispute, default=Dispute.NONE, db_index=True)
    dispute_reason = models.TextField(_("the merchant's objection"), blank=True)
    dispute_answer = models.TextField(_("the platform's answer"), blank=True)
    calculation_snapshot = SnapshotField(_("calculation"))
    ledger_version = models.PositiveIntegerField(_("calculation version"), default=1)
    ledger_status = StatusField(choices=Status, default=Status.WAITING)
    statement = models.ForeignKey(
        Statement, models.PROTECT, null=True, related_name="+", verbose_name=_("daily statement")
    )
    statement_item_id = RefField(_("statement line"), to="payables.StatementItem", null=True)
    posting = models.ForeignKey(
        FinancialPosting, models.PROTECT, null=True, related_name="+", verbose_name=_("posting")
    )
    financial_record = models.ForeignKey(
        MerchantBill, models.PROTECT, null=True, related_name="+", verbose_name=_("merchant bill")
    )
    idempotency_key = KeyField(_("result key"), max_length=128, unique=True)
    settled_at = models.DateTimeField(_("settled at"), null=True)

    UNSTATED = (Status.WAITING, Status.READY, Status.FROZEN)
    UNPAID = (*UNSTATED, Status.STATED)
    wait = Transition([Status.READY, Status.FROZEN], Status.WAITING, "ledger_status")
    fall_due = Transition([Status.WAITING, Status.FROZEN], Status.READY, "ledger_status")
    freeze = Transition([Status.WAITING, Status.READY], Status.FROZEN, "ledger_status")
    void = Transition(UNSTATED, Status.VOID, "ledger_status")
    revive = Transition([Status.VOID], Status.WAITING, "ledger_status")
    enter_statement = Transition([Status.READY], Status.STATED, "ledger_status")
    settle = Transition([Status.STATED], Status.SETTLED, "ledger_status")
    reverse = Transition([Status.SETTLED], Status.REVERSED, "ledger_status")

    scope = Scope("finance", merchant="merchant", **Batch.scope.through("batch").roots)
    lock_rank = Rank.LEDGER
    frozen_fields = ("kind", "merchant_id", "cloud_order_item_id", "supply_unit_price")
    buyer_deadlines = ("after_sale_end_at", "eligible_at")

    class Meta:
        db_table = "eb_farm_merchant_supply_ledger"
        verbose_name = _("supply payable")
        verbose_name_plural = _("supply payables")
        default_permissions = ("view",)
        permissions = [
            ("charge_payable", _("Record charges to merchants")),
            ("dispute_payable", _("Dispute payables")),
            ("review_payable", _("Freeze payables and decide disputes")),
        ]
        indexes = [models.Index(fields=["ledger_status", "eligible_at", "merchant", "id"], name="idx_payable_eligible")]

    def __str__(self) -> str:
        return self.ledger_no

    @property
    def status(self) -> str:
        return self.ledger_status

    def get_status_display(self) -> str:
        return self.get_ledger_status_display()

    @property
    def purchase_id(self) -> int:
        """Of any kind but the costs of a recall."""
        assert self.cloud_order_item_id
        return self.cloud_order_item_id

    @property
    def grounds(self) -> str:
        """Why the costs of a recall were charged or paid back."""
        return recall_grounds(self.calculation_snapshot) if self.kind == self.Kind.RECALL else ""


class Deduction(Journal):
    """A change in how much less than the supply price a merchant gets. Payables change in place; this says when."""

    # A purchase's own row, which stands for its corrections too, or the costs of a recall.
    payable = models.ForeignKey(Payable, models.PROTECT, related_name="+", verbose_name=_("supply payable"))
    # Negative when the merchant gets more, as for a waiver or a parcel that the platform lost.
    amount = MoneyField(_("amount"))

    scope = Payable.scope.through("payable")

    class Meta:
        verbose_name = _("supplier's deduction")
        verbose_name_plural = _("suppliers' deductions")
        default_permissions = ()
        indexes = [models.Index(fields=["created_at"])]

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} #{self.pk}"


class Charge(Journal):
    """A cost of one purchase that its merchant agreed to bear. A negative one waives earlier charges."""

    class Kind(models.TextChoices):
        SHIPPING = "shipping", _("Shipping costs")
        QUALITY = "quality", _("Quality problem")
        AFTER_SALE = "after_sale", _("After-sale costs")
        WAIVER = "waiver", _("Charge waived")
        CANCELLED = "cancelled", _("Cancels an entry that was not approved")

    charge_no = NumberField(_("charge no."), prefix="CH")
    payable = models.ForeignKey(Payable, models.PROTECT, related_name="charges", verbose_name=_("supply payable"))
    kind = models.CharField(_("type"), max_length=16, choices=Kind)
    amount = MoneyField(_("amount"))
    reason = models.TextField(_("reason"))
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("created by"))

    scope = Payable.scope.through("payable")

    class Meta:
        verbose_name = _("merchant charge")
        verbose_name_plural = _("merchant charges")
        default_permissions = ("view",)
        constraints = [models.CheckConstraint(name="charge_not_zero", condition=~Q(amount=0))]

    def __str__(self) -> str:
        return self.charge_no
