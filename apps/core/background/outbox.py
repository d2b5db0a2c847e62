"""Delivers outbox events. A consumer's work and its log row commit together, so it acts once per event."""

import logging
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any

from django.apps import apps
from django.db.models import Q, QuerySet
from django.utils import timezone

from apps.core.background.models import ConsumeLog, OutboxEvent
from apps.core.background.runs import LEASE, WORKER_DIED
from apps.core.commands import Context, transact
from apps.core.registry import Registry

logger = logging.getLogger(__name__)
MAX_ATTEMPTS = 10

# Called with the event's aggregate and payload. Returns False when there was nothing to do.
Consumer = Callable[[Context, Any, dict[str, Any]], object]
CONSUMERS: Registry[tuple[str, str], Consumer] = Registry("Consumers, by event and name")


def consumer(event_type: str, name: str) -> Callable[[Consumer], Consumer]:
    return lambda function: CONSUMERS.add((event_type, name), function)


def consumers_of(event_type: str) -> list[str]:
    return [name for event, name in CONSUMERS if event == event_type]


def consumed_events() -> set[str]:
    return {event for event, _name in CONSUMERS}


def retry_delay(attempts: int) -> timedelta:
    return timedelta(seconds=min(10 * 2 ** min(attempts, 10), 3600))


def due_events(now: datetime) -> QuerySet[OutboxEvent]:
    waiting = Q(status=OutboxEvent.Status.PENDING, next_retry_at__lte=now)
    return OutboxEvent.objects.filter(waiting | Q(status=OutboxEvent.Status.DELIVERING, lease_until__lt=timezone.now()))


def deliver(ctx: Context, *, ids: list[int]) -> None:
    events = due_events(ctx.now).filter(pk__in=ids)
    delivered = {"status": OutboxEvent.Status.DELIVERED, "published_at": ctx.now, "lease_until": None}
    events.exclude(event_type__in=consumed_events()).update(**delivered)
    for event in events.order_by("pk"):
        lease = {"lease_owner": ctx.trace_id, "lease_until": timezone.now() + LEASE}
        # An attempt that its worker did not survive counts too, or such an event would never reach a person.
        event.retry_count += event.status == OutboxEvent.Status.DELIVERING
        this = events.filter(pk=event.pk)
        if event.retry_count >= MAX_ATTEMPTS:
            this.update(status=OutboxEvent.Status.FAILED, retry_count=event.retry_count, last_error=WORKER_DIED)
            continue
        if not this.update(status=OutboxEvent.Status.DELIVERING, retry_count=event.retry_count, **lease):
            continue
        failures = [error for name in consumers_of(event.event_type) if (error := _consume(ctx, event, name))]
        outcome = _failure(ctx, event, "\n".join(failures), OutboxEvent.Status.PENDING) if failures else delivered
        # A worker that stalled past its lease must not overwrite what happened since.
        OutboxEvent.objects.filter(pk=event.pk, status=OutboxEvent.Status.DELIVERING, **lease).update(**outcome)


def _failure(ctx: Context, event: OutboxEvent, error: str, retry_status: str) -> dict[str, Any]:
    attempts = event.retry_count + 1
    return {
        "status": retry_status if attempts < MAX_ATTEMPTS else "failed",
        "retry_count": attempts,
        "next_retry_at": ctx.now + retry_delay(attempts),
        "last_error": error,
    }


def _consume(ctx: Context, event: OutboxEvent, name: str) -> str:
    """Returns the error, if there was one."""
    log, _created = ConsumeLog.objects.get_or_create(
        event_id=event.event_id,
        consumer_name=name,
        defaults={"event_type": event.event_type, "event_version": event.event_version, "started_at": ctx.now},
    )
    finished = (ConsumeLog.Status.SUCCEEDED, ConsumeLog.Status.IGNORED)
    unfinished = ConsumeLog.objects.filter(pk=log.pk).exclude(status__in=finished)

    def work(ctx: Context) -> None:
        if not ctx.lock(unfinished):
            return
        started = time.monotonic()
        aggregate = apps.get_model(event.aggregate_type)._base_manager.get(pk=event.aggregate_id)
        acted = CONSUMERS[event.event_type, name](ctx, aggregate, event.payload) is not False
        unfinished.update(
            status=ConsumeLog.Status.SUCCEEDED if acted else ConsumeLog.Status.IGNORED,
            finished_at=ctx.now,
            duration_ms=round((time.monotonic() - started) * 1000),
            result_business_key=f"{name}:{event.aggregate_type}:{event.aggregate_id}"[:128],
        )

    try:
        transact(Context(now=ctx.now, source="event", trace_id=event.trace_id, operation=name), work)
    except Exception as error:
        logger.exception("%s failed on event %s", name, event.event_id, extra={"trace_id": event.trace_id})
        summary = f"{name}: {error!s:.500}"
        unfinished.update(**_failure(ctx, event, summary, ConsumeLog.Status.RETRY_PENDING))
        return summary
    return ""
