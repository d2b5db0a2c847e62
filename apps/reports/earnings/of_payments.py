"""Freight that is paid apart from its order, and providers' fees. Each goes to the goods that it was for."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any

from apps.accounts.models import Merchant
from apps.cloud.purchases.models.freight import CloudFreightOrder
from apps.core.records import bulk
from apps.fulfillment.models import OutputFreightOrder
from apps.orders.models import Order
from apps.orders.paying import ORDER
from apps.payments.models import DailyBill, Payment, ProviderFee, Refund
from apps.reports.earnings.entries import Entry, Owner, label
from apps.reports.earnings.items import Item, Line
from apps.reports.earnings.parts import Part, share_out, with_parts
from apps.reports.earnings.reading import read
from apps.reports.periods import Period

# Each kind of freight order, with the path to the order whose goods it carries.
FREIGHT: dict[Any, str] = {CloudFreightOrder: "cloud_order_item__order", OutputFreightOrder: "fulfillment__order"}


def freight(period: Period) -> Iterator[Entry]:
    for model, order in FREIGHT.items():
        confirmed = model.objects.filter(status=model.Status.CONFIRMED, freight_amount__gt=0)
        # `pay_time` of an online payment is the provider's, which may lie before we heard of it.
        for rows, column in ((confirmed, "callback_at"), (confirmed.filter(callback_at=None), "pay_time")):
            paid = with_parts(period.within(rows, column), "pk", column, "freight_amount", order=order)
            for (part,), pk, at, amount in chain.from_iterable(paid):
                yield Entry(at, Item.FREIGHT, part.owner, amount, label(model), pk)


def freight_refunds(period: Period) -> Iterator[Entry]:
    rows = Refund.objects.filter(payment__purpose__in=[model.purpose for model in FREIGHT], payment__accepted=True)
    for chunk in bulk.chunks(read(period.within(rows, "created_at"), "pk", "payment", "created_at", "amount")):
        parts = _paid_for([row[1] for row in chunk])
        for pk, payment, at, amount in chunk:
            yield from (Entry(at, Item.REFUNDS, part.owner, -amount, label(Refund), pk) for part in parts[payment])


def fees(period: Period) -> Iterator[Entry]:
    rows = period.within(ProviderFee.objects.all(), "created_at")
    for chunk in bulk.chunks(read(rows, "payment", "daily_bill", "created_at", "amount")):
        parts, nobody = _paid_for([row[0] for row in chunk]), Owner(Line.OTHER, Merchant.platform().pk)
        for payment, bill, at, amount in chunk:
            record = (label(Payment), payment) if payment else (label(DailyBill), bill)
            for owner, share in share_out(amount, parts[payment]) if parts[payment] else [(nobody, amount)]:
                yield Entry(at, Item.FEES, owner, -share, *record)


def _paid_for(ids: list[int]) -> dict[int, list[Part]]:
    """By payment. A top-up has no parts, and neither has money that its order turned down."""
    accepted = Payment.objects.filter(pk__in=set(ids) - {None}, accepted=True)
    payments: dict[str, dict[int, int]] = defaultdict(dict)
    for purpose, source_id, pk in accepted.values_list("purpose", "source_id", "pk"):
        payments[purpose][source_id] = pk
    found: dict[int, list[Part]] = defaultdict(list)
    sources: list[tuple[str, Any, str, str]] = [
        (ORDER, Order, "group_order", ""),
        *((model.purpose, model, "pk", path) for model, path in FREIGHT.items()),
    ]
    for purpose, model, column, order in sources:
        rows = model.objects.filter(**{f"{column}__in": payments[purpose]})
        for parts, source_id in chain.from_iterable(with_parts(rows, column, order=order)):
            found[payments[purpose][source_id]] += parts
    for parts in found.values():
        parts.sort(key=lambda part: part.line_id)
    return found
