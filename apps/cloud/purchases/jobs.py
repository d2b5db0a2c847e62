from datetime import datetime, timedelta

from django.db.models import QuerySet

from apps.cloud.activities.models import Batch, PoolBalance
from apps.cloud.purchases import commands
from apps.cloud.purchases.models import Purchase
from apps.cloud.supply.pools import Pool
from apps.core.background.jobs import job
from apps.orders.models import Order, RefundStatus


@job("purchases.consign_by_default", commands.consign_by_default, in_sets=True)
def past_their_deadline(now: datetime) -> QuerySet:
    return Purchase.objects.filter(status=Purchase.Status.AWAITING_CHOICE, choice_deadline_at__lte=now)


@job("purchases.start_batch", commands.start_batch)
def all_chosen(now: datetime) -> QuerySet:
    undecided = PoolBalance.objects.filter(pool_code=Pool.PAID_WAITING_CHOICE, qty__gt=0)
    return Batch.objects.filter(status=Batch.Status.AWAITING_CHOICE).exclude(pk__in=undecided.values("batch"))


@job("purchases.complete", commands.complete_purchases, in_sets=True)
def in_started_batches(now: datetime) -> QuerySet:
    return Purchase.objects.filter(status=Purchase.Status.CONSIGN_PENDING, batch__consign_start_at__isnull=False)


@job("purchases.complete_orders", commands.complete_held_orders, every=timedelta(minutes=1), in_sets=True)
def held_back_by_a_refund(now: datetime) -> QuerySet:
    held = Order.objects.filter(status=Order.Status.PAID, purchases__status=Purchase.Status.COMPLETED)
    return held.exclude(refund_status=RefundStatus.OPEN)
