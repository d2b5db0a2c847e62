"""What a delivery means to the business that it comes from. Each adds its own in `ready()`.

Locks are taken in this order: freight order, order, fulfillment, then the business's `origins`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from django.db import models
from django.db.models import QuerySet

from apps.core.commands import Context
from apps.fulfillment.models import Fulfillment, FulfillmentItem, Package
from apps.orders.models import Order


class Part(NamedTuple):
    item: FulfillmentItem
    quantity: Decimal


# Called with everything locked, after the package, its items and `package.fulfillment` are stored.
PackageHandler = Callable[[Context, Package, Sequence[Part]], None]


@dataclass(frozen=True)
class Business:
    # The rows that the goods come from, in lock order. A shipping freeze on any of them stops the goods.
    origins: Callable[[Fulfillment], Sequence[QuerySet]]
    # May refuse, as for goods that have expired.
    shipped: PackageHandler | None = None
    received: PackageHandler | None = None
    # Takes back the goods of a returned package; see its `received_at` and `goods_intact`.
    # Without it they stay in the fulfillment, to be sent again or refunded, and a receipt is final.
    returned: PackageHandler | None = None
    # May refuse to have goods sent again that stayed in the fulfillment.
    resending: Callable[[Context, Fulfillment], None] | None = None
    # Takes back unshipped goods. Without it staff cannot cancel.
    cancelled: Callable[[Context, Fulfillment, Sequence[Part]], None] | None = None
    # False where a refund request is never for goods that are in a fulfillment.
    waits_for_refunds: bool = True


# By the order's business type.
BUSINESSES: dict[str, Business] = {}


def lock_fulfillments(ctx: Context, rows: QuerySet[Fulfillment]) -> list[Fulfillment]:
    """With their orders. Call it before locking a batch, and before the aggregate unless the order is locked."""
    found = dict(rows.values_list("pk", "order"))
    orders = {order.pk: order for order in ctx.lock(Order.objects.filter(pk__in=found.values()))}
    fulfillments = ctx.lock(Fulfillment.objects.filter(pk__in=found))
    for fulfillment in fulfillments:
        fulfillment.order = orders[fulfillment.order_id]
    return fulfillments


def lock_origins(ctx: Context, fulfillment: Fulfillment) -> list[models.Model]:
    return [row for rows in BUSINESSES[fulfillment.business_type].origins(fulfillment) for row in ctx.lock(rows)]
