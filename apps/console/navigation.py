"""The sidebar, in the order that goods and money travel."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from django.apps import apps
from django.http import HttpRequest
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from apps.core.display import admin_for, admin_url
from apps.reports.month_end import views as month_end


@dataclass(frozen=True)
class Page:
    """A screen that is not a model's list."""

    title: StrOrPromise
    url_name: str
    perm: str


SIMULATOR = Page(_("Payout simulator"), "simulate", "activities.view_activitysku")

DESK = Page(_("Dispatch desk"), "admin:fulfillment_fulfillment_desk", "fulfillment.ship_fulfillment")
PDA = Page(_("PDA"), "pda", "inventory.move_by_pda")
HEALTH = Page(_("System health"), "health", "core.view_jobrun")
MONTH_END = Page(_("Month end"), "month-end", month_end.PERMISSION)
LOT_LOOKUP = Page(_("Trace a lot or a parcel"), "admin:incidents_recall_lookup", "incidents.view_recall")
INBOX = "notifications.Message"

# Title -> model label or page -> Material Symbols icon.
FLOW: dict[StrOrPromise, dict[str | Page, str]] = {
    _("Second person"): {"core.Approval": "how_to_reg"},
    _("Goods"): {
        "accounts.Merchant": "storefront",
        "catalog.Product": "nutrition",
        "catalog.Sku": "sell",
        "catalog.AgricultureProfile": "eco",
        "catalog.Material": "verified",
        "catalog.FreightTemplate": "local_shipping",
        "places.Farm": "agriculture",
        "places.Warehouse": "warehouse",
        "places.PickupPoint": "pin_drop",
    },
    _("Supply"): {
        "supply.Supply": "inventory",
        "supply.Delivery": "local_shipping",
        "supply.Inspection": "fact_check",
        "supply.SupplyMaterial": "description",
        "supply.SupplyReturn": "assignment_return",
        "supply.Acquisition": "handshake",
    },
    _("Flash sales"): {
        "activities.Activity": "bolt",
        "purchases.Purchase": "shopping_bag",
        "purchases.Pickup": "qr_code_2",
        SIMULATOR: "calculate",
    },
    _("Consignment"): {
        "activities.Batch": "stacks",
        "purchases.Holding": "pie_chart",
        "resale.ResaleStock": "shelves",
    },
    _("Land rental"): {
        "places.Zone": "map",
        "places.Plot": "grid_on",
        "land.Crop": "psychiatry",
        "land.LandPlan": "yard",
        "land.LandOrder": "assignment",
    },
    _("Adoption"): {
        "adoption.Breed": "cruelty_free",
        "adoption.Enclosure": "fence",
        "adoption.Animal": "pets",
        "adoption.BreedingBatch": "egg",
        "adoption.AdoptionPlan": "volunteer_activism",
        "adoption.AdoptionOrder": "assignment",
    },
    _("Field work"): {
        "production.ProductionBatch": "potted_plant",
        "production.Task": "task_alt",
        "production.TaskSchedule": "event_repeat",
        "production.ProductionEvent": "edit_document",
        "harvest.OutputBatch": "grocery",
        "harvest.OutputAllocation": "call_split",
        "harvest.Shortfall": "running_with_errors",
    },
    _("Parcels and delivery"): {
        DESK: "print",
        "fulfillment.Fulfillment": "local_shipping",
        "fulfillment.Package": "package_2",
    },
    _("Incidents and traceability"): {
        "incidents.Incident": "report",
        "incidents.PlanVersion": "assignment",
        "incidents.Remedy": "healing",
        "incidents.ExecutionStep": "checklist",
        "incidents.AssetReplacement": "swap_horiz",
        LOT_LOOKUP: "travel_explore",
        "incidents.Recall": "e911_emergency",
        "trace.Archive": "qr_code",
        "trace.ArchiveVersion": "history_edu",
        "trace.ArchiveMaterial": "lab_profile",
    },
    _("Shop"): {
        "orders.Order": "receipt_long",
        "orders.AfterSale": "support_agent",
        "console.GoodwillCredit": "redeem",
        "console.BuyerNote": "sticky_note_2",
        "orders.Coupon": "confirmation_number",
    },
    _("Money"): {
        "settlement.LedgerRow": "menu_book",
        "settlement.Buyback": "assignment_return",
        "payables.Payable": "request_quote",
        "payables.Statement": "calendar_month",
        "payables.Adjustment": "tune",
        "wallets.Recovery": "money_off",
        "settlement.OperatingCost": "price_change",
        "wallets.TopUp": "add_card",
        "wallets.Wallet": "account_balance_wallet",
        "wallets.Bill": "receipt",
        "wallets.Withdrawal": "savings",
        "wallets.PayoutBatch": "file_export",
        "wallets.MerchantWallet": "store",
        "payments.Payment": "credit_card",
        "payments.Refund": "currency_exchange",
        "payments.Discrepancy": "difference",
        MONTH_END: "summarize",
    },
    _("Overseas warehouse"): {
        "resources.Warehouse": "public",
        "resources.Location": "grid_view",
        "inventory.Customer": "business_center",
        "inventory.CustomerSku": "barcode",
        "inventory.InboundPlan": "move_to_inbox",
        "inventory.StockPallet": "pallet",
        "inventory.SkuStock": "stacks",
        "inventory.Position": "inventory_2",
        "inventory.OutboundOrder": "outbound",
        "inventory.LoadPlan": "local_shipping",
        "inventory.Count": "checklist",
        "inventory.Move": "forklift",
        "inventory.RepairCase": "build",
        PDA: "barcode_scanner",
    },
    _("People and access"): {
        "accounts.User": "group",
        "accounts.Role": "badge",
        "accounts.AdminScope": "key",
        "accounts.ServiceScope": "engineering",
        "accounts.AccountReset": "lock_reset",
    },
}
# Looked up now and then, so left off the home page.
REFERENCE: dict[StrOrPromise, dict[str | Page, str]] = {
    _("Detailed records"): {
        "places.WarehouseLocation": "grid_view",
        "land.PlotOccupancy": "date_range",
        "land.LandRefund": "undo",
        "adoption.AdoptionCategory": "category",
        "adoption.AdoptionAllocation": "date_range",
        "adoption.AdoptionRefund": "undo",
        "catalog.StockFlow": "swap_vert",
        "supply.InventoryFlow": "sync_alt",
        "activities.ActivityProduct": "category",
        "activities.ActivitySku": "label",
        "activities.PoolBalance": "stacked_bar_chart",
        "purchases.UserQuota": "rule",
        "purchases.RefundImpact": "undo",
        "incidents.Impact": "crisis_alert",
        "fulfillment.FulfillmentItem": "list",
        "fulfillment.PackageItem": "list",
        "purchases.CloudFreightOrder": "paid",
        "purchases.FreightRefund": "currency_exchange",
        "fulfillment.OutputFreightOrder": "paid",
        "purchases.PickupVerification": "how_to_reg",
        "orders.GroupOrder": "payments",
        "orders.OrderLine": "list",
        "orders.OrderBinding": "link",
        "resale.Allocation": "call_split",
        "orders.AfterSaleLine": "format_list_bulleted",
        "orders.UserCoupon": "local_activity",
        "resale.RefundAllocation": "call_merge",
        "resale.Progress": "trending_up",
        "payables.StatementItem": "list_alt",
        "payables.Charge": "remove_circle",
        "wallets.FinancialPosting": "move_to_inbox",
        "wallets.MerchantBill": "request_quote",
        "payments.OnlineTopUp": "add_card",
        "payments.DailyBill": "calendar_month",
        "catalog.ProductImage": "image",
        "production.PlantDetail": "grass",
        "production.LivestockDetail": "pets",
        "production.RightLink": "link",
        "production.TaskAssignment": "assignment_ind",
        "production.ProductionEventVersion": "history",
        "harvest.OutputFlow": "sync_alt",
        "trace.ArchiveLink": "link",
        "attachments.Evidence": "photo_camera",
        "accounts.ServiceProfile": "id_card",
    },
    _("Overseas records"): {
        "inventory.Flow": "sync_alt",
        "inventory.Carton": "package_2",
        "inventory.PlanPallet": "pallet",
        "inventory.StockReceipt": "receipt",
        "inventory.OutboundLine": "list",
        "inventory.PickTask": "front_hand",
        "inventory.Reservation": "bookmark",
        "resources.Pallet": "pallet",
        "resources.ApiKey": "vpn_key",
        "resources.ResourceLock": "lock",
        "resources.BatchItem": "list_alt",
        "resources.PalletOperation": "history",
    },
    _("System"): {
        HEALTH: "monitor_heart",
        "core.Switch": "toggle_on",
        "console.Upgrade": "upgrade",
        "core.Platform": "tune",
        "core.Term": "dictionary",
        "notifications.Template": "edit_note",
        "notifications.NotificationLog": "forward_to_inbox",
        "core.Operation": "hourglass_top",
        "core.Freeze": "ac_unit",
        "core.AuditLog": "policy",
        "core.StateTransition": "timeline",
        "django_celery_beat.PeriodicTask": "schedule",
        "core.JobRun": "manage_history",
        "core.OutboxEvent": "outbox",
        "core.ConsumeLog": "mark_email_read",
        "core.IdempotencyRecord": "repeat_one",
    },
}


