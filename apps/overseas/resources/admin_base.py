"""What the overseas admin pages share: times in the warehouse's own zone, and extra pages such as printouts."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import tzinfo
from functools import cached_property
from typing import Any

from django.contrib import admin
from django.db import models
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from apps.core import display
from apps.core.admin import RecordAdmin
from apps.core.scopes.filter import scoped
from apps.overseas.resources.labels import MAX_LABELS, label_page
from apps.overseas.resources.list_filters import InWarehouse
from apps.overseas.resources.models import OverseasWarehouse
from apps.overseas.resources.queries import with_warehouse


class OverseasAdmin(RecordAdmin):
    # Name -> link text, if any. Each name is a method that takes the request and a row, and answers at `<id>/<name>/`.
    pages: dict[str, Any] = {}
    # The same for the list: the method gets the rows that its filters leave.
    list_pages: dict[str, Any] = {}
    # Columns that another record's page has no room for. That page names the warehouse itself.
    list_only: Sequence[str] = ("site",)
    record_template = "overseas/record.html"
    change_list_template = "overseas/list.html"

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return with_warehouse(super().get_queryset(request))

    @property
    def warehouse_path(self) -> str:
        return str(self.model.scope.roots["overseas_warehouse"])

    @cached_property
    def dated_by(self) -> str:
        """The first time that the list shows."""
        times = [field.name for field in self.opts.concrete_fields if isinstance(field, models.DateTimeField)]
        return next((str(name) for name in self.list_display if name in times), "created_at")

    def shows_period(self) -> bool:
        return self.dated_by in self.list_display

    def zones(self, request: HttpRequest) -> list[tuple[tzinfo, Q]]:
        warehouses = defaultdict(list)
        for warehouse in scoped(request.user, OverseasWarehouse.objects.all()):
            warehouses[warehouse.zone].append(warehouse.pk)
        return [(zone, Q(**{f"{self.warehouse_path}__in": ids})) for zone, ids in warehouses.items()]

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        return [*([] if self.model is OverseasWarehouse else [InWarehouse]), *super().get_list_filter(request)]

    @admin.display(description=_("warehouse"), ordering="warehouse_code")
    def site(self, row: Any) -> str:
        return str(row.warehouse_code)

    def table_columns(self, rows: Sequence[Any], without: str) -> list[str]:
        return [name for name in super().table_columns(rows, without) if name not in self.list_only or not without]

    def column(self, request: HttpRequest, name: str, *, linked: bool = True) -> Any:
        column = super().column(request, name, linked=linked)
        if hasattr(self, name) or not isinstance(self.opts.get_field(name), models.DateTimeField):
            return column

        @admin.display(description=column.short_description, ordering=name)
        def local_time(row: Any) -> str:
            with timezone.override(row.local_zone):
                return str(column(row))

        local_time.__name__ = name
        return local_time

    def record_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        return {"pages": [(text, display.admin_url(self, name, row.pk)) for name, text in self.pages.items() if text]}

    def record_page(self, request: HttpRequest, row: Any, dialog: dict[str, Any] | None = None) -> HttpResponse:
        with timezone.override(row.local_zone):
            response: Any = super().record_page(request, row, dialog)
            return response.render()

    def get_urls(self) -> list[URLPattern]:
        def route(name: str) -> URLPattern:
            def page(request: HttpRequest, pk: int) -> HttpResponse:
                row = self.viewable_row(request, pk)
                with timezone.override(row.local_zone):
                    return getattr(self, name)(request, row)

            url_name = f"{self.opts.app_label}_{self.opts.model_name}_{name}"
            return path(f"<int:pk>/{name}/", self.admin_site.admin_view(page), name=url_name)

        return [*map(route, self.pages), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        filters = request.GET.copy()
        wanted = [name for name in self.list_pages if filters.pop(name, None)]
        request.GET = filters  # type: ignore[assignment]
        links = [(text, f"?{name}=1&{filters.urlencode()}") for name, text in self.list_pages.items()]
        response = super().changelist_view(request, {"list_pages": links, **(extra_context or {})})
        listed = getattr(response, "context_data", {}).get("cl")
        return getattr(self, wanted[0])(request, listed.queryset) if wanted and listed else response


class LabelledAdmin(OverseasAdmin):
    pages: dict[str, Any] = {"label": _("Print label")}
    list_pages: dict[str, Any] = {"labels": _("Print labels")}

    def label_of(self, row: Any) -> tuple[str, str]:
        return str(row), row.warehouse_code

    def label(self, request: HttpRequest, row: Any) -> HttpResponse:
        return label_page(request, [self.label_of(row)])

    def labels(self, request: HttpRequest, rows: QuerySet) -> HttpResponse:
        return label_page(request, map(self.label_of, rows[: MAX_LABELS + 1]))
