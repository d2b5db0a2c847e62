from typing import Any

from django import template
from django.utils.text import capfirst

from apps.core import display

register = template.Library()


@register.simple_tag(takes_context=True)
def trail(context: Any) -> list[tuple[Any, str]]:
    """The way to this page, as titles and their links: its place in the sidebar, its list, its record."""
    request, opts, row = context["request"], context.get("opts"), context.get("original")
    groups = context.get("sidebar_navigation", ())
    steps = [(group.get("title"), "") for group in groups if group["active"]]
    page = opts and display.admin_for(request, opts.model)
    if not page:
        steps.append((context.get("title"), ""))
    else:
        rest = [
            (item["title"], item["link"]) for group in groups for item in group["items"] if item.get("holds_the_rest")
        ]
        steps = [*(steps or rest), (capfirst(opts.verbose_name_plural), display.admin_url(page, "changelist"))]
        if isinstance(row, opts.model):
            steps.append((row, display.admin_url(page, "record", row.pk)))
    return list({str(title).lower(): (title, url) for title, url in steps if title}.values())
