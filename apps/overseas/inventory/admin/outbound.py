from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from apps.core import display
from apps.core.admin import Queue
from apps.core.admin.neighbours import Table
from apps.core.display import EMPTY
from apps.core.qr import qr_code
from apps.overseas.inventory import shipping
from apps.overseas.inventory.commands.outbound import SHIP
from apps.overseas.inventory.models import LoadPlan, OutboundLine, OutboundOrder, PickTask
from apps.overseas.inventory.queries import line_results, pick_route, with_progress
from apps.overseas.resources.admin_base import OverseasAdmin


def _manifest_of(order: OutboundOrder) -> dict[str, Any]:
    lines = line_results(order)
    return {"order": order, "lines": lines, "total": sum(picked for _line, picked, _short in lines)}


def _short_badge(units: int) -> str:
    return display.badge("missing", _("%(count)s short") % {"count": units}) if units else EMPTY


class IsShort(admin.SimpleListFilter):
    title = _("units short")
    parameter_name = "short"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("1", _("Short orders"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        return queryset.filter(short_qty__gt=0) if self.value() else queryset


@admin.register(LoadPlan)
class LoadPlanAdmin(OverseasAdmin):
    list_display = ("load_no", "vehicle", "site", "planned_on", "progress", "short", "dispatched_at", "status")
    list_filter = ("status",)
    search_fields = ("=load_no", "^vehicle")
    sections = ((_("Details"), ("site", "vehicle", "planned_on", "progress", "dispatched_at")),)
    other_details = False
    record_template = "overseas/shipment.html"
    pages = {"manifest": _("Load manifest")}
    queues = (Queue(_("Loads to send off"), SHIP, {"status": "PLANNED"}),)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return with_progress(super().get_queryset(request))

    def record_context(self, request: HttpRequest, row: LoadPlan) -> dict[str, Any]:
        warnings = shipping.describe(shipping.shortages(row.orders.order_by("pk")))
        return {**super().record_context(request, row), "warnings": warnings}

    def neighbours(self, request: HttpRequest, row: LoadPlan) -> list[Table]:
        """All of its orders, in so few columns that their buttons stay in view."""
        page = display.admin_for(request, OutboundOrder)
        if page is None or not (orders := list(page.get_queryset(request).filter(load_plan=row).order_by("pk"))):
            return []
        return [page.table(request, orders, columns=("order_no", "customer", "reference", "status", "short"))]

    @admin.display(description=_("orders loaded"))
    def progress(self, row: Any) -> str:
        return f"{row.loaded_count} / {row.order_count}"

    @admin.display(description=_("units short"))
    def short(self, row: Any) -> str:
        return _short_badge(row.short_qty)

    def manifest(self, request: HttpRequest, load: LoadPlan) -> HttpResponse:
        orders = [_manifest_of(order) for order in load.orders.select_related("customer").order_by("pk")]
        sums = {"units": sum(it["total"] for it in orders), "short": sum(it["order"].short_qty for it in orders)}
        context = {"load": load, "orders": orders, "qr": qr_code(load.load_no), "title": _("Load manifest")}
        return render(request, "overseas/load_manifest.html", {**context, **sums})


@admin.register(OutboundOrder)
class OutboundOrderAdmin(OverseasAdmin):
    list_only = ("site", "dispatched_at", "ship_to")
    list_display = (
        "order_no",
        "customer",
        "site",
        "reference",
        "status",
        "short",
        "load_plan",
        "dispatched_at",
        "ship_to",
    )
    list_filter = ("status", "customer", IsShort)
    search_fields = ("=order_no", "^reference", "=customer__code", "customer__name")
    sections = ((_("Details"), ("site", "customer", "reference", "ship_to", "load_plan", "vehicle", "dispatched_at")),)
    other_details = False
    record_template = "overseas/shipment.html"
    pages = {"pick_list": _("Pick list"), "manifest": _("Load manifest")}
    queues = (Queue(_("Outbound orders to ship"), SHIP, {"status__in": ",".join(OutboundOrder.OPEN)}),)

    def record_context(self, request: HttpRequest, row: OutboundOrder) -> dict[str, Any]:
        return {**super().record_context(request, row), "warnings": shipping.describe(shipping.shortages([row]))}

    @admin.display(description=_("units short"), ordering="short_qty")
    def short(self, row: OutboundOrder) -> str:
        return _short_badge(row.short_qty)

    def pick_list(self, request: HttpRequest, order: OutboundOrder) -> HttpResponse:
        context = {"order": order, "tasks": pick_route(order), "title": _("Pick list")}
        return render(request, "overseas/pick_list.html", {**context, "qr": qr_code(order.order_no)})

    def manifest(self, request: HttpRequest, order: OutboundOrder) -> HttpResponse:
        return render(request, "overseas/manifest.html", {**_manifest_of(order), "title": _("Load manifest")})


@admin.register(OutboundLine)
class OutboundLineAdmin(OverseasAdmin):
    list_display = ("sku", "order", "ordered_qty")
    search_fields = ("=order__order_no", "=sku__code")


@admin.register(PickTask)
class PickTaskAdmin(OverseasAdmin):
    list_display = ("sku", "order", "slot", "pallet", "quantity", "picked_qty", "short_qty", "status")
    list_filter = ("status",)
    search_fields = ("=order__order_no", "=pallet__pallet_code")

    @admin.display(description=_("slot"))
    def slot(self, task: PickTask) -> str:
        return task.location_code or EMPTY
