from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from apps.core.admin import Queue, RecordAdmin
from apps.orders.models import GroupOrder, Order, OrderBinding, OrderLine


@admin.register(GroupOrder)
class GroupOrderAdmin(RecordAdmin):
    list_display = ("group_order_no", "user", "pay_amount", "pay_method", "status", "created_at")
    list_filter = ("status", "created_at")
    search_fields = ("=group_order_no", "=user__username")


@admin.register(Order)
class OrderAdmin(RecordAdmin):
    list_display = ("order_no", "business_type", "user", "merchant", "pay_amount", "status", "created_at")
    list_filter = ("status", "business_type", "created_at")
    search_fields = ("=order_no", "=tracking_no", "=user__username", "=receiver_phone")
    sections = (
        (_("Order"), ("business_type", "user", "merchant", "group_order", "pay_amount", "paid_at")),
        (
            _("Delivery"),
            ("receiver_name", "receiver_phone", "receiver_address", "carrier", "tracking_no", "shipped_at"),
        ),
    )
    queues = (Queue(_("Orders to ship"), "orders.ship_order", {"status": "pending_shipment"}),)


@admin.register(OrderLine)
class OrderLineAdmin(RecordAdmin):
    list_display = ("goods", "order", "quantity", "unit_price", "paid_amount")
    search_fields = ("=order__order_no",)

    @admin.display(description=_("goods"))
    def goods(self, line: OrderLine) -> str:
        return str(line)


@admin.register(OrderBinding)
class OrderBindingAdmin(RecordAdmin):
    list_display = ("business_type", "order", "finance_policy", "stock_policy", "payment_status", "status")
    list_filter = ("business_type", "payment_status")
    search_fields = ("=order__order_no",)
