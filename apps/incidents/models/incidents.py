from typing import Any

from django.apps import apps
from django.conf import settings
from django.db import models
from django.utils.functional import cached_property
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.core.dictionary.groups import TermGroup, term_column
from apps.core.records import Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import KeyField, MoneyField, NumberField, RefField, SnapshotField, StatusField
from apps.core.types.quantities import QuantityField, unit_field
from apps.farm.production.models import ProductionBatch
from apps.places.models import Farm, Warehouse, Zone

INCIDENT_TYPES = TermGroup(
    "incident_type",
    _("type of incident"),
    {
        "short_harvest": _("Short harvest"),
        "crop_failure": _("Crop failure"),
        "disease": pgettext_lazy("incident", "Disease or pests"),
        "death": pgettext_lazy("incident", "Death"),
        "delay": pgettext_lazy("incident", "Delay"),
        "quality": pgettext_lazy("incident", "Quality problem"),
        "parcel": _("Parcel damaged or wrong"),
        "logistics": _("Carrier problem"),
        "pickup_overdue": pgettext_lazy("incident", "Pickup overdue"),
        "recall": pgettext_lazy("incident", "Recall"),
        "other_incident": pgettext_lazy("incident", "Other"),
    },
)


def place_column(model: type[models.Model], label: Any, related_name: str = "+") -> Any:
    """Without a constraint, so that opening an incident takes no lock on the place."""
    return models.ForeignKey(
        model, models.PROTECT, db_constraint=False, null=True, related_name=related_name, verbose_name=label
    )


class AboutRow(Versioned):
    """Points to a row of any app."""

    target_type = models.CharField(_("target type"), max_length=64)
    target_id = models.BigIntegerField(_("target id"))

    class Meta:
        abstract = True

    @cached_property
    def target(self) -> Any:
        """None if it is gone, as a holding is once its purchase is refunded in full."""
        return apps.get_model(self.target_type)._default_manager.filter(pk=self.target_id).first()


class Incident(AboutRow):
    """Something went wrong with `target`. Its lock guards its impacts, plans and steps, and precedes any order's."""

    class Status(models.TextChoices):
        REPORTED = "reported", pgettext_lazy("incident", "Reported")
        CONFIRMING = "pending_confirm", pgettext_lazy("incident", "Facts to confirm")
        AWAITING_PLAN = "pending_plan", pgettext_lazy("incident", "Needs a plan")
        REVIEWING = "pending_audit", pgettext_lazy("incident", "Plan in review")
        EXECUTING = "executing", pgettext_lazy("incident", "Being remedied")
        PARTLY_FAILED = "partial_failed", pgettext_lazy("incident", "Partly failed")
        RESOLVED = "resolved", pgettext_lazy("incident", "Resolved")
        CLOSED = "closed", pgettext_lazy("incident", "Closed")

    class Severity(models.IntegerChoices):
        LOW = 1, pgettext_lazy("severity", "Low")
        MEDIUM = 2, pgettext_lazy("severity", "Medium")
        HIGH = 3, pgettext_lazy("severity", "High")
        CRITICAL = 4, pgettext_lazy("severity", "Critical")

    class OwnerType(models.TextChoices):
        OPERATIONS = "operations", pgettext_lazy("incident owner", "Operations")
        FARM = "farm", pgettext_lazy("incident owner", "Farm")
        WAREHOUSE = "warehouse", pgettext_lazy("incident owner", "Warehouse")
        SUPPORT = "support", pgettext_lazy("incident owner", "Customer service")
        FINANCE = "finance", pgettext_lazy("incident owner", "Finance")

    class Outcome(models.TextChoices):
        REMEDIED = "remedied", _("Remedied")
        NO_REMEDY = "no_remedy", _("No remedy needed")
        FALSE_ALARM = "false_alarm", _("False alarm")

    UNCONFIRMED = (Status.REPORTED, Status.CONFIRMING)
    # Staff must act, so it escalates. While it executes it may be waiting for a buyer.
    WITH_STAFF = (*UNCONFIRMED, Status.AWAITING_PLAN, Status.REVIEWING, Status.PARTLY_FAILED)
    UNRESOLVED = (*WITH_STAFF, Status.EXECUTING)
    # Its freezes hold.
    OPEN = (*UNRESOLVED, Status.RESOLVED)

    event_no = NumberField(_("incident no."), prefix="EX")
    event_type = term_column(_("type of incident"), "event_type")
    target_name = models.CharField(_("concerns"), max_length=160)
    farm = place_column(Farm, _("farm"))
    zone = place_column(Zone, _("farm zone"))
    warehouse = place_column(Warehouse, _("warehouse"))
    production_batch = place_column(ProductionBatch, _("production batch"), "incidents")
    severity = models.PositiveSmallIntegerField(_("severity"), choices=Severity, default=Severity.MEDIUM)
    sla_due_at = models.DateTimeField(_("to be resolved by"))
    is_urgent = models.BooleanField(_("due soon or overdue"), default=False)
    escalation_level = models.PositiveSmallIntegerField(_("times escalated"), default=0)
    escalate_at = models.DateTimeField(_("next escalation at"), null=True)
    owner_type = models.CharField(_("responsible team"), max_length=16, choices=OwnerType, default=OwnerType.OPERATIONS)
    owner_id = RefField(_("person responsible"), to=settings.AUTH_USER_MODEL, null=True)
    reported_by_id = RefField(_("reported by"), to=settings.AUTH_USER_MODEL, null=True)
    occurred_at = models.DateTimeField(_("happened at"))
    reason = models.CharField(_("what happened"), max_length=1000)
    fact_snapshot = SnapshotField(_("facts"))
    freeze_flags = SnapshotField(_("what is frozen"), default=list)
    current_plan_version_id = RefField(_("current plan"), null=True, db_index=False)
    # Names the fact that opened it, so that one fact opens one incident.
    source_key = KeyField(_("unique key"), max_length=128, null=True, unique=True)
    outcome = models.CharField(pgettext_lazy("incident", "outcome"), max_length=16, choices=Outcome, blank=True)
    closing_remark = models.CharField(_("closing remark"), max_length=500, blank=True)
    resolved_at = models.DateTimeField(_("resolved at"), null=True)
    closed_at = models.DateTimeField(_("closed at"), null=True)
    status = StatusField(choices=Status, default=Status.REPORTED)

    take_on = Transition([Status.REPORTED], Status.CONFIRMING)
    confirm = Transition(UNCONFIRMED, Status.AWAITING_PLAN)
    submit_plan = Transition([Status.AWAITING_PLAN, Status.EXECUTING, Status.PARTLY_FAILED], Status.REVIEWING)
    replan = Transition(
        [Status.REVIEWING, Status.EXECUTING, Status.PARTLY_FAILED, Status.RESOLVED], Status.AWAITING_PLAN
    )
    execute = Transition([Status.AWAITING_PLAN, Status.REVIEWING, Status.PARTLY_FAILED], Status.EXECUTING)
    fail = Transition([Status.EXECUTING], Status.PARTLY_FAILED)
    resolve = Transition([Status.AWAITING_PLAN, Status.EXECUTING, Status.PARTLY_FAILED], Status.RESOLVED)
    close = Transition([Status.RESOLVED], Status.CLOSED)
    dismiss = Transition([*UNCONFIRMED, Status.AWAITING_PLAN], Status.CLOSED)

    scope = Scope(
        "agriculture",
        "cloud",
        "shop",
        author="reported_by_id",
        farm="farm",
        zone="zone",
        warehouse="warehouse",
        production_batch="production_batch",
    ).narrowed(shop={"target_type": "catalog.lot"})
    lock_rank = Rank.USER + 1
    frozen_fields = ("event_no", "target_type", "target_id", "reported_by_id", "source_key")
    secret_fields = ("source_key",)

    class Meta:
        db_table = "eb_farm_exception_event"
        verbose_name = _("incident")
        verbose_name_plural = _("incidents")
        default_permissions = ("view",)
        permissions = [
            ("report_incident", _("Can report incidents")),
            ("handle_incident", _("Can handle incidents")),
            ("close_incident", _("Can close incidents")),
        ]
        indexes = [
            models.Index(fields=["status", "sla_due_at", "id"], name="idx_exception_sla"),
            models.Index(fields=["target_type", "target_id"], name="idx_exception_target"),
        ]

    def __str__(self) -> str:
        return self.event_no


