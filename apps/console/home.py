from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext as _

from apps.console.navigation import FLOW, groups
from apps.core import clock
from apps.core.admin import RecordAdmin
from apps.core.display import moment
from apps.core.platform import DemoClock
from apps.core.switches.models import Switch
from apps.core.switches.state import switched_off


def work_queues(request: HttpRequest, site: admin.AdminSite = admin.site) -> list[dict[str, Any]]:
    pages = [page for page in site._registry.values() if isinstance(page, RecordAdmin)]
    return [tile for page in pages for tile in page.waiting(request)]


def home_context(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    return {**context, "title": _("Home"), "queues": work_queues(request), "flow": groups(request, FLOW)}


def demo_banner(request: HttpRequest) -> list[str] | None:
    if Switch.Code.WRITING in switched_off():
        return [_("Read-only maintenance"), "danger"]
    return [_("Demo, at %(now)s") % {"now": moment(clock.now())}, "warning"] if DemoClock.objects.exists() else None
