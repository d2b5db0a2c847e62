"""Following an operation, and the pages that start one from a list."""

import uuid
from collections.abc import Callable
from typing import Any

from django import forms
from django.apps import apps
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotAllowed
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils import translation
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from apps.core import display, errors
from apps.core.admin.dialogs import RequestForm
from apps.core.admin.records import Queue, RecordAdmin
from apps.core.commands import Command, Context
from apps.core.errors import BusinessError
from apps.core.operations import bulk_commands, commands, files, imports
from apps.core.operations.exports import list_page, listed_rows
from apps.core.operations.models import Operation
from apps.core.spreadsheets import blank_sheet
from apps.core.spreadsheets.files import content
from apps.core.spreadsheets.forms import spreadsheet_field


class ImportForm(forms.Form):
    file = spreadsheet_field(_("CSV or xlsx, with at most 10,000 rows and 20 MB."))


@admin.register(Operation)
class OperationAdmin(RecordAdmin):
    list_display = ("operation_no", "operation_type", "subject", "progress", "result_summary", "status", "created_at")
    list_filter = ("operation_type", "status", "created_at")
    search_fields = ("=operation_no",)
    record_template = "operations/operation.html"
    other_details = False
    sections = (
        (
            _("Details"),
            ("operation_type", "subject", "requested_by_id", "started_at", "finished_at", "files_expire_at"),
        ),
    )
    queues = (
        Queue(
            _("Checks of the books that failed"),
            "core.verify_books",
            {"operation_type": "verify", "status": "failed", "files_expire_at__isnull": "False"},
            alarm=True,
        ),
    )

    @admin.display(description=_("target"))
    def subject(self, row: Operation) -> Any:
        return capfirst(apps.get_model(row.target_type)._meta.verbose_name_plural) if row.target_type else display.EMPTY

    @admin.display(description=_("progress"))
    def progress(self, row: Operation) -> str:
        return f"{row.progress_done:,} / {row.progress_total:,}"

    def record_context(self, request: HttpRequest, row: Operation) -> dict[str, Any]:
        own = row.requested_by_id in (None, request.user.pk)
        page = row.target_type and display.admin_for(request, apps.get_model(row.target_type))
        return {
            "timeline": None,
            "list_url": page and display.admin_url(page, "changelist"),
            "has_file": bool(files.result_link(row, request.user)),
            "findings": row.findings if own else [],
            "problems": row.error_message if own else "",
        }

    def get_urls(self) -> list[URLPattern]:
        def route(pattern: str, view: Callable[..., HttpResponseBase]) -> URLPattern:
            def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
                try:
                    return view(request, **kwargs)
                except BusinessError as error:
                    raise PermissionDenied if error.status == 403 else Http404 from None

            return path(pattern, self.admin_site.admin_view(guarded), name=f"core_operation_{view.__name__}")

        return [
            route("<int:pk>/file/", self.file),
            route("export/<str:label>/", self.export),
            route("import/<str:label>/", self.upload),
            route("import/<str:label>/template/", self.template),
            route("bulk/<slug:code>/", self.bulk),
            *super().get_urls(),
        ]

    def file(self, request: HttpRequest, pk: int) -> HttpResponse:
        if link := files.result_link(self.viewable_row(request, pk), request.user):
            return redirect(link)
        raise Http404

    def export(self, request: HttpRequest, label: str) -> HttpResponse:
        if request.method != "POST":
            return HttpResponseNotAllowed(["POST"])
        page, _request = list_page(request.user, label)
        started = self._start(request, commands.start_export, model=label, query=request.GET.urlencode())
        return started or redirect(f"{display.admin_url(page, 'changelist')}?{request.GET.urlencode()}")

    def template(self, request: HttpRequest, label: str) -> HttpResponseBase:
        titles = imports.permitted_sheet(request.user, label).titles(translation.get_language())
        return blank_sheet(f"{apps.get_model(label)._meta.verbose_name_plural}.xlsx", titles)

    def upload(self, request: HttpRequest, label: str) -> HttpResponse:
        sheet = imports.permitted_sheet(request.user, label)
        form = ImportForm(*((request.POST, request.FILES) if request.method == "POST" else ()))
        if form.is_valid():
            try:
                data = content(form.cleaned_data["file"])
            except BusinessError as error:
                form.add_error("file", error.message)
            else:
                if started := self._start(request, commands.start_import, model=label, content=data):
                    return started
        fields = [column.field for column in sheet.columns().values()]
        columns = list(zip(sheet.titles(translation.get_language()), fields, strict=True))
        extra = {"sheet": sheet, "columns": columns, "label": label, "title": _("Import")}
        return self._form_page(request, "operations/import.html", label, commands.start_import, form, extra)

    def bulk(self, request: HttpRequest, code: str) -> HttpResponse:
        command = bulk_commands.bulk_command(request.user, code)
        label = command.model._meta.label_lower
        page, list_request = list_page(request.user, label)
        form = command.form(request.POST if request.method == "POST" else None, actor=request.user)
        ticked = request.POST.getlist("row")
        if form.is_valid():
            pairs = [value.partition(":")[::2] for value in ticked]
            versions = {int(pk[:18]): int(seen[:9]) for pk, seen in pairs if pk.isdecimal() and seen.isdecimal()}
            remarks = {name: request.POST.get(name, "") for name in form.fields}
            if started := self._start(
                request, commands.start_bulk_command, code=code, versions=versions, remarks=remarks
            ):
                return started
        listed = listed_rows(page, list_request, request.GET.urlencode())
        if command.states:
            column = "ledger_status" if hasattr(command.model, "ledger_status") else "status"
            listed = listed.filter(**{f"{column}__in": command.states})
        rows = [row for row in listed[: bulk_commands.MAX_ROWS] if command.applies_to(row)]
        table = page.table(request, rows)
        marks = [f"{row.pk}:{getattr(row, 'version', 1)}" for row in rows]
        extra = {
            "headers": table.headers,
            "rows": [
                (mark, not form.is_bound or mark in ticked, row[0]) for mark, row in zip(marks, table.rows, strict=True)
            ],
            "limit": bulk_commands.MAX_ROWS,
            "title": command.label,
        }
        return self._form_page(request, "operations/bulk.html", label, command, form, extra)

    def _start(self, request: HttpRequest, command: Command[..., Any], **inputs: Any) -> HttpResponse | None:
        """Goes on to the new operation. A refusal becomes a message instead."""
        hidden = RequestForm(request.POST)
        try:
            if not hidden.is_valid():
                raise errors.version_conflict()
            ctx = Context.from_request(request, "admin", request_id=hidden.cleaned_data["request_key"])
            return redirect(display.admin_url(self, "record", command(ctx, **inputs).pk))
        except BusinessError as error:
            if error.status == 403:
                raise
            messages.error(request, error.message)
            return None

    def _form_page(
        self, request: HttpRequest, template: str, label: str, command: Any, form: forms.Form, extra: dict[str, Any]
    ) -> HttpResponse:
        page = display.registered_admin(request, apps.get_model(label))
        context = {
            **page.page_context(request),
            "command": command,
            "form": form,
            "hidden": RequestForm(initial={"request_key": uuid.uuid4().hex}),
            "back": f"{display.admin_url(page, 'changelist')}?{request.GET.urlencode()}",
        }
        return TemplateResponse(request, template, {**context, **extra})