def _item(request: HttpRequest, entry: str | Page, icon: str) -> dict[str, Any] | None:
    if isinstance(entry, Page):
        allowed = request.user.has_perm(entry.perm)
        return {"title": entry.title, "icon": icon, "link": reverse(entry.url_name)} if allowed else None
    page = admin_for(request, apps.get_model(entry))
    return page and {"title": capfirst(page.opts.verbose_name_plural), "icon": icon, "link": _list_url(page)}


@cache
def _list_url(page: Any) -> str:
    return admin_url(page, "changelist")


def groups(request: HttpRequest, layout: dict[StrOrPromise, dict[str | Page, str]]) -> list[dict[str, Any]]:
    shown = {
        title: [item for entry in entries.items() if (item := _item(request, *entry))]
        for title, entries in layout.items()
    }
    return [{"title": title, "items": items, "collapsible": True} for title, items in shown.items() if items]


def sidebar(request: HttpRequest) -> list[dict[str, Any]]:
    home = {"title": _("Home"), "icon": "home", "link": reverse("admin:index")}
    handbook = {"title": _("Handbook"), "icon": "help", "link": reverse("handbook")}
    top = {"items": list(filter(None, [home, _item(request, INBOX, "notifications"), handbook]))}
    return [top, *groups(request, FLOW | REFERENCE)]
