from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from apps.cloud.purchases.models import Holding, Purchase, UserQuota
from apps.core.admin import RecordAdmin


@admin.register(Purchase)
class PurchaseAdmin(RecordAdmin):
    list_display = ("goods", "order", "user", "principal_amount", "disposition", "status", "created_at")
    list_filter = ("status", "disposition", "created_at")
    search_fields = ("=order__order_no", "=user__username", "=batch__batch_no")
    record_template = "cloud/purchase.html"
    sections = (
        (_("Order"), ("order", "user", "batch", "purchase_qty", "purchase_unit_price", "principal_amount")),
        (_("Choice"), ("disposition", "choice_status", "choice_deadline_at", "choice_at")),
        (
            _("Delivery and refunds"),
            (
                "freight_status",
                "freight_amount",
                "pickup_deadline_at",
                "primary_refund_status",
                "primary_refund_qty",
                "primary_completed_at",
                "primary_settlement_eligible_at",
            ),
        ),
    )

    @admin.display(description=_("goods"))
    def goods(self, purchase: Purchase) -> str:
        return str(purchase)


@admin.register(Holding)
class HoldingAdmin(RecordAdmin):
    list_display = (
        "holding_no",
        "user",
        "batch",
        "initial_qty",
        "returned_principal",
        "settled_profit",
        "buyback_amount",
        "status",
    )
    list_filter = ("status",)
    search_fields = ("=holding_no", "=user__username", "=batch__batch_no")
    sections = (
        (_("Holding"), ("user", "batch", "cloud_order_item", "initial_qty", "total_principal", "sold_equivalent_qty")),
        (_("Payouts"), ("returned_principal", "recognized_profit", "settled_profit", "buyback_amount")),
    )


@admin.register(UserQuota)
class UserQuotaAdmin(RecordAdmin):
    list_display = ("user", "activity_sku", "limit_qty", "locked_unpaid_qty", "paid_qty", "refunded_qty")
    search_fields = ("=user__username",)
