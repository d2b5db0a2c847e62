"""The list of a table: within the viewer's scope, quick when it is large, and with the queues that lead to it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib import admin
from django.contrib.admin.utils import lookup_spawns_duplicates, prepare_lookup_value
from django.db import models
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.utils.text import capfirst
from django_stubs_ext import StrOrPromise
from unfold.admin import ModelAdmin
from unfold.views import ChangeList

from apps.core import display, phones
from apps.core.admin import dialogs
from apps.core.admin.neighbours import Table
from apps.core.commands import Command
from apps.core.large_tables import MOST_COUNTED, BoundedPaginator, count_up_to, search
from apps.core.records import hidden_fields
from apps.core.scopes.filter import scoped


@dataclass(frozen=True)
class Queue:
    """Work that waits for people with `perm`, shown on the home page. `lookups` filter the list."""

    label: StrOrPromise
    perm: str
    lookups: dict[str, str]
    # Failures: shown only while there are any.
    alarm: bool = False
    # Someone else prepared these. The list of requests for a second person leads here too.
    second_person: bool = False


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


class ListAdmin(ModelAdmin):
    queues: Sequence[Queue] = ()

    actions = None
    change_list_template = "core/list.html"
    list_fullwidth = True
    list_per_page = 50
    list_select_related: Any = ()
    ordering: Any = ("-pk",)
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        rows = scoped(request.user, super().get_queryset(request))
        return rows.select_related(*joins) if (joins := self._joins()) else rows

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # A filter on part of a masked value would give it away, one digit at a time.
        partial_name = self._names_a_person(lookup.rpartition("__")[0])
        if request and not phones.may_see(request.user) and (partial_name or re.search(r"(phone|snapshot)__", lookup)):
            return False
        return lookup.split("__")[0] not in hidden_fields(self.model) and super().lookup_allowed(lookup, value, request)

    def get_search_fields(self, request: HttpRequest) -> list[str]:
        """For the same reason, a search with digits must then give the whole username."""
        fields, term = super().get_search_fields(request), request.GET.get("q", "") + request.GET.get("term", "")
        exact = re.search(r"\d", term) and not phones.may_see(request.user)
        return [f"={name.lstrip('=^')}" if exact and self._names_a_person(name) else name for name in fields]

    def _names_a_person(self, path: str) -> bool:
        own_name = path == "name" and self.opts.label == settings.AUTH_USER_MODEL
        return own_name or path.endswith(("username", "user__name", "admin__name", "service__name"))

    def offers(self, command: Command[..., Any]) -> bool:
        """Whether this page has the command's button."""
        return True

    def waiting(self, request: HttpRequest, *, second_person: bool = False) -> list[dict[str, Any]]:
        """This person's queues, counted."""
        tiles = []
        for queue in self.queues:
            if second_person and not queue.second_person:
                continue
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

    @property
    def exported(self) -> Sequence[Any]:
        """The columns of the list's xlsx file."""
        return self.list_display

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
        return [self.column(request, name) for name in self.list_display]

    def get_list_display_links(self, request: HttpRequest, list_display: Any) -> list[Any]:
        return list(list_display[:1])

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        page = {"buttons": dialogs.buttons(self, request), "title": capfirst(self.opts.verbose_name_plural)}
        try:
            return super().changelist_view(request, {**page, **(extra_context or {})})
        except OverflowError:  # An id in the query string that SQLite cannot hold.
            raise Http404 from None

    def table_columns(self, rows: Sequence[Any], without: str) -> list[str]:
        """Another page has less room than the list."""
        return list(self.list_display)

    def table(self, request: HttpRequest, rows: Sequence[Any], without: str = "", columns: Sequence[str] = ()) -> Table:
        """`rows` with `columns`, or else this admin's, for showing on another page."""
        first, *others = (self.column(request, name) for name in columns or self.table_columns(rows, without))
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

    def column(self, request: HttpRequest, name: str) -> Any:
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
