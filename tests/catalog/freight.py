"""Freight templates, and what they charge."""

from decimal import Decimal

from apps.catalog.freight import FreightLine, quote_freight
from apps.catalog.models import FreightTemplate
from tests.factories import MerchantFactory, SkuFactory

YUHANG = ("330000", "330100", "330110")
BEIJING = ("110000", "110100", "110105")


def template(**values):
    defaults = {"merchant": MerchantFactory(), "name": "Express", "first_price": Decimal(10), "step_price": Decimal(2)}
    return FreightTemplate.objects.create(**{**defaults, **values})


def line(template, quantity=1, amount="15.00", **sku):
    return FreightLine(SkuFactory(product__freight_template=template, **sku), quantity, Decimal(amount))


def fee(lines, destination=YUHANG):
    return quote_freight(lines, *destination).fee
