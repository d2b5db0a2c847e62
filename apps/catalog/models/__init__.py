from apps.catalog.models.freight import FreeFreight, FreightRate, FreightTemplate
from apps.catalog.models.products import Product, Sku, StockFlow, goods_name

__all__ = ["FreeFreight", "FreightRate", "FreightTemplate", "Product", "Sku", "StockFlow", "goods_name"]
