from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from apps.cloud.activities.models import Batch
from apps.cloud.resale import commands, sales, upkeep
from apps.cloud.resale.models import Allocation, ResaleStock
from apps.core.background.jobs import job
from apps.core.background.marks import keeps_marks, marked
from apps.core.background.outbox import consumer
from apps.core.commands import Context
from apps.orders.models import Order, RefundStatus


@consumer("batch.started", "resale.publish")
def publish_started_batch(ctx: Context, batch: Batch, payload: dict[str, Any]) -> bool:
    if applies := commands.publish_resale.applies_to(batch):
        commands.publish_resale(ctx, batch)
    return applies


@job("resale.publish", commands.publish_resale, every=timedelta(minutes=1))
def started_but_not_on_sale(now: datetime) -> QuerySet:
    """In case the event failed for good, or was voided."""
    started = Batch.objects.filter(status=Batch.Status.CONSIGNING, consign_start_at__lte=now - timedelta(minutes=10))
    return started.filter(resale_stock_id=None)


# Each run rewrites every holding of a batch that sold, so runs are spaced out.
@job("resale.recognise_sales", commands.recognise_sales, every=timedelta(minutes=1))
def with_ripe_sales(now: datetime) -> QuerySet:
    return Batch.objects.filter(pk__in=sales.ripe_allocations(now).values("batch"))


@job("resale.mature", commands.mature_batch)
def maturing(now: datetime) -> QuerySet:
    return Batch.objects.filter(status=Batch.Status.CONSIGNING, maturity_at__lte=now)


@job("resale.mature_at_sell_by", commands.mature_batch, label=_("End consignments whose lot has gone off sale"))
def past_their_sell_by(now: datetime) -> QuerySet:
    """Their lot was given an earlier date after they had started."""
    return Batch.objects.filter(status=Batch.Status.CONSIGNING, maturity_at__gt=now, lot__sell_by_at__lte=now)


@job("resale.reconcile", upkeep.reconcile_stocks, every=timedelta(minutes=1), in_sets=True)
def unreconciled(now: datetime) -> QuerySet:
    """Daily while it sells, and at once when the SKU shows another figure, which stops every order."""
    stale = ~Q(last_reconciled_at__gt=now - timedelta(days=1))
    selling = [status for status in ResaleStock.Status.values if status != ResaleStock.Status.CLOSED]
    return ResaleStock.objects.filter(stale | ~Q(available_qty=F("resale_sku_value__stock")), status__in=selling)


@job("resale.complete_orders", commands.complete_resale_orders, every=timedelta(minutes=1), in_sets=True)
def past_observation(now: datetime) -> QuerySet:
    received = Order.objects.filter(pk__in=marked(sales.ORDERS_TO_COMPLETE, now), status=Order.Status.RECEIVED)
    return received.exclude(allocations__status__in=Allocation.IN_FLIGHT).exclude(refund_status=RefundStatus.OPEN)


@keeps_marks(sales.ORDERS_TO_COMPLETE)
def not_yet_completed(ids: list[int]) -> Iterable[int]:
    return Order.objects.filter(pk__in=ids, status=Order.Status.RECEIVED).values_list("pk", flat=True)
