from collections.abc import Iterator
from io import BytesIO
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.catalog.models import Product, Sku
from apps.core import charts, links
from apps.core.commands.forms import id_field
from apps.core.display import admin_for, link_to
from apps.core.spreadsheets.writing import workbook_bytes
from apps.core.types.money import ZERO
from apps.reports.access import require_earnings
from apps.reports.earnings.book import Book
from apps.reports.earnings.items import COSTS, RESULT, REVENUE, Item, Line
from apps.reports.earnings.report import BREAKDOWNS, Figures, Report, Row, records, units_taken_over
from apps.reports.earnings.rows import entries_page
from apps.reports.forms import DaysForm
from apps.reports.pages import PER_PAGE, Linked, render, url
from apps.reports.periods import Period, last_months, today

TITLE = _("Earnings")
MONTHS_OFFERED = 6
SUMS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "revenue": (pgettext_lazy("earnings", "Revenue"), REVENUE),
    "cost": (pgettext_lazy("earnings", "Costs"), COSTS),
    "result": (pgettext_lazy("earnings", "Result"), RESULT),
}
FARMING = (Line.LAND, Line.ADOPTION)
# In an address, for the entries that belong to no batch or product.
NONE = "none"


def linked(figures: Figures, name: str, **query: Any) -> Linked:
    """`name` is one of the three sums, or an item. A cost is positive."""
    amount = getattr(figures, name) if name in SUMS else ZERO + _sign(name) * figures.by_item.get(name, ZERO)
    return Linked(amount, url("earnings-rows", figure=name, **query), is_loss=name == "result" and amount < 0)


def _sign(name: str) -> int:
    return -1 if name == "cost" or name in COSTS else 1


def by_item(*columns: tuple[Figures, dict[str, Any]]) -> Iterator[tuple[Any, list[Linked], bool]]:
    """Each item that has an amount in some column, and then its sum. A column is figures and their address."""
    for name, (label, items) in SUMS.items():
        for item in items if name != "result" else ():
            if any(figures.by_item.get(item) for figures, _query in columns):
                yield Item(item).label, [linked(figures, item, **query) for figures, query in columns], False
        yield label, [linked(figures, name, **query) for figures, query in columns], True


def _cells(period: Period, row: Row, **where: Any) -> list[Linked]:
    now = [linked(row.now, name, **period.query, **where) for name in SUMS]
    return [*now, linked(row.before, "result", **period.before().query, **where)]


def _table(request: HttpRequest, report: Report, by: str) -> dict[str, Any]:
    page = Paginator(report.rows(by), PER_PAGE).get_page(request.GET.get("page") if by != "line" else 1)
    named = records(by, [row.key for row in page])
    for model in {type(each) for each in named.values() if hasattr(each, "_meta")}:
        links.look_up(request, admin_for(request, model), [each.pk for each in named.values() if type(each) is model])
    units = units_taken_over(report.period) if by == "batch" else None
    rows = [
        {
            "name": link_to(request, named[row.key]) if hasattr(named[row.key], "_meta") else named[row.key],
            "key": row.key,
            "label": named[row.key],
            "seller": named[row.key].merchant if isinstance(named[row.key], Product) else "",
            "cells": _cells(report.period, row, **{by: row.key or NONE}),
            "units": units and row.key and units[row.key],
        }
        for row in page
    ]
    total = _cells(report.period, report.total)
    return {"about": BREAKDOWNS[by], "page": page, "rows": rows, "total": total, "has_units": by == "batch"}


def _sheets(report: Report) -> Iterator[tuple[Any, Any, Any]]:
    periods = [f"{each.start} – {each.last}" for each in (report.period, report.period.before())]
    lines = by_item((report.total.now, {}), (report.total.before, {}))
    yield (
        _("By item"),
        (_("Item"), *periods),
        [(label, *(cell.amount for cell in cells)) for label, cells, _sum in lines],
    )
    header = [f"{label} {days}" for days in periods for label, _items in SUMS.values()]
    units = units_taken_over(report.period)
    for by, about in BREAKDOWNS.items():
        rows = report.rows(by)
        named = records(by, [row.key for row in rows])
        more = [_("Units taken over")] if by == "batch" else []
        cells = [
            (
                named[row.key],
                *(getattr(figures, name) for figures in (row.now, row.before) for name in SUMS),
                *([units[row.key]] if more and row.key else []),
            )
            for row in rows
        ]
        yield about.title, (about.heading, *header, *more), cells


