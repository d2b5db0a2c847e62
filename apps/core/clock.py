"""Business time: real time, except inside `at()` and on a demo database that was advanced."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta
from functools import lru_cache

from django.apps import apps
from django.utils import timezone

OFFSET_CACHE_SECONDS = 1
# How far a moment that a phone reports may be off: its clock drifts, and it sends whole minutes.
CLOCK_SLACK = timedelta(minutes=10)
_pinned: ContextVar[datetime | None] = ContextVar("pinned_moment", default=None)


def now() -> datetime:
    return _pinned.get() or timezone.now() + _demo_offset(int(time.monotonic() / OFFSET_CACHE_SECONDS))


def day_start(moment: datetime) -> datetime:
    return moment.astimezone(timezone.get_default_timezone()).replace(hour=0, minute=0, second=0, microsecond=0)


@contextmanager
def at(moment: datetime) -> Iterator[None]:
    token = _pinned.set(moment)
    try:
        yield
    finally:
        _pinned.reset(token)


@lru_cache(maxsize=1)
def _demo_offset(period: int) -> timedelta:
    return apps.get_model("core", "DemoClock").objects.values_list("offset", flat=True).first() or timedelta()


forget_offset = _demo_offset.cache_clear
