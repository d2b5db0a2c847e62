import uuid
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from unfold.admin import TabularInline

from apps.attachments import rich_text
from apps.attachments.picture_forms import PicturesAdmin
from apps.attachments.rich_text_forms import RichTextInput
from apps.catalog import licences, lots
from apps.catalog.admin import price_grid
from apps.catalog.category_forms import category_in_admin
from apps.catalog.commands import create_product
from apps.catalog.models import LotStock, Product, ProductImage, Sku, StockFlow, last_good_day
from apps.core import clock
from apps.core.admin import MasterAdmin, Queue, RecordAdmin, dialogs
from apps.core.admin.neighbours import Table
from apps.core.commands import Context
from apps.core.display import admin_for, thumbnail
from apps.core.lists.queues import NOW
from apps.core.lists.tabs import Tab

UNLICENSED = Queue(
    _("Off sale for a lapsed licence"),
    "catalog.edit_profile",
    {"licensed_until__lte": NOW, "is_active": "1"},
    overdue=True,
)


def lapse_notice(product: Product) -> str:
    return licences.lapse_notice(product) if product.is_unlicensed(clock.now()) else ""


def own_and_generated(path: str) -> list[Tab]:
    """Every flash sale adds products for its resale and buyback, which would bury those that people made."""
    return [
        Tab(_("Ordinary goods"), {}, Q(**{path: False})),
        Tab(_("Resale and buyback goods"), {path: "1"}, Q(**{path: True})),
    ]


class SkuInline(TabularInline):
    model = Sku
    fields = ("name", "code", "price", "weight", "volume", "is_active")
    min_num = 1
    extra = 0
    can_delete = False

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        is_own = obj and obj.merchant.is_platform
        return (*self.fields[:3], "cost_price", *self.fields[3:]) if is_own else self.fields


@admin.register(Product)
class ProductAdmin(PicturesAdmin):
    list_display: Any = ("name", "merchant", "category", "unit_code", "freight_template", "is_listed", "is_active")
    list_filter: Any = ("is_listed", "is_active", "is_featured")
    list_select_related = ("category__parent",)
    search_fields: Any = ("name", "merchant__name", "category__name", "category__parent__name")
    pictured_by = "image"
    autocomplete_fields: Any = ("merchant", "freight_template")
    fixed_after_creation: tuple[str, ...] = ("merchant",)
    inlines = (SkuInline,)
    record_template = "catalog/product.html"
    sections: Any = ((_("Details"), ("cover", *list_display[1:], "priority", "is_featured", "description")),)
    other_details = False
    queues: Any = (UNLICENSED,)
    bulk_starts_unticked = True

    def get_sections(self, row: Product) -> Any:
        ((title, names),) = self.sections
        dates = ("shelf_life_days", "buyer_days") if row.shelf_life_days else ()
        had_licence = row.licensed_until and (not row.category_needs_licence or licences.required_of(row.pk))
        return ((title, (*names, *dates, *(["last_licensed_day"] if had_licence else []))),)

    @admin.display(description=_("licensed until"))
    def last_licensed_day(self, product: Product) -> str:
        return last_good_day(product.licensed_until)

    @admin.display(description=_("cover"))
    def cover(self, product: Product) -> str:
        return thumbnail(product.image, 40)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> Any:
        if not self.has_add_permission(request):
            raise PermissionDenied
        if request.method == "POST" and "request_key" not in request.POST:  # A script that posts the plain form.
            request.POST = request.POST.copy()  # type: ignore[assignment]
            request.POST["request_key"] = uuid.uuid4().hex  # type: ignore[misc]
        return dialogs.command_view(self, request, create_product.code)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        """The list's own button for a new row already leads to the one command that it would offer."""
        return super().changelist_view(request, {"buttons": [], **(extra_context or {})})

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        """Another unit would turn the boxes in stock, or in a batch, into as many kilograms."""
        counted = obj and (obj.merchant.is_platform or StockFlow.objects.filter(sku__product=obj).exists())
        return (*super().get_readonly_fields(request, obj), *(["unit_code"] if counted else []))

    def record_context(self, request: HttpRequest, row: Product) -> dict[str, Any]:
        template = row.freight_template
        skus = row.skus.filter(is_active=True)
        unmeasured = [sku.name for sku in skus if not sku.measure(template.charge_by)] if template else []
        details = rich_text.for_display(row.details, own_only=True)
        return {"unmeasured": unmeasured, "stopped": lapse_notice(row), "details": details}

    def get_form(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        form = super().get_form(request, obj, **kwargs)
        label = form.base_fields["details"].label
        form.base_fields["details"] = RichTextInput(label=label, required=False, earlier=obj.details if obj else "")
        form.base_fields["description"].widget.attrs["rows"] = 3
        form.base_fields["category"] = category_in_admin()
        return form

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        if "category" in form.changed_data:
            ctx = Context.from_request(request, "admin")
            licences.follow_category(ctx, Product.objects.filter(pk=form.instance.pk))

    def tabs(self, request: HttpRequest) -> list[Tab]:
        usual = super().tabs(request)
        return usual if getattr(request.user, "merchant_id", None) else [*own_and_generated("is_generated"), *usual[1:]]


@admin.register(ProductImage)
class ProductImageAdmin(RecordAdmin):
    list_display = ("picture", "product", "role", "created_at")
    list_select_related = ("attachment",)
    search_fields = ("product__name",)
    ordering = ("product", "position")
    sections = ((_("Details"), ("preview", "product", "role", "created_at")),)
    other_details = False

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).filter(removed_at__isnull=True)

    @admin.display(description=_("Picture"))
    def picture(self, image: ProductImage) -> str:
        return thumbnail(image.address, 56)

    @admin.display(description=_("Picture"))
    def preview(self, image: ProductImage) -> str:
        return format_html('<a href="{}">{}</a>', image.address, thumbnail(image.address, 160))

    @admin.display(description=_("cover"))
    def role(self, image: ProductImage) -> Any:
        return _("Yes") if image.is_cover else _("No")


