from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from apps.core.admin import Queue, RecordAdmin
from apps.wallets.models import Bill, FinancialPosting, MerchantBill, MerchantWallet, TopUp, Wallet


@admin.register(Wallet)
class WalletAdmin(RecordAdmin):
    list_display = ("user", "balance", "updated_at")
    search_fields = ("user__username", "user__name", "=user__phone")


@admin.register(Bill)
class BillAdmin(RecordAdmin):
    list_display = ("bill_no", "wallet", "bill_type", "amount", "balance_after", "business_no", "created_at")
    list_select_related = ("wallet__user",)
    list_filter = ("bill_type", "created_at")
    search_fields = ("=bill_no", "=business_no", "=wallet__user__username")


@admin.register(MerchantWallet)
class MerchantWalletAdmin(RecordAdmin):
    list_display = ("merchant", "balance", "locked", "updated_at")
    search_fields = ("merchant__name", "=merchant__merchant_no")


@admin.register(MerchantBill)
class MerchantBillAdmin(RecordAdmin):
    list_display = (
        *("bill_no", "wallet", "bill_type", "amount", "locked_change", "commission"),
        *("balance_after", "business_no", "created_at"),
    )
    list_select_related = ("wallet__merchant",)
    list_filter = ("bill_type", "created_at")
    search_fields = ("=bill_no", "=business_no", "wallet__merchant__name")


@admin.register(TopUp)
class TopUpAdmin(RecordAdmin):
    list_display = ("top_up_no", "user", "amount", "reference", "requested_by", "status", "created_at")
    list_filter = ("status", "created_at")
    search_fields = ("=top_up_no", "reference", "user__username")
    queues = (Queue(_("Top-ups to review"), "wallets.review_topup", {"status": "pending_review"}),)


@admin.register(FinancialPosting)
class FinancialPostingAdmin(RecordAdmin):
    list_display = ("posting_no", "source_type", "amount", "balance_after", "attempt_count", "status", "posted_at")
    list_filter = ("status", "created_at")
    search_fields = ("=posting_no", "=posting_key")
    queues = (Queue(_("Failed postings"), "wallets.view_financialposting", {"status": "failed"}, alarm=True),)
