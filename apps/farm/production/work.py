"""Who may do farm work, and the steps of a task that several commands share."""

from datetime import date, datetime, time, timedelta
from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext as _

from apps.accounts.models import ServiceScope, User
from apps.core import errors
from apps.core.clock import CLOCK_SLACK
from apps.core.commands import Context
from apps.core.display import moment
from apps.core.errors import BusinessError
from apps.core.types import snapshots
from apps.farm.production.models import ProductionBatch, Task, TaskAssignment
from apps.farm.production.terms import DUTY_PERMS, FarmDuty


def business_day(moment: datetime) -> date:
    return timezone.localdate(moment, timezone.get_default_timezone())


def end_of(day: date) -> datetime:
    return datetime.combine(day + timedelta(days=1), time(), timezone.get_default_timezone())


def require_within(batch: ProductionBatch, occurred_at: datetime, now: datetime) -> None:
    if occurred_at > now + CLOCK_SLACK:
        raise errors.invalid(_("The work cannot have been done in the future. Check the time."))
    if occurred_at < batch.began_at - CLOCK_SLACK:
        message = _("The record is dated %(time)s, but its batch began only on %(start)s. Correct the time.")
        raise errors.invalid(message % {"time": moment(occurred_at), "start": moment(batch.began_at)})


def may_work(user: User, duty_code: str, row: models.Model) -> bool:
    return user.is_service and user.has_perm(DUTY_PERMS[duty_code], row)


def require_duty(user: User, duty_code: str, row: models.Model) -> None:
    if not may_work(user, duty_code, row):
        message = _("%(person)s does not have the duty “%(duty)s” for %(work)s.")
        values = {"person": user, "duty": FarmDuty(duty_code).label, "work": row}
        raise BusinessError("DUTY_REQUIRED", message % values)


def require_own_task(ctx: Context, task: Task, version: int | None = None) -> None:
    """Service staff must have the task, its duty and its scope now. Office staff may act in their place.

    Call it with the task locked. `version` is the one that the phone saw, where the task is not the command's target.
    """
    if ctx.actor and ctx.actor.is_service:
        if task.assignee_service_id != ctx.actor.pk:
            raise BusinessError("TASK_REASSIGNED", _("“%(task)s” is no longer assigned to you.") % {"task": task})
        require_duty(ctx.actor, task.duty_code, task)
    if task.status != Task.Status.PENDING:
        raise errors.illegal_state(task)
    if version not in (None, task.version):
        raise errors.version_conflict()


def open_task(ctx: Context, *, due_on: date, plan_start_on: date | None = None, **columns: Any) -> Task:
    """A task that nobody has yet."""
    start = plan_start_on or min(business_day(ctx.now), due_on)
    if start > due_on:
        raise errors.invalid(_("A task cannot be due before it starts."))
    return Task.objects.create(**columns, plan_start_on=start, due_on=due_on, due_at=end_of(due_on))


def hand_over(ctx: Context, task: Task, assignee: User, reason: str = "") -> None:
    require_duty(assignee, task.duty_code, task)
    _end_assignment(ctx, task)
    duties = assignee.duties.filter(duty_code=task.duty_code, status=ServiceScope.Status.ENABLED).order_by("pk")
    scopes = list(duties.values("scope_type", "scope_object_id", "scope_object_name", "valid_from", "valid_to"))
    TaskAssignment.objects.create(
        task=task,
        from_service_id=task.assignee_service_id,
        to_service=assignee,
        duty_code=task.duty_code,
        scope_snapshot=snapshots.freeze(
            {"scopes": scopes}, source_version=assignee.service_profile.scope_version, now=ctx.now
        ),
        reason=reason,
        assigned_by=ctx.actor,
        started_at=ctx.now,
    )
    task.assignee_service = assignee
    task.store(ctx)
    ctx.emit("task.assigned", task)


def finish_task(ctx: Context, task: Task, note: str = "", *, files: int = 0) -> None:
    """Complete a locked task, after `require_own_task`. `files` is how many photos or videos came with the report."""
    if task.needs_harvest and not task.output_batch_id:
        message = _("Only reporting its harvest completes this task. If there is none, have the office cancel it.")
        raise BusinessError("HARVEST_REQUIRED", message)
    if task.photo_required and not files:
        raise BusinessError("PHOTO_REQUIRED", _("This task needs a photo or video before it is completed."))
    task.completed_at, task.closing_note = ctx.now, note
    task.complete(ctx)
    _end_assignment(ctx, task)
    ctx.emit("task.completed", task)


def call_off(ctx: Context, task: Task, reason: str) -> None:
    task.closing_note = reason
    task.cancel(ctx)
    _end_assignment(ctx, task)


def _end_assignment(ctx: Context, task: Task) -> None:
    for assignment in task.assignments.filter(ended_at=None):
        assignment.ended_at = ctx.now
        assignment.store(ctx)
