from functools import wraps
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum
from django.http import FileResponse, Http404, HttpRequest
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _

from apps.core.admin import Queue, RecordAdmin, buttons
from apps.core.admin.changes import OTHER_VALUES, AuditedValue
from apps.core.admin.timeline import OTHER_OPERATIONS
from apps.core.commands import Context, transact
from apps.core.display import admin_url, badge, registered_admin
from apps.core.history.audit import entries_of, write_audit
from apps.core.types.money import ZERO
from apps.wallets import holdbacks
from apps.wallets.commands.payouts import PAY, is_theirs_to_check, not_theirs_to_pay
from apps.wallets.models import (
    SIGNED,
    Bill,
    FinancialPosting,
    MerchantBill,
    MerchantWallet,
    PayoutBatch,
    Recovery,
    TopUp,
    Wallet,
    Withdrawal,
)
from apps.wallets.payout_files import SHEETS, reported_failed, unanswered

DOWNLOAD = "WALLET_PAYOUT_DOWNLOAD"
OTHER_OPERATIONS.add(DOWNLOAD, _("Download the payout file"))
SHEET_NAMES = {"alipay": _("For Alipay"), "bank": _("For the bank"), "": _("For the results")}
OTHER_VALUES.add("sheet", AuditedValue(_("Sheet"), SHEET_NAMES.get))


@admin.register(Wallet)
class WalletAdmin(RecordAdmin):
    list_display = ("user", "balance", "owed", "updated_at")
    search_fields = ("user__username", "user__name", "=user__phone")
    totals = ("balance",)


@admin.register(Bill)
class BillAdmin(RecordAdmin):
    list_display = ("bill_no", "wallet", "bill_type", "amount", "balance_after", "business_no", "created_at")
    list_select_related = ("wallet__user",)
    list_filter = ("bill_type", "created_at")
    search_fields = ("=bill_no", "=business_no", "=wallet__user__username")
    totals = ("amount",)
    record_template = "wallets/bill.html"


@admin.register(MerchantWallet)
class MerchantWalletAdmin(RecordAdmin):
    list_display = ("merchant", "balance", "locked", "owed", "updated_at")
    search_fields = ("merchant__name", "=merchant__merchant_no")
    totals = ("balance", "locked")


@admin.register(MerchantBill)
class MerchantBillAdmin(RecordAdmin):
    list_display = (
        "bill_no",
        "wallet",
        "bill_type",
        "amount",
        "locked_change",
        "commission",
        "balance_after",
        "business_no",
        "created_at",
    )
    list_select_related = ("wallet__merchant",)
    list_filter = ("bill_type", "created_at")
    search_fields = ("=bill_no", "=business_no", "wallet__merchant__name")
    totals = ("amount", "commission")
    record_template = "wallets/bill.html"


@admin.register(TopUp)
class TopUpAdmin(RecordAdmin):
    list_display = ("top_up_no", "user", "amount", "reference", "requested_by", "status", "created_at")
    list_filter = ("status", "created_at")
    search_fields = ("=top_up_no", "reference", "user__username", "user__name")
    totals = ("amount",)
    queues = (Queue(_("Top-ups to review"), "wallets.review_topup", {"status": "pending_review"}, second_person=True),)


@admin.register(FinancialPosting)
class FinancialPostingAdmin(RecordAdmin):
    list_display = (
        "posting_no",
        "source_type",
        "direction",
        "amount",
        "balance_after",
        "attempt_count",
        "status",
        "posted_at",
    )
    list_filter = ("status", "created_at")
    search_fields = ("=posting_no", "=posting_key", "=business_no")
    totals = ("amount",)
    sections = ((_("Details"), ("business_no", "bill_type", "direction", "amount")),)
    queues = (Queue(_("Failed postings"), "wallets.view_financialposting", {"status": "failed"}, alarm=True),)

    @admin.display(description=_("type"))
    def bill_type(self, posting: FinancialPosting) -> str:
        return str(dict(Bill.Type.choices + MerchantBill.Type.choices)[posting.bill_type])

    def total_of(self, name: str) -> Any:
        return Sum(SIGNED, default=ZERO)


@admin.register(Recovery)
class RecoveryAdmin(RecordAdmin):
    list_display = ("recovery_no", "owner", "amount", "business_no", "status", "created_at")
    list_select_related = ("user", "merchant")
    list_filter = ("status", "created_at")
    search_fields = ("=recovery_no", "=business_no", "=user__username", "merchant__name")
    totals = ("amount",)
    queues = (
        Queue(_("Write-offs to review"), "wallets.review_write_off", {"status": "pending_review"}, second_person=True),
    )

    @admin.display(description=_("buyer or merchant"))
    def owner(self, recovery: Recovery) -> str:
        return str(recovery.owner)


