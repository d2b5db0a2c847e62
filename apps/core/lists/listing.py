"""Which rows a list's address asks for: its tab, its period, its filters and its search."""

from datetime import date, tzinfo
from typing import Any

from django.contrib.admin.views.main import ChangeList
from django.db import models
from django.db.models import Q, QuerySet
from django.http import HttpRequest

from apps.core import clock
from apps.core.lists.filters import field_at
from apps.core.lists.periods import RECENT, PeriodForm, bounds, recent_days
from apps.core.lists.saved_views import COLUMNS
from apps.core.lists.tabs import open_tab

PERIOD = ("days", "from", "to")
# Asks for the totals of a list that is too long to be added up unasked.
ADD_UP = "add_up"


class RecordList(ChangeList):
    model_admin: Any
    filter_params: dict[str, list[str]]

    def get_filters_params(self, params: Any = None) -> dict[str, Any]:
        """Those that are left to Django."""
        own = (*self.tab.parameters, *(PERIOD if self.model_admin.dated_by else ()), COLUMNS, ADD_UP)
        return {name: values for name, values in super().get_filters_params(params).items() if name not in own}

    def get_queryset(self, request: HttpRequest, exclude_parameters: Any = None) -> QuerySet:
        # A form also sends the controls that were left empty.
        given = {name.removesuffix("__exact"): list(filter(None, each)) for name, each in self.filter_params.items()}
        self.filter_params = {name: values for name, values in given.items() if values}
        self.tabs = self.model_admin.tabs(request)
        self.tab = open_tab(self.tabs, self.filter_params)
        self.period = PeriodForm(request.GET)
        # Dates that were typed replace a period that was chosen before.
        self.recent = "" if self.filter_params.keys() & {"from", "to"} else request.GET.get("days", "")
        self.of_every_tab = super().get_queryset(request, exclude_parameters).filter(self._within_period(request))
        return self.of_every_tab.filter(self.tab.condition)

    def _within_period(self, request: HttpRequest) -> Q:
        within = Q(pk__in=[])
        if not self.period.is_valid():
            return within
        if not (self.model_admin.dated_by and (self.recent in RECENT or any(self.period.days()))):
            return Q()
        for zone, rows_there in self.model_admin.zones(request):
            within |= rows_there & self._within_days(zone)
        return within

    def days_in(self, zone: tzinfo) -> tuple[date | None, date | None]:
        if self.recent in RECENT:
            return recent_days(self.recent, clock.now().astimezone(zone).date())
        return self.period.days()

    def _within_days(self, zone: tzinfo) -> Q:
        column = self.model_admin.dated_by
        moments = bounds(*self.days_in(zone), zone)
        has_time = isinstance(field_at(self.model, column), models.DateTimeField)
        start, end = (moment if has_time else moment.date() for moment in moments)
        return Q(**{f"{column}__gte": start, f"{column}__lt": end})

    def get_results(self, request: HttpRequest) -> None:
        super().get_results(request)
        # The page's ids first: with joins, MariaDB may sort the whole table to find them.
        listed: Any = self
        listed.result_list = self.queryset.filter(pk__in=list(listed.result_list.values_list("pk", flat=True)))
