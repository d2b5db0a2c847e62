import re
from typing import Any

import segno
from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from apps.cloud.activities import overview
from apps.cloud.activities.commands import compose_sale
from apps.cloud.activities.models import Activity, ActivityProduct, ActivitySku, Batch, PoolBalance
from apps.core.admin import Queue, RecordAdmin, buttons
from apps.core.display import EMPTY, percent


@admin.register(Activity)
class ActivityAdmin(RecordAdmin):
    list_display = ("name", "activity_no", "start_at", "end_at", "status")
    list_filter = ("status", "start_at")
    search_fields = ("name", "=activity_no")
    sections = (
        (_("Schedule"), ("preview_at", "start_at", "end_at", "payment_timeout_minutes", "choice_days_default")),
    )
    queues = (
        Queue(_("Activities to publish"), "activities.publish_activity", {"status__in": "draft,pending_publish"}),
    )
    record_template = "shop/share.html"

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        """One way to start a sale: its page also saves drafts."""
        offered = [button for button in buttons.offered(self, request) if button.label == compose_sale.label]
        return super().changelist_view(request, {"buttons": offered, **(extra_context or {})})

    def dialog_initial(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        return {"search": request.GET.get("q", "")}

    def record_context(self, request: HttpRequest, row: Activity) -> dict[str, Any]:
        if row.publish_at is None:
            return {}
        link = request.build_absolute_uri(settings.PUBLIC_URL + reverse("shared", args=["sale", row.pk]))
        return {"share_link": link, "share_code": segno.make_qr(link).png_data_uri(scale=12)}


@admin.register(ActivityProduct)
class ActivityProductAdmin(RecordAdmin):
    list_display = ("display_title", "activity", "choice_days", "supports_shipping", "supports_pickup", "status")
    list_filter = ("status",)
    search_fields = ("display_title", "activity__name")
    pictured_by = "cover_image"
    sections = ((_("Shipping and pickup"), ("supports_shipping", "supports_pickup", "pickup_days", "points")),)

    @admin.display(description=_("pickup points"))
    def points(self, product: ActivityProduct) -> str:
        return "、".join(map(str, product.pickup_points.all())) or EMPTY


@admin.register(ActivitySku)
class ActivitySkuAdmin(RecordAdmin):
    list_display = (
        "goods",
        "activity",
        "activity_unit_price",
        "activity_qty",
        "buyback_rate",
        "source_sync_status",
        "status",
    )
    list_filter = ("status", "source_sync_status", "settlement_mode")
    search_fields = ("activity_product__display_title", "activity__name")
    record_template = "cloud/activity_sku.html"
    queues = (
        Queue(
            _("SKUs on sale whose source changed"),
            "activities.edit_activity",
            {"status": "published", "source_sync_status__in": "changed,missing,ambiguous,unresolved"},
            alarm=True,
        ),
    )
    sections = (
        (
            _("Flash sale"),
            ("activity", "supply", "activity_unit_price", "activity_qty", "per_user_limit", "source_sync_status"),
        ),
        (
            _("Consignment terms"),
            (
                "settlement_mode",
                "user_profit_rate",
                "buyback_rate",
                "expected_sale_days",
                "maturity_resolution_days",
                "secondary_after_sale_days",
                "resale_sku_value",
                "buyback_sku",
            ),
        ),
    )

    @admin.display(description=_("goods"))
    def goods(self, offer: ActivitySku) -> str:
        return str(offer)


@admin.register(Batch)
class BatchAdmin(RecordAdmin):
    list_display = ("batch_no", "goods", "activity", "activity_qty", "consign_qty", "progress", "maturity_at", "status")
    list_filter = ("status", "settlement_mode", "maturity_at", "merchant")
    search_fields = ("=batch_no", "activity__name", "activity_product__display_title", "merchant__name")
    pictured_by = "source_product__image"
    more_columns = ("merchant", "supply")
    record_template = "cloud/batch.html"
    sections = (
        (
            _("Progress"),
            (
                "consign_qty",
                "net_effective_sold_qty",
                "progress",
                "current_milestone",
                "confirmed_sales_amount",
                "distributable_profit",
            ),
        ),
        (
            _("Consignment terms"),
            ("purchase_unit_price", "settlement_mode", "user_profit_rate", "buyback_rate", "resale_sku", "buyback_sku"),
        ),
        (
            _("Schedule"),
            (
                "choice_deadline_at",
                "consign_start_at",
                "maturity_at",
                "maturity_grace_deadline_at",
                "ownership_cutover_at",
                "closed_at",
                "recalled_at",
            ),
        ),
    )
    queues = (
        Queue(_("Batches to buy back"), "settlement.review_buyback", {"status": "buying_back"}, second_person=True),
    )

    def dialog_initial(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        """The price that was tried on the batch's forecast."""
        price = request.GET.get("price", "")
        return {"price": price} if re.fullmatch(r"[0-9]{1,12}(\.[0-9]{1,2})?", price) else {}

    def record_context(self, request: HttpRequest, row: Batch) -> dict[str, Any]:
        is_behind_a_dialog = request.resolver_match and "code" in request.resolver_match.kwargs
        return {
            "panels": [] if is_behind_a_dialog else [panel(request, row) for panel in overview.BATCH_PANELS.values()],
            "pools": overview.pools(row),
            "progress": overview.progress(row),
            "holders": overview.holders(request, row),
            "buybacks": overview.buybacks(request, row),
            "merchant": overview.merchant(request, row),
        }

    @admin.display(description=_("goods"))
    def goods(self, batch: Batch) -> str:
        return batch.goods

    @admin.display(description=_("resale progress"))
    def progress(self, batch: Batch) -> str:
        if batch.consign_start_at is None:
            return EMPTY
        rate = batch.progress_rate
        return format_html('<progress class="fc-meter" max="10000" value="{}"></progress> {}', rate, percent(rate))


@admin.register(PoolBalance)
class PoolBalanceAdmin(RecordAdmin):
    list_display = ("pool_code", "batch", "qty", "updated_at")
    list_filter = ("pool_code",)
    search_fields = ("=batch__batch_no",)
