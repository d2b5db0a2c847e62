"""Prunes the rows that only helped work get done. Journals, audit entries and business rows are never touched."""

import time
from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import Exists, Max, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from knox.models import AuthToken

from apps.accounts.models import SmsCode
from apps.accounts.sms.codes import FOR_ONE_NUMBER
from apps.core.background.jobs import job
from apps.core.commands import COMMANDS, Context
from apps.core.history.models import Operator
from apps.core.models import BusinessDefaults, ConsumeLog, DemoClock, IdempotencyRecord, JobRun, OutboxEvent
from apps.core.records.bulk import CHUNK
from apps.fulfillment.tracking.following import outlived_waybills

# For each table, so that a run ends well within its lease. The next run goes on.
SECONDS_PER_TABLE = 40


def outlived(now: datetime) -> list[QuerySet]:
    old = now - timedelta(days=settings.KEEP_DAYS)
    # A saga's other side remembers its key for good, so a repeat could not start afresh.
    sagas = {code for code, command in COMMANDS.items() if command.saga}
    # Naming the others lets the index pass over those.
    codes = sorted(set(IdempotencyRecord.objects.values_list("operation_code", flat=True).distinct()) - sagas)
    # A field worker's phone repeats what it queued whenever it is next online.
    may_be_offline = Q(actor_type=Operator.SERVICE, expired_at__gt=old)
    # The health page shows each job's last run, and one with a next attempt is an alarm.
    last_runs = JobRun.objects.values("job_name").annotate(last=Max("pk")).values("last")
    return [
        IdempotencyRecord.objects.filter(operation_code__in=codes, expired_at__lte=now).exclude(may_be_offline),
        # An event is delivered after it fell due, and that moment has an index.
        OutboxEvent.objects.filter(status=OutboxEvent.Status.DELIVERED, next_retry_at__lte=old, published_at__lte=old),
        JobRun.objects.filter(finished_at__lte=old, next_retry_at=None).exclude(pk__in=last_runs),
        outlived_waybills(now),
        SmsCode.objects.filter(created_at__lte=now - max(FOR_ONE_NUMBER)),
        # These two expire by real time, whatever moment the job works as of.
        Session.objects.filter(expire_date__lte=timezone.now()),
        AuthToken.objects.filter(expiry__lte=timezone.now()),
    ]


def prune(ctx: Context, defaults: BusinessDefaults) -> None:
    for rows in outlived(ctx.now):
        deadline = time.monotonic() + SECONDS_PER_TABLE
        while time.monotonic() < deadline and (ids := list(rows.values_list("pk", flat=True)[:CHUNK])):
            chunk = rows.model.objects.filter(pk__in=ids)
            with transaction.atomic():
                if rows.model is OutboxEvent:  # Together: without its log, an event could be consumed again.
                    ConsumeLog.objects.filter(event_id__in=list(chunk.values_list("event_id", flat=True))).delete()
                chunk.delete()


@job("console.prune", prune, label=_("Prune old request keys, events and sessions"), every=timedelta(hours=1))
def anything_outlived(now: datetime) -> QuerySet[BusinessDefaults]:
    if not settings.KEEP_DAYS or DemoClock.objects.filter(complete=False).exists():
        return BusinessDefaults.objects.none()
    return BusinessDefaults.objects.filter(Q(*map(Exists, outlived(now)), _connector=Q.OR))
