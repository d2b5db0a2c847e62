from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from apps.core.admin import MerchantPage, Queue, buttons, merchant_page
from apps.core.display import admin_for, money
from apps.wallets import commands, holdbacks
from apps.wallets.models import MerchantBill, MerchantWallet, Recovery, Withdrawal


def withdraw_button(request: HttpRequest) -> list[buttons.Button]:
    """A merchant has no wallet until its first money arrives."""
    page = admin_for(request, MerchantWallet)
    wallet = page and page.get_queryset(request).first()
    return buttons.offered(page, request, wallet) if wallet else []


@merchant_page(MerchantWallet)
class BalancePage(MerchantPage):
    explanation = _("The balance can be withdrawn. A shop order's money stays locked until its after-sale period ends.")
    list_display = ("merchant", "balance", "locked", "updated_at")
    sections = ((_("Details"), (*list_display[1:], "owed", "held_back")),)
    commands = (commands.request_merchant_withdrawal,)
    row_buttons = True

    @admin.display(description=_("held back for coming deductions"))
    def held_back(self, wallet: MerchantWallet) -> str:
        return money(holdbacks.held_back(wallet.merchant_id))

    def dialog_initial(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        """The account that the last withdrawal reached, which saves typing its number again."""
        paid = Withdrawal.objects.filter(merchant=row.merchant_id, status=Withdrawal.Status.SUCCEEDED)
        return dict(paid.order_by("-pk").values(*Withdrawal.ACCOUNT).first() or {})


@merchant_page(MerchantBill)
class BillPage(MerchantPage):
    explanation = _("Every change of your balance and your locked money.")
    list_display = (
        "bill_no",
        "bill_type",
        "amount",
        "locked_change",
        "commission",
        "balance_after",
        "business_no",
        "created_at",
    )
    list_filter = ("bill_type", "created_at")
    search_fields = ("=bill_no", "=business_no")
    totals = ("amount", "commission")
    sections = ((_("Details"), (*list_display[1:], "locked_after", "wallet")),)
    exported = (*list_display, "locked_after")


@merchant_page(Withdrawal)
class WithdrawalPage(MerchantPage):
    explanation = _("The platform reviews each withdrawal, then transfers the money.")
    list_display = ("withdrawal_no", "account_name", "amount", "account", "status", "created_at", "paid_at")
    list_filter = ("status", "created_at")
    search_fields = ("=withdrawal_no", "=payout_reference")
    totals = ("amount",)
    sections = (
        (_("Details"), ("amount", "account_type", "account_name", "account", "bank_name", "bank_code", "created_at")),
        (_("Review and payout"), ("reviewed_at", "payout_reference", "paid_at", "return_reason")),
    )
    exported = (*list_display, "payout_reference", "return_reason")
    commands = (commands.cancel_merchant_withdrawal,)
    row_buttons = True

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        return super().changelist_view(request, {"buttons": withdraw_button(request)})

    @admin.display(description=_("account number"))
    def account(self, withdrawal: Withdrawal) -> str:
        return withdrawal.masked_account_no


@merchant_page(Recovery)
class RecoveryPage(MerchantPage):
    explanation = _(
        "A deduction that your balance could not cover. Withdrawals wait until later income has covered it."
    )
    list_display = ("recovery_no", "amount", "business_no", "created_at", "ended_at")
    search_fields = ("=recovery_no", "=business_no")
    totals = ("amount",)
    exported = list_display
    sections = ((_("Details"), list_display[1:]),)
    queues = (
        Queue(_("Debts that hold back withdrawals"), "wallets.view_recovery", {"ended_at__isnull": "true"}, alarm=True),
    )

    def record_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        """That staff are thinking of a write-off is the platform's own affair."""
        return {"status": None, "timeline": None}
