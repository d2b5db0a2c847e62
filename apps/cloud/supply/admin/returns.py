from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from apps.attachments.admin import FilesAdmin
from apps.cloud.supply import permissions
from apps.cloud.supply.models import Acquisition, SupplyReturn
from apps.core.admin import Queue, through


@admin.register(SupplyReturn)
class SupplyReturnAdmin(FilesAdmin):
    list_display = ("return_no", "goods", "merchant", "kind", "return_qty", "restored_source_qty", "status")
    list_filter = ("status", "kind", "created_at")
    search_fields = (
        "=return_no",
        "=supply__supply_no",
        "=tracking_no",
        "supply__product__name",
        "supply__merchant__name",
    )
    pictured_by = "supply__product__image"
    more_columns = ("supply",)
    sections = (
        (_("Return request"), ("supply", "merchant", "kind", "return_qty", "reason", "requested_by", "created_at")),
        (
            _("Leaving the warehouse"),
            (
                "dispatched_qty",
                "handover_method",
                "carrier",
                "tracking_no",
                "dispatched_by",
                "dispatched_at",
                "dispatch_file",
            ),
        ),
        (
            _("The supplier's receipt"),
            (
                "received_qty",
                "difference_qty",
                "confirmed_by",
                "confirmed_at",
                "receipt_file",
                "dispute_reason",
                "resolution",
                "restored_source_qty",
                "completed_at",
            ),
        ),
    )
    other_details = False
    file_fields = ("dispatch_file", "receipt_file")
    queues = (
        Queue(_("Supply returns to send"), permissions.DISPATCH_RETURN, {"status": "pending_dispatch"}),
        Queue(_("Supply returns awaiting a signature"), permissions.SIGN_RETURN, {"status": "in_transit"}),
        Queue(_("Disputed supply returns"), permissions.RESOLVE_RETURN, {"status": "disputed"}),
    )

    goods = through("supply__goods", _("goods"))


@admin.register(Acquisition)
class AcquisitionAdmin(FilesAdmin):
    list_display = ("acquisition_no", "goods", "merchant", "quantity", "unit_price", "total_amount", "status")
    list_filter = ("status", "created_at")
    search_fields = ("=acquisition_no", "=supply__supply_no", "supply__product__name", "supply__merchant__name")
    pictured_by = "supply__product__image"
    more_columns = ("supply",)
    totals = ("total_amount",)
    sections = (
        (_("Details"), (*list_display[1:-1], "target_sku", "supply_return", "reason", "evidence_file")),
        (
            _("Review and execution"),
            (
                "prepared_by",
                "created_at",
                "reviewed_by",
                "reviewed_at",
                "review_remark",
                "executed_by",
                "executed_at",
                "stock_flow",
                "posting",
            ),
        ),
    )
    other_details = False
    file_fields = ("evidence_file",)
    queues = (
        Queue(
            _("Acquisitions to review"),
            permissions.REVIEW_ACQUISITION,
            {"status": "pending_review"},
            second_person=True,
        ),
        Queue(_("Acquisitions to execute"), permissions.EXECUTE_ACQUISITION, {"status": "approved"}),
    )

    goods = through("supply__goods", _("goods"))
