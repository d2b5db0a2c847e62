"""How remedies are carried out. The incident's lock guards these too."""

from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.core.records import Journal, Transition, Versioned
from apps.core.types.fields import KeyField, MoneyField, SnapshotField, StatusField
from apps.core.types.money import ZERO
from apps.incidents.models.incidents import Incident
from apps.incidents.models.plans import PlanVersion, Remedy, of_incident, row_at


class ExecutionStep(Versioned):
    """One transaction's worth of a remedy."""

    class Action(models.TextChoices):
        TAKE_BACK = "take_back", _("Write off the affected goods")
        MAKE_UP = "make_up", pgettext_lazy("remedy", "Make up")
        REPLACE = "replace", pgettext_lazy("remedy", "Replace")
        DELAY = "delay", pgettext_lazy("remedy", "Delay")
        RESHIP = "reship", pgettext_lazy("remedy", "Send again")
        REFUND = "refund", pgettext_lazy("remedy", "Refund")
        EXTEND_PICKUP = "extend_pickup", pgettext_lazy("remedy", "Extend the pickup")
        SHIP_HOME = "ship_home", _("Wait for the freight to be paid")
        BUY_BACK = "buy_back", pgettext_lazy("remedy", "Buy back")

    class Compensation(models.TextChoices):
        ROLLED_BACK = "rolled_back", _("The attempt was undone in full. Earlier steps stand.")
        NEW_VERSION = "new_version", _("A new plan version takes over what it left undone.")

    class Status(models.TextChoices):
        PENDING = "pending", _("Waiting")
        FAILED = "failed", _("Failed")
        SUCCEEDED = "succeeded", _("Succeeded")
        VOID = "void", pgettext_lazy("remedy", "Withdrawn")

    incident = of_incident("+")
    plan_version = models.ForeignKey(PlanVersion, models.PROTECT, related_name="+", verbose_name=_("incident plan"))
    remedy = models.ForeignKey(Remedy, models.PROTECT, related_name="steps", verbose_name=_("remedy"))
    step_code = KeyField(_("step code"), max_length=64)
    action = models.CharField(_("what the step does"), max_length=16, choices=Action)
    idempotency_key = KeyField(_("result key"), max_length=128, unique=True)
    attempt_count = models.PositiveIntegerField(_("attempts"), default=0)
    # Null while it waits for the step before it, or for a person.
    next_attempt_at = models.DateTimeField(_("next attempt at"), null=True, db_index=True)
    error_code = models.CharField(_("error code"), max_length=64, blank=True)
    error_message = models.CharField(_("last error"), max_length=500, blank=True)
    before_snapshot = SnapshotField(_("before the step"))
    after_snapshot = SnapshotField(_("after the step"))
    compensation = models.CharField(_("compensation"), max_length=16, choices=Compensation, blank=True)
    result_type = models.CharField(max_length=64, blank=True)
    result_id = models.BigIntegerField(null=True)
    amount = MoneyField(_("paid to the buyer"), default=ZERO)
    finished_at = models.DateTimeField(_("finished at"), null=True)
    status = StatusField(choices=Status, default=Status.PENDING, db_index=True)

    OPEN = (Status.PENDING, Status.FAILED)
    fail = Transition(OPEN, Status.FAILED)
    succeed = Transition(OPEN, Status.SUCCEEDED)
    void = Transition(OPEN, Status.VOID)

    scope = Incident.scope.through("incident")
    lock_rank = Incident.lock_rank
    frozen_fields = ("remedy_id", "step_code", "action", "idempotency_key")
    secret_fields = ("result_type", "result_id")

    class Meta:
        db_table = "eb_farm_exception_execution_step"
        verbose_name = _("execution step")
        verbose_name_plural = _("execution steps")
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(fields=["incident", "plan_version", "step_code"], name="uk_exception_step")
        ]

    def __str__(self) -> str:
        return f"{self.get_action_display()} · {self.step_code.partition(':')[0]}"

    @property
    def result(self) -> Any:
        return row_at(self.result_type, self.result_id)


class AssetReplacement(Journal):
    """One plot, animal or breeding batch in place of another. Both allocations stay on the order."""

    incident = of_incident("replacements")
    remedy = models.OneToOneField(Remedy, models.PROTECT, related_name="replacement", verbose_name=_("remedy"))
    asset_type = models.CharField(max_length=64)
    original_asset_id = models.BigIntegerField()
    replacement_asset_id = models.BigIntegerField()
    original_name = models.CharField(_("original asset"), max_length=160)
    replacement_name = models.CharField(_("replacement asset"), max_length=160)
    allocation_type = models.CharField(max_length=64)
    original_allocation_id = models.BigIntegerField()
    allocation_id = models.BigIntegerField()
    reason = models.CharField(_("why it was replaced"), max_length=500)
    effective_at = models.DateTimeField(_("in effect from"))

    scope = Incident.scope.through("incident")

    class Meta:
        db_table = "eb_farm_asset_replacement"
        verbose_name = _("asset replacement")
        verbose_name_plural = _("asset replacements")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.original_name} → {self.replacement_name}"

    @property
    def allocation(self) -> Any:
        return row_at(self.allocation_type, self.allocation_id)
