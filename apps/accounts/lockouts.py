"""Wrong passwords and codes lock out their sender. Guesses from many senders are slowed, except for the owner's own.

django-axes keeps the counts by username and address. A browser in which the account has signed in counts as an
address of its own, so that nobody behind the same carrier can lock it out.
"""

import re
import secrets
from datetime import timedelta
from ipaddress import IPv6Address
from math import ceil
from typing import Any

from axes.handlers.database import AxesDatabaseHandler
from axes.models import AccessAttempt, AccessLog
from django.conf import settings
from django.db.models import Max, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from apps.core.api.rates import address_of
from apps.core.language import View

SLOWED_AFTER = 10
BETWEEN_PASSWORDS = timedelta(seconds=30)
# Whoever guesses codes has the password already, and there are only a million.
BETWEEN_CODES = timedelta(minutes=3)
WRONG_PER_ADDRESS = 60
MINUTE = timedelta(minutes=1)
SENDERS_REMEMBERED = 20
COOKIE = "browser"
COOKIE_AGE = timedelta(days=365)
# Stored as the user agent, which keeps wrong codes in a row of their own.
WRONG_CODE = "two-step code"


def _token(request: HttpRequest) -> str:
    token = request.COOKIES.get(COOKIE, "")
    return token if re.fullmatch(r"[0-9a-f]{30}", token) else ""


def _as_address(token: str) -> str:
    """A multicast one, which no request comes from."""
    return str(IPv6Address(bytes.fromhex(f"ff{token}")))


def _identify(request: Any, username: str) -> bool:
    """Tells axes who the sender is. True if the account has signed in from there."""
    known = set(AccessLog.objects.filter(username=username).values_list("ip_address", flat=True))
    browser = _as_address(token) if (token := _token(request)) else ""
    request.axes_ip_address = browser if browser in known else address_of(request)
    request.axes_user_agent = ""  # Or a sender could make a new row with each guess.
    return request.axes_ip_address in known


def remember(request: Any, username: str) -> None:
    request.browser_token = _token(request) or secrets.token_hex(15)
    senders, rows = (address_of(request), _as_address(request.browser_token)), AccessLog.objects
    rows.bulk_create([AccessLog(username=username, ip_address=sender) for sender in senders])
    latest: dict[str | None, int] = {}
    found = list(rows.filter(username=username).order_by("-pk").values_list("ip_address", "pk"))
    for sender, pk in found:
        latest.setdefault(sender, pk)
    if stale := {pk for _sender, pk in found} - set(list(latest.values())[:SENDERS_REMEMBERED]):
        rows.filter(pk__in=stale).delete()


def mark_browsers(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if token := getattr(request, "browser_token", ""):
            secure = settings.SESSION_COOKIE_SECURE
            response.set_cookie(COOKIE, token, COOKIE_AGE, secure=secure, httponly=True, samesite="Strict")
        return response

    return middleware


def _seconds_left(attempts: QuerySet, limit: int, within: timedelta, pause: timedelta) -> int:
    """Of the pause after the last wrong attempt, if there were `limit` of them lately."""
    now = timezone.now()
    found = attempts.filter(attempt_time__gte=now - within).aggregate(
        count=Sum("failures_since_start", default=0), last=Max("attempt_time")
    )
    return max(0, ceil((found["last"] + pause - now).total_seconds())) if found["count"] >= limit else 0


class Handler(AxesDatabaseHandler):
    def is_locked(self, request: Any, credentials: Any = None) -> bool:
        username = credentials["username"]
        is_known = _identify(request, username)
        if super().is_locked(request, credentials):
            return True
        if is_known:
            return False
        at_account, lately = AccessAttempt.objects.filter(username=username), settings.AXES_COOLOFF_TIME
        from_sender = AccessAttempt.objects.filter(ip_address=request.axes_ip_address)
        request.slowed_for = max(
            _seconds_left(at_account, SLOWED_AFTER, lately, BETWEEN_PASSWORDS),
            _seconds_left(at_account.filter(user_agent=WRONG_CODE), SLOWED_AFTER, lately, BETWEEN_CODES),
            _seconds_left(from_sender, WRONG_PER_ADDRESS, MINUTE, MINUTE),
        )
        return bool(request.slowed_for)

    def user_login_failed(self, sender: Any, credentials: Any, request: Any = None, **kwargs: Any) -> None:
        if request is not None:
            _identify(request, credentials["username"])
            if credentials.get("second_step"):
                request.axes_user_agent = WRONG_CODE
        super().user_login_failed(sender, credentials, request, **kwargs)

    def user_logged_in(self, sender: Any, request: Any, user: Any, **kwargs: Any) -> None:
        """Clears this sender's count alone, so the owner's sign-in gives nobody else new tries."""
        _identify(request, user.username)
        super().user_logged_in(sender, request, user, **kwargs)
        remember(request, user.username)
