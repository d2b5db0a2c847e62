"""The demo, grown as years of business would: mostly finished rows, some that wait, and a few that are due."""

import os
from datetime import timedelta

from django.apps import apps

from apps.cloud.supply.models import Supply
from apps.core import clock
from tests.growth import grow

ROWS = int(os.environ.get("SCAN_ROWS", "4000"))
WAITING, DUE = ROWS // 10, 20

ENDED = {"status": "completed"}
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
    "catalog.Material": {"status": "expired"},
    "core.JobRun": {"status": "succeeded", "job_name": "core.deliver_events", "next_retry_at": None},
    "core.Operation": {"status": "succeeded", "files_expire_at": None},
    "core.OutboxEvent": {"status": "delivered"},
    "fulfillment.Fulfillment": ENDED,
    "fulfillment.OutputFreightOrder": FREIGHT,
    "fulfillment.Package": {"status": "received"},
    "harvest.OutputAllocation": {"status": "shipped"},
    "harvest.OutputBatch": {"status": "fully_allocated", "available_qty": 0, "is_expired": True},
    "harvest.Shortfall": {"status": "settled"},
    "incidents.ExecutionStep": {"status": "succeeded"},
    "incidents.Incident": {"status": "closed", "escalate_at": None},
    "incidents.Remedy": ENDED,
    "inventory.Move": {"status": "LOCAL_COMMITTED", "open_pallet_id": None},
    "inventory.Position": {"available_qty": 0},
    "inventory.Reservation": {},
    "inventory.StockPallet": {"in_use": False},
    "land.LandOrder": ENDED,
    "land.PlotOccupancy": {"status": "released"},
    "notifications.NotificationLog": {"status": "succeeded"},
    "orders.AfterSale": {"status": "succeeded"},
    "orders.GroupOrder": {"status": "paid"},
    "orders.Order": {**ENDED, "refund_status": "none"},
    "orders.OrderBinding": {"refund_status": "none"},
    "payables.Adjustment": {"status": "executed"},
    "payables.Payable": {"ledger_status": "settled", "dispute_status": "none", "warehouse_accepted_at": clock.now},
    "payables.Statement": {"status": "settled"},
    "payments.DailyBill": {},
    "payments.OnlineTopUp": {"status": "succeeded"},
    "payments.Payment": {"status": "succeeded"},
    "payments.Refund": {"status": "succeeded"},
    "production.RightLink": {"status": "released"},
    "production.Task": ENDED,
    "purchases.CloudFreightOrder": FREIGHT,
    "purchases.FreightRefund": {"status": "succeeded"},
    "purchases.Holding": ENDED,
    "purchases.Pickup": {"status": "verified"},
    "purchases.Purchase": ENDED,
    "resale.Allocation": {"status": "effective"},
    "resale.RefundAllocation": ENDED,
    "resources.ResourceLock": {"status": "RELEASED"},
    "settlement.Buyback": {"status": "succeeded"},
    "settlement.LedgerRow": {"ledger_status": "settled"},
    "supply.Supply": {"status": "closed", **dict.fromkeys(SUPPLY_COUNTERS, 0)},
    "trace.ArchiveMaterial": {"status": "expired"},
    "wallets.FinancialPosting": {"status": "succeeded", "target_account_type": "user_now_money", "direction": "credit"},
    "wallets.Wallet": {},
}


class Scan:
    """`job` looks for rows of `model` that have `values`, and whose `deadline` has come."""

    def __init__(self, index, job, model, deadline, **values):
        self.index, self.job, self.model, self.deadline, self.values = index, job, model, deadline, values

    def __str__(self):
        return self.index


RESERVED = {"status": "awaiting_confirmation"}
SCANS = [
    Scan(
        "idx_purchase_choice",
        "purchases.consign_by_default",
        "purchases.Purchase",
        "choice_deadline_at",
        status="awaiting_choice",
    ),
    Scan(
        "idx_batch_maturity", "resale.mature", "activities.Batch", "maturity_at", status="consigning", consign_qty=1000
    ),
    Scan(
        "idx_payable_eligible", "payables.refresh", "payables.Payable", "eligible_at", ledger_status="pending_condition"
    ),
    Scan("idx_posting_retry", "wallets.resume_postings", "wallets.FinancialPosting", "next_retry_at", status="failed"),
    Scan("idx_outbox_due", "core.deliver_events", "core.OutboxEvent", "next_retry_at", status="pending"),
    Scan("idx_occupancy_expiry", "land.expire_reservations", "land.PlotOccupancy", "lock_expires_at", **RESERVED),
    Scan(
        "idx_adoption_expiry",
        "adoption.expire_reservations",
        "adoption.AdoptionAllocation",
        "lock_expires_at",
        **RESERVED,
    ),
    Scan(
        "idx_exception_sla",
        "incidents.escalate",
        "incidents.Incident",
        "sla_due_at",
        status="pending_plan",
        escalate_at=clock.now,
    ),
    Scan(
        "idx_fulfillment_reminder",
        "fulfillment.remind",
        "fulfillment.Fulfillment",
        "next_reminder_at",
        status="awaiting_address",
    ),
    Scan(
        "idx_package_receipt", "fulfillment.confirm_receipt", "fulfillment.Package", "receive_due_at", status="shipped"
    ),
    Scan("idx_material_expiry", "catalog.expire_material", "catalog.Material", "expire_at", status="approved"),
    Scan(
        "idx_trace_material_expiry", "trace.expire_material", "trace.ArchiveMaterial", "expire_at", status="effective"
    ),
]


def pass_years():
    for label in FINISHED:
        _add(label, ROWS)
    for parent in ("orders.Order", "fulfillment.Fulfillment", "wallets.Wallet"):  # Of the rows that wait.
        _add(parent, 2 * WAITING)
    _add("harvest.OutputBatch", DUE, status="available", available_qty=1)
    for scan in SCANS:
        for count, wait in ((WAITING, timedelta(days=60)), (DUE, timedelta(seconds=-1))):
            _add(scan.model, count, **scan.values, **{scan.deadline: clock.now() + wait})


def _add(label, count, **values):
    model = apps.get_model(label)
    values = {name: value() if callable(value) else value for name, value in (FINISHED[label] | values).items()}
    grow(model, model.objects.count() + count, apart=True, **values)
