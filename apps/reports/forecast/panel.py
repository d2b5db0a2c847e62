"""The result and the forecast on a batch's own page."""

from django.http import HttpRequest
from django.template.loader import render_to_string

from apps.cloud.activities.models import Batch
from apps.reports.access import FORECASTS, sees_earnings
from apps.reports.earnings.book import Book
from apps.reports.earnings.report import figures_of, units_taken_over
from apps.reports.earnings.views import by_item
from apps.reports.forecast.views import with_its_sku
from apps.reports.periods import ALL_TIME


def result_and_forecast(request: HttpRequest, batch: Batch) -> str:
    if not request.user.has_perm(FORECASTS):
        return ""
    book = Book(ALL_TIME)
    context = {
        "batch": batch,
        "items": list(by_item((figures_of(book, batch_id=batch.pk), {"batch": batch.pk}))),
        "has_links": sees_earnings(request),
        "taken_over": units_taken_over(ALL_TIME, batch_id=batch.pk)[batch.pk],
        "outlook": with_its_sku(batch, book)[0] if batch.status != Batch.Status.CLOSED else None,
    }
    return render_to_string("reports/batch_result.html", context)
