"""What is done about an incident. The incident's lock guards all of these."""

from typing import TYPE_CHECKING, Any

from django.apps import apps
from django.db import models
from django.utils.translation import gettext, pgettext_lazy
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core.records import Transition, Versioned
from apps.core.records.base import ImmutableError
from apps.core.types.fields import MoneyField, NumberField, RefField, SnapshotField, StatusField
from apps.core.types.money import ZERO
from apps.core.types.quantities import NOTHING, QuantityField, show_quantity, unit_field
from apps.farm.harvest.models import OutputBatch
from apps.incidents.models.incidents import Impact, Incident

if TYPE_CHECKING:
    from apps.core.commands import Context


def of_incident(related_name: str) -> Any:
    return models.ForeignKey(
        Incident, models.PROTECT, db_column="exception_id", related_name=related_name, verbose_name=_("incident")
    )


def row_at(label: str, pk: int | None) -> Any:
    return apps.get_model(label)._default_manager.get(pk=pk) if pk else None


class PlanVersion(Versioned):
    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        PENDING_REVIEW = "pending_review", _("Awaiting review")
        REJECTED = "rejected", _("Rejected")
        APPROVED = "approved", _("Approved")
        FINISHED = "completed", pgettext_lazy("incident plan", "Finished")
        DISCARDED = "void", pgettext_lazy("incident plan", "Discarded")

    incident = of_incident("plans")
    version_no = models.PositiveIntegerField(_("plan version"))
    explanation = models.CharField(_("explanation for buyers"), max_length=500)
    # Everyone who had a hand in it. None of them may review it.
    maker_ids = SnapshotField(default=list)
    prepared_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("plan prepared by"))
    submitted_at = models.DateTimeField(_("submitted at"), null=True)
    content_snapshot = SnapshotField(_("plan as submitted"))
    shortage_snapshot = SnapshotField(_("how scarce output was shared"))
    reviewed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("reviewed by"))
    reviewed_at = models.DateTimeField(_("reviewed at"), null=True)
    review_remark = models.CharField(_("review remark"), max_length=500, blank=True)
    status = StatusField(choices=Status, default=Status.DRAFT, db_index=True)

    UNDECIDED = (Status.DRAFT, Status.PENDING_REVIEW)
    submit = Transition([Status.DRAFT], Status.PENDING_REVIEW)
    discard = Transition([Status.DRAFT], Status.DISCARDED)
    approve = Transition([Status.PENDING_REVIEW], Status.APPROVED)
    reject = Transition([Status.PENDING_REVIEW], Status.REJECTED)
    finish = Transition([Status.APPROVED], Status.FINISHED)

    scope = Incident.scope.through("incident")
    lock_rank = Incident.lock_rank
    frozen_fields = ("incident_id", "version_no", "explanation")
    secret_fields = ("maker_ids",)

    class Meta:
        db_table = "eb_farm_exception_plan_version"
        verbose_name = _("incident plan")
        verbose_name_plural = _("incident plans")
        default_permissions = ("view",)
        permissions = [
            ("prepare_planversion", _("Prepare incident plans and retry their steps")),
            ("review_planversion", _("Review incident plans")),
        ]
        constraints = [models.UniqueConstraint(fields=["incident", "version_no"], name="uk_exception_plan")]

    def __str__(self) -> str:
        return gettext("%(incident)s plan %(number)s") % {"incident": self.incident, "number": self.version_no}


