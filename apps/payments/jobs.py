from datetime import datetime, timedelta

from django.db.models import Q, QuerySet

from apps.core.background.jobs import job
from apps.payments import commands, drivers
from apps.payments.commands.refunds import OPEN
from apps.payments.models import DailyBill, OnlineTopUp, Payment, Refund, ShippingUpload
from apps.payments.paying import awaiting_provider
from apps.payments.top_ups import TOP_UP


@job("payments.chase", commands.chase_payment)
def open_payments(now: datetime) -> QuerySet:
    return Payment.objects.filter(status=Payment.Status.PENDING, next_check_at__lte=now)


@job("payments.send_refunds", commands.send_refund)
def open_refunds(now: datetime) -> QuerySet:
    return Refund.objects.filter(status__in=OPEN, next_attempt_at__lte=now)


@job("payments.upload_shipping", commands.upload_shipping, every=timedelta(minutes=1))
def unreported_shipments(now: datetime) -> QuerySet:
    return ShippingUpload.objects.filter(status=ShippingUpload.Status.WAITING, next_attempt_at__lte=now)


@job("payments.lapse_top_ups", commands.lapse_top_up, every=timedelta(minutes=1))
def overdue_top_ups(now: datetime) -> QuerySet:
    overdue = OnlineTopUp.objects.filter(status=OnlineTopUp.Status.UNPAID, expires_at__lte=now)
    return overdue.exclude(pk__in=awaiting_provider(TOP_UP, now))


@job("payments.reconcile", commands.reconcile_bill, every=timedelta(minutes=1))
def ready_bills(now: datetime) -> QuerySet:
    """Those of an account that is no longer configured wait for its return."""
    accounts = [Q(provider=name, account=driver.account) for name, driver in drivers.online_drivers().items()]
    ready = DailyBill.objects.filter(status=DailyBill.Status.PENDING, next_attempt_at__lte=now)
    return ready.filter(Q(*accounts, _connector=Q.OR)) if accounts else ready.none()
