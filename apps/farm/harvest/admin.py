from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from apps.attachments.evidence.binding import evidence_of
from apps.core.admin import Queue
from apps.farm.harvest.commands.allocation import ALLOCATE
from apps.farm.harvest.commands.intake import INSPECT
from apps.farm.harvest.models import OutputAllocation, OutputBatch, OutputFlow, Shortfall
from apps.farm.rights.admin import MeasuredAdmin
from apps.farm.rights.units import with_unit


@admin.register(OutputBatch)
class OutputBatchAdmin(MeasuredAdmin):
    list_display = ("output_no", "product_name", "production_batch", "total", "available", "expire_at", "status")
    exported = (*list_display[:3], "total_qty", "available_qty", "unit_code", *list_display[5:])
    list_filter = ("status", "quality_status", "output_type", "produced_at")
    search_fields = ("=output_no", "product_name", "production_batch__name", "=production_batch__batch_no")
    record_template = "attachments/evidence_record.html"
    sections = (
        (
            _("The harvest"),
            (
                "production_batch",
                "output_type",
                "unit_code",
                "produced_at",
                "expire_at",
                "quality_status",
                "warehouse",
                "warehouse_location",
            ),
        ),
        (
            _("What became of the harvest"),
            ("total_qty", "pending_inspection_qty", "qualified_qty", "rejected_qty", "loss_qty"),
        ),
        (_("Where the output that passed is"), ("available_qty", "allocated_qty", "shipped_qty", "cancelled_qty")),
    )
    queues = (
        Queue(_("Harvests to inspect"), INSPECT, {"pending_inspection_qty__gt": "0"}),
        Queue(_("Output to allocate or sell"), ALLOCATE, {"status": "available"}),
        Queue(_("Frozen output"), ALLOCATE, {"status": "frozen"}, alarm=True),
    )

    total = with_unit(OutputBatch, "total_qty", "unit_code")
    available = with_unit(OutputBatch, "available_qty", "unit_code")

    def record_context(self, request: HttpRequest, row: OutputBatch) -> dict[str, Any]:
        return {"evidence": evidence_of(row)}


@admin.register(OutputAllocation)
class OutputAllocationAdmin(MeasuredAdmin):
    list_display = ("allocation_no", "output_batch", "receiver", "allocated", "fulfillment", "status")
    exported = (*list_display[:3], "allocated_qty", "unit_code", *list_display[4:])
    list_select_related = ("land_order", "adoption_order", "sku__product")
    list_filter = ("status", "business_type", "created_at")
    search_fields = ("=allocation_no", "=output_batch__output_no", "=land_order__right_no", "=adoption_order__right_no")
    other_details = False

    allocated = with_unit(OutputAllocation, "allocated_qty", "unit_code")

    def unit_of(self, row: OutputAllocation, column: str) -> str:
        return row.entitlement_unit if column == "entitlement_qty" else row.unit_code

    def get_sections(self, row: OutputAllocation) -> Any:
        receiver: tuple[str, ...]
        progress: tuple[str, ...]
        if row.sku_id:
            receiver, progress = ("sku", "sku_units", "stock_flow"), ("returned_qty",)
        else:
            right = "land_order" if row.land_order_id else "adoption_order"
            receiver = (right, "allocation_sequence", "fulfillment")
            progress = ("shipped_qty", "received_qty", "returned_qty", "cancelled_qty")
        return (
            (_("Details"), ("output_batch", *receiver, "created_at")),
            (_("Quantities"), ("allocated_qty", *progress)),
            (_("In the order's own unit"), () if row.entitlement_unit in ("", row.unit_code) else ("entitlement_qty",)),
        )

    @admin.display(description=_("given to"))
    def receiver(self, allocation: OutputAllocation) -> str:
        return str(allocation.right or allocation.sku)


@admin.register(Shortfall)
class ShortfallAdmin(MeasuredAdmin):
    list_display = ("shortfall_no", "kind", "owed_to", "production_batch", "owed", "below_minimum", "status")
    exported = (*list_display[:4], "quantity", "unit_code", *list_display[5:])
    list_select_related = ("land_order", "adoption_order")
    list_filter = ("status", "kind", "below_minimum", "created_at")
    search_fields = ("=shortfall_no", "=land_order__right_no", "=adoption_order__right_no", "production_batch__name")
    queues = (
        Queue(_("Orders that harvests fell short of"), ALLOCATE, {"status": "unresolved", "kind": "shortfall"}),
        Queue(_("Orders whose output is late"), ALLOCATE, {"status": "unresolved", "kind": "delay"}, overdue=True),
    )

    owed = with_unit(Shortfall, "quantity", "unit_code")

    @admin.display(description=_("order"))
    def owed_to(self, shortfall: Shortfall) -> str:
        return str(shortfall.right)


@admin.register(OutputFlow)
class OutputFlowAdmin(MeasuredAdmin):
    list_display = ("flow_no", "output_batch", "business_type", "pool_from", "pool_to", "moved", "occurred_at")
    exported = (*list_display[:5], "change_qty", "unit_code", "occurred_at")
    list_filter = ("business_type", "occurred_at")
    search_fields = ("=flow_no", "=output_batch__output_no")

    moved = with_unit(OutputFlow, "change_qty", "unit_code")
