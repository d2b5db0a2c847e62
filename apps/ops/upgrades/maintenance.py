"""Switches, as a script flips them, and the wait for the queues to empty."""

import time
from datetime import datetime

from django.core.management.base import CommandError
from django.utils import timezone

from apps.core import clock
from apps.core.commands import Context
from apps.core.models import JobRun, Operation, OutboxEvent, Switch
from apps.core.switches.commands import switch_off, switch_on

# Every process has seen a switch by then, and a request that had passed it has usually ended.
SETTLE_SECONDS = 3.0


def close(codes: list[str], reason: str, since: datetime | None = None) -> list[str]:
    """Gives those that were on."""
    switches = list(Switch.objects.filter(code__in=codes, status=Switch.Status.ON))
    for switch in switches:
        switch_off(Context(now=since or clock.now()), switch, reason=reason)
    return [switch.code for switch in switches]


def reopen(codes: list[str]) -> None:
    for switch in Switch.objects.filter(code__in=codes, status=Switch.Status.OFF):
        switch_on(Context(), switch)


def unfinished(*, retries_too: bool) -> dict[str, int]:
    events = OutboxEvent.objects.filter(status__in=[OutboxEvent.Status.PENDING, OutboxEvent.Status.DELIVERING])
    queues = {
        "events": events if retries_too else events.exclude(next_retry_at__gt=clock.now()),
        "operations": Operation.objects.filter(status__in=Operation.UNFINISHED),
        "job runs": JobRun.objects.filter(status=JobRun.Status.RUNNING, lease_until__gt=timezone.now()),
    }
    return {name: count for name, rows in queues.items() if (count := rows.count())}


def drain(seconds: int, *, retries_too: bool = False) -> None:
    """The running workers do the work: they have the release that wrote it."""
    time.sleep(SETTLE_SECONDS)
    deadline = time.monotonic() + seconds
    while left := unfinished(retries_too=retries_too):
        if time.monotonic() >= deadline:
            counts = ", ".join(f"{name}: {count}" for name, count in left.items())
            raise CommandError(f"The queues are not empty ({counts}). Are a worker and beat running?")
        time.sleep(1)
