from django.utils.translation import gettext_lazy as _

from apps.core.admin import RecordAdmin


class FreightOrderAdmin(RecordAdmin):
    list_display = (
        "freight_order_no",
        "user",
        "freight_amount",
        "pay_status",
        "refund_status",
        "status",
        "created_at",
    )
    list_filter = ("status", "pay_status", "refund_status")
    search_fields = ("=freight_order_no", "=user__username", "=provider_transaction_id")
    totals = ("freight_amount",)
    sections = (
        (_("Freight order"), ("user", "fulfillment", "freight_amount", "freight_template_id", "expired_at")),
        (
            _("Money"),
            ("pay_status", "pay_type", "paid_amount", "pay_time", "payment", "refund_status", "refund_amount"),
        ),
    )
