from typing import Any

from django.contrib import admin
from django.db.models import Q
from django.http import HttpRequest
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _
from django_celery_beat import models as beat

from apps.core import display
from apps.core.admin.audit import describe_target
from apps.core.admin.master import MasterAdmin
from apps.core.admin.records import RecordAdmin
from apps.core.admin.timeline import operation_label
from apps.core.background.jobs import JOBS
from apps.core.lists.queues import Queue
from apps.core.lists.tabs import Tab
from apps.core.models import (
    BusinessDefaults,
    ConsumeLog,
    Freeze,
    IdempotencyRecord,
    JobRun,
    OutboxEvent,
)

for beat_model in (
    beat.PeriodicTask,
    beat.ClockedSchedule,
    beat.CrontabSchedule,
    beat.IntervalSchedule,
    beat.SolarSchedule,
):
    admin.site.unregister(beat_model)


def job_label(name: str) -> Any:
    return JOBS[name].label if name in JOBS else name


@admin.register(IdempotencyRecord)
class IdempotencyRecordAdmin(RecordAdmin):
    list_display = ("request_id", "operation", "actor_type", "actor_id", "status", "created_at")
    search_fields = ("=request_id",)

    @admin.display(description=_("operation"))
    def operation(self, row: IdempotencyRecord) -> Any:
        return operation_label(row.operation_code)


@admin.register(OutboxEvent)
class OutboxEventAdmin(RecordAdmin):
    list_display = ("event_type", "target", "status", "retry_count", "occurred_at", "published_at")
    list_filter = ("status", "occurred_at")
    search_fields = ("=event_id", "=trace_id", "^event_type")
    queues = (Queue(_("Failed events"), "core.retry_outboxevent", {"status": "failed"}, alarm=True),)

    @admin.display(description=_("target"))
    def target(self, row: OutboxEvent) -> str:
        return describe_target(row.aggregate_type, row.aggregate_id)


@admin.register(ConsumeLog)
class ConsumeLogAdmin(RecordAdmin):
    list_display = ("consumer_name", "event_type", "status", "retry_count", "duration_ms", "started_at")
    list_filter = ("status",)
    search_fields = ("=event_id", "^consumer_name")


@admin.register(JobRun)
class JobRunAdmin(RecordAdmin):
    list_display = ("job", "status", "scanned_count", "success_count", "failed_count", "started_at")
    list_filter = ("status", "started_at")
    search_fields = ("^job_name",)
    queues = (Queue(_("Failing jobs"), "core.view_jobrun", {"next_retry_at__isnull": "False"}, alarm=True),)

    @admin.display(description=_("job"), ordering="job_name")
    def job(self, row: JobRun) -> Any:
        return job_label(row.job_name)


@admin.register(Freeze)
class FreezeAdmin(RecordAdmin):
    list_display = ("target", "flag", "reason", "created_at", "lifted_at")
    list_filter = ("flag",)

    def tabs(self, request: HttpRequest) -> list[Tab]:
        return [*super().tabs(request), Tab(_("Frozen"), {"lifted_at__isnull": "true"}, Q(lifted_at=None))]

    @admin.display(description=_("target"))
    def target(self, row: Freeze) -> str:
        return describe_target(row.target_type, row.target_id)


@admin.register(beat.PeriodicTask)
class ScheduleAdmin(MasterAdmin):
    """Superusers can pause a job. What runs, and how often, is declared in code."""

    list_display = ("job", "seconds", "enabled", "last_run_at")
    list_select_related = ("interval",)
    fields = ("enabled",)
    sections = ((_("Details"), list_display),)
    other_details = False
    ordering = ("name",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    @admin.display(description=_("job"), ordering="name")
    def job(self, row: Any) -> Any:
        return job_label(row.name)

    @admin.display(description=_("every (seconds)"))
    def seconds(self, row: Any) -> Any:
        return row.interval.every if row.interval else display.EMPTY


@admin.register(BusinessDefaults)
class PlatformAdmin(MasterAdmin):
    list_display = ("updated_at",)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return redirect(display.admin_url(self, "record", BusinessDefaults.load().pk))
