from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _

from apps.attachments.evidence.binding import evidence_of
from apps.core import clock, display
from apps.core.admin import Queue, RecordAdmin
from apps.core.lists.filters import column_filter
from apps.farm.production.commands.tasks import MANAGE
from apps.farm.production.forms.tasks import chosen_so_far
from apps.farm.production.models import Task, TaskAssignment, TaskSchedule
from apps.farm.production.week import MOST_SHOWN, Week, WeekForm

WHAT = ("task_type", "priority", "duty_code", "assignee_service", "farm", "zone", "production_batch", "animal_asset")


class WorkAdmin(RecordAdmin):
    other_details = False

    @admin.display(description=_("Instructions"))
    def instructions(self, work: Task | TaskSchedule) -> str:
        return work.instructions or display.EMPTY

    @admin.display(description=_("It needs a photo or video"))
    def photo_required(self, work: Task | TaskSchedule) -> str:
        return str(_("Yes") if work.photo_required else _("No"))


@admin.register(Task)
class TaskAdmin(WorkAdmin):
    list_display = ("title", "production_batch", "assignee_service", "priority", "due", "status")
    list_filter = ("status", "duty_code", column_filter(Task, "assignee_service", kind="service"), "due_on")
    search_fields = ("title", "=task_no", "production_batch__name", "assignee_service__name")
    sections = (
        (
            _("Details"),
            (
                "task_no",
                *WHAT,
                "instructions",
                "photo_required",
                "plan_start_on",
                "due",
                "schedule",
                "completed_at",
                "closing_note",
                "output_batch_id",
                "fulfillment_id",
            ),
        ),
    )
    change_list_template = "production/tasks.html"
    record_template = "attachments/evidence_record.html"
    queues = (
        Queue(_("Overdue field tasks"), MANAGE, {"status": "pending", "is_overdue": "1"}, overdue=True),
        Queue(_("Field tasks to assign"), MANAGE, {"status": "pending", "assignee_service__isnull": "True"}),
    )

    def get_urls(self) -> list[URLPattern]:
        week = path("week/", self.admin_site.admin_view(self.week_view), name="production_task_week")
        return [week, *super().get_urls()]

    def week_view(self, request: HttpRequest) -> HttpResponse:
        if not self.has_view_permission(request):
            raise PermissionDenied
        filters = WeekForm(request.GET, request.user)
        week = Week(request.user, filters, clock.now()) if filters.is_valid() else None
        page = {"title": _("Week view"), "filters": filters, "week": week, "limit": MOST_SHOWN}
        return TemplateResponse(request, "production/week.html", {**self.page_context(request), **page})

    def dialog_initial(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        return chosen_so_far(request)

    def record_context(self, request: HttpRequest, row: Task) -> dict[str, Any]:
        return {"evidence": evidence_of(row)}

    @admin.display(description=_("due on"), ordering="due_at")
    def due(self, task: Task) -> str:
        day = task.due_on.isoformat()
        late = task.is_overdue and task.status == Task.Status.PENDING
        return display.badge("overdue", f"{day} {_('overdue')}") if late else day


@admin.register(TaskSchedule)
class TaskScheduleAdmin(WorkAdmin):
    list_display = ("title", "production_batch", "assignee_service", "every_days", "last_on", "status")
    list_filter = ("status",)
    search_fields = ("title", "production_batch__name")
    sections = ((_("Details"), (*WHAT, "instructions", "photo_required", "every_days", "next_on", "last_on")),)


@admin.register(TaskAssignment)
class TaskAssignmentAdmin(RecordAdmin):
    list_display = ("to_service", "task", "from_service", "reason", "assigned_by", "started_at", "ended_at")
    search_fields = ("=task__task_no", "task__title", "to_service__name")
