"""How often one account or address may ask. The API counts in its views, and the pages in a middleware."""

import re
from contextlib import suppress
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _
from redis import RedisError
from rest_framework.throttling import SimpleRateThrottle

from apps.core.errors import BusinessError
from apps.core.tracing import PROBES
from apps.core.views import refusal

TAKES_A_PASSWORD = re.compile(r"/reset/|/(admin|merchant)/(login|password_change|two-step)/")
FOR_STAFF = ("/admin/", "/merchant/")
# A provider reports a whole sale's payments from a few addresses, and a monitor must always get its answer.
UNCOUNTED = ("/api/v1/payment-callbacks/", *PROBES)
COUNT = "redis.call('SET', KEYS[1], 0, 'NX', 'EX', ARGV[1]) return redis.call('INCR', KEYS[1])"


def too_many(seconds: int) -> BusinessError:
    message = _("Too many requests. Try again in %(seconds)s seconds.") % {"seconds": seconds}
    return BusinessError("THROTTLED", message, status=429)


class Rate(SimpleRateThrottle):
    """One atomic counter for each period of the clock."""

    scope = "user"
    num_requests: int
    duration: int

    def who(self, request: Any) -> Any:
        return request.user.pk or self.get_ident(request)

    def allow_request(self, request: Any, view: Any) -> bool:
        period, passed = divmod(int(self.timer()), self.duration)
        self.left = self.duration - passed
        count = self._count(f"rate:{self.scope}:{self.who(request)}:{period}")
        # None while Redis is down, when selling matters more than counting. Lockouts are kept in the database.
        return count is None or count <= self.num_requests

    def _count(self, key: str) -> int | None:
        if redis := getattr(self.cache, "client", None):
            # One round trip, where the cache's own methods need two for a new key.
            with suppress(RedisError):
                return redis.get_client().eval(COUNT, 1, self.cache.make_key(key), self.left + 60)
            return None
        try:
            return self.cache.incr(key)
        except ValueError:
            return 1 if self.cache.add(key, 1, self.left + 60) else self.cache.incr(key)

    def wait(self) -> int:
        return self.left


class SignInRate(Rate):
    scope = "sign_in"


class PageRate(Rate):
    scope = "page"

    def who(self, request: Any) -> Any:
        """Looking at the session would keep public images out of shared caches."""
        return self.get_ident(request)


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
