"""Every screen of the admin, under the heading where staff look for it."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from apps.core.scopes.domains import Domain
from apps.core.switches.models import Switch
from apps.reports import access
from apps.reports.month_end import views as month_end


@dataclass(frozen=True)
class Page:
    """A screen that is not a model's list."""

    title: StrOrPromise
    url_name: str
    perm: str
    # The domain of which it needs the whole platform.
    domain: str = ""


@dataclass(frozen=True)
class Group:
    """An entry is a model's label, for its list, or a page."""

    title: StrOrPromise
    # For the sidebar, the most used first, each with its Material Symbols icon.
    daily: dict[str | Page, str]
    # Only under "All records".
    others: Sequence[str | Page] = ()
    # The business line that all of it belongs to.
    line: str = ""

    @property
    def entries(self) -> list[str | Page]:
        return [*self.daily, *self.others]


SIMULATOR = Page(_("Payout simulator"), "simulate", "activities.view_activitysku")
DESK = Page(_("Dispatch desk"), "admin:fulfillment_fulfillment_desk", "fulfillment.ship_fulfillment")
WEEK = Page(_("Week view"), "admin:production_task_week", "production.view_task")
PDA = Page(_("PDA"), "pda", "inventory.move_by_pda")
HEALTH = Page(_("System health"), "health", "core.view_jobrun")
MONTH_END = Page(_("Month end"), "month-end", month_end.PERMISSION)
EARNINGS = Page(_("Earnings"), "earnings", access.EARNINGS, Domain.FINANCE)
OWED = Page(_("What we owe"), "owed", access.EARNINGS, Domain.FINANCE)
LOT_LOOKUP = Page(_("Trace a lot or a parcel"), "admin:incidents_recall_lookup", "incidents.view_recall")
INBOX = "notifications.Message"

