"""What orders bring: sales when they are paid, refunds when they are granted, commission when it is taken."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import chain
from typing import Any

from apps.cloud.resale.models import RefundAllocation
from apps.core.records import bulk
from apps.core.types.money import ZERO, round_money
from apps.orders.models import AfterSale, AfterSaleLine, BusinessType, Order
from apps.reports.earnings.entries import Entry, Owner, label
from apps.reports.earnings.items import Item
from apps.reports.earnings.parts import Part, parts_of, share_out, with_parts
from apps.reports.earnings.reading import read
from apps.reports.periods import Period
from apps.wallets.models import MerchantBill

Amounts = Iterator[tuple[str, Owner, Decimal]]


def _is_a_merchants(parts: Sequence[Part]) -> bool:
    return parts[0].sale == Item.MERCHANTS_SALES


def _shared(item: str, amount: Decimal, parts: Sequence[Part], weights: Sequence[Decimal] = ()) -> Amounts:
    return ((item, *share) for share in (share_out(amount, parts, weights) if amount else ()))


def sales(period: Period) -> Iterator[Entry]:
    paid = with_parts(period.within(Order.objects.all(), "paid_at"), "pk", "paid_at", "freight_amount")
    for parts, pk, at, freight in chain.from_iterable(paid):
        yield from (Entry(at, *each, label(Order), pk) for each in _of_sale(parts, freight))


def _of_sale(parts: Sequence[Part], freight: Decimal) -> Amounts:
    for part in parts:
        yield part.sale, part.owner, part.paid + part.coupon
        yield Item.COUPONS, part.owner, -part.coupon
        yield part.cost_item, part.owner, -part.cost
    yield from _shared(Item.MERCHANTS_FREIGHT if _is_a_merchants(parts) else Item.FREIGHT, freight, parts)


def refunds(period: Period) -> Iterator[Entry]:
    requests = period.within(AfterSale.objects.all(), "granted_at")
    for chunk in with_parts(requests, "pk", "granted_at", "freight_amount", "platform_paid_amount", order="order"):
        refunded = _refunded([row[1] for row in chunk])
        for parts, pk, at, freight, borne in chunk:
            amounts = _of_refund(parts, refunded[pk], freight, borne)
            yield from (Entry(at, *each, label(AfterSale), pk) for each in amounts)


def _refunded(ids: Sequence[int]) -> dict[int, dict[tuple[int, int | None], tuple[Any, ...]]]:
    """By request, then by line and resale batch: the money, the coupon, the units, and those back in stock."""
    found: dict[int, Any] = defaultdict(dict)
    lines = AfterSaleLine.objects.filter(after_sale__in=ids)
    columns = ("after_sale", "line", "goods_amount", "subsidy_amount", "quantity", "resalable_qty")
    for request, line, *figures in lines.values_list(*columns):
        found[request][line, None] = figures
    resales = RefundAllocation.objects.filter(secondary_refund_order__in=ids)
    for request, line, batch, amount in resales.values_list(
        "secondary_refund_order", "secondary_order_product", "batch", "refund_goods_amount"
    ):
        found[request][line, batch] = amount, ZERO, 0, 0
    return found


def _of_refund(parts: Sequence[Part], refunded: dict[Any, Any], freight: Decimal, borne: Decimal) -> Amounts:
    item = Item.MERCHANTS_REFUNDS if _is_a_merchants(parts) else Item.REFUNDS
    for part in parts:
        key = part.line_id, part.owner.batch_id if part.sale == Item.RESALES else None
        amount, coupon, units, back_in_stock = refunded.get(key, (ZERO, ZERO, 0, 0))
        yield item, part.owner, -amount - coupon
        yield Item.COUPONS, part.owner, coupon
        # A batch bears only the units that stay sold. Own goods that it then loses are written off beside it.
        returned = units if part.sale == Item.FLASH_SALES else back_in_stock
        yield part.cost_item, part.owner, round_money(part.cost * returned / part.quantity)
    borne = borne if _is_a_merchants(parts) else ZERO
    yield from _shared(item, borne - freight, parts)
    yield from _shared(Item.FREIGHT_BORNE, -borne, parts)


def commission(period: Period) -> Iterator[Entry]:
    bills = period.within(MerchantBill.objects.filter(wallet__merchant__is_platform=None), "created_at")
    rows = read(bills.exclude(commission=0), "pk", "business_no", "created_at", "commission")
    for chunk in bulk.chunks(rows):
        orders = dict(Order.objects.filter(order_no__in=[row[1] for row in chunk]).values_list("order_no", "pk"))
        parts = parts_of(list(orders.values()), [BusinessType.NORMAL])
        refunded = _refunds_by_line([part.line_id for each in parts.values() if len(each) > 1 for part in each])
        for pk, number, at, amount in chunk:
            if not (own := parts.get(orders.get(number, 0))):
                continue  # `verify` names such a bill.
            weights = [_commission_base(part, refunded[part.line_id], at, is_taken=amount > 0) for part in own]
            shares = _shared(Item.COMMISSION, amount, own, weights)
            yield from (Entry(at, *each, label(MerchantBill), pk) for each in shares)


def _refunds_by_line(ids: Sequence[int]) -> dict[int, list[tuple[datetime, Decimal]]]:
    found = defaultdict(list)
    for chunk in bulk.chunks(ids):
        rows = AfterSaleLine.objects.filter(line__in=chunk, after_sale__granted_at__isnull=False)
        columns = ("line", "after_sale__granted_at", "goods_amount", "subsidy_amount")
        for line, at, amount, coupon in rows.values_list(*columns):
            found[line].append((at, amount + coupon))
    return found


def _commission_base(
    part: Part, refunded: Sequence[tuple[datetime, Decimal]], at: datetime, *, is_taken: bool
) -> Decimal:
    """It is taken on what the buyer has kept, and given back on what is refunded at that moment."""
    if is_taken:
        return max(ZERO, part.paid + part.coupon - sum(amount for when, amount in refunded if when <= at))
    return sum((amount for when, amount in refunded if when == at), ZERO)
