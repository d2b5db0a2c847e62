from typing import Any

from django.contrib import admin
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from apps.catalog import commands
from apps.catalog.admin.agriculture import AgricultureProfileAdmin, MaterialAdmin
from apps.catalog.admin.freight import PRICES, FreeInline, FreightTemplateAdmin, RateInline
from apps.catalog.admin.lots import LOT_FACTS, LOT_QUEUES, STOCK_COLUMNS, LotAdmin, LotStockAdmin
from apps.catalog.admin.products import UNLICENSED, ProductAdmin, ProductImageAdmin, SkuAdmin, SkuInline
from apps.catalog.commands.profiles import EDIT
from apps.catalog.models import (
    AgricultureProfile,
    FreightTemplate,
    Lot,
    LotStock,
    Material,
    Product,
    ProductImage,
    Sku,
    StockFlow,
)
from apps.core import clock
from apps.core.admin import MerchantEditPage, MerchantPage, Queue, merchant_page

ON_SALE = {"is_active": "1", "product__is_active": "1", "product__is_listed": "1", "licensed": "1"}


@merchant_page(Product)
class ProductPage(MerchantEditPage, ProductAdmin):
    explanation = _("A product has one or more SKUs, each with its own price and stock.")
    list_display = ("name", "category", "sku_count", "stock", "unit_code", "freight_template", "is_listed", "is_active")
    list_filter = ("is_listed", "is_active")
    search_fields = ("name",)
    inlines = (SkuInline,)
    fields = (
        "name",
        "unit_code",
        "category",
        "description",
        "details",
        "freight_template",
        "shelf_life_days",
        "buyer_days",
        "is_listed",
        "is_active",
    )
    autocomplete_fields = ("freight_template",)
    fixed_after_creation = ()
    sections = (
        (_("Details"), ("cover", "category", "unit_code", "freight_template", "is_listed", "is_active", "description")),
    )
    exported = ("name", "sku_count", "stock", "unit_code", "freight_template", "is_listed", "is_active")
    commands = (
        commands.create_product,
        commands.add_image,
        commands.set_category,
        commands.create_profile,
        commands.submit_material,
    )
    queues = (UNLICENSED,)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        enabled = Q(skus__is_active=True)
        totals = {"sku_total": Count("skus", filter=enabled), "units": Sum("skus__stock", filter=enabled, default=0)}
        return super().get_queryset(request).annotate(**totals)

    @admin.display(description=_("SKUs"))
    def sku_count(self, product: Any) -> int:
        return int(product.sku_total)

    @admin.display(description=_("stock"), ordering="units")
    def stock(self, product: Any) -> int:
        return int(product.units)


@merchant_page(Sku)
class SkuPage(MerchantEditPage, SkuAdmin):
    explanation = _(
        "Stock is what you hold. Units that are ordered or reserved for the cloud warehouse have already left it."
    )
    list_display = ("goods", "code", "price", "stock", "for_sale", "is_active")
    list_filter = ("is_active",)
    search_fields = ("name", "product__name", "=code", "=unique")
    fields = ("product", *SkuInline.fields)
    sections = (
        (_("Details"), ("product", "unique", "code", "price", "stock", "for_sale", "weight", "volume", "is_active")),
    )
    exported = ("product", "name", "unique", "code", "price", "stock")
    commands = (commands.adjust_stock,)
    row_buttons = True
    queues = (Queue(_("On sale but out of stock"), "catalog.adjust_stock", {"for_sale": "0", **ON_SALE}),)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        valid = Q(product__licensed_until__isnull=True) | Q(product__licensed_until__gt=clock.now())
        return super().get_queryset(request).alias(licensed=valid)


@merchant_page(Lot)
class LotPage(MerchantPage, LotAdmin):
    explanation = _("A lot is the units of one product with one origin and one date. The earliest date sells first.")
    list_display = ("lot_no", "goods", "maker_code", "last_day", "sell_by_at", "left", "value", "standing")
    list_filter = ("status", "origin", "sell_by_at")
    search_fields = ("=lot_no", "=maker_code", "goods")
    sections = ((_("Details"), ("goods", *LOT_FACTS)),)
    exported = list_display
    totals = ("value",)
    queues = LOT_QUEUES
    commands = (commands.date_lot,)


