from datetime import date, timedelta

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.accounts.models import User
from apps.core.dictionary.groups import term_column
from apps.core.records import Rank, Transition, Versioned
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import NumberField, RefField, SnapshotField, StatusField
from apps.farm.adoption.models import Animal
from apps.farm.production.models.batches import ProductionBatch
from apps.farm.production.terms import FarmDuty
from apps.places.models import Farm, Zone

WORK_ROOTS = {
    **ProductionBatch.scope.through("production_batch").roots,
    "farm": "farm",
    "zone": "zone",
    "asset": "animal_asset",
}


class Work(Versioned):
    """What a task and a schedule of tasks have in common."""

    class Priority(models.IntegerChoices):
        LOW = 1, pgettext_lazy("priority", "Low")
        NORMAL = 2, pgettext_lazy("priority", "Normal")
        URGENT = 3, pgettext_lazy("priority", "Urgent")

    title = models.CharField(_("what to do"), max_length=100)
    task_type = term_column(_("type of work"), "task_type")
    duty_code = models.CharField(_("duty"), max_length=40, choices=FarmDuty)
    farm = models.ForeignKey(Farm, models.PROTECT, related_name="+", verbose_name=_("farm"))
    zone = models.ForeignKey(Zone, models.PROTECT, related_name="+", verbose_name=_("farm zone"))
    production_batch = models.ForeignKey(
        ProductionBatch, models.PROTECT, null=True, related_name="%(class)ss", verbose_name=_("production batch")
    )
    animal_asset = models.ForeignKey(Animal, models.PROTECT, null=True, related_name="+", verbose_name=_("animal"))
    assignee_service = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", verbose_name=_("assigned to")
    )
    priority = models.PositiveSmallIntegerField(_("priority"), choices=Priority, default=Priority.NORMAL)
    requirement_snapshot = SnapshotField(_("requirements as issued"))

    lock_rank = Rank.CHILD
    # What a schedule passes on to each of its tasks.
    COLUMNS = (
        "title",
        "task_type",
        "duty_code",
        "farm",
        "zone",
        "production_batch",
        "animal_asset",
        "priority",
        "requirement_snapshot",
    )

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.title

    @property
    def instructions(self) -> str:
        return self.requirement_snapshot["instructions"]

    @property
    def needs_harvest(self) -> bool:
        return bool(self.production_batch_id) and self.task_type_id == "harvest"

    @property
    def photo_required(self) -> bool:
        return self.requirement_snapshot["photo_required"]


class TaskSchedule(Work):
    """Issues a task on the morning of each day that one is due."""

    class Status(models.TextChoices):
        ACTIVE = "effective", _("In effect")
        ENDED = "closed", pgettext_lazy("schedule", "Ended")

    every_days = models.PositiveSmallIntegerField(
        _("repeats every (days)"), validators=[MinValueValidator(1), MaxValueValidator(365)]
    )
    next_on = models.DateField(_("next task on"))
    last_on = models.DateField(_("repeats until"), null=True)
    status = StatusField(choices=Status, default=Status.ACTIVE)

    end = Transition([Status.ACTIVE], Status.ENDED)

    scope = Scope("agriculture", **WORK_ROOTS)

    class Meta:
        db_table = "eb_farm_task_schedule"
        verbose_name = _("recurring task")
        verbose_name_plural = _("recurring tasks")
        default_permissions = ("view",)
        indexes = [models.Index(fields=["status", "next_on"], name="idx_schedule_due")]

    @property
    def is_paused(self) -> bool:
        return self.production_batch is not None and self.production_batch.status == ProductionBatch.Status.PAUSED

    def next_due_on(self, today: date) -> date:
        """After an outage only the latest day gets a task: yesterday's feeding cannot be done today."""
        step, latest = timedelta(days=self.every_days), min(today, self.last_on or today)
        return self.next_on + max((latest - self.next_on) // step, 0) * step

    def will_issue_for(self, day: date, today: date) -> bool:
        """Whether a task that is due on `day` is still to come, as things stand."""
        first = self.next_due_on(today)
        in_step = (day - first).days % self.every_days == 0
        return first <= day <= (self.last_on or day) and in_step and not self.is_paused


class Task(Work):
    class Status(models.TextChoices):
        PENDING = "pending", pgettext_lazy("task", "To do")
        COMPLETED = "completed", _("Completed")
        CANCELLED = "cancelled", _("Cancelled")

    task_no = NumberField(_("task no."), prefix="TK")
    schedule = models.ForeignKey(
        TaskSchedule, models.PROTECT, null=True, related_name="tasks", verbose_name=_("recurring task")
    )
    output_batch_id = RefField(_("output batch"), to="harvest.OutputBatch", null=True)
    fulfillment_id = RefField(_("shipment"), to="fulfillment.Fulfillment", null=True)
    plan_start_on = models.DateField(_("start on"))
    due_on = models.DateField(_("due on"))
    # The midnight that ends `due_on` in Beijing.
    due_at = models.DateTimeField(_("overdue from"))
    # Set without raising the version, so that running late does not outdate a draft.
    is_overdue = models.BooleanField(_("overdue"), default=False)
    completed_at = models.DateTimeField(_("completed at"), null=True)
    closing_note = models.CharField(_("closing note"), max_length=500, blank=True)
    status = StatusField(choices=Status, default=Status.PENDING)

    complete = Transition([Status.PENDING], Status.COMPLETED)
    cancel = Transition([Status.PENDING], Status.CANCELLED)

    scope = Scope("agriculture", **WORK_ROOTS, task="pk")

    class Meta:
        db_table = "eb_farm_task"
        verbose_name = _("field task")
        verbose_name_plural = _("field tasks")
        default_permissions = ("view",)
        permissions = [
            ("manage_task", _("Issue, assign and cancel field tasks")),
            ("work_task", _("Carry out field tasks")),
            ("tend_crops", _("Work on crops")),
            ("tend_animals", _("Work with animals")),
        ]
        indexes = [
            models.Index(fields=["assignee_service", "status", "due_at", "id"], name="idx_task_assignee"),
            models.Index(fields=["status", "is_overdue", "due_at"], name="idx_task_overdue"),
        ]


class TaskAssignment(Versioned):
    """Who had a task, when and why. Only its end is written later."""

    task = models.ForeignKey(Task, models.PROTECT, related_name="assignments", verbose_name=_("field task"))
    from_service = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("taken from"))
    to_service = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("assigned to"))
    duty_code = models.CharField(_("duty"), max_length=40, choices=FarmDuty)
    scope_snapshot = SnapshotField(_("their scopes at the time"))
    reason = models.CharField(_("reason"), max_length=500, blank=True)
    assigned_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("assigned by"))
    started_at = models.DateTimeField(_("theirs from"))
    ended_at = models.DateTimeField(_("theirs until"), null=True)

    scope = Task.scope.through("task")
    lock_rank = Rank.CHILD
    frozen_fields = (
        "task_id",
        "from_service_id",
        "to_service_id",
        "duty_code",
        "scope_snapshot",
        "reason",
        "assigned_by_id",
        "started_at",
    )

    class Meta:
        db_table = "eb_farm_task_assignment"
        verbose_name = _("task assignment")
        verbose_name_plural = _("task assignments")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return f"{self.task} → {self.to_service}"
