"""Calls to outside services. One that does not answer must not take the threads that serve everyone else."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from time import monotonic

from django.conf import settings
from django.db import connection, transaction
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from apps.core.errors import BusinessError
from apps.core.language import View
from apps.core.views import refusal

TIMEOUTS_BEFORE_PAUSE = 2
PAUSE_SECONDS = 30
# A request waits for a place only behind a call that is younger than this, and so is likely to end soon.
PROMPT_SECONDS = 1.0
_in_request = ContextVar("in_request", default=False)
_changed = threading.Condition()


class UnavailableError(BusinessError):
    """The service was not called."""

    def __init__(self) -> None:
        message = _("An outside service is not answering. Please try again shortly.")
        super().__init__("SERVICE_UNAVAILABLE", message, status=503)


@dataclass
class _Service:
    # When each open call that takes a place began.
    calls: list[float] = field(default_factory=list)
    timeouts: int = 0
    paused_until: float = 0

    @property
    def is_paused(self) -> bool:
        return self.timeouts >= TIMEOUTS_BEFORE_PAUSE and monotonic() < self.paused_until

    def in_the_way(self) -> list[float]:
        """All services together get one place more than each, so that one's outage does not stop the others."""
        if len(self.calls) >= settings.OUTSIDE_CALLS:
            return self.calls
        every = [start for service in _services.values() for start in service.calls]
        return every if len(every) > settings.OUTSIDE_CALLS else []


_services: dict[str, _Service] = {}
forget_outages = _services.clear


def is_free(name: str) -> bool:
    """For a call that can as well be left out."""
    with _changed:
        service = _services.setdefault(name, _Service())
        return not (service.is_paused or service.in_the_way())


def require_no_transaction() -> None:
    """Locks would be held for as long as a provider takes, and a rollback could not undo the call."""
    if connection.in_atomic_block:
        try:
            with transaction.atomic(durable=True):
                pass
        except RuntimeError:
            raise RuntimeError("A provider cannot be called inside a transaction.") from None


@contextmanager
def outside_call(name: str, timeout: float, *, capped: bool = True) -> Iterator[None]:
    """Wraps a call that gives up after `timeout` seconds. Jobs obey the pause, and web requests the cap too."""
    capped = capped and _in_request.get()
    with _changed:
        service = _services.setdefault(name, _Service())
        while capped and not service.is_paused and (others := service.in_the_way()):
            if (patience := max(others) + PROMPT_SECONDS - monotonic()) <= 0:
                raise UnavailableError
            _changed.wait(patience)
        if service.is_paused:
            raise UnavailableError
        start = monotonic()
        # After a pause this call alone finds out whether the service is back.
        service.paused_until = start + PAUSE_SECONDS
        if capped:
            service.calls.append(start)
    timed_out = False
    try:
        yield
    except Exception:
        timed_out = monotonic() - start >= timeout  # Each library has its own exceptions for it.
        raise
    finally:
        with _changed:
            if capped:
                service.calls.remove(start)
            service.timeouts = service.timeouts + 1 if timed_out else 0
            service.paused_until = monotonic() + PAUSE_SECONDS
            _changed.notify_all()


class CapOutsideCalls:
    def __init__(self, get_response: View) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        token = _in_request.set(True)
        try:
            return self.get_response(request)
        finally:
            _in_request.reset(token)

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        return refusal(request, error) if isinstance(error, UnavailableError) else None
