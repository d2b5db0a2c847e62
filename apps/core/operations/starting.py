"""The pages that start an operation from a list, on either site."""

from collections.abc import Callable
from copy import copy
from itertools import islice
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.apps import apps
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import models
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils import translation
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from apps.core import display
from apps.core.admin.buttons import Button
from apps.core.admin.dialogs import RequestForm
from apps.core.commands import COMMANDS, Command
from apps.core.errors import BusinessError
from apps.core.operations import bulk_commands, commands
from apps.core.operations.exports import list_page, listed_rows
from apps.core.operations.models import Operation
from apps.core.operations.sheets import SHEETS, permitted_sheet
from apps.core.scopes.filter import scoped
from apps.core.spreadsheets import blank_sheet
from apps.core.spreadsheets.files import MAX_MEGABYTES, content
from apps.core.spreadsheets.forms import spreadsheet_field
from apps.core.types.fields import MoneyField
from apps.core.types.money import ZERO

# Rows that a bulk command does not apply to must not crowd out those that it does.
MOST_EXAMINED = 10 * bulk_commands.MAX_ROWS


def page_url(request: HttpRequest, view: str, argument: Any) -> str:
    return display.admin_url(display.registered_admin(request, Operation), view, argument)


def import_button(request: HttpRequest, model: type[models.Model], options: str = "") -> Button | None:
    label = model._meta.label_lower
    if label in SHEETS and SHEETS[label].permits(request.user):
        return Button(SHEETS[label].label, f"{page_url(request, 'upload', label)}?{options}".rstrip("?"))
    return None


def list_tools(request: HttpRequest, listed: Any) -> dict[str, Any]:
    """What this person can do with the whole list."""
    if not request.user.has_perm("core.view_operation"):
        return {}
    tools: dict[str, Any] = {"import_button": import_button(request, listed.model), "query": request.GET.urlencode()}
    if listed.result_count:
        own = [command for command in COMMANDS.values() if command.model is listed.model]
        own = [command for command in own if bulk_commands.offered_in_bulk(command, request.user)]
        tools["bulk_commands"] = [command for command in own if any(map(command.applies_to, listed.result_list))]
        if listed.model_admin.exported and commands.start_export.permits(request.user):
            tools |= {"export_url": page_url(request, "export", listed.opts.label_lower), "hidden": RequestForm.new()}
    return tools


@require_POST
def export(request: HttpRequest, label: str) -> HttpResponse:
    started = _start(request, commands.start_export, model=label, query=request.GET.urlencode())
    return started or redirect(_list_url(request, list_page(request.user, label)[0]))


def template(request: HttpRequest, label: str) -> HttpResponseBase:
    titles = permitted_sheet(request.user, label).titles(translation.get_language())
    return blank_sheet(f"{apps.get_model(label)._meta.verbose_name_plural}.xlsx", titles)


def upload(request: HttpRequest, label: str) -> HttpResponse:
    sheet = permitted_sheet(request.user, label)
    posted = (request.POST, request.FILES) if request.method == "POST" else ()
    form = sheet.form(*posted, actor=request.user, initial=request.GET.dict())
    options = urlencode({name: request.POST.get(name, "") for name in form.fields})
    limits = {"rows": f"{sheet.max_rows:,}", "size": MAX_MEGABYTES}
    form.fields["file"] = spreadsheet_field(_("At most %(rows)s rows and %(size)s MB.") % limits)
    if form.is_valid():
        try:
            data = content(form.cleaned_data["file"])
        except BusinessError as error:
            form.add_error("file", error.message)
        else:
            if started := _start(request, commands.start_import, model=label, content=data, options=options):
                return started
    fields = [column.field for column in sheet.columns().values()]
    extra = {
        "columns": list(zip(sheet.titles(translation.get_language()), fields, strict=True)),
        "template_url": page_url(request, "template", label),
        "submit_label": _("Preview"),
    }
    page = display.registered_admin(request, apps.get_model(label))
    back = display.admin_url(page, "changelist")
    return _form_page(request, "operations/import.html", page, sheet, form, {**extra, "back": back})


