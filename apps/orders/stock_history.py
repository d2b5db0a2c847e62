"""A SKU's stock has no lots. Whoever needs to tell them apart replays its flows."""

from collections.abc import Iterator
from typing import NamedTuple

from apps.catalog.models import StockFlow
from apps.orders.models import AfterSale


class Change(NamedTuple):
    kind: str
    # Of the order, supply or lot. A refund bears its order's: goods come back under the number that they left with.
    number: str
    units: int
    stock_after: int


def history_of(sku_id: int) -> Iterator[Change]:
    flows = StockFlow.objects.filter(sku=sku_id)
    refunded = flows.filter(flow_type=StockFlow.Type.REFUND_RETURNED).values("business_no")
    orders = dict(AfterSale.objects.filter(after_sale_no__in=refunded).values_list("after_sale_no", "order__order_no"))
    rows = flows.order_by("pk").values_list("flow_type", "business_no", "change_qty", "stock_after")
    for kind, number, units, stock_after in rows.iterator():
        yield Change(kind, orders.get(number, number), units, stock_after)
