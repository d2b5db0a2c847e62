from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from apps.attachments.evidence.binding import evidence_of
from apps.core.admin import Queue
from apps.core.display import admin_for, admin_url
from apps.overseas.inventory import queries
from apps.overseas.inventory.admin import photos
from apps.overseas.inventory.admin.batch_move import batch_move_page
from apps.overseas.inventory.commands import move_pallet
from apps.overseas.inventory.commands.stacking import RECEIVE
from apps.overseas.inventory.models import Carton, InboundPlan, Move, PlanPallet, StockReceipt
from apps.overseas.resources.admin_base import LabelledAdmin, OverseasAdmin
from apps.overseas.resources.labels import label_page


@admin.register(InboundPlan)
class InboundPlanAdmin(OverseasAdmin):
    list_display = ("plan_no", "customer", "site", "container_no", "expected_on", "arrived_at", "status")
    list_only = ("site", "expected_on", "arrived_at")
    list_filter = ("status", "customer")
    search_fields = ("=plan_no", "^container_no", "=customer__code", "customer__name")
    sections = ((_("Details"), ("site", "customer", "container_no", "expected_on", "arrived_at", "completed_at")),)
    other_details = False
    record_template = "overseas/plan.html"
    pages = {"pallet_labels": _("Print pallet labels"), "batch_move": ""}
    queues = (Queue(_("Containers to receive"), RECEIVE, {"status__in": "PLANNED,RECEIVING"}),)

    def record_context(self, request: HttpRequest, row: InboundPlan) -> dict[str, Any]:
        moves = queries.moves_of(row).order_by("-pk")
        return {
            **super().record_context(request, row),
            "evidence": photos.of_plan(row),
            "goods": queries.received_by_sku(row),
            "pallets": queries.states(queries.surveyed(queries.pallets_of(row))),
            "batch_url": move_pallet.permits(request.user) and admin_url(self, "batch_move", row.pk),
            "moves": moves if admin_for(request, Move) and moves.exists() else None,
        }

    def pallet_labels(self, request: HttpRequest, plan: InboundPlan) -> HttpResponse:
        return label_page(request, [(pallet.pallet_code, plan.container_no) for pallet in queries.pallets_of(plan)])

    def batch_move(self, request: HttpRequest, plan: InboundPlan) -> HttpResponse:
        return batch_move_page(self, request, plan, queries.pallets_of(plan))


@admin.register(PlanPallet)
class PlanPalletAdmin(OverseasAdmin):
    list_display = ("pallet", "plan", "already_placed", "status")
    list_filter = ("status",)
    search_fields = ("=plan__plan_no", "=pallet__pallet_code")


@admin.register(Carton)
class CartonAdmin(LabelledAdmin):
    list_display = (
        "carton_code",
        "site",
        "plan",
        "sku",
        "expected_qty",
        "received_qty",
        "damaged_qty",
        "pallet",
        "status",
    )
    list_filter = ("status",)
    search_fields = ("^carton_code", "=plan__plan_no")
    ordering = ("-plan", "pk")

    def record_context(self, request: HttpRequest, row: Carton) -> dict[str, Any]:
        return {**super().record_context(request, row), "evidence": evidence_of(row)}

    def label_of(self, row: Any) -> tuple[str, str]:
        return row.carton_code, f"{row.sku} × {row.expected_qty or row.received_qty}"


@admin.register(StockReceipt)
class StockReceiptAdmin(OverseasAdmin):
    list_display = (
        "receipt_no",
        "pallet",
        "site",
        "plan",
        "location_code",
        "received_qty",
        "damaged_qty",
        "occurred_at",
    )
    search_fields = ("=receipt_no", "=plan__plan_no", "=pallet__pallet_code")
