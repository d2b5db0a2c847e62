"""Lets a crowd in no faster than this process can serve it. The rest are told at once when to come back.

A door stands where a buyer has nothing to lose by waiting, so whoever has passed the last is served to the end.
Each finds its own pace: faster while people wait and the process has time, slower while its requests overlap.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from math import ceil
from time import monotonic

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from apps.core.language import View

logger = logging.getLogger(__name__)
# So many requests at once are a crowd. The doors stand open until there is one, and again this long after the last.
CROWD, CALM_SECONDS = 3, 5
# A process is busy with more than so many requests under way, on average. While only a few people wait, that is when
# its four threads hardly rest. A long line will fill whatever room there is, so those inside are then given more of it.
BUSY, BUSY_WITH_LONG_LINE, LONG_LINE_SECONDS = 3.4, 1.2, 1
SLOWER, SLOWEST, CATCHING_UP = 0.9, 1.5, 1.3
FIRST_PACE, FASTER_BY = 5, 0.25
AT_ONCE, AT_ONCE_WITH_LONG_LINE = 15, 4
# Those who wait are told to come back this far apart, so that answering them takes little time.
RETURN_SPACING, LONGEST_WAIT = 0.05, 60
# Whoever has the page open may reload it, and come back to it from a payment.
INSIDE, INSIDE_SECONDS = "inside", 2 * 3600


@dataclass
class Door:
    """Its pace is in people a second."""

    pace: float = FIRST_PACE
    # What a place is charged if the view then refuses, as when the goods are sold out.
    refusal_share: float = 1
    places: float = AT_ONCE
    was_used: bool = False
    was_full: bool = False


def _at_once(is_line_long: bool) -> int:
    return AT_ONCE_WITH_LONG_LINE if is_line_long else AT_ONCE


def _doors() -> dict[str, Door]:
    """From the innermost out."""
    return {"purchase": Door(refusal_share=0.1), "password": Door(), "page": Door()}


DOOR_OF = {
    ("POST", "/api/v1/cloud/confirmations"): "purchase",
    ("POST", "/api/v1/auth/login"): "password",
    ("POST", "/api/v1/auth/register"): "password",
    ("GET", "/shop/"): "page",
}


@dataclass
class WaitingRoom:
    doors: dict[str, Door] = field(default_factory=_doors)
    under_way: int = 0
    # Since `paced_at`: the seconds of all requests together.
    worked: float = 0
    paced_at: float = 0
    counted_at: float = 0
    crowded_until: float = 0
    last_return: float = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def wait_at(self, name: str) -> int:
        """Takes a place and gives 0, or gives the seconds after which to ask again."""
        with self.lock:
            now, door = self._catch_up(), self.doors[name]
            if now >= self.crowded_until:
                self.last_return = 0
                return 0
            door.was_used = True
            if door.places >= 1:
                door.places -= 1
                return 0
            door.was_full, self.crowded_until = True, now + CALM_SECONDS
            self.last_return = min(max(self.last_return, now) + RETURN_SPACING, now + LONGEST_WAIT)
            return ceil(self.last_return - now)

    def note_refusal(self, name: str) -> None:
        with self.lock:
            door = self.doors[name]
            door.places = min(AT_ONCE, door.places + 1 - door.refusal_share)

    @contextmanager
    def serving(self) -> Iterator[None]:
        self._count(1)
        try:
            yield
        finally:
            self._count(-1)

    def _count(self, change: int) -> None:
        with self.lock:
            now = self._catch_up()
            self.under_way += change
            if self.under_way >= CROWD:
                self.crowded_until = now + CALM_SECONDS

    def _catch_up(self) -> float:
        now = monotonic()
        passed, self.counted_at = now - self.counted_at, now
        self.worked += passed * self.under_way
        is_line_long = self.last_return > now + LONG_LINE_SECONDS
        for door in self.doors.values():
            door.places = min(_at_once(is_line_long), door.places + passed * door.pace)
        if now - self.paced_at >= 1:
            self._change_pace(self.worked / (now - self.paced_at), is_line_long=is_line_long)
            self.worked, self.paced_at = 0, now
        return now

    def _change_pace(self, under_way: float, *, is_line_long: bool) -> None:
        busy = BUSY_WITH_LONG_LINE if is_line_long else BUSY
        must_slow = under_way > busy
        for name, door in self.doors.items():
            if door.was_full:
                logger.info("People wait at the %s door", name, extra={"pace": round(door.pace, 1)})
            sets_the_pace = door.was_full or (door.was_used and door.places < _at_once(is_line_long) - 1)
            if must_slow and sets_the_pace:
                # A pace that suited a short line can be several times too fast for a long one.
                fitting = max(FIRST_PACE, door.pace * busy / max(busy, under_way))
                door.pace = max(SLOWEST, min(door.pace * SLOWER, fitting))
            elif door.was_full:
                door.pace = door.pace + FASTER_BY if is_line_long else door.pace * CATCHING_UP
            # More people through an outer door would only lengthen the line at this one.
            must_slow = must_slow or (is_line_long and door.was_full)
            door.was_used = door.was_full = False


@cache
def _page(message: str, seconds: int) -> str:
    """The message stands for its language."""
    return render_to_string("shop/waiting.html", {"message": message, "wait": seconds})


def _told_to_wait(request: HttpRequest, seconds: int) -> HttpResponse:
    message = _("Many people are here just now, so you are in line. Please wait a moment.")
    response: HttpResponse
    if request.path.startswith("/api/"):
        response = JsonResponse({"code": "THROTTLED", "message": message, "details": {"wait": seconds}}, status=429)
    else:
        response = HttpResponse(_page(message, seconds), status=429)
    response["Retry-After"], response["Cache-Control"] = seconds, "no-store"
    response["Content-Length"] = len(response.content)
    return response


def admit_in_turn(get_response: View) -> View:
    room = WaitingRoom()

    def middleware(request: HttpRequest) -> HttpResponse:
        door = DOOR_OF.get((request.method or "", request.path))
        if door == "page" and INSIDE in request.COOKIES:
            door = None
        with room.serving():
            if door and (seconds := room.wait_at(door)):
                return _told_to_wait(request, seconds)
            response = get_response(request)
        if door and response.status_code >= 400:
            room.note_refusal(door)
        elif door in ("page", "purchase"):
            response.set_cookie(INSIDE, "1", INSIDE_SECONDS, path="/shop/", secure=request.is_secure(), httponly=True)
        return response

    return middleware
