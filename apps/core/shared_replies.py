"""A reply that is the same for everyone is kept for a moment, so that a crowd of watchers costs no more than one."""

import threading
from dataclasses import dataclass
from datetime import datetime, timedelta
from time import monotonic
from typing import Any, TypeVar

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils.translation import get_language

from apps.core import clock
from apps.core.language import View
from apps.core.static_files import Content

R = TypeVar("R", bound=HttpResponseBase)
USUAL_SECONDS = 5
MOST_KEPT, LARGEST = 200, 300_000
# While one thread makes a reply anew, the others give the old one for at most this long.
RENEWAL_SECONDS = 0.5


@dataclass
class Kept:
    content: Content
    headers: dict[str, str]
    until: float
    # The business clock's time when the monotonic one read 0. Asking the business clock itself can take a statement.
    epoch: datetime
    is_being_renewed: bool = False


_kept: dict[tuple[Any, ...], Kept] = {}
_lock = threading.Lock()
forget_replies = _kept.clear


def shared(response: R, seconds: float = USUAL_SECONDS, *, by_query: bool = False) -> R:
    """The view must not depend on who asks, nor on the query unless it says so."""
    response.shared_for = seconds, by_query  # type: ignore[attr-defined]
    return response


def _usable(key: tuple[Any, ...]) -> Kept | None:
    with _lock:
        kept = _kept.get(key)
        if kept is None or monotonic() < kept.until + RENEWAL_SECONDS * kept.is_being_renewed:
            return kept
        kept.is_being_renewed = True
        return None


def _keep(key: tuple[Any, ...], kept: Kept) -> None:
    with _lock:
        _kept.pop(key, None)
        _kept[key] = kept
        if len(_kept) > MOST_KEPT:
            del _kept[next(iter(_kept))]


def share_replies(get_response: View) -> View:
    """A kept reply is neither logged nor counted towards a rate: either would cost more than giving it."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.method != "GET" or not settings.SHARE_REPLIES:
            return get_response(request)
        key = request.path, request.META.get("HTTP_HOST"), get_language()
        with_query = *key, request.META.get("QUERY_STRING", "")
        if not (kept := _usable(key) or _usable(with_query)):
            began, response = monotonic(), get_response(request)
            seconds, by_query = getattr(response, "shared_for", (0, False))
            if not seconds or response.status_code != 200 or response.cookies or len(response.content) > LARGEST:
                return response
            del response["X-Trace-Id"]
            epoch = clock.now() - timedelta(seconds=monotonic())
            kept = Kept(Content.of(response.content), dict(response.headers), began + seconds, epoch)
            _keep(with_query if by_query else key, kept)
        now = kept.epoch + timedelta(seconds=monotonic())
        return kept.content.reply_to(request, {**kept.headers, "X-Now": now.isoformat(timespec="milliseconds")})

    return middleware
