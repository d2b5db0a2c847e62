from collections.abc import Iterator
from datetime import date
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.core.validators import MaxValueValidator, MinValueValidator
from django.http import HttpRequest, HttpResponseBase
from django.template.response import TemplateResponse
from django.utils.translation import gettext_lazy as _

from apps.core.commands.forms import date_input
from apps.core.spreadsheets.writing import download
from apps.reports.month_end.accounts import Account, accounts
from apps.reports.periods import Period, last_months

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
        *account.movements,
        (_("Balance at the end"), None, account.closing),
        *((note, None, None) for note in account.notes),
    ]
    return ((account.period.start, account.period.end, account.title, *line) for line in lines)


def month_end(request: HttpRequest) -> HttpResponseBase:
    if not request.user.has_perm(PERMISSION):
        raise PermissionDenied
    months = last_months(MONTHS_OFFERED)
    form = PeriodForm(request.GET if request.GET.keys() & {"start", "end"} else months[-2]._asdict())
    period = Period(**form.cleaned_data) if form.is_valid() else None
    found = list(accounts(request, period)) if period else []
    if period and "xlsx" in request.GET:
        name = f"{_('Month end')} {period.start} {period.end}.xlsx"
        return download(name, HEADER, (row for account in found for row in _rows(account)))
    context = {"title": _("Month end"), "form": form, "period": period, "months": months, "accounts": found}
    return TemplateResponse(request, "reports/month_end.html", {**admin.site.each_context(request), **context})
