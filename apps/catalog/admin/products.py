from django.contrib import admin
from unfold.admin import TabularInline

from apps.catalog.models import Product, Sku, StockFlow
from apps.core.admin import MasterAdmin, RecordAdmin


class SkuInline(TabularInline):
    model = Sku
    fields = ("name", "code", "price", "weight", "volume", "is_active")
    min_num = 1
    extra = 0
    can_delete = False


@admin.register(Product)
class ProductAdmin(MasterAdmin):
    list_display = ("name", "merchant", "unit_code", "is_active", "created_at")
    list_filter = ("is_active",)
    search_fields = ("name", "merchant__name")
    autocomplete_fields = ("merchant", "freight_template")
    fixed_after_creation = ("merchant",)
    inlines = (SkuInline,)


@admin.register(Sku)
class SkuAdmin(MasterAdmin):
    list_display = ("name", "product", "code", "price", "stock", "stock_source", "is_active")
    list_filter = ("stock_source", "is_active")
    search_fields = ("name", "product__name", "=code", "=unique")
    autocomplete_fields = ("product",)
    fixed_after_creation = ("product",)


@admin.register(StockFlow)
class StockFlowAdmin(RecordAdmin):
    list_display = ("flow_no", "sku", "flow_type", "change_qty", "stock_after", "business_no", "created_at")
    list_select_related = ("sku__product",)
    list_filter = ("flow_type", "created_at")
    search_fields = ("=flow_no", "=business_no", "sku__product__name")