@admin.register(Withdrawal)
class WithdrawalAdmin(RecordAdmin):
    list_display = ("withdrawal_no", "owner", "amount", "status", "created_at")
    list_select_related = ("user", "merchant")
    list_filter = ("status", "account_type", "created_at")
    record_template = "wallets/withdrawal.html"
    bulk_columns = (
        "withdrawal_no",
        "owner",
        "amount",
        "account_type",
        "account_name",
        "account",
        "bank_name",
        "paid_before",
    )
    search_fields = (
        "=withdrawal_no",
        "=user__username",
        "merchant__name",
        "=account_name",
        "=payout_reference",
        "user__name",
    )
    totals = ("amount",)
    sections = (
        (_("Details"), ("owner", "amount", "account_type", "account_name", "account", "bank_name", "bank_code")),
        (_("Review and payout"), ("reviewed_by", "batch", "payout_reference", "paid_at", "return_reason")),
    )
    queues = (
        Queue(
            _("Withdrawals to review"),
            "wallets.review_withdrawal",
            {"status": "pending_review"},
            buyer_waits=True,
            second_person=True,
        ),
        Queue(_("Withdrawals to pay out"), PAY, {"status": "pending_payout"}, buyer_waits=True),
        Queue(_("Withdrawals to check against the bank"), PAY, {"in_doubt_since__isnull": "false"}, alarm=True),
    )

    @admin.display(description=_("buyer or merchant"))
    def owner(self, withdrawal: Withdrawal) -> str:
        return str(withdrawal.owner)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        same = {name: OuterRef(name) for name in ("account_no", "account_name")}
        theirs = Q(user=OuterRef("user")) | Q(merchant=OuterRef("merchant"))
        earlier = Withdrawal.objects.filter(theirs, **same, status=Withdrawal.Status.SUCCEEDED, pk__lt=OuterRef("pk"))
        return super().get_queryset(request).annotate(was_paid_before=Exists(earlier))

    @admin.display(description=_("earlier payouts"))
    def paid_before(self, withdrawal: Any) -> str:
        if withdrawal.was_paid_before:
            return badge("succeeded", _("Paid to this account before"))
        return badge("pending", _("First payout to this account"))

    @admin.display(description=_("account number"))
    def account(self, withdrawal: Withdrawal) -> str:
        return withdrawal.account_no

    def column(self, request: HttpRequest, name: str, *, linked: bool = True) -> Any:
        """An Alipay account is often a phone number, which is otherwise masked."""
        usual = super().column(request, name, linked=linked)
        if name != "account":
            return usual
        return wraps(usual)(lambda row: row.account_no if is_theirs_to_check(request.user, row) else usual(row))

    def fact(self, request: HttpRequest, row: Any, name: str) -> tuple[Any, Any]:
        label, value = super().fact(request, row, name)
        return label, self.column(request, name)(row) if name == "account" else value

    def record_context(self, request: HttpRequest, row: Withdrawal) -> dict[str, Any]:
        bank = [name for name in ("bank_name", "bank_code") if getattr(row, name)]
        names = ("account_type", "account_name", "account", *bank, "paid_before")
        context: dict[str, Any] = {"payee": [self.fact(request, row, name) for name in names]}
        if row.merchant_id and row.status in Withdrawal.OPEN and (held := holdbacks.held_back(row.merchant_id)):
            balance = MerchantWallet.objects.get(merchant=row.merchant_id).balance
            context |= {"held_back": holdbacks.explain(held, balance), "is_short": held > balance}
        return context

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        """With the button that makes a payout file, as this is where its work waits."""
        export = registered_admin(request, PayoutBatch)
        return super().changelist_view(request, {"buttons": buttons.offered(export, request) if export else []})


@admin.register(PayoutBatch)
class PayoutBatchAdmin(RecordAdmin):
    list_display = ("batch_no", "created_at", "withdrawal_count", "total_amount", "created_by", "status")
    list_filter = ("status", "created_at")
    search_fields = ("=batch_no",)
    totals = ("total_amount",)
    record_template = "wallets/payout_batch.html"
    queues = (Queue(_("Payout files awaiting results"), PAY, {"status": "awaiting_results"}),)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.file_view)
        return [path("<int:pk>/file/", view, name="wallets_payoutbatch_file"), *super().get_urls()]

    def record_context(self, request: HttpRequest, row: PayoutBatch) -> dict[str, Any]:
        offered = row.status == PayoutBatch.Status.AWAITING_RESULTS and request.user.has_perm(PAY)
        failed = row.withdrawals.filter(reported_failed()).order_by("pk")
        viewer: Any = request.user
        waiting = unanswered(row, not_theirs_to_pay(viewer))
        sums: Any = (
            waiting.order_by("account_type").values("account_type").annotate(count=Count("pk"), amount=Sum("amount"))
        )
        downloads = entries_of(row).filter(action_code=DOWNLOAD)
        taken = {entry.after_snapshot.get("sheet"): entry.occurred_at for entry in downloads.order_by("-pk")}
        for sheet in sums:  # A download that names no sheet had every transfer in it.
            sheet["taken_at"] = taken.get(None) or taken.get(sheet["account_type"])
        return {
            "file_url": offered and admin_url(self, "file", row.pk),
            "sheets": offered and sums,
            "without_code": offered and waiting.filter(account_type=Withdrawal.AccountType.BANK, bank_code="").count(),
            "reported_failed": failed,
        }

    def file_view(self, request: HttpRequest, pk: int) -> FileResponse:
        batch = self.viewable_row(request, pk)
        if not request.user.has_perm(PAY):
            raise PermissionDenied
        if not (sheet := SHEETS.get(kind := request.GET.get("for", ""))):
            raise Http404
        ctx = Context.from_request(request, "admin", operation=DOWNLOAD)
        transact(ctx, lambda ctx: write_audit(ctx, batch, {}, {"sheet": kind}))
        return sheet(batch, unanswered(batch, not_theirs_to_pay(ctx.user)))