@merchant_page(LotStock)
class LotStockPage(MerchantPage, LotStockAdmin):
    list_display = STOCK_COLUMNS
    search_fields = ("=lot__lot_no", "=lot__maker_code", "sku__product__name")
    sections = ((_("Details"), STOCK_COLUMNS),)
    commands = (commands.write_off_units,)


@merchant_page(StockFlow)
class StockFlowPage(MerchantPage):
    list_display = ("flow_no", "sku", "lot", "flow_type", "change_qty", "stock_after", "business_no", "created_at")
    list_select_related = ("sku__product",)
    list_filter = ("flow_type", "created_at")
    search_fields = ("=flow_no", "=business_no", "=lot__lot_no", "sku__product__name")
    sections = ((_("Details"), list_display[1:]),)
    exported = list_display


@merchant_page(ProductImage)
class ImagePage(MerchantPage, ProductImageAdmin):
    list_display = ("picture", "product", "role", "created_at")
    sections = ((_("Details"), ("preview", *list_display[1:])),)
    commands = (commands.make_cover, commands.remove_image)


@merchant_page(AgricultureProfile)
class ProfilePage(MerchantPage, AgricultureProfileAdmin):
    explanation = _("A profile tells buyers where a product comes from. Write one from the product's page.")
    list_display = ("title", "producer", "origin", "supply_eligible", "status")
    list_filter = ("status",)
    search_fields = ("product__name", "supplier_name")
    sections = (
        (
            _("Details"),
            ("product", "producer", "origin", "supply_eligible", "submitted_at", "audit_at", "public_description"),
        ),
    )
    rejection_field = "audit_remark"
    commands = (commands.edit_profile, commands.submit_profile)
    queues = (Queue(_("Profiles to finish and submit"), EDIT, {"status__in": "draft,rejected"}),)


@merchant_page(Material)
class MaterialPage(MerchantPage, MaterialAdmin):
    explanation = _("Licences, test reports and certificates. Submit one, or its renewal, from the product's page.")
    list_display = ("material_no", "product", "material_type", "expire_at", "status")
    list_filter = ("status", "material_type")
    search_fields = ("material_no", "product__name", "issuer")
    sections = ((_("Details"), (*list_display[:3], "issuer", "effective_at", "expire_at", "attachment")),)
    exported = (*list_display, "issuer", "effective_at")
    rejection_field = "audit_remark"
    commands = (commands.void_material,)
    queues = (
        Queue(
            _("Materials to renew"),
            EDIT,
            {"status__in": "approved,expired", "reminded_at__isnull": "false", "renewed": "0"},
        ),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        same_kind = {"product": OuterRef("product"), "material_type": OuterRef("material_type")}
        later = Material.objects.filter(**same_kind, pk__gt=OuterRef("pk"))
        counted = later.exclude(status__in=[Material.Status.REJECTED, Material.Status.VOID])
        return super().get_queryset(request).annotate(renewed=Exists(counted))


@merchant_page(FreightTemplate)
class FreightTemplatePage(MerchantEditPage, FreightTemplateAdmin):
    explanation = _("What buyers pay for delivery. Choose a template on each product; without one it ships free.")
    list_display = ("name", "charge_by", *PRICES, "delivery_rule")
    search_fields = ("name",)
    fieldsets = (
        (None, {"fields": ("name", "charge_by", "delivery_rule", "listed_regions")}),
        (_("Default price"), {"fields": (PRICES[:2], PRICES[2:])}),
    )
    inlines = (RateInline, FreeInline)
    autocomplete_fields = ()
    fixed_after_creation = ("charge_by",)
    sections = ((_("Details"), ("name", "charge_by", "delivery_rule", "listed")),)
