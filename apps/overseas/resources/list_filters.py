"""The filter that every overseas list has."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from apps.core.scopes.filter import scoped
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
