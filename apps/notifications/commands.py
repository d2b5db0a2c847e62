from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.notifications.models import NotificationLog

Status = NotificationLog.Status
RETRY = "notifications.retry_notification"


@command("SYS_MESSAGE_RESEND", label=_("Send again"), perm=RETRY, states=[Status.FAILED], in_bulk=True, usual=True)
def resend_message(ctx: Context, log: NotificationLog) -> None:
    log.status, log.retry_count, log.next_retry_at = Status.PENDING, 0, ctx.now
    log.save(update_fields=["status", "retry_count", "next_retry_at"])


@command("SYS_MESSAGE_DROP", label=_("Do not send"), perm=RETRY, states=[Status.FAILED], form=ReasonForm, danger=True)
def drop_message(ctx: Context, log: NotificationLog, *, reason: str) -> None:
    log.status = Status.CANCELLED
    log.save(update_fields=["status"])
