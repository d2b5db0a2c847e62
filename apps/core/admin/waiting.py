"""The queues of a site, counted in one statement."""

from collections.abc import Callable
from typing import Any

from django.contrib.admin import AdminSite
from django.http import HttpRequest
from django.utils.http import urlencode

from apps.core.admin.lists import ListAdmin
from apps.core.display import admin_url
from apps.core.large_tables import count_each, shown_count
from apps.core.lists.queues import Queue


def counted_queues(request: HttpRequest, site: AdminSite, is_wanted: Callable[[Queue], bool]) -> list[dict[str, Any]]:
    """Of the lists that this person may open, by urgency. Empty ones of failures or overdue work stay out."""
    pages = [page for page in site._registry.values() if isinstance(page, ListAdmin)]
    wanted = [(page, queue) for page in pages for queue in page.queues if is_wanted(queue)]
    wanted = [(page, queue) for page, queue in wanted if page.has_view_permission(request)]
    wanted.sort(key=lambda pair: pair[1].urgency, reverse=True)
    counts = count_each([page.get_queryset(request).filter(queue.condition()) for page, queue in wanted])
    return [
        {
            "label": queue.label,
            "count": count,
            "shown": shown_count(count),
            "url": f"{admin_url(page, 'changelist')}?{urlencode(queue.lookups)}",
            "model": page.opts.label,
            "queue": queue,
        }
        for (page, queue), count in zip(wanted, counts, strict=True)
        if count or not (queue.alarm or queue.overdue)
    ]
