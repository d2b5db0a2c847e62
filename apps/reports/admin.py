from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from apps.core.admin import Queue, RecordAdmin
from apps.core.display import EMPTY, moment, money
from apps.reports.access import FORECASTS
from apps.reports.models import Forecast


@admin.register(Forecast)
class ForecastAdmin(RecordAdmin):
    list_display = (
        "goods",
        "pace",
        "left_qty",
        "at_pace",
        "result_unsold",
        "price",
        "break_even_price",
        "matures_at",
        "is_losing",
    )
    list_select_related = ("batch__resale_sku",)
    search_fields = ("=batch__batch_no", "batch__activity_product__display_title")
    ordering = ("-is_losing", "result_unsold", "pk")
    totals = ("result_unsold",)
    queues = (Queue(_("Batches heading for a loss"), FORECASTS, {"is_losing": "1"}),)

    def shows_period(self) -> bool:
        return False

    def record_page(self, request: HttpRequest, row: Forecast, dialog: Any = None) -> HttpResponse:
        return redirect("forecast", row.batch_id)

    @admin.display(description=_("batch"))
    def goods(self, row: Forecast) -> str:
        return str(row.batch)

    @admin.display(description=_("result at this pace"), ordering="result_at_pace")
    def at_pace(self, row: Forecast) -> Any:
        if row.result_at_pace is not None:
            return money(row.result_at_pace)
        if row.batch.consign_start_at is None:
            return _("Resale has not started")
        is_selling = row.batch.status == row.batch.Status.CONSIGNING and row.batch.remaining_qty
        return _("Too few sales to tell") if is_selling else _("Nothing is left to sell")

    @admin.display(description=_("resale price"))
    def price(self, row: Forecast) -> str:
        return money(row.batch.resale_sku.price)

    @admin.display(description=_("matures at"), ordering="batch__maturity_at")
    def matures_at(self, row: Forecast) -> str:
        return moment(row.batch.maturity_at) if row.batch.maturity_at else EMPTY
