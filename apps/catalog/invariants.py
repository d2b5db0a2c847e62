from itertools import chain

from django.db.models import Exists, F, OuterRef, Q

from apps.attachments import rich_text
from apps.catalog import licences
from apps.catalog.models import (
    AgricultureProfile,
    Category,
    Lot,
    LotStock,
    Material,
    Product,
    ProductImage,
    Sku,
    StockFlow,
)
from apps.core import clock
from apps.core.invariants import Problems, compare, invariant, recomputes, scan, walk
from apps.core.records import bulk


@invariant
@recomputes(Sku)
def sku_stock_equals_its_flows() -> Problems:
    for page in scan(Sku.objects.all(), "stock"):
        moved = page.totals(StockFlow.objects.all(), "change_qty", "sku")
        for sku in page:
            yield from compare(sku, stock=moved[sku.pk])


@invariant
def lots_sum_to_their_skus_stock() -> Problems:
    for page in scan(Sku.objects.filter(stock_source=Sku.StockSource.NORMAL), "stock"):
        held = page.totals(LotStock.objects.all(), "quantity", "sku")
        for sku in page:
            if held[sku.pk] != sku.stock:
                yield sku, f"its stock is {sku.stock}, but its lots hold {held[sku.pk]}"


@invariant
@recomputes(LotStock)
def stock_of_a_lot_equals_its_flows() -> Problems:
    for page in scan(LotStock.objects.all(), "lot_id quantity", order="sku_id"):
        moved = page.totals(StockFlow.objects.all(), "change_qty", "sku", "lot")
        for stock in page:
            yield from compare(stock, quantity=moved[stock.sku_id, stock.lot_id])


@invariant
def goods_are_sold_only_while_licensed() -> Problems:
    now = clock.now()
    had_one = Q(pk__in=Material.objects.filter(is_required=True).values("product"))
    needs_one = Q(category__requires_licence=True) | Q(category__parent__requires_licence=True)
    for product in walk(Product.objects.filter(had_one | needs_one).select_related("category__parent")):
        end = licences.on_sale_until(product, now)
        if end and not product.is_unlicensed(max(end, now)):
            yield product, "it is on sale for longer than its licences are valid"
    for lot in walk(
        Lot.objects.filter(Q(licensed_until__isnull=False) | Q(product__licensed_until__isnull=False)).annotate(
            products_end=F("product__licensed_until")
        )
    ):
        yield from compare(lot, licensed_until=lot.products_end)


@invariant
def covers_are_first_pictures() -> Problems:
    for page in scan(Product.objects.filter(Exists(ProductImage.objects.filter(product=OuterRef("pk")))), "image"):
        pictures = page.grouped(ProductImage.shown(), "product_id")
        for product in page:
            cover = min(pictures[product.pk], key=lambda picture: picture.position, default=None)
            yield from compare(product, image=cover.address if cover else "")


@invariant
def freight_templates_are_the_merchants_own() -> Problems:
    templated = Product.objects.filter(freight_template__isnull=False)
    for product in walk(templated.exclude(freight_template__merchant=F("merchant"))):
        yield product, "its freight template belongs to another merchant"


@invariant
def approved_facts_were_reviewed() -> Problems:
    unreviewed = Q(audit_by__isnull=True) | Q(audit_at__isnull=True)
    for model in (AgricultureProfile, Material):
        for row in walk(model.objects.filter(unreviewed, status=model.Status.APPROVED)):
            yield row, "approved, but nobody reviewed it"


@invariant
def material_files_are_private() -> Problems:
    for material in walk(Material.objects.filter(attachment__is_public=True)):
        yield material, "its file is public"


@invariant
def categories_have_two_levels() -> Problems:
    for category in walk(Category.objects.filter(parent__parent__isnull=False)):
        yield category, "its main category is itself under another"


@invariant
def descriptions_are_sanitised() -> Problems:
    # In short pages, since a description can be long.
    for product in chain.from_iterable(bulk.pages(Product.objects.exclude(details=""), 100)):
        if not rich_text.is_safe(product.details):
            yield product, "its description has markup that the editor cannot have written"
