from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from apps.cloud.resale.models import Allocation, Progress, RefundAllocation, ResaleStock
from apps.cloud.resale.upkeep import MANAGE
from apps.core.admin import Queue, RecordAdmin


@admin.register(ResaleStock)
class ResaleStockAdmin(RecordAdmin):
    list_display = (
        "resale_stock_no",
        "resale_sku_value",
        "available_qty",
        "withheld_qty",
        "locked_qty",
        "effective_sold_qty",
        "status",
    )
    list_select_related = ("resale_sku_value__product",)
    list_filter = ("status",)
    search_fields = ("=resale_stock_no", "resale_product__name")
    queues = (Queue(_("Resale SKUs that are paused"), MANAGE, {"status": "paused"}, alarm=True),)


@admin.register(Allocation)
class AllocationAdmin(RecordAdmin):
    list_display = (
        "created_at",
        "secondary_order",
        "batch",
        "allocated_qty",
        "refunded_qty",
        "goods_paid_amount",
        "observation_ends_at",
        "status",
    )
    list_filter = ("status", "platform_assumed")
    search_fields = ("=secondary_order__order_no", "=batch__batch_no")


@admin.register(RefundAllocation)
class RefundAllocationAdmin(RecordAdmin):
    list_display = (
        "created_at",
        "secondary_refund_order",
        "batch",
        "refund_qty",
        "resalable_qty",
        "refund_goods_amount",
        "recognized_sales_reversal",
        "status",
    )
    list_filter = ("status", "after_final")
    search_fields = ("=secondary_refund_order__after_sale_no", "=batch__batch_no")


@admin.register(Progress)
class ProgressAdmin(RecordAdmin):
    list_display = (
        "created_at",
        "batch",
        "trigger_type",
        "effective_sold_qty",
        "progress_rate",
        "confirmed_sales_amount",
        "reached_milestone",
    )
    list_filter = ("is_settlement_trigger",)
    search_fields = ("=batch__batch_no",)
