from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from apps.cloud.purchases.models.freight import CloudFreightOrder, FreightRefund
from apps.core.admin import RecordAdmin
from apps.fulfillment.freight.admin import FreightOrderAdmin

admin.site.register(CloudFreightOrder, FreightOrderAdmin)


@admin.register(FreightRefund)
class FreightRefundAdmin(RecordAdmin):
    """One that needs a person is retried or settled on its payment refund, which is in finance's queue."""

    list_display = ("freight_refund_no", "user", "freight_order", "refund_amount", "reason_type", "status")
    list_filter = ("status", "reason_type")
    search_fields = ("=freight_refund_no", "=freight_order__freight_order_no", "=user__username")
    totals = ("refund_amount",)
    sections = (
        (_("Request"), ("freight_order", "user", "refund_amount", "reason_type", "reason_snapshot", "requested_at")),
        (_("Money"), ("pay_type", "refund", "attempt_count", "next_retry_at", "error_message", "completed_at")),
    )
