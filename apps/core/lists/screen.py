"""What a list's page shows, worked out for "core/list.html"."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from django.contrib.admin.views.main import ORDER_VAR, PAGE_VAR, SEARCH_VAR
from django.db.models import Count
from django.http import HttpRequest, QueryDict
from django.utils.http import urlencode
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from apps.core import display
from apps.core.large_tables import count_each, shown_count
from apps.core.lists.filters import field_at
from apps.core.lists.listing import ADD_UP, PERIOD
from apps.core.lists.periods import RECENT
from apps.core.lists.saved_views import COLUMNS, NAME_LENGTH, views_of
from apps.core.scopes.grants import ALL, granted_roots
from apps.core.types.fields import MoneyField


class Link(NamedTuple):
    label: Any
    url: str
    is_open: bool
    rows: str = ""


class Header(NamedTuple):
    label: Any
    # Sorts by the column. Empty if it cannot.
    url: str
    sorted: str
    is_figure: bool


@dataclass
class ListScreen:
    request: HttpRequest
    # A `RecordList`.
    listed: Any

    name_length = NAME_LENGTH

    @property
    def page(self) -> Any:
        return self.listed.model_admin

    def _url(self, changes: dict[str, Any], without: Any = ()) -> str:
        return str(self.listed.get_query_string(dict.fromkeys((ADD_UP, *without)) | changes))

    @property
    def query(self) -> str:
        return self._url({})

    @cached_property
    def tabs(self) -> list[Link]:
        """Those that have rows."""
        opened = self.listed.tab
        tabs = [tab for tab in self.listed.tabs if tab.is_offered or tab is opened]
        if len(tabs) == 1:
            return []
        counts = count_each([self.listed.of_every_tab.filter(tab.condition) for tab in tabs])
        return [
            Link(tab.label, self._url(tab.parameters, opened.parameters), tab is opened, shown_count(count))
            for tab, count in zip(tabs, counts, strict=True)
            if count or tab is opened or not tab.parameters
        ]

    @property
    def mixes_statuses(self) -> bool:
        return bool(self.page.tabbed_by and not self.listed.tab.parameters and len(self.tabs) > 2)

    @property
    def is_out_of_scope(self) -> bool:
        """No scope of this member of staff could show a row here."""
        user: Any = self.request.user
        scope = getattr(self.page.model, "scope", None)
        if user.is_superuser or user.merchant_id or not (scope and scope.domains) or scope.author or scope.also:
            return False
        return not granted_roots(user, scope.domains).keys() & {ALL, *scope.roots}

    @property
    def date_label(self) -> Any:
        is_shown = self.page.shows_period() or self.listed.filter_params.keys() & set(PERIOD)
        return (
            capfirst(field_at(self.page.model, self.page.dated_by).verbose_name)
            if self.page.dated_by and is_shown
            else ""
        )

    @property
    def periods(self) -> list[tuple[str, Any, bool]]:
        return [(name, label, name == self.listed.recent) for name, label in RECENT.items()]

    @cached_property
    def kept(self) -> list[tuple[str, str]]:
        """The parameters that have no control in the filter form."""
        controls = {SEARCH_VAR, ADD_UP, *PERIOD, *(spec.parameter_name for spec in self.listed.filter_specs)}
        parameters = self.listed.filter_params.items()
        kept = [
            (name, values) for name, values in parameters if name not in controls or name in self.listed.tab.parameters
        ]
        return [(name, value) for name, values in kept for value in values]

    @property
    def is_narrowed_by_link(self) -> bool:
        return any(name not in (*self.listed.tab.parameters, COLUMNS, ORDER_VAR) for name, _value in self.kept)

    @property
    def is_filtered(self) -> bool:
        return bool(self.listed.filter_params.keys() - {*self.listed.tab.parameters, COLUMNS, ORDER_VAR, ADD_UP})

    @property
    def search_hint(self) -> str:
        return str(self.page.search_help_text or _("Name or whole number"))

    @cached_property
    def _saved(self) -> dict[str, str]:
        return dict(views_of(self.request.user, self.page).values_list("name", "query"))

    @property
    def views(self) -> list[Link]:
        here = dict(self.request.GET.lists())
        return [
            Link(name, f"?{query}", dict(QueryDict(query).lists()) == here)
            for name, query in self._saved.items()
            if name
        ]

    @cached_property
    def chosen(self) -> list[str]:
        """The leading column, which opens the record, cannot be left out."""
        lead, *usual = self.page.led_columns(self.page.list_display)
        named = self.request.GET.getlist(COLUMNS) or QueryDict(self._saved.get("", "")).getlist(COLUMNS)
        return [lead, *([name for name in self.page.columns if name in named and name != lead] if named else usual)]

    @cached_property
    def _columns(self) -> dict[str, Any]:
        return dict(zip(self.page.columns, self.listed.list_display, strict=True))

    @property
    def choices(self) -> list[tuple[str, Any, bool]]:
        others = [(name, column) for name, column in self._columns.items() if name != self.chosen[0]]
        return [(name, capfirst(column.short_description), name in self.chosen) for name, column in others]

    @cached_property
    def headers(self) -> list[Header]:
        headers = []
        for name in self.chosen:
            column, place = self._columns[name], str(list(self._columns).index(name))
            order = {place: "ascending", f"-{place}": "descending"}.get(self.request.GET.get(ORDER_VAR, ""), "")
            url = self._url({ORDER_VAR: place if order == "descending" else f"-{place}"})
            is_money = isinstance(getattr(column, "field", None), MoneyField) or name in self.page.totals
            is_figure = is_money and name != self.chosen[0]
            can_sort = getattr(column, "admin_order_field", None)
            headers.append(Header(capfirst(column.short_description), url if can_sort else "", order, is_figure))
        return headers

    @cached_property
    def rows(self) -> list[tuple[list[tuple[Any, bool]], list[Any]]]:
        """Each row's cells, with whether they are figures, and its buttons."""
        rows, figures = list(self.listed.result_list), [header.is_figure for header in self.headers]
        cells = self.page.cells(self.request, rows, self.chosen, pictured=True)
        return [
            (list(zip(each, figures, strict=True)), self.page.buttons_in_list(self.request, row))
            for row, each in zip(rows, cells, strict=True)
        ]

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Of every page. Adding up reads every row, so a long list waits to be asked."""
        listed = self.listed
        if listed.paginator.has_more and ADD_UP not in self.request.GET:
            return {"more_than": listed.paginator.limit, "add_up_url": self._url({ADD_UP: "1"})}
        sums = {f"sum_{name}": self.page.total_of(name) for name in self.page.totals}
        if not (listed.paginator.has_more or (sums and listed.result_count)):
            return {"count": listed.result_count}
        found = listed.queryset.aggregate(counted=Count("pk"), **sums)
        labels = {name: capfirst(self._columns[name].short_description) for name in self.page.totals}
        totals = [(label, display.money(found[f"sum_{name}"])) for name, label in labels.items()]
        return {"count": found["counted"], "totals": totals}

    @property
    def pages(self) -> list[Link]:
        paginator, current = self.listed.paginator, self.listed.page_num
        if not self.listed.multi_page or current not in paginator.page_range:
            return []
        query = self.listed.filter_params
        return [
            Link(
                number,
                "" if number == paginator.ELLIPSIS else f"?{urlencode({**query, PAGE_VAR: number}, doseq=True)}",
                number == current,
            )
            for number in paginator.get_elided_page_range(current)
        ]
