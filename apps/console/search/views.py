from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from apps.console.search.finding import find
from apps.core.display import admin_url
from apps.core.finding import MOST_ROWS


class SearchForm(forms.Form):
    number = forms.CharField(max_length=200)


def search(request: HttpRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    text = form.cleaned_data["number"] if form.is_valid() else ""
    hits = find(request, text) if text else {}
    found = [(page, row) for page, rows in hits.items() for row in rows]
    if len(found) == 1:
        return redirect(admin_url(found[0][0], "record", found[0][1].pk))
    context = {
        **admin.site.each_context(request),
        "title": _("Search everything"),
        "searched": text,
        "errors": form.errors.get("number") if request.GET.get("number", "").strip() else None,
        "tables": [page.table(request, rows[:MOST_ROWS]) for page, rows in hits.items()],
        "cut_at": MOST_ROWS if any(len(rows) > MOST_ROWS for rows in hits.values()) else None,
    }
    return TemplateResponse(request, "console/search.html", context)
