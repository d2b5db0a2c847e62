from collections.abc import Iterator
from datetime import date
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.core.validators import MaxValueValidator, MinValueValidator
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.translation import gettext_lazy as _

from apps.core.commands.forms import date_input
from apps.core.spreadsheets.writing import download
from apps.reports.access import sees_earnings
from apps.reports.month_end.accounts import Account, accounts
from apps.reports.pages import render, rows_page, url
from apps.reports.periods import Period, last_months

TITLE = _("Month end")
PERMISSION = "wallets.view_merchantbill"
MONTHS_OFFERED = 6
HEADER = (_("First day"), _("Up to, but not including"), _("Money account"), _("Line"), _("Entries"), _("Yuan"))


def _day(label: Any) -> forms.DateField:
    limits = [MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2200, 1, 1))]
    return forms.DateField(label=label, validators=limits, widget=date_input())


class PeriodForm(forms.Form):
    start = _day(_("First day"))
    end = _day(_("Up to, but not including"))

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["end"] <= self.cleaned_data["start"]:
            self.add_error("end", _("The period must end after its first day."))


def _rows(account: Account) -> Iterator[tuple[Any, ...]]:
    lines = [
        (_("Balance at the start"), None, account.opening),
        *(movement[:3] for movement in account.movements.values()),
        (_("Balance at the end"), None, account.closing),
        *((note, None, None) for note in account.notes),
    ]
    return ((account.period.start, account.period.end, account.title, *line) for line in lines)


def _form(request: HttpRequest) -> PeriodForm:
    if not request.user.has_perm(PERMISSION):
        raise PermissionDenied
    return PeriodForm(request.GET if request.GET.keys() & {"start", "end"} else last_months(2)[0]._asdict())


def month_end(request: HttpRequest) -> HttpResponseBase:
    form = _form(request)
    period = Period(**form.cleaned_data) if form.is_valid() else None
    found = list(accounts(request, period)) if period else []
    if period and "xlsx" in request.GET:
        name = f"{TITLE} {period.start} {period.end}.xlsx"
        return download(name, HEADER, (row for account in found for row in _rows(account)))
    earnings = period and sees_earnings(request) and url("earnings", **period.query)
    context = {"form": form, "period": period, "months": last_months(MONTHS_OFFERED), "earnings_url": earnings}
    return render(request, "month_end", title=TITLE, accounts=found, **context)


def rows(request: HttpRequest, account: str, movement: str) -> HttpResponse:
    form = _form(request)
    period = Period(**form.cleaned_data) if form.is_valid() else None
    found = next((each for each in accounts(request, period) if each.code == account), None) if period else None
    if not (found and (line := found.movements.get(movement))):
        raise Http404
    back = (TITLE, url("month-end", **form.cleaned_data))
    return rows_page(request, line.rows, title=f"{found.title} · {line.label}", period=period, back=back)
