from datetime import datetime, timedelta

from django.db.models import QuerySet

from apps.core.background.jobs import job
from apps.core.commands import Context
from apps.fulfillment.lots.commands import settle_expired_order
from apps.fulfillment.lots.queries import expired_items
from apps.fulfillment.models import FulfillmentItem
from apps.orders.models import SHIP_THEMSELVES, RefundStatus


def settle_its_order(ctx: Context, item: FulfillmentItem) -> None:
    settle_expired_order(ctx, item.fulfillment.order)


@job("fulfillment.expired_goods", settle_its_order, label=settle_expired_order.label, every=timedelta(minutes=1))
def with_expired_goods(now: datetime) -> QuerySet:
    """An order has one open request at a time, so it waits until that is settled."""
    items = expired_items(now).filter(fulfillment__business_type__in=SHIP_THEMSELVES)
    return items.exclude(fulfillment__order__refund_status=RefundStatus.OPEN)
