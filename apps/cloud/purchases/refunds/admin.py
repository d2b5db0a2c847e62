from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.refund_impacts import RefundImpact
from apps.core.admin import RecordAdmin

OUTCOME = ("refund_qty", "refund_principal_amount", "activity_return_qty", "source_return_qty", "written_off_qty")


@admin.register(RefundImpact)
class RefundImpactAdmin(RecordAdmin):
    list_display = ("occurred_at", "refund_order", "cloud_order_item", "stage", *OUTCOME)
    list_filter = ("occurred_at",)
    search_fields = ("=refund_order__after_sale_no", "=batch__batch_no", "=cloud_order_item__order__order_no")
    sections = ((_("Details"), (*list_display, "batch", "merchant_ledger_adjustment_id")),)
    other_details = False

    @admin.display(description=_("refunded while"))
    def stage(self, impact: RefundImpact) -> str:
        return str(Purchase.Status(impact.disposition_snapshot["status"]).label)
