"""How the rows of each table that a job reads look when nothing more will happen to them, and copies of such rows."""

from datetime import timedelta

from django.apps import apps

from apps.cloud.resale.models import ResaleStock
from apps.cloud.supply.models import Supply
from apps.core import clock
from apps.core.commands import COMMANDS
from apps.overseas.inventory.models.stock import BUCKETS, HOLD_PARTS
from tests.growth import grow


def _long_ago():
    return clock.now() - timedelta(days=400)


def _a_saga():
    return next(code for code, command in COMMANDS.items() if command.saga)


def _tomorrow():
    return clock.now() + timedelta(days=1)


ENDED = {"status": "completed"}
OWED_NOTHING = dict.fromkeys(("remaining_qty", "on_the_way_qty", "refund_pending_qty"), 0)
ENDED_EARLY = {"status": "closed_early", "completed_at": _long_ago, **OWED_NOTHING}
FREIGHT = {"status": "confirmed", "pay_status": "paid", "close_status": "none", "refund_status": "none"}
SUPPLY_COUNTERS = [column.name for column in Supply._meta.fields if column.name.endswith("_qty")]
# The tables that grow with business, and how their rows end.
FINISHED = {
    "activities.Activity": {"status": "closed"},
    "activities.Batch": {"status": "closed", "locked_unpaid_qty": 0},
    "activities.PoolBalance": {"qty": 0},
    "adoption.AdoptionAllocation": {"status": "released"},
    "adoption.AdoptionOrder": ENDED,
    "attachments.Evidence": {"status": "expired", "business_id": None},
    "catalog.Lot": {"status": "active", "sell_by_at": _long_ago, "expire_at": _long_ago},
    "catalog.LotStock": {"quantity": 0},
    "catalog.Material": {"status": "expired"},
    "catalog.Product": {"is_active": False, "licensed_until": None},
    "catalog.Sku": {"stock": 0},
    "core.Freeze": {"lifted_at": _long_ago, "live_key": None},
    "core.IdempotencyRecord": {"expired_at": _tomorrow},
    "core.JobRun": {
        "status": "succeeded",
        "job_name": "core.deliver_events",
        "next_retry_at": None,
        "finished_at": clock.now,
    },
    "core.Operation": {"status": "succeeded", "files_expire_at": None},
    "core.OutboxEvent": {"status": "delivered", "next_retry_at": clock.now},
    "fulfillment.Fulfillment": ENDED,
    "fulfillment.FulfillmentItem": {},
    "fulfillment.OutputFreightOrder": FREIGHT,
    "fulfillment.Package": {"status": "received"},
    "fulfillment.ParcelLoss": {},
    "fulfillment.Tracking": {},
    "fulfillment.Waybill": {"followed_at": clock.now, "next_call_at": None},
    "harvest.OutputAllocation": {"status": "shipped"},
    "harvest.OutputBatch": {"status": "fully_allocated", "available_qty": 0, "is_expired": True},
    "harvest.Shortfall": {"status": "settled"},
    "incidents.ExecutionStep": {"status": "succeeded"},
    "incidents.Incident": {"status": "closed", "escalate_at": None},
    "incidents.Recall": ENDED,
    "incidents.RecallClaim": {"status": "succeeded"},
    "incidents.Recall_lots": {},
    "incidents.Remedy": ENDED,
    "inventory.Move": {"status": "LOCAL_COMMITTED", "open_pallet_id": None},
    "inventory.Position": {f"{bucket}_qty": 0 for bucket in (*BUCKETS, *HOLD_PARTS)},
    "inventory.Reservation": {},
    "inventory.StockPallet": {"in_use": False},
    "land.LandOrder": ENDED,
    "land.PlotOccupancy": {"status": "released"},
    "notifications.NotificationLog": {"status": "succeeded"},
    "orders.AfterSale": {"status": "succeeded"},
    "orders.AfterSaleLine": {},
    "orders.AfterSaleLot": {},
    "orders.GroupOrder": {"status": "paid"},
    "orders.Order": {**ENDED, "refund_status": "none"},
    "orders.OrderBinding": {"refund_status": "none"},
    "orders.OrderLine": {},
    "payables.Adjustment": {"status": "executed"},
    "payables.Payable": {"ledger_status": "settled", "dispute_status": "none", "warehouse_accepted_at": clock.now},
    "payables.Statement": {"status": "settled"},
    "payments.DailyBill": {"status": "matched"},
    "payments.OnlineTopUp": {"status": "succeeded"},
    "payments.Payment": {"status": "succeeded"},
    "payments.Refund": {"status": "succeeded"},
    "payments.ShippingUpload": {"status": "succeeded"},
    "production.ProductionBatch": ENDED,
    "production.RightLink": {"status": "released"},
    "production.Task": ENDED,
    "production.TaskSchedule": {"status": "closed"},
    "purchases.CloudFreightOrder": FREIGHT,
    "purchases.FreightRefund": {"status": "succeeded"},
    "purchases.Holding": ENDED,
    "purchases.Pickup": {"status": "verified"},
    "purchases.Purchase": ENDED,
    "resale.Allocation": {"status": "effective"},
    "resale.RefundAllocation": ENDED,
    "resale.ResaleStock": {"status": "closed", **dict.fromkeys(ResaleStock.FIGURES, 0)},
    "resources.Pallet": {"status": "RELEASED", "location": None},
    "resources.ResourceLock": {"status": "RELEASED"},
    "settlement.Buyback": {"status": "succeeded"},
    "settlement.LedgerRow": {"ledger_status": "settled"},
    "supply.Supply": {"status": "closed", **dict.fromkeys(SUPPLY_COUNTERS, 0)},
    "trace.ArchiveMaterial": {"status": "expired"},
    "wallets.FinancialPosting": {"status": "succeeded", "target_account_type": "user_now_money", "direction": "credit"},
    "wallets.Wallet": {},
}
# Other ways in which rows end, or rest for long with nothing for a job to do.
ALSO = {
    "activities.Batch": [{"recalled_at": _long_ago, "recall_credited_at": _long_ago, "closed_at": _long_ago}],
    "adoption.AdoptionOrder": [ENDED_EARLY],
    "catalog.Lot": [{"status": "recalled"}],
    "catalog.Product": [{"licensed_until": _long_ago}],
    "core.Freeze": [{"target_type": "settlement.ledgerrow", "flag": "posting"}],
    "core.IdempotencyRecord": [{"operation_code": _a_saga, "expired_at": _long_ago}],
    "core.JobRun": [{"status": "partly_failed"}],
    "core.Operation": [{"operation_type": "verify"}],
    "fulfillment.Fulfillment": [{"status": "cancelled"}],
    "fulfillment.OutputFreightOrder": [{"pay_status": "refunded", "refund_status": "succeeded"}],
    "land.LandOrder": [ENDED_EARLY],
    "orders.Order": [
        {"status": "received", "business_type": "normal", "after_sale_ends_at": _tomorrow},
        {"status": "cancelled"},
    ],
}
# These follow the size of the business, are soon cleared, or get one row a day.
BOUNDED = (
    "accounts.Merchant",
    "accounts.SmsCode",
    "core.DemoClock",
    "core.Mark",
    "core.Platform",
    "knox.AuthToken",
    "reports.Closing",
    "reports.Forecast",
    "resources.Location",
    "resources.Warehouse",
    "sessions.Session",
    "wallets.MerchantWallet",
)


def finish_business(rows, first=0):
    """Adds so many rows to each table, shared among the ways in which they end. Their ids count on from `first`."""
    for label in FINISHED:
        endings = [{}, *ALSO.get(label, ())]
        share = rows // len(endings)
        for position, ending in enumerate(endings):
            add(label, share, nth=first + position * share, **ending)


def add(label, count, nth=None, **values):
    model = apps.get_model(label)
    values = {name: value() if callable(value) else value for name, value in (FINISHED[label] | values).items()}
    grow(model, model.objects.count() + count, apart=True, nth=nth, **values)
