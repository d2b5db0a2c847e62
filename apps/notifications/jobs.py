"""Sends log rows, outside any transaction. A row is claimed first, so that two workers never both send it."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.core import clock
from apps.core.background import leases
from apps.core.background.jobs import job
from apps.core.background.retries import after_failure
from apps.core.commands import Context
from apps.core.outside import require_no_transaction
from apps.notifications import channels
from apps.notifications.models import NotificationLog

Status = NotificationLog.Status
OUTAGE_PAUSE = timedelta(minutes=1)


def send(ctx: Context, log: NotificationLog) -> None:
    require_no_transaction()
    if leases.take(log, NotificationLog.objects.filter(status=Status.PENDING, retry_count=log.retry_count)):
        outcome = {"next_retry_at": None, **_attempt(ctx, log)}
        if outcome["status"] in (Status.CANCELLED, Status.FAILED) and log.content_snapshot.get("otherwise"):
            _text_instead(ctx, log)
        # That it went out is true however late. A stalled worker's failure must not queue it once more.
        if not leases.release(log, **outcome) and outcome["status"] == Status.SUCCEEDED:
            NotificationLog.objects.filter(pk=log.pk).update(**outcome, lease_until=None)


def _text_instead(ctx: Context, log: NotificationLog) -> None:
    same = ("business_key", "template_code", "receiver_id", "receiver_type", "business_type", "business_id")
    content = {"title": log.title, "request": log.content_snapshot["otherwise"]}
    NotificationLog.objects.get_or_create(
        {"content_snapshot": content, "scheduled_at": ctx.now, "next_retry_at": ctx.now},
        channel=NotificationLog.Channel.SMS,
        **{name: getattr(log, name) for name in same},
    )


def _attempt(ctx: Context, log: NotificationLog) -> dict[str, Any]:
    try:
        provider_id = channels.SENDERS[log.channel](log)
    except channels.UnwantedError as error:
        return {"status": Status.CANCELLED, "last_error": str(error)}
    except (channels.RefusedError, channels.DeferredError) as error:
        if isinstance(error, channels.OutageError):
            # Or each row of a backlog would hold the worker for a whole timeout.
            waiting(ctx.now).filter(channel=log.channel).update(next_retry_at=ctx.now + OUTAGE_PAUSE)
        retry_as = None if isinstance(error, channels.RefusedError) else Status.PENDING
        return after_failure(log.retry_count, ctx.now, str(error)[:500], retry_as=retry_as)
    return {"status": Status.SUCCEEDED, "sent_at": clock.now(), "provider_message_id": provider_id[:255]}


@job("notifications.send", send, label=_("Send messages"))
def waiting(now: datetime) -> QuerySet:
    return NotificationLog.objects.filter(status=Status.PENDING, next_retry_at__lte=now)


def hand_over(ctx: Context, *, ids: list[int]) -> None:
    """It may have gone out before its worker died, so only a person sends it again."""
    reason = gettext("Sending was interrupted. The message may or may not have arrived.")
    interrupted(ctx.now).filter(pk__in=ids).update(status=Status.FAILED, lease_until=None, last_error=reason)


@job(
    "notifications.interrupted",
    hand_over,
    label=_("Find interrupted messages"),
    every=timedelta(minutes=1),
    in_sets=True,
)
def interrupted(now: datetime) -> QuerySet:
    return NotificationLog.objects.filter(leases.abandoned(NotificationLog))
