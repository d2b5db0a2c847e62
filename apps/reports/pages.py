"""What the reports' pages share: their frame, and the list of the rows behind a figure."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.text import capfirst

from apps.core.admin import merchants
from apps.core.display import admin_for
from apps.core.types.money import ZERO, round_money

PER_PAGE = 50


class Linked(NamedTuple):
    """A figure, with the address of the rows that add up to it."""

    amount: Decimal
    url: str
    is_loss: bool = False


def url(name: str, *args: Any, **query: Any) -> str:
    return f"{reverse(name, args=args)}?{urlencode(query)}".removesuffix("?")


def render(request: HttpRequest, template: str, **context: Any) -> HttpResponse:
    site = merchants.site if getattr(request.user, "merchant_id", None) else admin.site
    return TemplateResponse(request, f"reports/{template}.html", {**site.each_context(request), **context})


def rows_page(request: HttpRequest, rows: QuerySet, **context: Any) -> HttpResponse:
    """`rows` have their part of the figure in `figure`."""
    page = Paginator(rows.values_list("pk", "figure"), PER_PAGE).get_page(request.GET.get("page"))
    amounts = dict(page.object_list)
    headers, cells = _described(request, rows.model, list(amounts))
    return render(
        request,
        "rows",
        page=page,
        headers=headers,
        rows=[(each, ZERO + round_money(amount)) for each, amount in zip(cells, amounts.values(), strict=True)],
        total=ZERO + round_money(rows.aggregate(total=Sum("figure", default=ZERO))["total"]),
        **context,
    )


def _described(request: HttpRequest, model: Any, ids: Sequence[int]) -> tuple[list[Any], list[Any]]:
    """As their own list shows them, for someone who may open it. Anyone else gets their names."""
    page = admin_for(request, model)
    if page and len(visible := page.get_queryset(request).in_bulk(ids)) == len(ids):
        names = page.led_columns(page.list_display)
        headers = [capfirst(page.column(request, name).short_description) for name in names]
        return headers, page.cells(request, [visible[pk] for pk in ids], names)
    rows = model.objects.in_bulk(ids)
    return [capfirst(model._meta.verbose_name)], [[str(rows[pk])] for pk in ids]
