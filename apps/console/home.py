from collections import defaultdict
from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext as _

from apps.console.dashboard import figures, today
from apps.console.dashboard.first_steps import first_steps
from apps.console.menu import INBOX, MENU
from apps.console.navigation import unused_lines
from apps.console.warnings import HOME_WARNINGS
from apps.core import clock
from apps.core.admin.waiting import counted_queues
from apps.core.demo_clock import DemoClock
from apps.core.display import moment
from apps.core.scopes.grants import grants_now
from apps.core.switches.models import Switch
from apps.core.switches.state import switched_off


def _by_urgency(queues: list[dict[str, Any]]) -> list[tuple[str, Any, list[dict[str, Any]]]]:
    """Each queue that has work, under the first heading that fits it."""
    headings = {
        "alarm": _("Something went wrong"),
        "overdue": _("Overdue work"),
        "buyer_waits": _("Buyers are waiting"),
        "second_person": _("A colleague is waiting for your review"),
        "routine": _("Other work"),
    }
    placed = defaultdict(list)
    for each in queues:
        if each["count"]:
            # Unread messages come and go like a failure, but are none.
            fitting = [name for name in headings if getattr(each["queue"], name, False) and each["model"] != INBOX]
            placed[fitting[0] if fitting else "routine"].append(each)
    return [(name, heading, placed[name]) for name, heading in headings.items() if placed[name]]


def home_context(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    user: Any = request.user
    unused = unused_lines()
    hidden = {entry for group in MENU if group.line in unused for entry in group.entries}
    counted = counted_queues(request, admin.site, lambda queue: queue.leads_home or user.has_perm(queue.perm))
    counted = [each for each in counted if each["model"] not in hidden]
    queues = [each for each in counted if user.has_perm(each["queue"].perm)]
    sales = figures.sales(request)
    return {
        **context,
        "title": _("Home"),
        "warnings": [text for warning in HOME_WARNINGS.values() if (text := warning.text())],
        "has_no_scope": not (user.is_superuser or grants_now(user)),
        "first_steps": first_steps(request),
        "tiles": today.tiles(sales, counted),
        "queues": queues,
        "urgencies": _by_urgency(queues),
        "idle": [each for each in queues if not each["count"]],
        "sales": sales,
        "panels": [panel for build in figures.PANELS if (panel := build(request)) and panel.bars],
    }


def demo_banner(request: HttpRequest) -> list[str] | None:
    if Switch.Code.WRITING in switched_off():
        return [_("Read-only maintenance"), "danger"]
    return [_("Demo, at %(now)s") % {"now": moment(clock.now())}, "warning"] if DemoClock.objects.exists() else None
