"""The sidebar, which has a person's daily screens, and "All records", which has every screen that they may open."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from apps.console.menu import INBOX, MENU, Group, Page
from apps.core.admin import MasterAdmin
from apps.core.display import admin_for, admin_url
from apps.core.scopes.filter import has_whole_domain
from apps.core.switches.models import Switch
from apps.core.switches.state import switched_off

MOST_LINKS = 38
# A line has data once one of these tables has a row.
FIRST_RECORDS: dict[str, tuple[str, ...]] = {
    Switch.Code.CLOUD: ("supply.Supply", "activities.Activity"),
    Switch.Code.FARM: ("places.Zone", "land.Crop", "adoption.AdoptionCategory", "adoption.Enclosure"),
    Switch.Code.OVERSEAS: ("resources.Warehouse",),
}


def unused_lines() -> set[str]:
    """Those that are switched off and have no data."""
    off = [line for line in FIRST_RECORDS if line in switched_off()]
    return {line for line in off if not any(apps.get_model(label).objects.exists() for label in FIRST_RECORDS[line])}


def _in_use(groups: Iterable[Group]) -> list[Group]:
    unused = unused_lines()
    return [group for group in groups if group.line not in unused]


@cache
def _list_url(page: Any) -> str:
    return admin_url(page, "changelist")


def item(request: HttpRequest, entry: str | Page, icon: str = "") -> dict[str, Any] | None:
    if isinstance(entry, Page):
        allowed = request.user.has_perm(entry.perm) and (
            not entry.domain or has_whole_domain(request.user, entry.domain)
        )
        return {"title": entry.title, "icon": icon, "link": reverse(entry.url_name)} if allowed else None
    page = admin_for(request, apps.get_model(entry))
    return page and {"title": capfirst(page.opts.verbose_name_plural), "icon": icon, "link": _list_url(page)}


def sidebar_groups(
    request: HttpRequest, menu: Iterable[Group], without: Iterable[str | Page] = ()
) -> list[dict[str, Any]]:
    groups = []
    for group in _in_use(menu):
        items = [item(request, entry, icon) for entry, icon in group.daily.items() if entry not in without]
        if any(items):
            groups.append({"title": group.title, "items": list(filter(None, items)), "collapsible": True})
    return groups


def _shortened(groups: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """For someone with many roles, the longest groups give up their last entries."""
    for _excess in range(sum(len(group["items"]) for group in groups) - MOST_LINKS):
        max(groups[1:], key=lambda group: len(group["items"]))["items"].pop()
    return groups


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    # Master data is daily work only for those who keep it.
    masters = [page for page in admin.site._registry.values() if isinstance(page, MasterAdmin)]
    kept_by_others = {page.opts.label for page in masters if not page.has_change_permission(request)}
    top = [
        {"title": _("Home"), "icon": "home", "link": reverse("admin:index")},
        item(request, INBOX, "notifications"),
        {"title": _("All records"), "icon": "apps", "link": reverse("all-records"), "holds_the_rest": True},
        {"title": _("Handbook"), "icon": "help", "link": reverse("handbook")},
    ]
    groups = [{"items": list(filter(None, top))}, *sidebar_groups(request, MENU, kept_by_others)]
    return groups if request.user.is_superuser else _shortened(groups)


def all_records(request: HttpRequest) -> HttpResponse:
    groups = [(group.title, [item(request, entry) for entry in group.entries]) for group in _in_use(MENU)]
    context = {
        **admin.site.each_context(request),
        "title": _("All records"),
        "groups": [(title, list(filter(None, items))) for title, items in groups if any(items)],
    }
    return TemplateResponse(request, "console/all_records.html", context)