@admin.register(Sku)
class SkuAdmin(MasterAdmin):
    list_display: Any = ("goods", "code", "price", "stock", "for_sale", "stock_source", "is_active")
    list_filter: Any = ("stock_source", "is_active")
    search_fields: Any = ("name", "product__name", "=code", "=unique", "product__merchant__name")
    more_columns = ("product", "name", "cost_price")
    pictured_by = "product__image"
    autocomplete_fields = ("product",)
    fixed_after_creation = ("product",)
    change_list_template = "catalog/sku_list.html"
    record_template = "catalog/product.html"
    sections: Any = ((_("Details"), ("product", "name", "price", "stock", "for_sale")),)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return lots.with_units_for_sale(super().get_queryset(request), clock.now())

    def get_exclude(self, request: HttpRequest, obj: Any = None) -> Any:
        is_a_merchants = obj and not obj.product.merchant.is_platform
        return [*(super().get_exclude(request, obj) or ()), *(["cost_price"] if is_a_merchants else [])]

    def get_sections(self, row: Sku) -> Any:
        ((title, names),) = self.sections
        return ((title, (*names, "cost_price")),) if row.product.merchant.is_platform else self.sections

    def record_context(self, request: HttpRequest, row: Sku) -> dict[str, Any]:
        return {"stopped": lapse_notice(row.product)}

    def neighbours(self, request: HttpRequest, row: Sku) -> list[Table]:
        """All the lots that it holds, in the order in which they sell. One plain lot is not worth a table."""
        others = super().neighbours(request, row)
        if not (page := admin_for(request, LotStock)):
            return others
        stocks = list(page.get_queryset(request).filter(sku=row, quantity__gt=0).order_by(*lots.EARLIEST_FIRST))
        table = page.table(request, stocks, without="sku")
        matters = len(stocks) > 1 or any(
            row.product.shelf_life_days or s.lot.expire_at or s.lot.is_recalled for s in stocks
        )
        return [*([table] if matters else []), *(other for other in others if other.title != table.title)]

    @admin.display(description=_("of which can be sold"), ordering="for_sale")
    def for_sale(self, sku: Any) -> int:
        return int(sku.for_sale)

    def get_urls(self) -> list[URLPattern]:
        guarded = self.admin_site.admin_view
        return [
            path("prices/", guarded(price_grid.grid_view), name="catalog_sku_prices"),
            path("sheet/", guarded(price_grid.sheet_view), name="catalog_sku_sheet"),
            *super().get_urls(),
        ]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field: Any = super().formfield_for_dbfield(db_field, request, **kwargs)
        if db_field.name == "product":
            field.widget.can_add_related = False  # A new product comes with its SKUs, on a page of its own.
        return field

    @admin.display(description=_("goods"), ordering="product__name")
    def goods(self, sku: Sku) -> str:
        return str(sku)

    def tabs(self, request: HttpRequest) -> list[Tab]:
        usual = super().tabs(request)
        return (
            usual
            if getattr(request.user, "merchant_id", None)
            else [*own_and_generated("product__is_generated"), *usual[1:]]
        )


@admin.register(StockFlow)
class StockFlowAdmin(RecordAdmin):
    list_display = ("flow_no", "sku", "lot", "flow_type", "change_qty", "stock_after", "business_no", "created_at")
    list_select_related = ("sku__product",)
    list_filter = ("flow_type", "created_at")
    search_fields = ("=flow_no", "=business_no", "=lot__lot_no", "sku__product__name")
