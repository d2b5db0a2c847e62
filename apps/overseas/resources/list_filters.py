"""The filters that every overseas list has."""

from collections import defaultdict
from datetime import date, timedelta, tzinfo
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from apps.core import clock
from apps.core.scopes.filter import scoped
from apps.overseas.resources.days import PeriodForm, bounds
from apps.overseas.resources.models import OverseasWarehouse


class InWarehouse(admin.SimpleListFilter):
    title = _("warehouse")
    parameter_name = "site"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, str]]:
        self.path = model_admin.warehouse_path
        self.ids = dict(scoped(request.user, OverseasWarehouse.objects.order_by("code")).values_list("code", "pk"))
        return [(code, code) for code in self.ids]

    def has_output(self) -> bool:
        return len(self.ids) > 1 or bool(self.value())

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(**{self.path: self.ids.get(self.value(), 0)}) if self.value() else queryset


class LocalDays(admin.SimpleListFilter):
    """Each row by the days of its own warehouse, in which its times are shown too."""

    parameter_name = "days"
    # By the number of days, today included.
    RECENT = {"1": _("Today"), "7": _("Past 7 days"), "30": _("Past 30 days")}

    def __init__(self, request: HttpRequest, params: dict[str, Any], model: Any, model_admin: Any) -> None:
        self.column, self.path = model_admin.dated_by, model_admin.warehouse_path
        self.title = model._meta.get_field(self.column).verbose_name
        self.period = PeriodForm({name: params.pop(name)[-1] for name in ("from", "to") if name in params})
        replaced = (*self.expected_parameters(), "p")
        self.kept = [(name, value) for name, values in request.GET.lists() for value in values if name not in replaced]
        super().__init__(request, params, model, model_admin)

    def expected_parameters(self) -> list[Any]:
        return [self.parameter_name, "from", "to"]

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return list(self.RECENT.items())

    def choices(self, changelist: Any) -> Any:
        for choice, days in zip(super().choices(changelist), (None, *self.RECENT), strict=True):
            yield {**choice, "query_string": changelist.get_query_string({"days": days, "from": None, "to": None})}

    def _days_in(self, zone: tzinfo) -> tuple[date | None, date | None]:
        if (count := self.value()) not in self.RECENT:
            return self.period.days()
        today = clock.now().astimezone(zone).date()
        return today - timedelta(days=int(count) - 1), today

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        if not self.period.is_valid():
            return queryset.none()
        if not (self.value() in self.RECENT or any(self.period.days())):
            return queryset
        zones, wanted = defaultdict(list), Q(pk__in=[])
        for warehouse in scoped(request.user, OverseasWarehouse.objects.all()):
            zones[warehouse.zone].append(warehouse.pk)
        for zone, ids in zones.items():
            start, end = bounds(*self._days_in(zone), zone)
            wanted |= Q(**{f"{self.path}__in": ids, f"{self.column}__gte": start, f"{self.column}__lt": end})
        return queryset.filter(wanted)
