"""The merchant portal's sidebar and home page."""

from collections.abc import Iterator
from datetime import timedelta
from itertools import pairwise
from typing import Any
from urllib.parse import urlencode

from django.db.models import Q, Sum
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from apps.accounts.models import Merchant
from apps.catalog.models import FreightTemplate, Product, Sku, StockFlow
from apps.cloud.payables.models import Payable
from apps.cloud.supply.models import Supply
from apps.console.home import work_queues
from apps.console.navigation import INBOX, Page, groups
from apps.core import charts, clock
from apps.core.admin import dialogs
from apps.core.admin.merchants import site
from apps.core.display import admin_for, admin_url
from apps.core.types.money import ZERO
from apps.wallets.models import MerchantBill, MerchantWallet, Withdrawal
from apps.wallets.portal import withdraw_button

MONTHS_CHARTED = 6
NOT_INCOME = (MerchantBill.Type.OPENING, MerchantBill.Type.WITHDRAWAL, MerchantBill.Type.WITHDRAWAL_RETURN)
# Title -> model label -> Material Symbols icon.
LAYOUT: dict[StrOrPromise, dict[Any, str]] = {
    _("Orders and parcels"): {
        "orders.Order": "receipt_long",
        "orders.AfterSale": "support_agent",
        "fulfillment.Fulfillment": "outbox",
        "fulfillment.Package": "package_2",
    },
    _("Our products"): {
        "catalog.Product": "nutrition",
        "catalog.Sku": "sell",
        "catalog.AgricultureProfile": "eco",
        "catalog.Material": "verified",
        "catalog.FreightTemplate": "local_shipping",
        "catalog.StockFlow": "swap_vert",
    },
    _("Supply"): {
        "supply.Supply": "inventory",
        "supply.Delivery": "move_to_inbox",
        "supply.Inspection": "fact_check",
        "supply.SupplyReturn": "assignment_return",
        "supply.Acquisition": "handshake",
    },
    _("Money"): {
        "wallets.MerchantWallet": "account_balance_wallet",
        "wallets.Withdrawal": "savings",
        "wallets.MerchantBill": "receipt",
        "payables.Payable": "request_quote",
        "payables.Statement": "calendar_today",
        Page(_("Monthly totals"), "merchant:payables_statement_monthly", "payables.view_statement"): "calendar_month",
    },
    _("Our business"): {"accounts.Merchant": "storefront", "accounts.User": "group"},
}


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    home = {"title": _("Home"), "icon": "home", "link": reverse("merchant:index")}
    inbox = [item for group in groups(request, {"": {INBOX: "notifications"}}) for item in group["items"]]
    return [{"items": [home, *inbox]}, *({**group, "collapsible": False} for group in groups(request, LAYOUT))]


def _shortcuts(request: HttpRequest) -> list[dialogs.Button]:
    products, supplies = site.get_model_admin(Product), admin_for(request, Supply)
    add = dialogs.Button(_("Add a product"), admin_url(products, "add"), danger=False)
    return [
        *([add] if products.has_add_permission(request) else []),
        *(dialogs.buttons(supplies, request) if supplies else []),
        *withdraw_button(request),
    ]


def _first_steps(request: HttpRequest, merchant: Merchant) -> list[tuple[Any, str, bool]]:
    """For whoever can take them, until the first goods are in stock."""
    stocked = StockFlow.objects.filter(sku__product__merchant=merchant).exists()
    if stocked or not request.user.has_perms(["catalog.add_product", "accounts.manage_staff"]):
        return []
    steps = (
        (_("Give your contact details and return address"), Merchant, "changelist", bool(merchant.address)),
        (_("Set what buyers pay for delivery"), FreightTemplate, "add", merchant.freight_templates.exists()),
        (_("Add a product"), Product, "add", merchant.products.exists()),
        (_("Enter its stock"), Sku, "changelist", False),
    )
    return [(text, admin_url(site.get_model_admin(model), view), done) for text, model, view, done in steps]


def _money(request: HttpRequest) -> Iterator[tuple[Any, Any, str]]:
    on_the_way = (Withdrawal.Status.PENDING_REVIEW, Withdrawal.Status.PENDING_PAYOUT, Withdrawal.Status.PAYING)
    unpaid = (*Payable.UNSTATED, Payable.Status.STATED)
    for label, model, column, lookups in (
        (_("Can be withdrawn"), MerchantWallet, "balance", {}),
        (_("Shop orders, still locked"), MerchantWallet, "locked", {}),
        (_("Supply payments to come"), Payable, "settle_amount", {"ledger_status__in": unpaid}),
        (_("Being withdrawn"), Withdrawal, "amount", {"status__in": on_the_way}),
    ):
        if page := admin_for(request, model):
            total = page.get_queryset(request).filter(**lookups).aggregate(total=Sum(column, default=ZERO))["total"]
            query = urlencode({name: ",".join(values) for name, values in lookups.items()})
            yield label, total, f"{admin_url(page, 'changelist')}?{query}"


def _income_chart(request: HttpRequest) -> str:
    """What reached the balance in each of the last months: shop orders and supplies, net of what was taken back."""
    if not (page := admin_for(request, MerchantBill)):
        return ""
    this_month = timezone.localtime(clock.now()).replace(day=1, hour=0, minute=0, second=0, microsecond=0)
    starts = [(this_month + timedelta(days=15 + 30 * back)).replace(day=1) for back in range(1 - MONTHS_CHARTED, 2)]
    sums = {
        f"{start:%Y-%m}": Sum("amount", filter=Q(created_at__gte=start, created_at__lt=end), default=ZERO)
        for start, end in pairwise(starts)
    }
    bills = page.get_queryset(request).filter(created_at__gte=starts[0]).exclude(bill_type__in=NOT_INCOME)
    income = bills.aggregate(**sums)
    return charts.bar_chart(_("Income by month"), list(income.items())) if any(income.values()) else ""


def home_context(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    user: Any = request.user
    return {
        **context,
        "title": _("Home"),
        "buttons": _shortcuts(request),
        "first_steps": _first_steps(request, user.merchant),
        "queues": [queue for queue in work_queues(request, site) if queue["count"]],
        "money": list(_money(request)),
        "chart": _income_chart(request),
    }
