from apps.catalog.models.agriculture import AgricultureProfile, Material
from apps.catalog.models.categories import Category
from apps.catalog.models.flows import StockFlow
from apps.catalog.models.freight import FreeFreight, FreightRate, FreightTemplate
from apps.catalog.models.lots import Lot, LotStock, PossibleMix, last_good_day, lot_key
from apps.catalog.models.products import Product, ProductImage, Sku, goods_name

__all__ = [
    "AgricultureProfile",
    "Category",
    "FreeFreight",
    "FreightRate",
    "FreightTemplate",
    "Lot",
    "LotStock",
    "Material",
    "PossibleMix",
    "Product",
    "ProductImage",
    "Sku",
    "StockFlow",
    "goods_name",
    "last_good_day",
    "lot_key",
]