def earnings(request: HttpRequest) -> HttpResponseBase:
    require_earnings(request)
    months = last_months(MONTHS_OFFERED)
    form = DaysForm(request.GET if request.GET.keys() & {"from", "to"} else months[-2].query)
    context = {"title": TITLE, "form": form, "months": months}
    if not form.is_valid():
        return render(request, "earnings", **context)
    report = Report(period := form.period())
    if "xlsx" in request.GET:
        content = BytesIO(workbook_bytes(_sheets(report)))
        return FileResponse(content, as_attachment=True, filename=f"{TITLE} {period.start} {period.last}.xlsx")
    by = request.GET["by"] if request.GET.get("by") in ("merchant", "product") else "batch"
    lines, bars = _table(request, report, "line"), report.results_over_time()
    columns = (report.total.now, period.query), (report.total.before, period.before().query)
    by_line = [(row["label"], row["cells"][2].amount) for row in lines["rows"]]
    return render(
        request,
        "earnings",
        **context,
        period=period,
        is_running=period.end > today(),
        items=(items := list(by_item(*columns))),
        sums=[(label, *cells) for label, cells, is_sum in items if is_sum],
        chart=bars and charts.bar_chart(_("Result over time"), bars),
        lines_chart=by_line and charts.bar_chart(_("Result by business line"), by_line),
        lines=lines,
        farm_result=sum((row["cells"][2].amount for row in lines["rows"] if row["key"] in FARMING), ZERO),
        tabs=[(name, BREAKDOWNS[name].title, name == by) for name in ("batch", "merchant", "product")],
        table=_table(request, report, by),
        uncosted=_uncosted(request),
    )


def _uncosted(request: HttpRequest) -> list[Sku]:
    """A few of the platform's own SKUs on sale whose units would count as free."""
    own = Sku.enabled().filter(
        product__merchant__is_platform=True, product__is_listed=True, product__is_generated=False
    )
    return list(own.filter(stock_source=Sku.StockSource.NORMAL, cost_price=None, stock__gt=0).order_by("pk")[:5])


class RowsForm(DaysForm):
    figure = forms.ChoiceField(choices=[*((name, label) for name, (label, _items) in SUMS.items()), *Item.choices])
    line = forms.ChoiceField(choices=Line.choices, required=False)
    merchant = id_field("", required=False)
    batch = forms.RegexField(rf"^([1-9]\d{{0,17}}|{NONE})$", required=False)
    product = forms.RegexField(
        rf"^((catalog\.product|land\.landplan|adoption\.adoptionplan):[1-9]\d{{0,17}}|{NONE})$", required=False
    )

    def chosen(self) -> dict[str, Any]:
        """By breakdown, its key."""
        chosen = {by: self.cleaned_data[by] for by in BREAKDOWNS if self.cleaned_data[by]}
        if "batch" in chosen:
            chosen["batch"] = None if chosen["batch"] == NONE else int(chosen["batch"])
        if chosen.get("product") == NONE:
            chosen["product"] = ""
        return chosen


def rows(request: HttpRequest) -> HttpResponseBase:
    require_earnings(request)
    form = RowsForm({"figure": "result", **request.GET.dict()}, open_ended=True)
    if not form.is_valid():
        raise Http404
    name, chosen = form.cleaned_data["figure"], form.chosen()
    label, items = SUMS.get(name) or (Item(name).label, (name,))
    names = [records(by, [key]).get(key) for by, key in chosen.items()]
    if None in names:
        raise Http404
    entries = Book(form.period()).entries(item=items, **{BREAKDOWNS[by].column: key for by, key in chosen.items()})
    period = form.chosen_period()
    back = url("earnings", **(period.query if period else {}))
    title = " · ".join(map(str, (label, *names)))
    return entries_page(request, entries, _sign(name), title=title, period=period, back=(TITLE, back))
