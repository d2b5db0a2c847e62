from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext as _

from apps.console.dashboard import figures
from apps.console.dashboard.first_steps import first_steps
from apps.console.navigation import FLOW, INBOX, REFERENCE, groups
from apps.console.warnings import HOME_WARNINGS
from apps.core import clock
from apps.core.admin import RecordAdmin
from apps.core.demo_clock import DemoClock
from apps.core.display import moment
from apps.core.switches.models import Switch
from apps.core.switches.state import switched_off


def work_queues(request: HttpRequest, site: admin.AdminSite = admin.site) -> list[dict[str, Any]]:
    pages = [page for page in site._registry.values() if isinstance(page, RecordAdmin)]
    return [{**tile, "model": page.opts.label} for page in pages for tile in page.waiting(request)]


def _by_area(queues: list[dict[str, Any]]) -> list[tuple[Any, list[dict[str, Any]]]]:
    """Under the sidebar's headings, and in its order."""
    areas = [
        (title, [queue for entry in entries for queue in queues if queue["model"] == entry])
        for title, entries in (FLOW | REFERENCE).items()
    ]
    placed = {queue["model"] for _title, found in areas for queue in found}
    areas.append((_("Other work"), [queue for queue in queues if queue["model"] not in placed]))
    return [(title, found) for title, found in areas if found]


def home_context(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    queues = work_queues(request)
    # Unread messages come and go like a failure, but are none.
    alarms = [queue for queue in queues if queue["alarm"] and queue["model"] != INBOX]
    return {
        **context,
        "title": _("Home"),
        "warnings": [text for warning in HOME_WARNINGS.values() if (text := warning.text())],
        "first_steps": first_steps(request),
        "queues": queues,
        "alarms": alarms,
        "areas": _by_area([queue for queue in queues if queue["count"] and queue not in alarms]),
        "idle": [queue for queue in queues if not queue["count"]],
        "sales": figures.sales(request),
        "panels": [panel for build in figures.PANELS if (panel := build(request)) and panel.bars],
        "flow": groups(request, FLOW),
    }


def demo_banner(request: HttpRequest) -> list[str] | None:
    if Switch.Code.WRITING in switched_off():
        return [_("Read-only maintenance"), "danger"]
    return [_("Demo, at %(now)s") % {"now": moment(clock.now())}, "warning"] if DemoClock.objects.exists() else None
