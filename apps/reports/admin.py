from decimal import Decimal
from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from apps.cloud.activities.models import Batch
from apps.core.admin import Queue, RecordAdmin
from apps.core.display import EMPTY, badge, moment, money
from apps.core.types.money import FEN
from apps.reports.access import FORECASTS
from apps.reports.forecast.views import forecast
from apps.reports.models import Forecast


def _result(amount: Decimal) -> str:
    return format_html('<span class="fc-loss">{}</span>', money(amount)) if amount < 0 else money(amount)


@admin.register(Forecast)
class ForecastAdmin(RecordAdmin):
    list_display = ("goods", "verdict", "pace", "left_qty", "at_pace", "unsold", "price", "break_even", "matures_at")
    list_select_related = ("batch",)
    search_fields = ("=batch__batch_no", "batch__activity_product__display_title")
    ordering = ("-is_losing", "result_unsold", "pk")
    queues = (Queue(_("Batches heading for a loss"), FORECASTS, {"is_losing": "1"}),)

    def shows_period(self) -> bool:
        return False

    def record_page(self, request: HttpRequest, row: Forecast, dialog: Any = None) -> HttpResponse:
        return forecast(request, row.batch_id)

    @admin.display(description=_("batch"))
    def goods(self, row: Forecast) -> str:
        return str(row.batch)

    @admin.display(description=_("Forecast"), ordering="is_losing")
    def verdict(self, row: Forecast) -> str:
        if row.is_losing:
            return badge("pending", capfirst(_("heading for a loss")))
        is_over = row.batch.status in (Batch.Status.MATURED, Batch.Status.BUYING_BACK)
        return badge("failed", _("Ends at a loss")) if is_over and row.result_unsold < 0 else EMPTY

    @admin.display(description=_("result at this pace"), ordering="result_at_pace")
    def at_pace(self, row: Forecast) -> Any:
        if row.result_at_pace is not None:
            return _result(row.result_at_pace)
        if row.batch.consign_start_at is None:
            return _("Resale has not started")
        is_selling = row.batch.status == Batch.Status.CONSIGNING and row.batch.remaining_qty
        return _("Too few sales to tell") if is_selling else _("Nothing is left to sell")

    @admin.display(description=_("result if nothing more sells"), ordering="result_unsold")
    def unsold(self, row: Forecast) -> str:
        return _result(row.result_unsold)

    @admin.display(description=_("break-even price"), ordering="break_even_price")
    def break_even(self, row: Forecast) -> Any:
        if row.break_even_price == FEN:
            return _("No loss at any price")
        return money(row.break_even_price) if row.break_even_price else EMPTY

    @admin.display(description=_("matures at"), ordering="batch__maturity_at")
    def matures_at(self, row: Forecast) -> str:
        return moment(row.batch.maturity_at) if row.batch.maturity_at else EMPTY