class Remedy(Versioned):
    """What a plan offers one buyer for one impact, and their answer."""

    class Kind(models.TextChoices):
        MAKE_UP = "make_up", pgettext_lazy("remedy", "Make up")
        REPLACE = "replace", pgettext_lazy("remedy", "Replace")
        DELAY = "delay", pgettext_lazy("remedy", "Delay")
        RESHIP = "reship", pgettext_lazy("remedy", "Send again")
        REFUND = "refund", pgettext_lazy("remedy", "Refund")
        EXTEND_PICKUP = "extend_pickup", pgettext_lazy("remedy", "Extend the pickup")
        SHIP_HOME = "ship_home", pgettext_lazy("remedy", "Ship with freight")
        BUY_BACK = "buy_back", pgettext_lazy("remedy", "Buy back")

    class Timeout(models.TextChoices):
        REFUND = "refund", _("Refund the buyer")
        ACCEPT = "accept", _("Carry out the offer")

    class Answer(models.TextChoices):
        ACCEPTED = "accepted", pgettext_lazy("remedy", "Accepted")
        DECLINED = "declined", pgettext_lazy("remedy", "Declined")
        REFUND = "refund", _("Insisted on a refund")
        TIMED_OUT = "timed_out", _("No answer in time")

    class Status(models.TextChoices):
        PROPOSED = "draft", _("Not offered")
        AWAITING_ANSWER = "awaiting_answer", _("Awaiting the buyer's answer")
        DECLINED = "declined", pgettext_lazy("remedy", "Declined")
        EXECUTING = "executing", _("Executing")
        COMPLETED = "completed", _("Completed")
        # Until a new version is approved in its place.
        SUSPENDED = "pending_replan", _("Being planned anew")
        VOID = "void", pgettext_lazy("remedy", "Withdrawn")

    remedy_no = NumberField(_("remedy no."), prefix="RM")
    incident = of_incident("+")
    plan = models.ForeignKey(PlanVersion, models.PROTECT, related_name="remedies", verbose_name=_("incident plan"))
    impact = models.ForeignKey(Impact, models.PROTECT, related_name="+", verbose_name=_("concerns"))
    # No constraints: the buyer and the output batch are not locked when a plan is drafted.
    user = models.ForeignKey(User, models.PROTECT, db_constraint=False, related_name="+", verbose_name=_("buyer"))
    order_id = RefField(_("order"), to="orders.Order")
    kind = models.CharField(_("remedy"), max_length=16, choices=Kind)
    goods = models.CharField(_("what is delivered"), max_length=255)
    quantity = QuantityField(_("quantity"))
    rest_qty = QuantityField(_("not made up, and refunded"), default=NOTHING)
    # Empty for whole units.
    unit_code = unit_field(blank=True)
    output_batch = models.ForeignKey(
        OutputBatch, models.PROTECT, db_constraint=False, null=True, related_name="+", verbose_name=_("output batch")
    )
    asset_type = models.CharField(max_length=64, blank=True)
    asset_id = models.BigIntegerField(null=True)
    equivalence_snapshot = SnapshotField(_("equivalence check"))
    days = models.PositiveSmallIntegerField(_("days more"), null=True)
    extends_term = models.BooleanField(_("extends the term"), default=False)
    ends_service = models.BooleanField(_("a refund ends the service"), default=False)
    service_refund_base_amount = MoneyField(_("refund base of the service"), null=True)
    delivery_refund_base_amount = MoneyField(_("refund base of the deliveries"), null=True)
    cumulative_amount = MoneyField(_("due with earlier refunds"), null=True)
    amount = MoneyField(_("paid if accepted"), default=ZERO)
    refund_amount = MoneyField(_("paid if refunded instead"), null=True)
    may_insist = models.BooleanField(_("may insist on a refund"), default=False)
    answer_days = models.PositiveSmallIntegerField(_("time to answer an incident plan (days)"))
    timeout_strategy = models.CharField(_("without an answer"), max_length=8, choices=Timeout, default=Timeout.REFUND)
    answer_due_at = models.DateTimeField(_("answer before"), null=True)
    answer = models.CharField(_("buyer's answer"), max_length=16, choices=Answer, blank=True)
    answered_at = models.DateTimeField(_("answered at"), null=True)
    buyer_remark = models.CharField(_("buyer's remark"), max_length=500, blank=True)
    replaced_by = models.ForeignKey(
        PlanVersion, models.PROTECT, null=True, related_name="+", verbose_name=_("gives way to")
    )
    status = StatusField(choices=Status, default=Status.PROPOSED)

    UNDER_WAY = (Status.AWAITING_ANSWER, Status.EXECUTING)
    UNSETTLED = (*UNDER_WAY, Status.DECLINED, Status.SUSPENDED)
    offer = Transition([Status.PROPOSED], Status.AWAITING_ANSWER)
    decline = Transition([Status.AWAITING_ANSWER], Status.DECLINED)
    start = Transition([Status.AWAITING_ANSWER], Status.EXECUTING)
    complete = Transition([Status.EXECUTING], Status.COMPLETED)
    suspend = Transition(UNSETTLED, Status.SUSPENDED)
    void = Transition([Status.SUSPENDED], Status.VOID)

    # What the reviewer and the buyer agree to.
    TERMS = (
        "impact_id",
        "user_id",
        "kind",
        "quantity",
        "rest_qty",
        "output_batch_id",
        "asset_type",
        "asset_id",
        "days",
        "extends_term",
        "ends_service",
        "amount",
        "refund_amount",
        "may_insist",
        "answer_days",
        "timeout_strategy",
    )
    scope = Incident.scope.through("incident", owner="user")
    lock_rank = Incident.lock_rank
    secret_fields = ("asset_type", "asset_id")
    buyer_deadlines = ("answer_due_at",)

    class Meta:
        db_table = "eb_farm_exception_plan_remedy"
        verbose_name = _("remedy")
        verbose_name_plural = _("remedies")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["plan", "impact"], name="uk_exception_remedy")]
        indexes = [models.Index(fields=["status", "answer_due_at", "id"], name="idx_remedy_due")]

    def __str__(self) -> str:
        return self.remedy_no

    def store(self, ctx: "Context") -> None:
        if self.changes().keys() & self.TERMS and self.plan.status != PlanVersion.Status.DRAFT:
            raise ImmutableError("A submitted plan cannot change")
        super().store(ctx)

    def terms(self) -> dict[str, str]:
        values = {name: getattr(self, name) for name in self.TERMS}
        return {name: f"{v.normalize():f}" if hasattr(v, "normalize") else str(v) for name, v in values.items()}

    def measure(self, quantity: Any) -> str:
        if self.unit_code:
            return show_quantity(quantity, self.unit_code)
        return gettext("%(count)s units") % {"count": int(quantity)}

    @property
    def asset(self) -> Any:
        return row_at(self.asset_type, self.asset_id)

    @property
    def is_refunded(self) -> bool:
        """Whether it is, or has turned into, a refund of all that it covers."""
        by_default = self.answer == self.Answer.TIMED_OUT and self.timeout_strategy == self.Timeout.REFUND
        return self.kind == self.Kind.REFUND or self.answer == self.Answer.REFUND or by_default
