from datetime import timedelta

from django.utils.translation import gettext_lazy as _

from apps.core.background import marks, outbox
from apps.core.background.jobs import job
from apps.core.background.models import OutboxEvent
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm

job("core.deliver_events", outbox.deliver, label=_("Deliver events"), every=timedelta(seconds=3), in_sets=True)(
    outbox.due_events
)
job(
    "core.clear_marks",
    marks.clear_finished,
    label=_("Clear the marks of finished work"),
    every=timedelta(minutes=1),
    in_sets=True,
)(marks.to_check)
FAILED = [OutboxEvent.Status.FAILED]


@command("SYS_EVENT_RETRY", label=_("Retry"), perm="core.retry_outboxevent", states=FAILED, in_bulk=True, usual=True)
def retry_event(ctx: Context, event: OutboxEvent) -> None:
    event.status, event.retry_count, event.next_retry_at = OutboxEvent.Status.PENDING, 0, ctx.now
    event.save()


@command("SYS_EVENT_VOID", label=_("Void"), perm="core.retry_outboxevent", states=FAILED, form=ReasonForm, danger=True)
def void_event(ctx: Context, event: OutboxEvent, *, reason: str) -> None:
    event.status = OutboxEvent.Status.VOID
    event.save()
