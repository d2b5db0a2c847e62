"""The list of a table: within the viewer's scope, quick when it is large, and with the queues that lead to it."""

import re
from collections.abc import Sequence
from datetime import tzinfo
from functools import cached_property
from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.contrib.admin.utils import lookup_spawns_duplicates
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q, QuerySet, Sum
from django.http import Http404, HttpRequest
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.admin import ModelAdmin

from apps.core import phones
from apps.core.admin import buttons
from apps.core.admin.neighbours import Table
from apps.core.commands import Command
from apps.core.large_tables import BoundedPaginator, search
from apps.core.lists.columns import Columns
from apps.core.lists.filters import column_filter, field_at
from apps.core.lists.listing import RecordList
from apps.core.lists.queues import Queue
from apps.core.lists.screen import ListScreen
from apps.core.lists.tabs import Tab
from apps.core.records import hidden_fields
from apps.core.scopes.declaration import Scope
from apps.core.scopes.filter import scoped
from apps.core.types.money import ZERO
from apps.core.types.text import tidy


class ListAdmin(Columns, ModelAdmin):
    # Of these, the first status makes the tabs, the first date the period, and the others drop-downs.
    list_filter: Any = ()
    queues: Sequence[Queue] = ()
    # The columns whose amounts are added up.
    totals: Sequence[str] = ()

    actions = None
    change_list_template = "core/list.html"
    list_fullwidth = True
    list_per_page = 50
    ordering: Any = ("-pk",)
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        rows = scoped(request.user, super().get_queryset(request))
        return rows.select_related(*self.joins) if self.joins else rows

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        # A filter on part of a masked value would give it away, one digit at a time.
        partial_name = self._names_a_person(lookup.rpartition("__")[0])
        if request and not phones.may_see(request.user) and (partial_name or re.search(r"(phone|snapshot)__", lookup)):
            return False
        return lookup.split("__")[0] not in hidden_fields(self.model) and super().lookup_allowed(lookup, value, request)

    def get_search_fields(self, request: HttpRequest) -> list[str]:
        """For the same reason, a search with digits must then give the whole username."""
        fields, term = super().get_search_fields(request), request.GET.get("q", "") + request.GET.get("term", "")
        exact = re.search(r"\d", tidy(term)) and not phones.may_see(request.user)
        return [f"={name.lstrip('=^')}" if exact and self._names_a_person(name) else name for name in fields]

    def _names_a_person(self, path: str) -> bool:
        own_name = path == "name" and self.opts.label == settings.AUTH_USER_MODEL
        return own_name or path.endswith(("username", "user__name", "admin__name", "service__name"))

    def offers(self, command: Command[..., Any]) -> bool:
        """Whether this page has the command's button."""
        return True

    @cached_property
    def _filtered_fields(self) -> dict[str, Any]:
        return {path: field_at(self.model, path) for path in self.list_filter if isinstance(path, str)}

    @cached_property
    def tabbed_by(self) -> str:
        return next((path for path in self._filtered_fields if path.endswith("status")), "")

    @cached_property
    def dated_by(self) -> str:
        dates = [path for path, field in self._filtered_fields.items() if isinstance(field, models.DateField)]
        return dates[0] if dates else "created_at" if hasattr(self.model, "created_at") else ""

    def shows_period(self) -> bool:
        """Whether the period has controls before an address asks for one."""
        return True

    def zones(self, request: HttpRequest) -> list[tuple[tzinfo, Q]]:
        """Each zone in which this list shows times, with the rows that it does so for."""
        return [(timezone.get_current_timezone(), Q())]

    def tabs(self, request: HttpRequest) -> list[Tab]:
        status = self.tabbed_by
        statuses = self._filtered_fields[status].flatchoices if status else ()
        return [
            Tab(_("All"), {}, Q()),
            *(Tab(label, {status: code}, Q(**{status: code})) for code, label in statuses),
            *(
                Tab(queue.label, queue.lookups, queue.condition(), self._adds_a_tab(request, queue))
                for queue in self.queues
            ),
        ]

    def _adds_a_tab(self, request: HttpRequest, queue: Queue) -> bool:
        names = {name.partition("__")[0] for name in queue.lookups}
        repeats_status = self.tabbed_by in names and (len(names) == 1 or not (queue.alarm or queue.overdue))
        return not repeats_status and request.user.has_perm(queue.perm)

    @cached_property
    def _drop_downs(self) -> list[Any]:
        others = [entry for entry in self.list_filter if entry not in (self.tabbed_by, self.dated_by)]
        entries = dict.fromkeys((*self.places(), *others))
        return [column_filter(self.model, entry) if isinstance(entry, str) else entry for entry in entries]

    def places(self) -> list[str]:
        """The paths to a row's merchant, farm, plot and warehouse, which its scope knows. Each gets a drop-down."""
        roots = getattr(self.model, "scope", Scope()).roots
        paths = [roots.get(name, "pk") for name in ("merchant", "farm", "plot", "warehouse")]
        # Goods in a warehouse are not from the farm on which it stands.
        paths = [path for path in paths if path != "pk" and not path.endswith("warehouse__farm")]
        return [path for path in paths if not lookup_spawns_duplicates(self.opts, path)]

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        return self._drop_downs

    def total_of(self, name: str) -> Any:
        return Sum(name, default=ZERO)

    def get_changelist(self, request: HttpRequest, **kwargs: Any) -> Any:
        return RecordList

    def get_paginator(self, request: HttpRequest, queryset: QuerySet, per_page: int, *args: Any, **kwargs: Any) -> Any:
        return BoundedPaginator(queryset, per_page, request.GET.get("p") or request.GET.get("page", ""))

    def get_search_results(self, request: HttpRequest, queryset: QuerySet, search_term: str) -> tuple[QuerySet, bool]:
        fields = self.get_search_fields(request)
        try:
            return search(queryset, fields, search_term) if fields and search_term else queryset, False
        except ValidationError as error:
            # A picker's request, or an export's, has no page to say it on.
            if "q" in request.GET:
                messages.error(request, error.messages[0], fail_silently=True)
            return queryset.none(), False

    def get_list_select_related(self, request: HttpRequest) -> list[str]:
        return self.joins

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        """Every column, chosen or not, so that the number by which an address sorts means the same to everyone."""
        return [self.column(request, name) for name in self.columns]

    def buttons_in_list(self, request: HttpRequest, row: Any) -> list[buttons.Button]:
        return []

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        page = {"buttons": buttons.offered(self, request), "title": capfirst(self.opts.verbose_name_plural)}
        try:
            response = super().changelist_view(request, {**page, **(extra_context or {})})
        except OverflowError:  # An id in the query string that SQLite cannot hold.
            raise Http404 from None
        if listed := getattr(response, "context_data", {}).get("cl"):
            response.context_data["screen"] = ListScreen(request, listed)
        return response

    def table_columns(self, rows: Sequence[Any], without: str) -> list[str]:
        """Another page has less room than the list."""
        return list(self.list_display)

    def table(self, request: HttpRequest, rows: Sequence[Any], without: str = "", columns: Sequence[str] = ()) -> Table:
        """`rows` with `columns`, or else this admin's, for showing on another page."""
        first, *others = columns or self.table_columns(rows, without)
        names = self.led_columns([first, *(name for name in others if name != without)])
        return Table(
            capfirst(self.opts.verbose_name_plural),
            [capfirst(self.column(request, name).short_description) for name in names],
            [
                (cells, buttons.offered(self, request, row, come_back=True))
                for row, cells in zip(rows, self.cells(request, rows, names), strict=True)
            ],
        )
