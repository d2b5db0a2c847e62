from collections.abc import Sequence
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.translation import gettext_lazy as _

from apps.core import charts
from apps.core.invariants.registry import snapshot
from apps.core.spreadsheets.writing import download
from apps.core.types.money import ZERO
from apps.reports.access import require_earnings
from apps.reports.owed.debts import IN_GOODS, Debt, debts
from apps.reports.owed.schedule import Slot, rows_in, spread, weeks
from apps.reports.pages import Linked, render, rows_page, url
from apps.reports.periods import today

TITLE = _("What we owe")


def schedule(owed: Sequence[Debt], slots: Sequence[Slot], rows_url: str) -> list[dict[str, Any]]:
    """Each slot with its total, and the debts that make that up."""
    parts = [(debt, spread(debt, slots)) for debt in owed]
    found = []
    for slot in slots:
        due = [
            (debt.label, Linked(amounts[slot.code], url(rows_url, debt.code, due=slot.code)))
            for debt, amounts in parts
            if slot.code in amounts
        ]
        found.append({"slot": slot, "parts": due, "total": sum((part.amount for _label, part in due), ZERO)})
    return found


def debt_rows(request: HttpRequest, owed: Sequence[Debt], slots: Sequence[Slot], code: str, back: Any) -> HttpResponse:
    debt = next((debt for debt in owed if debt.code == code), None)
    slot = next((slot for slot in slots if slot.code == request.GET.get("due")), None)
    if not debt or ("due" in request.GET and not slot):
        raise Http404
    rows = rows_in(debt, slot) if slot else debt.rows
    title = f"{debt.label} · {slot.label}" if slot else debt.label
    return rows_page(request, rows.order_by("-figure", "pk"), title=title, back=back)


def what_we_owe(request: HttpRequest) -> HttpResponseBase:
    require_earnings(request)
    with snapshot():  # Or money that moves meanwhile would be counted twice.
        owed = debts()
        money, goods = ([debt for debt in owed if (debt.due == IN_GOODS) == kind] for kind in (False, True))
        cash = schedule(money, weeks(today()), "owed-rows")
        in_money, in_goods = (
            [(debt.label, Linked(debt.total, url("owed-rows", debt.code))) for debt in kind if debt.total]
            for kind in (money, goods)
        )
    if "xlsx" in request.GET:
        lines = [(each["slot"].label, label, part.amount) for each in cash for label, part in each["parts"]]
        lines += [(_("Owed in goods"), label, part.amount) for label, part in in_goods]
        return download(f"{TITLE} {today()}.xlsx", (_("Falls due"), _("Item"), _("Yuan")), lines)
    bars = [(each["slot"].label.partition(" – ")[0], each["total"]) for each in cash[:-2]]
    return render(
        request,
        "owed",
        title=TITLE,
        in_money=in_money,
        in_goods=in_goods,
        money_total=sum((debt.total for debt in money), ZERO),
        total=sum((debt.total for debt in owed), ZERO),
        schedule=cash,
        chart=charts.bar_chart(_("Cash needed, week by week"), bars) if any(amount for _label, amount in bars) else "",
    )


def rows(request: HttpRequest, code: str) -> HttpResponse:
    require_earnings(request)
    return debt_rows(request, debts(), weeks(today()), code, (TITLE, url("owed")))
