from django.db.models import Exists, OuterRef, Q

from apps.accounts.models import User
from apps.core.invariants import Problems, invariant, walk
from apps.notifications.models import NotificationLog

Status, Channel = NotificationLog.Status, NotificationLog.Channel


@invariant
def messages_are_sent_or_still_due() -> Problems:
    logs = NotificationLog.objects
    for log in walk(logs.filter(Q(status=Status.SUCCEEDED) ^ Q(sent_at__isnull=False))):
        yield log, f"status is {log.status}, but sent_at is {log.sent_at}"
    unclaimed = Q(status=Status.PENDING, next_retry_at__isnull=True) | Q(
        status=Status.SENDING, lease_until__isnull=True
    )
    for log in walk(logs.filter(unclaimed)):
        yield log, f"{log.status}, but no job will ever take it"


@invariant
def messages_reach_an_inbox() -> Problems:
    logs = NotificationLog.objects
    for log in walk(logs.exclude(Exists(User.objects.filter(pk=OuterRef("receiver"))))):
        yield log, "its receiver does not exist"
    same = {name: OuterRef(name) for name in ("business_key", "template_code", "receiver")}
    for log in walk(logs.exclude(channel=Channel.INBOX).exclude(Exists(logs.filter(channel=Channel.INBOX, **same)))):
        yield log, "it has no copy in the inbox"
