from apps.catalog.models import Sku, StockFlow
from apps.core.invariants import Problems, compare, invariant, totals


@invariant
def sku_stock_equals_its_flows() -> Problems:
    moved = totals(StockFlow.objects.all(), "change_qty", "sku")
    for sku in Sku.objects.iterator():
        yield from compare(sku, stock=moved[sku.pk])
