"""A customer's stock statement, as a page and as a file."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.shortcuts import render
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from apps.core import clock, spreadsheets
from apps.core.lists.periods import PeriodForm, bounds
from apps.overseas.inventory.statements import LABELS, statement

TITLE = _("Stock statement")
SKUS_SHOWN = 1000


def _period(request: HttpRequest) -> PeriodForm:
    """Unless it is given, it ends today and begins with the month in which it ends."""
    last = request.GET.get("to") or str(timezone.localdate(clock.now()))
    return PeriodForm({"from": request.GET.get("from") or f"{last[:8]}01", "to": last})


def statement_page(model_admin: Any, request: HttpRequest, customer: Any, flows_url: str) -> Any:
    """The current time zone is the warehouse's."""
    if not flows_url:
        raise PermissionDenied
    period = _period(request)
    context = {**model_admin.page_context(request, customer), "title": TITLE, "period": period}
    if not period.is_valid():
        return render(request, "overseas/statement.html", context, status=400)
    first, last = period.days()
    rows = statement(customer, *bounds(first, last, timezone.get_current_timezone()))
    totals = [sum(row.figures[column] for row in rows) for column in range(len(LABELS))]
    if request.GET.get("format") == "xlsx":
        titles = (_("warehouse"), _("customer"), *(field.label for field in period), _("SKU"), _("name"), *LABELS)
        whose = (customer.warehouse_code, customer.code, first, last)
        cells = [(*whose, code, name, *figures) for code, name, figures in [*rows, (_("Total"), "", totals)]]
        name = f"{TITLE} {customer.code.replace('/', '-')} {first} {last}.xlsx"
        return spreadsheets.download(name, [capfirst(title) for title in titles], cells)
    context |= {"labels": LABELS, "rows": rows[:SKUS_SHOWN], "hidden": len(rows[SKUS_SHOWN:]), "totals": totals}
    context |= {"days": f"from={first}&to={last}", "flows_url": flows_url}
    return render(request, "overseas/statement.html", context)
