from typing import Any

from django.contrib import admin
from django.db.models import F, QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from apps.cloud.supply import commands
from apps.cloud.supply.models import Delivery, Inspection, Supply
from apps.core.admin import MerchantPage, Queue, merchant_page
from apps.core.display import EMPTY

APPLY, DELIVER = "supply.apply_supply", "supply.deliver_supply"


@merchant_page(Supply)
class SupplyPage(MerchantPage):
    explanation = _("Apply, and once approved reserve the stock and send it. You are paid for the units that sell.")
    list_display = ("supply_no", "goods", "supply_price", "proposed_qty", "approved_qty", "accepted_qty", "status")
    list_filter = ("status", "created_at")
    search_fields = ("=supply_no", "product__name")
    sections = (
        (_("Application"), ("source_sku_value", "supply_price", "proposed_qty", "fulfillment_type", "remark")),
        (
            _("Agreed terms"),
            (
                *("warehouse", "warehouse_address", "shipping_responsible_party", "quality_responsible_party"),
                *("after_sale_responsible_party", "after_sale_days", "deduction_rules"),
            ),
        ),
        (
            _("Where the approved units are"),
            (
                *("approved_qty", "source_reserved_qty", "in_transit_qty", "shortage_qty", "cancelled_qty"),
                *("delivered_qty", "pending_inspection_qty", "rejected_qty", "accepted_qty", "cloud_available_qty"),
                *("allocated_activity_qty", "return_pending_qty", "returned_qty", "platform_acquired_qty"),
            ),
        ),
    )
    rejection_field = "audit_remark"
    exported = (*list_display, "rejected_qty", "shortage_qty", "returned_qty", "platform_acquired_qty", "created_at")
    commands = (
        *(commands.apply_to_supply, commands.edit_supply, commands.submit_supply),
        *(commands.withdraw_supply, commands.reserve_supply, commands.dispatch_supply, commands.cancel_remainder),
    )
    row_buttons = True
    queues = (
        Queue(_("Applications to submit"), APPLY, {"status": "draft"}),
        Queue(_("Rejected applications"), APPLY, {"status": "rejected"}),
        Queue(_("Approved: reserve the stock"), DELIVER, {"status": "pending_reserve"}),
        Queue(_("Goods to send to the warehouse"), DELIVER, {"unsent__gt": "0"}),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).alias(unsent=F("source_reserved_qty") - F("in_transit_qty"))

    def get_sections(self, row: Any) -> Any:
        """Until the audit there are no terms, only the columns' defaults."""
        return self.sections if row.approved_qty else self.sections[:1]

    @admin.display(description=_("goods"))
    def goods(self, supply: Supply) -> str:
        return supply.goods

    @admin.display(description=_("warehouse address"))
    def warehouse_address(self, supply: Supply) -> str:
        return supply.warehouse.farm.public_address if supply.warehouse else EMPTY

    @admin.display(description=_("Agreed deadlines and deductions"))
    def deduction_rules(self, supply: Supply) -> str:
        return supply.responsibility_snapshot.get("deduction_rules") or EMPTY


@merchant_page(Delivery)
class DeliveryPage(MerchantPage):
    explanation = _("What you have sent to the warehouse. Record a delivery from its supply's page.")
    list_display = ("delivery_no", "supply", "dispatched_qty", "arrived_qty", "carrier", "dispatched_at", "status")
    list_filter = ("status", "dispatched_at")
    search_fields = ("=delivery_no", "=supply__supply_no", "=tracking_no")
    sections = ((_("Details"), (*list_display[1:-1], "tracking_no", "arrived_at", "evidence")),)


@merchant_page(Inspection)
class InspectionPage(MerchantPage):
    list_display = (
        *("inspection_no", "supply", "accepted_qty", "rejected_qty", "pending_inspection_qty", "shortage_qty"),
        "status",
    )
    list_filter = ("status", "created_at")
    search_fields = ("=inspection_no", "=supply__supply_no")
    # The inspector's remark is the only account of why units were refused.
    sections = ((_("Details"), ("delivery", "received_qty", *list_display[1:-1], "created_at", "why_refused")),)

    @admin.display(description=_("why units were refused"))
    def why_refused(self, verdict: Inspection) -> str:
        return (verdict.rejected_qty and verdict.remark) or EMPTY
