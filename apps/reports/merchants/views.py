"""A merchant's own sales, commission and deductions by month, and what is still to come."""

from collections import defaultdict
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponseBase
from django.utils.translation import gettext_lazy as _

from apps.core import charts
from apps.core.admin import merchants
from apps.core.spreadsheets.writing import download
from apps.core.types.money import ZERO
from apps.reports.earnings.book import Book
from apps.reports.earnings.items import PASSING, Item
from apps.reports.earnings.rows import entries_page
from apps.reports.forms import DaysForm
from apps.reports.owed.debts import ON_DEMAND, Debt, to_merchants
from apps.reports.owed.schedule import Slot, slots
from apps.reports.owed.views import debt_rows, schedule
from apps.reports.pages import Linked, render, url
from apps.reports.periods import ALL_TIME, month_of, today

TITLE = _("Sales by month")
PERMISSION = "wallets.view_merchantbill"
MONTHS_CHARTED, MONTHS_AHEAD = 12, 3
COLUMNS: dict[str, tuple[Any, tuple[str, ...]]] = {
    "sales": (_("Shop sales, with freight"), (Item.MERCHANTS_SALES, Item.MERCHANTS_FREIGHT)),
    "refunds": (Item.MERCHANTS_REFUNDS.label, (Item.MERCHANTS_REFUNDS,)),
    "commission": (Item.COMMISSION.label, (Item.COMMISSION,)),
    "supplies": (_("Supplies sold or acquired"), (Item.SUPPLIES, Item.ACQUISITIONS)),
    "deductions": (_("Deductions and corrections"), (Item.DEDUCTIONS, Item.RECALL_CHARGES, Item.MERCHANTS_DEBTS)),
}
COMING = {
    "locked": _("Shop orders, before commission"),
    "supplies": _("Supply payments to come"),
    "unfollowed": _("Supplies sold or refunded just now"),
    "postings": _("Amounts that wait to be posted"),
}


def _merchant_id(request: HttpRequest) -> int:
    user: Any = request.user
    if not user.has_perm(PERMISSION):
        raise PermissionDenied
    request.current_app = merchants.site.name  # Records are then looked up, and linked, in the portal.
    return int(user.merchant_id)


def _sign(item: str) -> int:
    """What the platform earns, the merchant pays."""
    return 1 if item in PASSING else -1


def _coming(merchant_id: int) -> list[Debt]:
    return [
        replace(debt, label=str(COMING[debt.code]), candidates=debt.candidates.filter(**{debt.merchant: merchant_id}))
        for debt in to_merchants()
        if debt.code in COMING
    ]


def _months_ahead() -> list[Slot]:
    months = [month_of(today())]
    while len(months) < MONTHS_AHEAD:
        months.append(month_of(months[-1].end))
    return [slot for slot in slots([(each, f"{each.start:%Y-%m}") for each in months]) if slot.code != ON_DEMAND]


def _months(merchant_id: int) -> list[tuple[str, list[Linked], Decimal]]:
    """The newest first."""
    column_of = {item: name for name, (_label, items) in COLUMNS.items() for item in items}
    sums: dict[date, dict[str, Decimal]] = defaultdict(lambda: dict.fromkeys(COLUMNS, ZERO))
    for (day, item), amount in Book(ALL_TIME).totals("day", "item", merchant_id=merchant_id, item=column_of).items():
        sums[day.replace(day=1)][column_of[item]] += _sign(item) * amount
    return [
        (
            f"{first:%Y-%m}",
            [Linked(amount, url("merchant-sales-rows", name, **month_of(first).query)) for name, amount in row.items()],
            sum(row.values(), ZERO),
        )
        for first, row in sorted(sums.items(), reverse=True)
    ]


def sales(request: HttpRequest) -> HttpResponseBase:
    merchant_id = _merchant_id(request)
    months = _months(merchant_id)
    headers = [_("Month"), _("Yours in all"), *(label for label, _items in COLUMNS.values())]
    if "xlsx" in request.GET:
        lines = [(month, net, *(cell.amount for cell in cells)) for month, cells, net in months]
        return download(f"{TITLE}.xlsx", headers, lines)
    coming = [each for each in schedule(_coming(merchant_id), _months_ahead(), "merchant-coming") if each["parts"]]
    bars = [(month, net) for month, _cells, net in reversed(months[:MONTHS_CHARTED])]
    chart = bars and charts.bar_chart(headers[1], bars)
    return render(request, "merchant", title=TITLE, headers=headers, months=months, schedule=coming, chart=chart)


def sales_rows(request: HttpRequest, column: str) -> HttpResponseBase:
    merchant_id, form = _merchant_id(request), DaysForm(request.GET, open_ended=True)
    if column not in COLUMNS or not form.is_valid():
        raise Http404
    label, items = COLUMNS[column]
    entries = Book(form.period()).entries(merchant_id=merchant_id, item=items)
    back = (TITLE, url("merchant-sales"))
    return entries_page(request, entries, _sign(items[0]), title=label, period=form.chosen_period(), back=back)


def coming_rows(request: HttpRequest, code: str) -> HttpResponseBase:
    return debt_rows(request, _coming(_merchant_id(request)), _months_ahead(), code, (TITLE, url("merchant-sales")))
