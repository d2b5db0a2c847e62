from typing import Any

from django import template
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.utils.safestring import mark_safe

from apps.core import display, static_files
from apps.core.records import undocumented

register = template.Library()
register.filter(display.money)
register.filter(display.percent)


@register.filter
def moment(value: Any) -> str:
    return display.moment(value) if value else display.EMPTY


@register.simple_tag
def static_text(name: str) -> str:
    """A static file as part of the page, which saves a first visit one request."""
    return mark_safe(static_files.text_of(name))


@register.simple_tag(takes_context=True)
def link(context: Any, row: Any) -> str:
    return display.link_to(context["request"], row)


@register.simple_tag(takes_context=True)
def show(context: Any, row: Any, name: str) -> str:
    return display.show(context["request"], row, row._meta.get_field(name))


@register.inclusion_tag("core/paged_table.html", takes_context=True)
def paged_table(context: Any, rows: QuerySet, without: str = "") -> dict[str, Any]:
    """`rows` with their admin's columns and command buttons, a page at a time."""
    request = context["request"]
    model_admin = display.registered_admin(request, rows.model)
    visible = model_admin.get_queryset(request).filter(pk__in=rows.values("pk")).order_by(*undocumented.ordering(rows))
    page = Paginator(visible, model_admin.list_per_page).get_page(request.GET.get("page"))
    return {"table": model_admin.table(request, list(page), without), "page": page}
