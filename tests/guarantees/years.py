"""The demo, grown as years of business would: mostly finished rows, some that wait, and a few that are due."""

import os
from datetime import timedelta

from apps.core import clock
from tests.guarantees.finished import add, finish_business

ROWS = int(os.environ.get("SCAN_ROWS", "4000"))
WAITING, DUE = ROWS // 10, 20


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
    finish_business(ROWS)
    for parent in ("orders.Order", "fulfillment.Fulfillment", "wallets.Wallet"):  # Of the rows that wait.
        add(parent, 2 * WAITING)
    add("harvest.OutputBatch", DUE, status="available", available_qty=1)
    for scan in SCANS:
        for count, wait in ((WAITING, timedelta(days=60)), (DUE, timedelta(seconds=-1))):
            add(scan.model, count, **scan.values, **{scan.deadline: clock.now() + wait})
