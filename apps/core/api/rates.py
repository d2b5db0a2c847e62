"""How often one account or address may ask. The API counts in its views, and the pages in a middleware."""

import re
from contextlib import suppress
from ipaddress import IPv6Address, ip_address, ip_network
from math import inf
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.throttling import BaseThrottle, SimpleRateThrottle

from apps.core.api import counting, crowds
from apps.core.api.authentication import BearerAuthentication
from apps.core.errors import BusinessError
from apps.core.tracing import PROBES
from apps.core.views import refusal

TAKES_A_PASSWORD = re.compile(r"/reset/|/(admin|merchant)/(login|password_change|two-step)/")
FOR_STAFF = ("/admin/", "/merchant/")
# A provider reports a whole sale's payments from a few addresses, and a monitor must always get its answer.
UNCOUNTED = ("/api/v1/payment-callbacks/", "/api/v1/tracking-pushes/", *PROBES)
# The reserve is renewed after this many periods: each hour, for a rate by the minute.
RESERVE_PERIODS = 60


def too_many(seconds: int) -> BusinessError:
    message = _("Too many requests. Try again in %(seconds)s seconds.") % {"seconds": seconds}
    return BusinessError("THROTTLED", message, status=429)


def address_of(request: Any) -> str:
    """Behind the trusted proxies. One subscriber has a whole IPv6 /64, so that counts as one address."""
    try:
        address = ip_address(BaseThrottle().get_ident(request) or "")
    except ValueError:
        return "0.0.0.0"
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False).network_address)
    return str(address)


class Rate(SimpleRateThrottle):
    """One atomic counter for each period of the clock. An address can be a carrier's, so it also has a reserve."""

    scope = "user"
    num_requests: int
    duration: int

    def account(self, request: Any) -> int | str | None:
        if not request.authenticators:  # The route is open even to an expired token, but a good one says who asks.
            with suppress(AuthenticationFailed):
                if found := BearerAuthentication().authenticate(request):
                    return found[0].pk
        if key := getattr(request.user, "acting_key", None):  # A busy script must not shut out its maker.
            return f"key{key.id}"
        return request.user.pk

    def allow_request(self, request: Any, view: Any) -> bool:
        account, address, now = self.account(request), address_of(request), int(self.timer())
        self.left = self.duration - now % self.duration
        count = self._counted(f"rate:{self.scope}:{account or address}", self.duration, now, self.num_requests // 100)
        if count > self.num_requests and (account or not settings.CROWD_RESERVE):
            return False
        if count <= self.gives_way_after():
            crowds.note_visit(address)
        elif not crowds.admit(address):
            self.left = 1
            return False
        if count <= self.num_requests:
            return True
        drawn = self._counted(f"reserve:{self.scope}:{address}", self.duration * RESERVE_PERIODS, now)
        return drawn <= self.num_requests * settings.CROWD_RESERVE

    def gives_way_after(self) -> float:
        return self.num_requests

    def _counted(self, name: str, seconds: int, now: int, alone: int = 0) -> int:
        period, passed = divmod(now, seconds)
        return counting.count(f"{name}:{period}", seconds - passed + 60, alone=alone)

    def wait(self) -> int:
        return self.left


class SignInRate(Rate):
    scope = "sign_in"

    def gives_way_after(self) -> float:
        return min(self.num_requests, 10)  # Checking a password takes as long as dozens of other requests.

    def account(self, request: Any) -> int | None:
        return request.user.pk


class PageRate(Rate):
    scope = "page"

    def gives_way_after(self) -> float:
        return inf  # A browser does not ask for a picture again.

    def account(self, request: Any) -> None:
        """Looking at the session would keep public images out of shared caches."""


class LimitPageRate(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Any, *args: Any) -> HttpResponse | None:
        if hasattr(view, "cls") or request.path.startswith(UNCOUNTED):
            return None
        if request.method == "POST" and TAKES_A_PASSWORD.match(request.path):
            rate: Rate = SignInRate()
        elif request.path.startswith(FOR_STAFF) and request.user.is_authenticated:
            return None
        else:
            rate = PageRate()
        if rate.allow_request(request, view):
            return None
        response = refusal(request, too_many(rate.wait()))
        response["Retry-After"] = rate.wait()
        return response

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        crowds.leave()
        return response
