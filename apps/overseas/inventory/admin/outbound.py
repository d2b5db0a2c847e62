from django.contrib import admin
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from apps.core.admin import Queue
from apps.core.display import EMPTY
from apps.core.qr import qr_code
from apps.overseas.inventory.commands.outbound import SHIP
from apps.overseas.inventory.models import OutboundLine, OutboundOrder, PickTask
from apps.overseas.inventory.queries import pick_route
from apps.overseas.resources.admin_base import OverseasAdmin


@admin.register(OutboundOrder)
class OutboundOrderAdmin(OverseasAdmin):
    list_display = ("order_no", "site", "customer", "reference", "ship_to", "dispatched_at", "status")
    list_filter = ("status",)
    search_fields = ("=order_no", "^reference", "=customer__code", "customer__name")
    sections = ((_("Details"), ("site", "customer", "reference", "ship_to", "vehicle", "dispatched_at")),)
    other_details = False
    pages = {"pick_list": _("Pick list"), "manifest": _("Load manifest")}
    queues = (Queue(_("Outbound orders to ship"), SHIP, {"status__in": ",".join(OutboundOrder.OPEN)}),)

    def pick_list(self, request: HttpRequest, order: OutboundOrder) -> HttpResponse:
        context = {"order": order, "tasks": pick_route(order), "title": _("Pick list")}
        return render(request, "overseas/pick_list.html", {**context, "qr": qr_code(order.order_no)})

    def manifest(self, request: HttpRequest, order: OutboundOrder) -> HttpResponse:
        picked = dict(order.tasks.values("sku").annotate(units=Sum("picked_qty")).values_list("sku", "units"))
        lines = [(line, picked.get(line.sku_id, 0)) for line in order.lines.select_related("sku").order_by("pk")]
        context = {"order": order, "lines": lines, "total": sum(picked.values()), "title": _("Load manifest")}
        return render(request, "overseas/manifest.html", context)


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
