from datetime import datetime, timedelta

from django.db.models import QuerySet

from apps.core.background.jobs import job
from apps.orders import commands
from apps.orders.models import GroupOrder, Order


@job("orders.lapse", commands.lapse_order)
def overdue_orders(now: datetime) -> QuerySet:
    return GroupOrder.objects.filter(status=GroupOrder.Status.UNPAID, expires_at__lte=now)


@job("orders.confirm_receipt", commands.confirm_receipt, every=timedelta(minutes=1))
def unconfirmed_orders(now: datetime) -> QuerySet:
    return Order.objects.filter(status=Order.Status.SHIPPED, receipt_due_at__lte=now)
