from typing import Any
from urllib.parse import urlencode

from django.contrib import admin
from django.contrib.admin.utils import prepare_lookup_value
from django.http import HttpRequest
from django.utils.translation import gettext as _

from apps.console.navigation import FLOW, groups
from apps.core import clock
from apps.core.display import admin_url, moment
from apps.core.platform import DemoClock


def work_queues(request: HttpRequest) -> list[dict[str, Any]]:
    tiles = []
    for page in admin.site._registry.values():
        for queue in getattr(page, "queues", ()):
            if request.user.has_perm(queue.perm) and page.has_view_permission(request):
                lookups = {name: prepare_lookup_value(name, value, ",") for name, value in queue.lookups.items()}
                count = page.get_queryset(request).filter(**lookups).count()
                if count or not queue.alarm:
                    url = f"{admin_url(page, 'changelist')}?{urlencode(queue.lookups)}"
                    tiles.append({"label": queue.label, "count": count, "url": url})
    return tiles


def home_context(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    return {**context, "title": _("Home"), "queues": work_queues(request), "flow": groups(request, FLOW)}


def demo_banner(request: HttpRequest) -> list[str] | None:
    return [_("Demo, at %(now)s") % {"now": moment(clock.now())}, "warning"] if DemoClock.objects.exists() else None