def bulk(request: HttpRequest, code: str) -> HttpResponse:
    command = bulk_commands.bulk_command(request.user, code)
    page = display.admin_for(request, command.model)
    if page is None:
        raise PermissionDenied
    form = command.form(request.POST if request.method == "POST" else None, actor=request.user)
    ticked = request.POST.getlist("row")
    if form.is_valid():
        pairs = [value.partition(":")[::2] for value in ticked]
        versions = {int(pk[:18]): int(seen[:9]) for pk, seen in pairs if pk.isdecimal() and seen.isdecimal()}
        remarks = {name: request.POST.get(name, "") for name in form.fields}
        if started := _start(request, commands.start_bulk_command, code=code, versions=versions, remarks=remarks):
            return started
    rows = _bulk_rows(request, page, command)
    table = page.table(request, rows, columns=getattr(page, "bulk_columns", ()))
    summed = _summed_field(page)
    choices, chosen = [], []
    for row, (cells, _buttons) in zip(rows, table.rows, strict=True):
        mark = f"{row.pk}:{getattr(row, 'version', 1)}"
        is_ticked = mark in ticked if form.is_bound else not getattr(page, "bulk_starts_unticked", False)
        amount = (summed and getattr(row, summed.name)) or ZERO
        choices.append((mark, is_ticked, cells, str(int(amount * 100))))
        if is_ticked:
            chosen.append(amount)
    extra = {
        "headers": table.headers,
        "rows": choices,
        "chosen_count": len(chosen),
        "total": summed and display.money(sum(chosen, ZERO)),
        "limit": bulk_commands.MAX_ROWS,
        "back": _list_url(request, page),
    }
    return _form_page(request, "operations/bulk.html", page, command, form, extra)


def _bulk_rows(request: HttpRequest, page: Any, command: Command[..., Any]) -> list[Any]:
    """The rows of the list whose own page would have the command's button."""
    listed = listed_rows(page, copy(request), request.GET.urlencode())
    if command.domain:
        listed = scoped(request.user, listed, command.domain)
    if command.states:
        column = "ledger_status" if hasattr(command.model, "ledger_status") else "status"
        listed = listed.filter(**{f"{column}__in": command.states})
    offered = (
        row
        for row in listed[:MOST_EXAMINED].iterator(bulk_commands.MAX_ROWS)
        if command.applies_to(row) and not (command.hidden_from and command.hidden_from(request.user, row))
    )
    return list(islice(offered, bulk_commands.MAX_ROWS))


def _summed_field(page: Any) -> MoneyField | None:
    name = getattr(page, "bulk_total", "amount")
    return next((field for field in page.opts.fields if field.name == name and isinstance(field, MoneyField)), None)


def _list_url(request: HttpRequest, page: Any) -> str:
    return f"{display.admin_url(page, 'changelist')}?{request.GET.urlencode()}"


def _start(request: HttpRequest, command: Command[..., Any], **inputs: Any) -> HttpResponse | None:
    """Goes on to the new operation. A refusal becomes a message instead."""
    try:
        return redirect(
            page_url(request, "record", command(RequestForm(request.POST).context_of(request), **inputs).pk)
        )
    except BusinessError as error:
        if error.status == 403:
            raise
        messages.error(request, error.message)
        return None


def _form_page(
    request: HttpRequest, name: str, page: Any, action: Any, form: forms.Form, extra: dict[str, Any]
) -> HttpResponse:
    """`action` has the page's `label` and `hint`."""
    shown = {"title": action.label, "command": action, "form": form, "hidden": RequestForm.new()}
    return TemplateResponse(request, name, {**page.page_context(request), **shown, **extra})


def urls(site: admin.AdminSite) -> list[URLPattern]:
    def route(pattern: str, view: Callable[..., HttpResponseBase]) -> URLPattern:
        def guarded(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
            try:
                return view(request, **kwargs)
            except BusinessError as error:
                raise PermissionDenied if error.status == 403 else Http404 from None

        return path(pattern, site.admin_view(guarded), name=f"core_operation_{view.__name__}")

    return [
        route("export/<str:label>/", export),
        route("import/<str:label>/", upload),
        route("import/<str:label>/template/", template),
        route("bulk/<slug:code>/", bulk),
    ]
