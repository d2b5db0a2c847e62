from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core.commands import SYSTEM, Context, command
from apps.core.commands.forms import ReasonForm
from apps.farm.production import work
from apps.farm.production.commands.tasks import MANAGE
from apps.farm.production.forms.tasks import AssignForm
from apps.farm.production.models import TaskSchedule

ACTIVE = TaskSchedule.end.sources


@command("SYS_TASK_REPEAT", label=_("Issue recurring tasks"), perm=SYSTEM, states=ACTIVE, parents=("production_batch",))
def issue_next_task(ctx: Context, schedule: TaskSchedule) -> None:
    today = work.business_day(ctx.now)
    if schedule.next_on > today:
        return
    due_on, assignee = schedule.next_due_on(today), schedule.assignee_service
    if not schedule.is_paused:
        columns = {name: getattr(schedule, name) for name in schedule.COLUMNS}
        task = work.open_task(ctx, due_on=due_on, schedule=schedule, **columns)
        # If they have lost the duty, it waits among the unassigned.
        if assignee and work.may_work(assignee, task.duty_code, task):
            work.hand_over(ctx, task, assignee)
    schedule.next_on = due_on + timedelta(days=schedule.every_days)
    schedule.end(ctx) if schedule.last_on and schedule.next_on > schedule.last_on else schedule.store(ctx)


@command(
    "TASK_SCHEDULE_ASSIGN",
    label=_("Assign future tasks"),
    perm=MANAGE,
    form=AssignForm,
    hint=_("Tasks that were already issued stay as they are."),
    states=ACTIVE,
)
def assign_schedule(ctx: Context, schedule: TaskSchedule, *, assignee: User, reason: str = "") -> None:
    work.require_duty(assignee, schedule.duty_code, schedule)
    schedule.assignee_service = assignee
    schedule.store(ctx)


@command(
    "TASK_SCHEDULE_END",
    label=_("Stop repeating"),
    perm=MANAGE,
    form=ReasonForm,
    hint=_("Tasks that were already issued stay as they are."),
    states=ACTIVE,
    danger=True,
)
def end_schedule(ctx: Context, schedule: TaskSchedule, *, reason: str) -> None:
    schedule.end(ctx)
