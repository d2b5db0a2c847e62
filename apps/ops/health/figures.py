"""Whether the background work keeps up. All of it is read from the database, so every process gives the same answer."""

from datetime import timedelta

from django.db.models import Min
from django.utils import timezone
from django_celery_beat.models import PeriodicTask

from apps.core import clock
from apps.core.models import Operation, OutboxEvent
from apps.wallets.models import FinancialPosting

# Beat writes its last run to the database every three minutes.
BEAT_SILENCE = timedelta(minutes=10)


def outbox_lag() -> timedelta:
    """How long the oldest event that is due has waited."""
    now = clock.now()
    waiting = OutboxEvent.objects.filter(status=OutboxEvent.Status.PENDING, next_retry_at__lte=now)
    return now - (waiting.aggregate(oldest=Min("next_retry_at"))["oldest"] or now)


def failed_postings() -> int:
    return FinancialPosting.objects.filter(status=FinancialPosting.Status.FAILED).count()


def beat_is_alive() -> bool:
    return bool(PeriodicTask.objects.filter(last_run_at__gte=timezone.now() - BEAT_SILENCE).exists())


def last_verification() -> Operation | None:
    ended = (Operation.Status.SUCCEEDED, Operation.Status.FAILED)
    return Operation.objects.filter(operation_type=Operation.Type.VERIFY, status__in=ended).order_by("pk").last()
