"""Whether the background work keeps up, and whether the books agree, on one page."""

from datetime import timedelta
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _
from django_celery_beat.models import PeriodicTask

from apps.core import display
from apps.core.admin import buttons
from apps.core.background.jobs import JOBS
from apps.core.demo_clock import is_playground
from apps.core.models import JobRun, Operation, OutboxEvent, Switch
from apps.core.scopes.domains import Domain
from apps.core.scopes.filter import has_whole_domain
from apps.fulfillment.models import Waybill
from apps.fulfillment.tracking.admin import FAILING
from apps.notifications.models import NotificationLog
from apps.ops.health import launch, secret_keys
from apps.ops.health.figures import beat_is_alive, outbox_lag

PERMISSION = "core.view_jobrun"
SHOWN = 10
LATE = timedelta(minutes=1)


def _jobs() -> list[dict[str, Any]]:
    paused = set(PeriodicTask.objects.filter(enabled=False).values_list("name", flat=True))
    return [
        {
            "label": job.label,
            "paused": name in paused,
            "run": JobRun.objects.filter(job_name=name).order_by("pk").last(),
        }
        for name, job in JOBS.items()
    ]


def _tables(request: HttpRequest) -> list[Any]:
    tables = []
    for title, model, lookups, always in (
        (_("Checks of the books"), Operation, {"operation_type": Operation.Type.VERIFY}, True),
        (_("Failed events"), OutboxEvent, {"status": OutboxEvent.Status.FAILED}, False),
        (_("Failed messages"), NotificationLog, {"status": NotificationLog.Status.FAILED}, False),
        ("", Switch, {}, True),
    ):
        page = display.admin_for(request, model)
        rows = list(page.get_queryset(request).filter(**lookups)[:SHOWN]) if page else []
        if rows or (page and always):
            table = page.table(request, rows)
            table.title = title or table.title
            query = "&".join(f"{name}={value}" for name, value in lookups.items())
            table.more_url = f"{display.admin_url(page, 'changelist')}?{query}" if len(rows) == SHOWN else ""
            tables.append(table)
    return tables


def _require_administrator(request: HttpRequest) -> None:
    if not (request.user.has_perm(PERMISSION) and has_whole_domain(request.user, Domain.SYSTEM)):
        raise PermissionDenied


def launch_checklist(request: HttpRequest) -> HttpResponse:
    _require_administrator(request)
    page = {"title": _("Launch checklist"), "items": list(launch.checklist()), "is_playground": is_playground()}
    may_edit = request.user.has_perm("notifications.change_template")
    return TemplateResponse(
        request, "ops/launch.html", {**admin.site.each_context(request), **page, "may_edit": may_edit}
    )


def health(request: HttpRequest) -> HttpResponse:
    _require_administrator(request)
    lag = outbox_lag()
    context = {
        **admin.site.each_context(request),
        "title": _("System health"),
        "buttons": buttons.offered(display.registered_admin(request, Operation), request),
        "key_warning": secret_keys.warning(),
        "lag_seconds": int(lag.total_seconds()),
        "is_late": lag > LATE,
        "beat_is_alive": beat_is_alive(),
        "failed_events": OutboxEvent.objects.filter(status=OutboxEvent.Status.FAILED).count(),
        "failed_messages": NotificationLog.objects.filter(status=NotificationLog.Status.FAILED).count(),
        "untracked_parcels": Waybill.objects.filter(FAILING.condition()).count(),
        "not_set_up": [item.name for item in launch.checklist() if item.missing or item.templates],
        "tables": _tables(request),
        "jobs": _jobs(),
    }
    return TemplateResponse(request, "ops/health.html", context)
