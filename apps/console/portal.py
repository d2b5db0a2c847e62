"""The merchant portal's sidebar and home page."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from django.db.models import Sum
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant
from apps.catalog.models import Product, StockFlow
from apps.cloud.supply.models import Supply
from apps.console.dashboard import debts
from apps.console.menu import INBOX, Group, Page
from apps.console.navigation import item, sidebar_groups, unused_lines
from apps.core import charts
from apps.core.admin import buttons
from apps.core.admin.merchants import site
from apps.core.admin.waiting import counted_queues
from apps.core.display import admin_for, admin_url
from apps.core.switches.models import Switch
from apps.core.types.money import ZERO
from apps.reports.merchants import views as sales
from apps.reports.periods import last_months
from apps.wallets.holdbacks import held_back
from apps.wallets.models import MerchantBill
from apps.wallets.portal import withdraw_button

MONTHS_CHARTED = 6
NOT_INCOME = (MerchantBill.Type.OPENING, MerchantBill.Type.WITHDRAWAL, MerchantBill.Type.WITHDRAWAL_RETURN)
MONEY_ON_ITS_WAY = (
    (_("Shop orders, still locked"), debts.LOCKED),
    (_("Supply payments to come"), debts.SUPPLIES),
    (_("Being withdrawn"), debts.WITHDRAWALS),
)
MENU = (
    Group(
        _("Orders and parcels"),
        {
            Page(_("Dispatch desk"), "merchant:fulfillment_fulfillment_desk", "fulfillment.ship_fulfillment"): "print",
            "orders.Order": "receipt_long",
            "orders.AfterSale": "support_agent",
            "incidents.Recall": "report",
            "fulfillment.Fulfillment": "outbox",
            "fulfillment.Package": "package_2",
        },
    ),
    Group(
        _("Our products"),
        {
            "catalog.Product": "nutrition",
            "catalog.Sku": "sell",
            "catalog.Lot": "event",
            "catalog.AgricultureProfile": "eco",
            "catalog.Material": "verified",
            "catalog.FreightTemplate": "local_shipping",
            "catalog.StockFlow": "swap_vert",
        },
    ),
    Group(
        _("Supply"),
        {
            "supply.Supply": "inventory",
            "supply.Delivery": "move_to_inbox",
            "supply.Inspection": "fact_check",
            "supply.SupplyReturn": "assignment_return",
            "supply.Acquisition": "handshake",
        },
        line=Switch.Code.CLOUD,
    ),
    Group(
        _("Money"),
        {
            "wallets.MerchantWallet": "account_balance_wallet",
            Page(sales.TITLE, "merchant-sales", sales.PERMISSION): "monitoring",
            "wallets.Withdrawal": "savings",
            "wallets.MerchantBill": "receipt",
            "payables.Payable": "request_quote",
            "payables.Statement": "calendar_today",
            Page(
                _("Monthly totals"), "merchant:payables_statement_monthly", "payables.view_statement"
            ): "calendar_month",
        },
    ),
    Group(
        _("Our business"),
        {"accounts.Merchant": "storefront", "accounts.User": "group", "core.Operation": "hourglass_top"},
    ),
)


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    top = [
        {"title": _("Home"), "icon": "home", "link": reverse("merchant:index")},
        item(request, INBOX, "notifications"),
        {"title": _("Handbook"), "icon": "help", "link": reverse("merchant-handbook")},
    ]
    groups = [{**group, "collapsible": False} for group in sidebar_groups(request, MENU)]
    return [{"items": list(filter(None, top))}, *groups]


def _shortcuts(request: HttpRequest) -> list[buttons.Button]:
    products, supplies = site.get_model_admin(Product), admin_for(request, Supply)
    add = buttons.Button(_("Add a product"), admin_url(products, "add"))
    return [
        *([add] if products.has_add_permission(request) else []),
        *(buttons.offered(supplies, request) if supplies and Switch.Code.CLOUD not in unused_lines() else []),
        *withdraw_button(request),
    ]


def _first_steps(request: HttpRequest, merchant: Merchant) -> list[tuple[Any, str, bool]]:
    """For whoever can take them, until the first goods are in stock."""
    stocked = StockFlow.objects.filter(sku__product__merchant=merchant).exists()
    if stocked or not request.user.has_perms(["catalog.add_product", "accounts.manage_staff"]):
        return []
    steps = (
        (_("Give your contact details and return address"), Merchant, "changelist", bool(merchant.address)),
        (_("Add a product, with its variants and stock"), Product, "add", False),
    )
    return [(text, admin_url(site.get_model_admin(model), view), done) for text, model, view, done in steps]


def _money(request: HttpRequest, merchant: Merchant) -> Iterator[tuple[Any, Decimal, str]]:
    for label, balance, url in debts.totals(request, [(_("Can be withdrawn"), debts.BALANCES)]):
        held = held_back(merchant.pk)
        yield label, max(ZERO, balance - held), url
        if held:
            yield capfirst(_("held back for coming deductions")), held, url
    yield from debts.totals(request, MONEY_ON_ITS_WAY)


def _income_chart(request: HttpRequest) -> str:
    """What reached the balance in each of the last months: shop orders and supplies, net of what was taken back."""
    if not (page := admin_for(request, MerchantBill)):
        return ""
    bills = page.get_queryset(request).exclude(bill_type__in=NOT_INCOME)
    income = {
        f"{month.start:%Y-%m}": month.within(bills, "created_at").aggregate(total=Sum("amount", default=ZERO))["total"]
        for month in last_months(MONTHS_CHARTED)
    }
    return charts.bar_chart(_("Income by month"), list(income.items())) if any(income.values()) else ""


def home_context(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    user: Any = request.user
    queues = counted_queues(request, site, lambda queue: user.has_perm(queue.perm))
    return {
        **context,
        "title": _("Home"),
        "buttons": _shortcuts(request),
        "first_steps": _first_steps(request, user.merchant),
        "queues": [each for each in queues if each["count"]],
        "money": list(_money(request, user.merchant)),
        "chart": _income_chart(request),
    }
