"""The admin of a stateful or journal table: read-only pages, changed only through command buttons."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import urlencode

from django.apps import apps
from django.contrib import admin
from django.contrib.admin.utils import lookup_spawns_duplicates, prepare_lookup_value
from django.core.exceptions import PermissionDenied
from django.db import models
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise
from unfold.admin import ModelAdmin
from unfold.views import ChangeList

from apps.core import display, phones
from apps.core.admin import dialogs
from apps.core.admin.neighbours import Table, neighbour_tables
from apps.core.admin.timeline import Entry, timeline
from apps.core.commands import Command
from apps.core.freezes import Freeze
from apps.core.history.models import AuditLog
from apps.core.large_tables import MOST_COUNTED, BoundedPaginator, count_up_to, search
from apps.core.records import Journal
from apps.core.scopes.filter import scoped
from apps.core.types.fields import RefField


@dataclass(frozen=True)
class Queue:
    """Work that waits for people with `perm`, shown on the home page. `lookups` filter the list."""

    label: StrOrPromise
    perm: str
    lookups: dict[str, str]
    # Failures: shown only while there are any.
    alarm: bool = False


class RecordList(ChangeList):
    def url_for_result(self, result: models.Model) -> str:
        return display.admin_url(self.model_admin, "record", result.pk)

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        # The page's ids first: with joins, MariaDB may sort the whole table to find them.
        listed: Any = self
        listed.result_list = self.queryset.filter(pk__in=list(listed.result_list.values_list("pk", flat=True)))
        if listed.paginator.has_more:  # Keeps a count that was cut short out of the heading.
            listed.full_result_count = listed.result_count


class RecordAdmin(ModelAdmin):
    # (title, field or method names). Columns that no section names follow under "Other details".
    sections: Sequence[tuple[StrOrPromise, Sequence[str]]] = ()
    other_details = True
    queues: Sequence[Queue] = ()
    # Extends "core/record.html" to add panels.
    record_template = "core/record.html"

    actions = None
    change_list_template = "core/list.html"
    list_fullwidth = True
    list_per_page = 50
    list_select_related: Any = ()
    ordering: Any = ("-pk",)
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        rows = scoped(request.user, super().get_queryset(request))
        return rows.select_related(*joins) if (joins := self._joins()) else rows

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # A filter on part of a masked value would give it away, one digit at a time.
        partial_name = self._names_a_person(lookup.rpartition("__")[0])
        if request and not phones.may_see(request.user) and (partial_name or re.search(r"(phone|snapshot)__", lookup)):
            return False
        return lookup.split("__")[0] not in self._secret_fields() and super().lookup_allowed(lookup, value, request)

    def get_search_fields(self, request: HttpRequest) -> list[str]:
        """For the same reason, a search with digits must then give the whole username."""
        fields, term = super().get_search_fields(request), request.GET.get("q", "") + request.GET.get("term", "")
        exact = re.search(r"\d", term) and not phones.may_see(request.user)
        return [f"={name.lstrip('=^')}" if exact and self._names_a_person(name) else name for name in fields]

    def _names_a_person(self, path: str) -> bool:
        own_name = path == "name" and self.opts.label_lower == "accounts.user"
        return own_name or path.endswith(("username", "user__name", "admin__name", "service__name"))

    def get_urls(self) -> list[URLPattern]:
        def route(pattern: str, view: Callable[..., HttpResponse], name: str) -> URLPattern:
            return path(
                pattern, self.admin_site.admin_view(view), name=f"{self.opts.app_label}_{self.opts.model_name}_{name}"
            )

        def run(request: HttpRequest, **kwargs: Any) -> HttpResponse:
            return dialogs.command_view(self, request, **kwargs)

        return [
            route("<int:pk>/", self.record_view, "record"),
            route("<int:pk>/do/<slug:code>/", run, "command"),
            route("do/<slug:code>/", run, "create"),
            *super().get_urls(),
        ]

    # Commands

    def offers(self, command: Command[..., Any]) -> bool:
        return True

    def dialog_initial(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        """Values that this page's dialogs start from."""
        return {}

    # Lists

    def waiting(self, request: HttpRequest) -> list[dict[str, Any]]:
        """This person's queues, counted."""
        tiles = []
        for queue in self.queues:
            if request.user.has_perm(queue.perm) and self.has_view_permission(request):
                lookups = {name: prepare_lookup_value(name, value, ",") for name, value in queue.lookups.items()}
                count = count_up_to(self.get_queryset(request).filter(**lookups), MOST_COUNTED)
                if count or not queue.alarm:
                    url = f"{display.admin_url(self, 'changelist')}?{urlencode(queue.lookups)}"
                    shown = f"{MOST_COUNTED}+" if count > MOST_COUNTED else count
                    tiles.append(
                        {"label": queue.label, "count": count, "shown": shown, "url": url, "alarm": queue.alarm}
                    )
        return tiles

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> Any:
        return RecordList

    def get_paginator(self, request: HttpRequest, queryset: QuerySet, per_page: int, *args: Any, **kwargs: Any) -> Any:
        return BoundedPaginator(queryset, per_page, request.GET.get("p") or request.GET.get("page", ""))

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        fields = self.get_search_fields(request)
        if not (fields and search_term):
            return queryset, False
        repeats = any(lookup_spawns_duplicates(self.opts, field.lstrip("=^")) for field in fields)
        return search(queryset, fields, search_term), repeats

    def get_list_select_related(self, request: HttpRequest) -> list[str]:
        return self._joins()

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        return [self._column(request, name) for name in self.list_display]

    def get_list_display_links(self, request: HttpRequest, list_display: Any) -> list[Any]:
        return list(list_display[:1])

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        page = {"buttons": dialogs.buttons(self, request), "title": capfirst(self.opts.verbose_name_plural)}
        try:
            return super().changelist_view(request, {**page, **(extra_context or {})})
        except OverflowError:  # An id in the query string that SQLite cannot hold.
            raise Http404 from None

    def table(self, request: HttpRequest, rows: Sequence[Any], without: str = "") -> Table:
        """`rows` with this admin's columns, for showing on another page."""
        first, *others = (self._column(request, name) for name in self.list_display)
        others = [column for column in others if column.__name__ != without]
        return Table(
            capfirst(self.opts.verbose_name_plural),
            [capfirst(column.short_description) for column in (first, *others)],
            [
                (
                    [display.link(request, self.model, row.pk, first(row)), *(column(row) for column in others)],
                    dialogs.buttons(self, request, row, come_back=True),
                )
                for row in rows
            ],
        )

    def _joins(self) -> list[str]:
        fields = [field.name for field in self.opts.concrete_fields if field.is_relation]
        return [*(name for name in self.list_display if name in fields), *self.list_select_related]

    def _column(self, request: HttpRequest, name: str) -> Any:
        """A method of this admin as it is; a model field in the shared style."""
        if hasattr(self, name):
            return display.computed(request, getattr(self, name))
        field = self.opts.get_field(name)

        @admin.display(description=field.verbose_name, ordering=name)
        def column(row: models.Model) -> str:
            if name == self.list_display[0] and field.is_relation:
                return str(getattr(row, name))  # The first cell already links to the row itself.
            return display.show(request, row, field)

        column.__name__ = name
        return column

    # One record

    def viewable_row(self, request: HttpRequest, pk: int) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        return get_object_or_404(self.get_queryset(request), pk=pk)

    def record_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        return self.record_page(request, self.viewable_row(request, pk))

    def change_view(self, request: HttpRequest, object_id: str, form_url: str = "", extra_context: Any = None) -> Any:
        if not (object_id.isascii() and object_id.isdigit()):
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

    def get_sections(self, row: Any) -> Sequence[tuple[StrOrPromise, Sequence[str]]]:
        return self.sections

    def snapshot_fields(self) -> list[str]:
        stored = [field.name for field in self.opts.concrete_fields if isinstance(field, models.JSONField)]
        return [name for name in stored if name not in self._secret_fields()]

    def neighbours(self, request: HttpRequest, row: Any) -> list[Table]:
        return neighbour_tables(request, row)

    def history(self, request: HttpRequest, row: Any) -> list[Entry]:
        return timeline(row, whole_phones=phones.may_see(request.user))

    def record_page(self, request: HttpRequest, row: Any, dialog: dict[str, Any] | None = None) -> HttpResponse:
        hidden = ("id", *self._secret_fields())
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
        fact = partial(self._fact, request, row)
        context = {
            **self.page_context(request, row),
            "title": str(row),
            "status": status and display.show(request, row, status),
            "freezes": self._freezes(request, row),
            "buttons": dialogs.buttons(self, request, row),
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

    def _freezes(self, request: HttpRequest, row: Any) -> list[Freeze]:
        """Their reasons are for the platform's eyes."""
        live = Freeze.objects.filter(target_type=self.opts.label_lower, target_id=row.pk, lifted_at=None)
        return [] if getattr(request.user, "merchant_id", None) else list(live.order_by("pk"))

    def _fact(self, request: HttpRequest, row: Any, name: str) -> tuple[Any, Any]:
        if method := getattr(self, name, None):
            return capfirst(method.short_description), display.computed(request, method)(row)
        field = self.opts.get_field(name)
        if isinstance(field, RefField) and field.to and getattr(row, name):
            pointed_to = apps.get_model(field.to)._base_manager.filter(pk=getattr(row, name)).first()
            return capfirst(field.verbose_name), display.link_to(request, pointed_to)
        return capfirst(field.verbose_name), display.show(request, row, field)

    def _secret_fields(self) -> tuple[str, ...]:
        return getattr(self.model, "secret_fields", ())
