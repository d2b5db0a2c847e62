"""The platform's own SKUs that take over supplied goods."""

from decimal import Decimal
from typing import Any

from django.db.models import QuerySet

from apps.accounts.models import Merchant
from apps.catalog.models import Product, Sku


def platform_skus(unit_code: str, stock_source: str = Sku.StockSource.NORMAL) -> QuerySet[Sku]:
    return Sku.enabled().filter(
        product__merchant__is_platform=True, product__unit_code=unit_code, stock_source=stock_source
    )


def create_platform_sku(
    source: dict[str, Any], original: Product, price: Decimal, suffix: str, stock_source: str = Sku.StockSource.NORMAL
) -> Sku:
    """`source` is the snapshot of a SKU of `original`."""
    product = Product.objects.create(
        merchant=Merchant.platform(),
        name=source["product_name"][: 120 - len(suffix)] + suffix,
        unit_code=source["unit_code"],
        image=source["image"],
        is_listed=stock_source == Sku.StockSource.CLOUD_ONLY,  # Staff price the platform's goods before they sell.
        category_id=original.category_id,
        description=original.description,
        details=original.details,
        is_generated=True,
    )
    return Sku.objects.create(product=product, name=source["sku_name"], price=price, stock_source=stock_source)
