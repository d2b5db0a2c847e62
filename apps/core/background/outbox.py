"""Delivers outbox events. A consumer's work and its log row commit together, so it acts once per event."""

import logging
import time
from collections.abc import Callable
from datetime import datetime
from typing import Any

from django.apps import apps
from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from apps.core.background import leases
from apps.core.background.models import ConsumeLog, OutboxEvent
from apps.core.background.retries import MAX_ATTEMPTS, WORKER_DIED, after_failure
from apps.core.commands import Context, transact
from apps.core.records import direct
from apps.core.registry import Registry

logger = logging.getLogger(__name__)
FINISHED = (ConsumeLog.Status.SUCCEEDED, ConsumeLog.Status.IGNORED)

# Called with the event's aggregate and payload. Returns False when there was nothing to do.
Consumer = Callable[[Context, Any, dict[str, Any]], object]
CONSUMERS: Registry[tuple[str, str], Consumer] = Registry("Consumers, by event and name")
# The same work for many events in one transaction. It takes no lock, and says of each whether there was anything to do.
SetConsumer = Callable[[Context, list[tuple[Any, dict[str, Any]]]], list[bool]]
SET_CONSUMERS: Registry[tuple[str, str], SetConsumer] = Registry("Consumers that also take many events at once")


def consumer(event_type: str, name: str) -> Callable[[Consumer], Consumer]:
    return lambda function: CONSUMERS.add((event_type, name), function)


def consumers_of(event_type: str) -> list[str]:
    return [name for event, name in CONSUMERS if event == event_type]


def consumed_events() -> set[str]:
    return {event for event, _name in CONSUMERS}


def due_events(now: datetime) -> QuerySet[OutboxEvent]:
    waiting = Q(status=OutboxEvent.Status.PENDING, next_retry_at__lte=now)
    return OutboxEvent.objects.filter(waiting | leases.abandoned(OutboxEvent))


def deliver(ctx: Context, *, ids: list[int]) -> None:
    events = due_events(ctx.now).filter(pk__in=ids)
    delivered = {"status": OutboxEvent.Status.DELIVERED, "published_at": ctx.now}
    events.exclude(event_type__in=consumed_events()).update(**delivered, lease_until=None)
    for event_type in {event for event, _name in SET_CONSUMERS}:
        tried = ConsumeLog.objects.filter(event_id=OuterRef("event_id"))
        fresh = events.filter(~Exists(tried), event_type=event_type, status=OutboxEvent.Status.PENDING, retry_count=0)
        if all((event_type, name) in SET_CONSUMERS for name in consumers_of(event_type)):
            _deliver_together(ctx, list(fresh.values_list("pk", flat=True)), delivered)
    for event in events.order_by("pk"):
        # An attempt that its worker did not survive counts too, or such an event would never reach a person.
        event.retry_count += event.status == OutboxEvent.Status.DELIVERING
        if event.retry_count >= MAX_ATTEMPTS:
            given_up = {"status": OutboxEvent.Status.FAILED, "retry_count": event.retry_count}
            events.filter(pk=event.pk).update(**given_up, last_error=WORKER_DIED)
        elif leases.take(event, events, retry_count=event.retry_count):
            errors = "\n".join(filter(None, (_consume(ctx, event, name) for name in consumers_of(event.event_type))))
            failed = after_failure(event.retry_count, ctx.now, errors, retry_as=OutboxEvent.Status.PENDING)
            leases.release(event, **(failed if errors else delivered))


def _deliver_together(ctx: Context, ids: list[int], delivered: dict[str, Any]) -> None:
    """A flash sale's crowd. If any of it fails, nothing is written, and the events are tried one by one."""
    if len(ids) < 2:
        return

    def work(ctx: Context) -> list[OutboxEvent]:
        if not (events := ctx.lock_where(OutboxEvent, id=set(ids), status=OutboxEvent.Status.PENDING.value)):
            return []
        model = apps.get_model(events[0].aggregate_type)
        aggregates = model._base_manager.in_bulk([event.aggregate_id for event in events])
        for name in consumers_of(events[0].event_type):
            started = time.monotonic()
            given = [(aggregates[event.aggregate_id], event.payload) for event in events]
            acted = SET_CONSUMERS[events[0].event_type, name](ctx, given)
            seconds = (time.monotonic() - started) / len(events)
            for event, did in zip(events, acted, strict=True):
                ctx.defer(ConsumeLog, **_begun(event, name, ctx.now), **_outcome(event, name, ctx.now, did, seconds))
        OutboxEvent.objects.filter(pk__in=[event.pk for event in events]).update(**delivered)
        return events

    try:
        for event in transact(Context(now=ctx.now, source="event"), work):
            logger.info("Delivered %s", event.event_type, extra={"trace_id": event.trace_id, "source": "event"})
    except Exception:
        logger.warning("A set of events failed; trying them one by one", exc_info=True)


def _begun(event: OutboxEvent, name: str, now: datetime) -> dict[str, Any]:
    about = {"event_id": event.event_id, "event_type": event.event_type, "event_version": event.event_version}
    return {**about, "consumer_name": name, "started_at": now}


def _outcome(event: OutboxEvent, name: str, now: datetime, acted: bool, seconds: float) -> dict[str, Any]:
    return {
        "status": (ConsumeLog.Status.SUCCEEDED if acted else ConsumeLog.Status.IGNORED).value,
        "finished_at": now,
        "duration_ms": round(seconds * 1000),
        "result_business_key": f"{name}:{event.aggregate_type}:{event.aggregate_id}"[:128],
    }


def _consume(ctx: Context, event: OutboxEvent, name: str) -> str:
    """Returns the error, if there was one."""
    log_id = _log_of(event, name, ctx.now).pk

    def work(ctx: Context) -> None:
        if ctx.lock_row(ConsumeLog, log_id).status in FINISHED:
            return
        started = time.monotonic()
        aggregate = apps.get_model(event.aggregate_type)._base_manager.get(pk=event.aggregate_id)
        acted = CONSUMERS[event.event_type, name](ctx, aggregate, event.payload) is not False
        direct.update(ConsumeLog, _outcome(event, name, ctx.now, acted, time.monotonic() - started), id=log_id)

    try:
        transact(Context(now=ctx.now, source="event", trace_id=event.trace_id, operation=name), work)
    except Exception as error:
        logger.exception("%s failed on event %s", name, event.event_id, extra={"trace_id": event.trace_id})
        summary = f"{name}: {error!s:.500}"
        failed = after_failure(event.retry_count, ctx.now, summary, retry_as=ConsumeLog.Status.RETRY_PENDING)
        ConsumeLog.objects.filter(pk=log_id).exclude(status__in=FINISHED).update(**failed)
        return summary
    return ""


def _log_of(event: OutboxEvent, name: str, now: datetime) -> ConsumeLog:
    log = ConsumeLog(**_begun(event, name, now))
    try:
        with transaction.atomic():
            return log.insert()
    except IntegrityError:  # The event has been tried before.
        return ConsumeLog.objects.get(event_id=event.event_id, consumer_name=name)
