"""A person's queues, counted."""

from typing import Any

from django.contrib.admin import AdminSite
from django.http import HttpRequest
from django.utils.http import urlencode

from apps.core.admin.lists import ListAdmin
from apps.core.display import admin_url
from apps.core.large_tables import count_each, shown_count


def work_queues(request: HttpRequest, site: AdminSite, *, second_person: bool = False) -> list[dict[str, Any]]:
    """The most urgent first. A queue of failures or of overdue work is left out while it is empty."""
    pages = [page for page in site._registry.values() if isinstance(page, ListAdmin)]
    theirs = [
        (page, queue)
        for page in pages
        for queue in page.queues
        if (queue.second_person or not second_person)
        and request.user.has_perm(queue.perm)
        and page.has_view_permission(request)
    ]
    theirs.sort(key=lambda pair: pair[1].urgency, reverse=True)
    counts = count_each([page.get_queryset(request).filter(queue.condition()) for page, queue in theirs])
    return [
        {
            "label": queue.label,
            "count": count,
            "shown": shown_count(count),
            "url": f"{admin_url(page, 'changelist')}?{urlencode(queue.lookups)}",
            "model": page.opts.label,
            "queue": queue,
        }
        for (page, queue), count in zip(theirs, counts, strict=True)
        if count or not (queue.alarm or queue.overdue)
    ]
