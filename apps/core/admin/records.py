"""The admin of a stateful or journal table: read-only pages, changed only through command buttons."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any
from urllib.parse import urlencode

from django.apps import apps
from django.core.exceptions import PermissionDenied
from django.db import models
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from apps.core import display, phones
from apps.core.admin import buttons, dialogs
from apps.core.admin.lists import ListAdmin
from apps.core.admin.neighbours import Table, neighbour_tables
from apps.core.admin.timeline import Entry, operation_label, timeline
from apps.core.approvals.models import Approval
from apps.core.freezes import Freeze
from apps.core.history.models import AuditLog
from apps.core.lists import saved_views
from apps.core.records import Journal, hidden_fields
from apps.core.types.fields import RefField
from apps.core.types.ids import is_id


class RecordAdmin(ListAdmin):
    # (title, field or method names). Columns that no section names follow under "Other details".
    sections: Sequence[tuple[StrOrPromise, Sequence[str]]] = ()
    other_details = True
    # Extends "core/record.html" to add panels.
    record_template = "core/record.html"

    @cached_property
    def columns(self) -> list[str]:
        """With every value of the record's page that costs no further query."""
        named = {name for _title, names in self.sections for name in names}
        left_out = ("id", "version", *hidden_fields(self.model))
        plain = [
            field.name
            for field in self.opts.concrete_fields
            if (self.other_details or field.name in named)
            and not (field.is_relation or isinstance(field, RefField | models.JSONField) or hasattr(self, field.name))
            and field.name not in left_out
        ]
        return list(dict.fromkeys((*super().columns, *plain)))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_urls(self) -> list[URLPattern]:
        def route(pattern: str, view: Callable[..., HttpResponse], name: str) -> URLPattern:
            return path(
                pattern, self.admin_site.admin_view(view), name=f"{self.opts.app_label}_{self.opts.model_name}_{name}"
            )

        def run(request: HttpRequest, **kwargs: Any) -> HttpResponse:
            return dialogs.command_view(self, request, **kwargs)

        return [
            route("views/", partial(saved_views.keep, self), "views"),
            route("<int:pk>/", self.record_view, "record"),
            route("<int:pk>/do/<slug:code>/", run, "command"),
            route("do/<slug:code>/", run, "create"),
            *super().get_urls(),
        ]

    def dialog_initial(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        """Values that this page's dialogs start from."""
        return {}

    def viewable_row(self, request: HttpRequest, pk: int) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return get_object_or_404(self.get_queryset(request), pk=pk)

    def record_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        return self.record_page(request, self.viewable_row(request, pk))

    def change_view(self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None) -> Any:
        if not is_id(object_id):
            raise Http404
        row = self.viewable_row(request, int(object_id))
        if self.has_change_permission(request, row):
            return super().change_view(request, object_id, form_url, extra_context)
        if request.method == "POST":
            raise PermissionDenied
        return self.record_page(request, row)

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        return redirect("../")

    def page_context(self, request: HttpRequest, row: Any = None) -> dict[str, Any]:
        request.current_app = self.admin_site.name
        return {**self.admin_site.each_context(request), "opts": self.opts, "original": row, "is_fullwidth": "1"}

    def record_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        """What `record_template` needs besides the usual."""
        return {}

    def record_buttons(self, request: HttpRequest, row: Any) -> list[buttons.Button]:
        return buttons.offered(self, request, row)

    def get_sections(self, row: Any) -> Sequence[tuple[StrOrPromise, Sequence[str]]]:
        return self.sections

    def snapshot_fields(self) -> list[str]:
        stored = [field.name for field in self.opts.concrete_fields if isinstance(field, models.JSONField)]
        return [name for name in stored if name not in hidden_fields(self.model)]

    def neighbours(self, request: HttpRequest, row: Any) -> list[Table]:
        return neighbour_tables(request, row)

    def history(self, request: HttpRequest, row: Any) -> list[Entry]:
        return timeline(row, whole_phones=phones.may_see(request.user))

    def record_page(self, request: HttpRequest, row: Any, dialog: dict[str, Any] | None = None) -> HttpResponse:
        hidden = ("id", *hidden_fields(self.model))
        plain = [field for field in self.opts.concrete_fields if not isinstance(field, models.JSONField)]
        fields = {field.name: field for field in plain if field.name not in hidden}
        status = fields.pop("status", None) or fields.pop("ledger_status", None)
        named = {name for _title, names in self.sections for name in names}
        rest = sorted(
            (name for name in fields if name not in named), key=("created_at", "updated_at", "version").__contains__
        )
        sections = [
            *self.get_sections(row),
            (_("Other details") if self.sections else _("Details"), rest if self.other_details else []),
        ]
        fact = partial(self.fact, request, row)
        context = {
            **self.page_context(request, row),
            "title": str(row),
            "status": status and display.show(request, row, status),
            "freezes": self._freezes(request, row),
            "approvals": self._approvals(request, row),
            "buttons": buttons.arranged(self.record_buttons(request, row)),
            "edit_url": self.has_change_permission(request, row) and display.admin_url(self, "change", row.pk),
            "sections": [(title, list(map(fact, names))) for title, names in sections if names],
            "snapshots": [fact(name) for name in self.snapshot_fields() if getattr(row, name)],
            "tables": self.neighbours(request, row),
            "timeline": None if isinstance(row, Journal) else self.history(request, row),
            "audit_url": self._audit_url(request, row),
            **self.record_context(request, row),
            **(dialog or {}),
        }
        return TemplateResponse(request, self.record_template, context)

    def _audit_url(self, request: HttpRequest, row: Any) -> str:
        page = display.admin_for(request, AuditLog)
        query = urlencode({"target_type": self.opts.label_lower, "target_id": row.pk})
        return f"{display.admin_url(page, 'changelist')}?{query}" if page else ""

    def _approvals(self, request: HttpRequest, row: Any) -> list[tuple[Any, str]]:
        if getattr(request.user, "merchant_id", None):
            return []
        waiting = Approval.waiting_on(row).order_by("pk")
        return [(operation_label(each.operation_code), display.link_to(request, each)) for each in waiting]

    def _freezes(self, request: HttpRequest, row: Any) -> list[Freeze]:
        """Their reasons are for the platform's eyes."""
        live = Freeze.objects.filter(target_type=self.opts.label_lower, target_id=row.pk, lifted_at=None)
        return [] if getattr(request.user, "merchant_id", None) else list(live.order_by("pk"))

    def fact(self, request: HttpRequest, row: Any, name: str) -> tuple[Any, Any]:
        if method := getattr(self, name, None):
            return capfirst(method.short_description), display.computed(request, method)(row)
        field = self.opts.get_field(name)
        if isinstance(field, RefField) and field.to and getattr(row, name):
            pointed_to = apps.get_model(field.to)._base_manager.filter(pk=getattr(row, name)).first()
            return capfirst(field.verbose_name), display.link_to(request, pointed_to)
        return capfirst(field.verbose_name), display.show(request, row, field)
