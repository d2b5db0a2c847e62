"""What machines ask: a load balancer's probe, and Prometheus."""

from collections.abc import Iterator

from django.conf import settings
from django.db import Error
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.utils import translation
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from apps.core.models import JobRun, Operation, OutboxEvent, Switch
from apps.core.switches.state import switched_off
from apps.notifications.models import NotificationLog
from apps.ops.health import figures, secret_keys, writing
from apps.wallets.models import FinancialPosting


@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """A backlog or a changed key still answers 200: taking web servers away would mend neither."""
    try:
        lag, failed = figures.outbox_lag(), figures.failed_postings()
        if fault := writing.fault():
            return JsonResponse({"status": fault}, status=503)
        with translation.override("en"):
            warning = secret_keys.warning()
    except Error:
        return JsonResponse({"status": "database unavailable"}, status=503)
    status = {"status": "secret key changed", "message": warning} if warning else {"status": "ok"}
    return JsonResponse({**status, "outbox_lag_seconds": int(lag.total_seconds()), "failed_postings": failed})


class Gauges(Collector):
    def collect(self) -> Iterator[GaugeMetricFamily]:
        events, check = OutboxEvent.objects, figures.last_verification()
        recoveries = FinancialPosting.objects.filter(status=FinancialPosting.Status.RECOVERY_PENDING)
        messages = NotificationLog.objects.filter(status=NotificationLog.Status.FAILED)
        failing = JobRun.objects.filter(
            status__in=(JobRun.Status.FAILED, JobRun.Status.PARTLY_FAILED), next_retry_at__isnull=False
        )
        checked_at = check.finished_at.timestamp() if check and check.finished_at else 0
        for name, meaning, value in (
            ("outbox_lag_seconds", "How long the oldest due event has waited", figures.outbox_lag().total_seconds()),
            ("events_waiting", "Events not yet delivered", events.filter(status=OutboxEvent.Status.PENDING).count()),
            (
                "events_failed",
                "Events out of attempts",
                events.filter(status=OutboxEvent.Status.FAILED).count(),
            ),
            ("postings_failed", "Postings whose money has not reached its account", figures.failed_postings()),
            ("postings_awaiting_recovery", "Debits that a balance cannot cover", recoveries.count()),
            ("messages_failed", "Messages that could not be sent", messages.count()),
            ("jobs_failing", "Jobs whose last run failed", failing.count()),
            ("beat_up", "1 if beat woke a job in the last ten minutes", figures.beat_is_alive()),
            ("verify_failed", "1 if the last check failed", bool(check and check.status == Operation.Status.FAILED)),
            ("verify_timestamp_seconds", "When the books were last checked, or 0", checked_at),
            ("database_unwritable", "1 if the database is full or takes no writes", bool(writing.fault())),
            ("secret_key_missing", "1 if an earlier SECRET_KEY is not among the fallbacks", secret_keys.is_missing()),
            ("maintenance", "1 in read-only maintenance", Switch.Code.WRITING in switched_off()),
        ):
            yield GaugeMetricFamily(f"fengcang_{name}", meaning, float(value))


@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(generate_latest(Gauges()), content_type=CONTENT_TYPE_PLAIN_0_0_4)