class Impact(AboutRow):
    """A row that an incident reaches, with the quantity and money at stake when it was last looked at."""

    class Type(models.TextChoices):
        RESOURCE = "resource", _("Land, animals and goods")
        # A land order, adoption order, pickup or holding.
        ENTITLEMENT = "entitlement", _("What a buyer is owed")
        DELIVERY = "delivery", pgettext_lazy("impact", "Delivery")
        MONEY = "money", _("Money not yet posted")

    incident = models.ForeignKey(
        Incident, models.PROTECT, db_column="exception_id", related_name="impacts", verbose_name=_("incident")
    )
    impact_type = models.CharField(_("type"), max_length=16, choices=Type)
    target_name = models.CharField(_("concerns"), max_length=160)
    user_id = RefField(_("buyer"), to=settings.AUTH_USER_MODEL, null=True)
    quantity = QuantityField(_("quantity"), null=True)
    # Empty for whole units.
    unit_code = unit_field(blank=True)
    amount = MoneyField(_("amount"), null=True)
    # The flags that the incident may hold on the target, and those that it holds now.
    freezable_flags = SnapshotField(_("what may be frozen"), default=list)
    frozen_flags = SnapshotField(_("what is frozen"), default=list)
    # Let go before the incident's end, for good.
    released_at = models.DateTimeField(_("unfrozen at"), null=True)

    scope = Incident.scope.through("incident")
    lock_rank = Rank.CHILD
    frozen_fields = ("incident_id", "target_type", "target_id", "impact_type")

    class Meta:
        db_table = "eb_farm_exception_impact"
        verbose_name = _("impact")
        verbose_name_plural = _("impacts")
        default_permissions = ("view",)
        constraints = [
            models.UniqueConstraint(
                fields=["incident", "target_type", "target_id", "impact_type"], name="uk_exception_impact"
            )
        ]
        indexes = [models.Index(fields=["target_type", "target_id"], name="idx_impact_target")]

    def __str__(self) -> str:
        return self.target_name
