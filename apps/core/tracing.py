"""One id follows a request or a job run into its commands, its events' consumers and every line that they log."""

import logging
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.http import HttpRequest, HttpResponse

from apps.core.language import View

logger = logging.getLogger(__name__)
PROBES = ("/healthz", "/metrics")
_current: ContextVar[str] = ContextVar("trace_id", default="")


def current_or_new() -> str:
    return _current.get() or uuid.uuid4().hex


@contextmanager
def trace(trace_id: str = "") -> Iterator[str]:
    """Go on with that trace, or start one."""
    token = _current.set(trace_id or uuid.uuid4().hex)
    try:
        yield _current.get()
    finally:
        _current.reset(token)


class TraceFilter(logging.Filter):
    def filter(self, record: logging.LogRecord) -> bool:
        vars(record).setdefault("trace_id", _current.get())
        vars(record).pop("request", None)  # Django attaches it, and it prints with its query string.
        return True


def trace_requests(get_response: View) -> View:
    """A client cannot choose the id: messages use it to tell one occasion from another."""

    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.monotonic()
        with trace() as trace_id:
            response = get_response(request)
            response["X-Trace-Id"] = trace_id
            if request.path not in PROBES:
                # The pattern, because a path can hold a reset or download token.
                route = request.resolver_match.route if request.resolver_match else ""
                facts = {"method": request.method, "route": route, "status": response.status_code}
                milliseconds = round((time.monotonic() - started) * 1000)
                logger.info("%(method)s /%(route)s %(status)s", facts, extra={**facts, "ms": milliseconds})
        return response

    return middleware
