from datetime import date, timedelta
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.attachments.evidence.binding import Proof, bind_evidence
from apps.core import errors
from apps.core.commands import SYSTEM, Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.types import snapshots
from apps.farm.production import work
from apps.farm.production.commands.planning import lock_site
from apps.farm.production.forms.tasks import AmendForm, AssignForm, BatchTaskForm, CompleteForm, ZoneTaskForm
from apps.farm.production.models import ProductionBatch, Task, TaskSchedule
from apps.fulfillment.models import Fulfillment
from apps.places.models import Zone

MANAGE = "production.manage_task"
TO_DO = [Task.Status.PENDING]


def _requirements(ctx: Context, instructions: str, photo_required: bool, version: int = 1) -> dict[str, Any]:
    content = {"instructions": instructions, "photo_required": photo_required}
    return snapshots.freeze(content, source_version=version, now=ctx.now)


def _require_future(ctx: Context, due_on: date) -> None:
    if due_on < work.business_day(ctx.now):
        raise errors.invalid(_("The due date has already passed."))


def _issue(
    ctx: Context,
    *,
    due_on: date,
    plan_start_on: date | None = None,
    assignee: User | None = None,
    instructions: str = "",
    photo_required: bool = False,
    every_days: int | None = None,
    last_on: date | None = None,
    shipment: Fulfillment | None = None,
    **columns: Any,
) -> Task:
    """The task, which with `every_days` is the first of a schedule."""
    _require_future(ctx, due_on)
    columns["requirement_snapshot"] = _requirements(ctx, instructions, photo_required)
    next_on = due_on + timedelta(days=every_days or 0)
    if last_on and (not every_days or last_on < next_on):
        raise errors.invalid(_("To repeat it, say how often, and end no earlier than its second time."))
    if every_days and shipment:
        raise errors.invalid(_("A task for one shipment cannot repeat."))
    if every_days:
        columns["schedule"] = TaskSchedule.objects.create(
            **columns, assignee_service=assignee, every_days=every_days, next_on=next_on, last_on=last_on
        )
    task = work.open_task(
        ctx, due_on=due_on, plan_start_on=plan_start_on, fulfillment_id=shipment and shipment.pk, **columns
    )
    if assignee:
        work.hand_over(ctx, task, assignee)
    return task


@command("TASK_ISSUE", label=_("Issue a task"), perm=MANAGE, form=BatchTaskForm, states=ProductionBatch.OPEN)
def issue_task(ctx: Context, batch: ProductionBatch, **terms: Any) -> Task:
    return _issue(ctx, production_batch=batch, farm=batch.farm, zone=batch.zone, duty_code=batch.duty_code, **terms)


@command(
    "TASK_ISSUE_IN_ZONE",
    label=_("Issue a task for a zone"),
    perm=MANAGE,
    form=ZoneTaskForm,
    hint=_("For upkeep, such as mending a fence. Work on crops or animals is issued on its production batch's page."),
)
def issue_zone_task(ctx: Context, *, zone: Zone, **terms: Any) -> Task:
    return _issue(ctx, zone=lock_site(ctx, zone), farm=zone.farm, **terms)


@command("TASK_ASSIGN", label=_("Assign the task"), perm=MANAGE, form=AssignForm, states=TO_DO)
def assign_task(ctx: Context, task: Task, *, assignee: User, reason: str = "") -> None:
    if assignee.pk == task.assignee_service_id:
        raise errors.invalid(_("%(person)s has this task already.") % {"person": assignee})
    if task.assignee_service_id and not reason:
        raise errors.invalid(_("Say why the task goes to someone else."))
    work.hand_over(ctx, task, assignee, reason)


@command(
    "TASK_AMEND",
    label=_("Change the task"),
    perm=MANAGE,
    form=AmendForm,
    hint=_("A draft written before this is refused, until its writer has opened the task again."),
    states=TO_DO,
)
def amend_task(
    ctx: Context,
    task: Task,
    *,
    title: str,
    priority: int,
    due_on: date,
    reason: str,
    instructions: str = "",
    photo_required: bool = False,
) -> None:
    if due_on != task.due_on:
        _require_future(ctx, due_on)
        task.due_on, task.due_at, task.is_overdue = due_on, work.end_of(due_on), False
    task.title, task.priority, task.plan_start_on = title, priority, min(task.plan_start_on, due_on)
    task.requirement_snapshot = _requirements(ctx, instructions, photo_required, task.version + 1)
    task.store(ctx)


@command(
    "TASK_CANCEL", label=_("Cancel the task"), perm=MANAGE, form=ReasonForm, states=Task.cancel.sources, danger=True
)
def cancel_task(ctx: Context, task: Task, *, reason: str) -> None:
    work.call_off(ctx, task, reason)


def still_theirs(ctx: Context, task: Task, **inputs: Any) -> None:
    """Ahead of the version check, which would refuse too but could not name the cause."""
    work.require_own_task(ctx, Task.objects.get(pk=task.pk))


@command(
    "TASK_COMPLETE",
    label=_("Complete without a record"),
    perm="production.work_task",
    form=CompleteForm,
    states=Task.complete.sources,
    hidden_from=lambda person, task: task.needs_harvest,
    precheck=still_theirs,
    usual=True,
)
def complete_task(ctx: Context, task: Task, *, remark: str = "", evidence: Proof = ()) -> None:
    work.require_own_task(ctx, task)
    work.finish_task(ctx, task, remark, files=len(evidence))
    bind_evidence(ctx, evidence, to=task)


@command("SYS_TASK_OVERDUE", label=_("Mark overdue tasks"), perm=SYSTEM, states=TO_DO)
def mark_overdue(ctx: Context, task: Task) -> None:
    if Task.objects.filter(pk=task.pk, is_overdue=False, due_at__lte=ctx.now).update(is_overdue=True):
        ctx.emit("task.overdue", task)
