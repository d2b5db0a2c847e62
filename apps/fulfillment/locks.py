"""Locks are taken in this order: freight order, order, fulfillment, then the `origins` of its delivery source."""

from django.db import models
from django.db.models import QuerySet

from apps.core.commands import Context
from apps.fulfillment.models import Fulfillment
from apps.fulfillment.sources import source_of
from apps.orders.models import Order


def lock_fulfillments(ctx: Context, rows: QuerySet[Fulfillment]) -> list[Fulfillment]:
    """With their orders. Call it before locking a batch, and before the aggregate unless the order is locked."""
    found = dict(rows.values_list("pk", "order"))
    orders = {order.pk: order for order in ctx.lock(Order.objects.filter(pk__in=found.values()))}
    fulfillments = ctx.lock(Fulfillment.objects.filter(pk__in=found))
    for fulfillment in fulfillments:
        fulfillment.order = orders[fulfillment.order_id]
    return fulfillments


def lock_origins(ctx: Context, fulfillment: Fulfillment) -> list[models.Model]:
    return [row for rows in source_of(fulfillment).origins(fulfillment) for row in ctx.lock(rows)]
