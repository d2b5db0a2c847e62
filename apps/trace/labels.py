"""A4 sheets of one archive's QR label."""

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from apps.core import errors
from apps.core.qr import qr_code
from apps.core.views import refusal
from apps.trace.models import Archive

PER_SHEET = 24
MAX_SHEETS = 20


def public_url(request: HttpRequest, archive: Archive) -> str:
    path = archive.public_path
    return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)


def label_sheets(request: HttpRequest, archive: Archive) -> HttpResponse:
    if not (version := archive.current_published_version):
        return refusal(request, errors.invalid(_("Publish the archive before printing its labels.")))
    try:
        sheets = forms.IntegerField(min_value=1, max_value=MAX_SHEETS).clean(request.GET.get("sheets", 1))
    except forms.ValidationError:
        return refusal(request, errors.invalid(_("Print 1 to %(limit)s sheets at once.") % {"limit": MAX_SHEETS}))
    url = public_url(request, archive)
    context = {
        "title": _("Print labels"),
        "content": version.public_snapshot,
        "url": url,
        "qr": qr_code(url),
        "sheets": [range(PER_SHEET)] * (sheets or 1),
        "limit": MAX_SHEETS,
    }
    return render(request, "trace/labels.html", context)
