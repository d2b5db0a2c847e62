"""Who did what: the audit log and the state transitions."""

from typing import Any

from django.apps import apps
from django.contrib import admin
from django.contrib.auth import get_user_model
from django.db import models
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.utils.text import Truncator, capfirst
from django.utils.translation import gettext_lazy as _

from apps.core import display, phones
from apps.core.admin.changes import changes, erased_values
from apps.core.admin.records import RecordAdmin
from apps.core.admin.timeline import OTHER_OPERATIONS, operation_label, with_key
from apps.core.commands import COMMANDS
from apps.core.lists.filters import ColumnFilter
from apps.core.models import AuditLog, StateTransition


def describe_target(label: str, pk: int | None) -> str:
    return f"{capfirst(apps.get_model(label)._meta.verbose_name)} #{pk}" if label else display.EMPTY


def _link(request: HttpRequest, model: type[models.Model], pk: int) -> str:
    """Named only for someone who could open it: the system domain does not show other domains' records."""
    page = display.admin_for(request, model)
    row = page and page.get_queryset(request).filter(pk=pk).first()
    return display.link_to(request, row) if row else describe_target(model._meta.label, pk)


class TargetFilter(ColumnFilter):
    """Its choices come from the registries, since reading them from a large journal is slow."""

    title = _("target type")
    parameter_name = "target_type"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        kinds = [model._meta for model in model_admin.admin_site._registry]
        return [(kind.label_lower, f"{kind.app_config.verbose_name} · {kind.verbose_name}") for kind in kinds]


class OperationFilter(ColumnFilter):
    title = _("operation")
    parameter_name = "action_code"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        def label(command: Any) -> Any:
            opts = getattr(command.model, "_meta", None)
            return f"{capfirst(opts.verbose_name)} · {command.label}" if opts else command.label

        return [*OTHER_OPERATIONS.items(), *((code, label(command)) for code, command in COMMANDS.items())]


class OperatorJournalAdmin(RecordAdmin):
    list_filter: Any = ("operator_type", "occurred_at")

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        names = get_user_model().objects.filter(pk=OuterRef("operator_id")).values("username")
        return super().get_queryset(request).annotate(operator_name=Subquery(names))

    @admin.display(description=_("operator"))
    def operator(self, row: Any) -> Any:
        return phones.mask_name(row.operator_name) if row.operator_name else _("System")


@admin.register(AuditLog)
class AuditLogAdmin(OperatorJournalAdmin):
    list_display = ("occurred_at", "operator", "operation", "target", "changed", "reason", "ip")
    list_filter = (TargetFilter, OperationFilter, "operator_type", "occurred_at")
    search_fields = ("=action_code", "=request_id", "=trace_id", "=operator_name", "=ip")
    search_help_text = _("Username, IP address, request key or trace id")
    sections = (
        (_("Details"), ("occurred_at", "operator", "operator_type", "operation", "reason")),
        (_("Where the request came from"), ("ip", "user_agent", "request_id", "trace_id")),
    )
    other_details = False
    record_template = "core/audit_entry.html"

    def record_context(self, request: HttpRequest, row: AuditLog) -> dict[str, Any]:
        if not (row.target_type and row.target_id):
            return {}

        def pointer(column: Any, pk: int) -> str:
            to = column.related_model or (column.to and apps.get_model(column.to))
            return _link(request, to, pk) if to else f"#{pk}"

        model = apps.get_model(row.target_type)
        return {
            **({"snapshots": []} if erased_values(row, model, row.after_snapshot) else {}),
            "target": _link(request, model, row.target_id),
            "changes": changes(row, model, row.after_snapshot, phones.may_see(request.user), pointer),
        }

    @admin.display(description=_("operator"))
    def operator(self, row: Any) -> Any:
        return with_key(super().operator(row), row.api_key)

    @admin.display(description=_("operation"))
    def operation(self, row: AuditLog) -> Any:
        return operation_label(row.action_code)

    @admin.display(description=_("target"))
    def target(self, row: AuditLog) -> str:
        return describe_target(row.target_type, row.target_id)

    @admin.display(description=_("what changed"))
    def changed(self, row: AuditLog) -> str:
        told = changes(row, apps.get_model(row.target_type), row.before_snapshot, False) if row.target_type else []
        return Truncator(" · ".join(str(change.label) for change in told)).chars(40) or display.EMPTY


@admin.register(StateTransition)
class StateTransitionAdmin(OperatorJournalAdmin):
    list_display = ("occurred_at", "operator", "operation", "target", "move")
    search_fields = ("=operation_code", "=aggregate_type", "=operator_name")

    @admin.display(description=_("operation"))
    def operation(self, row: StateTransition) -> Any:
        return operation_label(row.operation_code)

    @admin.display(description=_("target"))
    def target(self, row: StateTransition) -> str:
        return describe_target(row.aggregate_type, row.aggregate_id)

    @admin.display(description=_("status"))
    def move(self, row: StateTransition) -> str:
        labels = display.status_labels(apps.get_model(row.aggregate_type))
        return " → ".join(str(labels.get(code, code)) for code in (row.from_status, row.to_status))
