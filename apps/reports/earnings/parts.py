"""An order, in the parts that have different owners: its lines, and of a resale line each batch's share."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from apps.catalog.models import StockFlow
from apps.cloud.purchases.models import Purchase
from apps.cloud.resale.models import Allocation
from apps.cloud.supply.models import Supply
from apps.core.invariants import totals
from apps.core.records import bulk
from apps.core.types.money import ZERO, split
from apps.farm.adoption.models import AdoptionOrder, AdoptionPlan
from apps.farm.land.models import LandOrder, LandPlan
from apps.orders.models import BusinessType, OrderLine
from apps.reports.earnings.entries import Owner, cloud_owner, goods_key, of_batch
from apps.reports.earnings.items import Item, Line
from apps.reports.earnings.reading import read


class Part(NamedTuple):
    order_id: int
    line_id: int
    owner: Owner
    # The item of its sale.
    sale: str
    quantity: int
    paid: Decimal
    # Only a shop order's coupon is a cost. That of a resale is no income, and so is left out.
    coupon: Decimal = ZERO
    # What its units cost the platform, and under which item.
    cost: Decimal = ZERO
    cost_item: str = Item.OWN_GOODS


def parts_of(order_ids: Collection[int], kinds: Collection[str] = BusinessType.values) -> dict[int, list[Part]]:
    """For up to a chunk of orders. Naming their business types saves the queries for the others."""
    parts = defaultdict(list)
    for kind in set(kinds) if order_ids else ():
        for part in READERS[kind](order_ids):
            parts[part.order_id].append(part)
    return parts


def share_out(
    amount: Decimal, parts: Sequence[Part], weights: Sequence[Decimal] = ()
) -> Iterator[tuple[Owner, Decimal]]:
    """By price, unless there are `weights`."""
    if len(parts) == 1:
        yield parts[0].owner, amount
        return
    prices = [part.paid + part.coupon for part in parts]
    shares = split(abs(amount), next(filter(any, (weights, prices)), [Decimal(1)] * len(parts)))
    for part, share in zip(parts, shares, strict=True):
        yield part.owner, share.copy_sign(amount)


def _shop(ids: Collection[int]) -> Iterator[Part]:
    rows = OrderLine.objects.filter(order__in=ids, order__business_type=BusinessType.NORMAL).order_by("pk")
    whose = ("order__merchant__is_platform", "order__order_no", "sku", "order__merchant", "sku__product")
    lines = list(rows.values_list(*whose, "order", "pk", "quantity", "paid_amount", "subsidy_amount"))
    taken = StockFlow.objects.filter(
        business_no__in={number for is_own, number, *_rest in lines if is_own}, flow_type=StockFlow.Type.ORDER_PLACED
    )
    costs = totals(taken, "cost_amount", "business_no", "sku")
    for is_own, number, sku, merchant, product, order, pk, quantity, paid, coupon in lines:
        owner = Owner(Line.SHOP, merchant, None, goods_key(product))
        sale = Item.OWN_SALES if is_own else Item.MERCHANTS_SALES
        yield Part(order, pk, owner, sale, quantity, paid, coupon, ZERO + costs.get((number, sku), 0))


def _flash(ids: Collection[int]) -> Iterator[Part]:
    columns = ("order", "order_product", "purchase_qty", "goods_paid_amount", "batch__supply_unit_price")
    rows = Purchase.objects.filter(order__in=ids).values_list(
        *columns, "batch__supply__source_type", *of_batch("batch")
    )
    for order, line, quantity, paid, price, source, *batch in rows:
        item = Item.SUPPLIES if source == Supply.SourceType.MERCHANT else Item.OWN_GOODS
        yield Part(order, line, cloud_owner(*batch), Item.FLASH_SALES, quantity, paid, ZERO, price * quantity, item)


def _resale(ids: Collection[int]) -> Iterator[Part]:
    columns = ("secondary_order", "secondary_order_product", "allocated_qty", "goods_paid_amount")
    rows = Allocation.objects.filter(secondary_order__in=ids).order_by("pk")
    for order, line, quantity, paid, *batch in rows.values_list(*columns, *of_batch("batch")):
        yield Part(order, line, cloud_owner(*batch), Item.RESALES, quantity, paid)


def _rights(model: Any, plans: Any, line: str, ids: Collection[int]) -> Iterator[Part]:
    columns = ("order", "order_product", "order__merchant", "plan", "order_product__paid_amount")
    for order, line_id, merchant, plan, paid in model.objects.filter(order__in=ids).values_list(*columns):
        yield Part(order, line_id, Owner(line, merchant, None, goods_key(plan, plans)), Item.FARM_SALES, 1, paid)


READERS: dict[str, Any] = {
    BusinessType.NORMAL: _shop,
    BusinessType.CLOUD_PRIMARY: _flash,
    BusinessType.CLOUD_RESALE: _resale,
    BusinessType.LAND: lambda ids: _rights(LandOrder, LandPlan, Line.LAND, ids),
    BusinessType.ADOPTION: lambda ids: _rights(AdoptionOrder, AdoptionPlan, Line.ADOPTION, ids),
}


def with_parts(rows: Any, *columns: str, order: str = "") -> Iterator[list[tuple[Any, ...]]]:
    """Chunks of `columns`, each row led by the parts of the order that it reaches by the path `order`."""
    lead = (order, f"{order}__business_type") if order else ("pk", "business_type")
    for chunk in bulk.chunks(read(rows, *lead, *columns)):
        parts = parts_of({row[0] for row in chunk}, {row[1] for row in chunk})
        yield [(parts[order_id], *values) for order_id, _kind, *values in chunk if parts[order_id]]
