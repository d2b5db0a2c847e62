from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from apps.core.admin import Queue, RecordAdmin, through
from apps.core.display import EMPTY
from apps.payments.models import DailyBill, Discrepancy, OnlineTopUp, Payment, ProviderFee, Refund, ShippingUpload


@admin.register(Payment)
class PaymentAdmin(RecordAdmin):
    list_display = ("payment_no", "user", "purpose", "source_no", "method", "amount", "status", "created_at")
    list_filter = ("status", "method", "purpose", "created_at")
    search_fields = ("=payment_no", "=source_no", "=transaction_id", "=user__username", "user__name")
    totals = ("amount", "refunded_amount")
    sections = (
        (_("Details"), ("purpose", "source_no", "user", "method", "amount", "paid_at", "accepted", "refunded_amount")),
        (
            _("At the provider"),
            (
                "account",
                "app_id",
                "transaction_id",
                "launched_at",
                "close_at",
                "checked_at",
                "next_check_at",
                "last_error",
            ),
        ),
    )
    queues = (
        Queue(_("Payments with an unknown outcome"), "payments.resolve_payment", {"status": "unresolved"}, alarm=True),
    )


@admin.register(Refund)
class RefundAdmin(RecordAdmin):
    list_display = ("refund_no", "buyer", "payment", "origin_no", "amount", "attempt_count", "status", "created_at")
    list_filter = ("status", "payment__provider", "created_at")
    totals = ("amount",)
    list_select_related = ("payment__user",)
    buyer = through("payment__user", _("buyer"))
    search_fields = ("=refund_no", "payment__user__name", "=origin_no", "=payment__payment_no", "=payment__source_no")
    sections = (
        (_("Details"), ("payment", "origin_no", "amount", "reason", "succeeded_at", "bill", "manual_reference")),
        (
            _("At the provider"),
            ("provider_no", "provider_refund_id", "accepted_at", "attempt_count", "next_attempt_at", "last_error"),
        ),
    )
    queues = (
        Queue(
            _("Refunds that need a person"), "payments.resolve_refund", {"status": "manual_required"}, buyer_waits=True
        ),
    )

    @admin.display(description=_("number sent to the provider"))
    def provider_no(self, refund: Refund) -> str:
        return refund.provider_no if refund.payment.is_online else EMPTY


@admin.register(ShippingUpload)
class ShippingUploadAdmin(RecordAdmin):
    list_display = ("subject", "payment", "amount", "way", "status", "last_error", "created_at")
    list_filter = ("status", "created_at")
    list_select_related = ("payment",)
    search_fields = ("=payment__payment_no", "=payment__source_no", "=payment__transaction_id")
    subject = through("payment__subject", _("goods"))
    amount = through("payment__amount", _("amount"))
    queues = (
        Queue(_("Shipments that WeChat was not told of"), "payments.resolve_payment", {"status": "failed"}, alarm=True),
    )


@admin.register(OnlineTopUp)
class OnlineTopUpAdmin(RecordAdmin):
    list_display = ("top_up_no", "user", "amount", "payment", "status", "created_at")
    list_filter = ("status", "created_at")
    search_fields = ("=top_up_no", "=user__username")
    totals = ("amount",)


@admin.register(DailyBill)
class DailyBillAdmin(RecordAdmin):
    list_display = (
        "day",
        "provider",
        "line_count",
        "paid_amount",
        "refunded_amount",
        "fee_amount",
        "difference_count",
        "status",
    )
    list_filter = ("status", "provider", "day")
    totals = ("paid_amount", "refunded_amount", "fee_amount")
    ordering = ("-day", "provider")
    queues = (
        Queue(_("Daily bills that could not be fetched"), "payments.reconcile", {"status": "failed"}, alarm=True),
    )


@admin.register(ProviderFee)
class ProviderFeeAdmin(RecordAdmin):
    list_display = ("created_at", "daily_bill", "payment", "amount")
    list_filter = ("created_at",)
    search_fields = ("=payment__payment_no",)
    totals = ("amount",)


@admin.register(Discrepancy)
class DiscrepancyAdmin(RecordAdmin):
    list_display = ("number", "provider", "kind", "our_amount", "their_amount", "status", "created_at")
    list_filter = ("status", "kind", "provider")
    search_fields = ("=number", "=their_id")
    queues = (Queue(_("Payment differences to look into"), "payments.reconcile", {"status": "unresolved"}),)