MENU = (
    Group(_("Second person"), {"core.Approval": "how_to_reg"}),
    Group(
        _("Shop"),
        {
            "orders.Order": "receipt_long",
            "orders.AfterSale": "support_agent",
            "console.GoodwillCredit": "redeem",
            "orders.Coupon": "confirmation_number",
        },
        (
            "console.BuyerNote",
            "orders.GroupOrder",
            "orders.OrderLine",
            "orders.OrderBinding",
            "orders.AfterSaleLine",
            "orders.UserCoupon",
        ),
    ),
    Group(
        _("Shop front"),
        {
            "storefront.ShopSettings": "store",
            "storefront.Banner": "panorama",
            "catalog.Category": "category",
            "storefront.Agreement": "contract",
        },
        ("storefront.Consent",),
    ),
    Group(
        _("Parcels and delivery"),
        {DESK: "print", "fulfillment.Fulfillment": "local_shipping"},
        (
            "fulfillment.Package",
            "fulfillment.FulfillmentItem",
            "fulfillment.PackageItem",
            "fulfillment.ParcelLoss",
            "purchases.CloudFreightOrder",
            "purchases.FreightRefund",
            "fulfillment.OutputFreightOrder",
        ),
    ),
    Group(
        _("Goods"),
        {
            "catalog.Product": "nutrition",
            "catalog.Sku": "sell",
            "accounts.Merchant": "storefront",
            "catalog.FreightTemplate": "local_shipping",
            "places.Warehouse": "warehouse",
        },
        (
            "catalog.AgricultureProfile",
            "catalog.Material",
            "catalog.ProductImage",
            "catalog.Lot",
            "catalog.LotStock",
            "catalog.StockFlow",
            "places.Farm",
            "places.WarehouseLocation",
            "places.PickupPoint",
        ),
    ),
    Group(
        _("Supply"),
        {"supply.Supply": "inventory", "supply.Delivery": "local_shipping", "supply.SupplyReturn": "assignment_return"},
        ("supply.Inspection", "supply.SupplyMaterial", "supply.Acquisition", "supply.InventoryFlow"),
        Switch.Code.CLOUD,
    ),
    Group(
        _("Flash sales"),
        {"activities.Activity": "bolt", "purchases.Purchase": "shopping_bag", "purchases.Pickup": "qr_code_2"},
        (
            SIMULATOR,
            "activities.ActivityProduct",
            "activities.ActivitySku",
            "purchases.UserQuota",
            "purchases.RefundImpact",
            "purchases.PickupVerification",
        ),
        Switch.Code.CLOUD,
    ),
    Group(
        _("Consignment"),
        {"activities.Batch": "stacks", "reports.Forecast": "trending_down"},
        (
            "purchases.Holding",
            "resale.ResaleStock",
            "activities.PoolBalance",
            "resale.Allocation",
            "resale.RefundAllocation",
            "resale.Progress",
        ),
        Switch.Code.CLOUD,
    ),
    Group(
        _("Land rental"),
        {"land.LandOrder": "assignment", "land.LandPlan": "yard", "places.Plot": "grid_on"},
        ("places.Zone", "land.Crop", "land.PlotOccupancy", "land.LandRefund"),
        Switch.Code.FARM,
    ),
    Group(
        _("Adoption"),
        {
            "adoption.AdoptionOrder": "assignment",
            "adoption.AdoptionPlan": "volunteer_activism",
            "adoption.Animal": "pets",
        },
        (
            "adoption.AdoptionCategory",
            "adoption.Breed",
            "adoption.Enclosure",
            "adoption.BreedingBatch",
            "adoption.AdoptionAllocation",
            "adoption.AdoptionRefund",
        ),
        Switch.Code.FARM,
    ),
    Group(
        _("Field work"),
        {
            "production.Task": "task_alt",
            WEEK: "calendar_view_week",
            "harvest.OutputBatch": "grocery",
            "production.ProductionBatch": "potted_plant",
            "production.ProductionEvent": "edit_document",
        },
        (
            "production.TaskSchedule",
            "harvest.OutputAllocation",
            "harvest.Shortfall",
            "production.PlantDetail",
            "production.LivestockDetail",
            "production.RightLink",
            "production.TaskAssignment",
            "production.ProductionEventVersion",
            "harvest.OutputFlow",
            "attachments.Evidence",
        ),
        Switch.Code.FARM,
    ),
    Group(
        _("Incidents and traceability"),
        {"incidents.Incident": "report", LOT_LOOKUP: "travel_explore", "trace.Archive": "qr_code"},
        (
            "incidents.Impact",
            "incidents.PlanVersion",
            "incidents.Remedy",
            "incidents.ExecutionStep",
            "incidents.AssetReplacement",
            "incidents.Recall",
            "trace.ArchiveVersion",
            "trace.ArchiveMaterial",
            "trace.ArchiveLink",
        ),
    ),
    Group(
        _("Money"),
        {
            "wallets.Withdrawal": "savings",
            "wallets.PayoutBatch": "file_export",
            "wallets.TopUp": "add_card",
            "wallets.Wallet": "account_balance_wallet",
            "wallets.MerchantWallet": "store",
            "payables.Payable": "request_quote",
            "payables.Statement": "calendar_month",
            "payables.Adjustment": "tune",
            "settlement.Buyback": "assignment_return",
            "payments.Payment": "credit_card",
            "payments.Refund": "currency_exchange",
        },
        (
            "settlement.LedgerRow",
            "settlement.OperatingCost",
            "wallets.Recovery",
            "wallets.Bill",
            "wallets.MerchantBill",
            "wallets.FinancialPosting",
            "payables.StatementItem",
            "payables.Charge",
            "payments.OnlineTopUp",
            "payments.ShippingUpload",
            "payments.DailyBill",
            "payments.ProviderFee",
            "payments.Discrepancy",
        ),
    ),
    Group(_("Reports"), {EARNINGS: "monitoring", OWED: "account_balance", MONTH_END: "summarize"}),
    Group(
        _("Overseas warehouse"),
        {
            "inventory.InboundPlan": "move_to_inbox",
            "inventory.OutboundOrder": "outbound",
            "inventory.StockPallet": "pallet",
            "inventory.SkuStock": "stacks",
            "resources.Warehouse": "public",
            "resources.Location": "grid_view",
            "inventory.Customer": "business_center",
            "inventory.CustomerSku": "barcode",
            "inventory.Position": "inventory_2",
            "inventory.LoadPlan": "local_shipping",
            "inventory.Count": "checklist",
            PDA: "barcode_scanner",
        },
        (
            "inventory.Move",
            "inventory.RepairCase",
            "inventory.Flow",
            "inventory.Carton",
            "inventory.PlanPallet",
            "inventory.StockReceipt",
            "inventory.OutboundLine",
            "inventory.PickTask",
            "inventory.Reservation",
            "resources.Pallet",
            "resources.ApiKey",
            "resources.ResourceLock",
            "resources.BatchItem",
            "resources.PalletOperation",
        ),
        Switch.Code.OVERSEAS,
    ),
    Group(
        _("People and access"),
        {"accounts.User": "group", "accounts.Role": "badge"},
        ("accounts.AdminScope", "accounts.ServiceScope", "accounts.ServiceProfile", "accounts.AccountReset"),
    ),
    Group(
        _("System"),
        {
            HEALTH: "monitor_heart",
            "core.Switch": "toggle_on",
            "core.Platform": "tune",
            "core.AuditLog": "policy",
        },
        (
            "core.Operation",
            "console.Upgrade",
            "core.Term",
            "notifications.Template",
            "notifications.NotificationLog",
            "core.Freeze",
            "core.StateTransition",
            "django_celery_beat.PeriodicTask",
            "core.JobRun",
            "core.OutboxEvent",
            "core.ConsumeLog",
            "fulfillment.Waybill",
            "core.IdempotencyRecord",
        ),
    ),
)
