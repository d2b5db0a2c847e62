"""What the cloud warehouse costs besides its goods: holders, suppliers' corrections, acquisitions and running it."""

from collections.abc import Iterator
from typing import Any

from django.db.models import QuerySet

from apps.cloud.payables.models import Deduction, Payable
from apps.cloud.settlement.models import LedgerRow, OperatingCost
from apps.cloud.supply.models import Acquisition
from apps.core.types.money import round_money
from apps.reports.earnings.entries import Entry, cloud_owner, label, of_batch
from apps.reports.earnings.items import Item
from apps.reports.earnings.reading import read
from apps.reports.periods import Period
from apps.wallets.models import SIGNED

LEDGER_ITEMS: dict[str, str] = {
    LedgerRow.Type.BUYBACK: Item.BUYBACKS,
    LedgerRow.Type.RECALL_CREDIT: Item.RECALL_CREDITS,
}


def ledger_events(rows: QuerySet) -> tuple[tuple[QuerySet, str, Any], ...]:
    """Rows, their moment and their amount. A row counts from when it is written until it is voided, its last change."""
    return (rows, "created_at", SIGNED), (rows.filter(ledger_status=LedgerRow.Status.VOID), "updated_at", -SIGNED)


def ledger(period: Period) -> Iterator[Entry]:
    for rows, column, signed in ledger_events(LedgerRow.objects.all()):
        found = read(period.within(rows, column), "pk", column, signed, "counts_as", *of_batch("batch"))
        for pk, at, amount, kind, *batch in found:
            item = LEDGER_ITEMS.get(kind, Item.HOLDERS)
            yield Entry(at, item, cloud_owner(*batch), -round_money(amount), label(LedgerRow), pk)


def deductions(period: Period) -> Iterator[Entry]:
    whose = ("payable__merchant", "payable__batch", "payable__supply__product")
    rows = period.within(Deduction.objects.all(), "created_at")
    for pk, at, amount, kind, *owner in read(rows, "payable", "created_at", "amount", "payable__kind", *whose):
        item = Item.RECALL_CHARGES if kind == Payable.Kind.RECALL else Item.DEDUCTIONS
        yield Entry(at, item, cloud_owner(*owner), amount, label(Payable), pk)


def operating_costs(period: Period) -> Iterator[Entry]:
    rows = period.within(OperatingCost.objects.all(), "created_at")
    for pk, at, amount, *batch in rows.values_list("pk", "created_at", "amount", *of_batch("batch")):
        yield Entry(at, Item.OPERATING, cloud_owner(*batch), -amount, label(OperatingCost), pk)


def acquisitions(period: Period) -> Iterator[Entry]:
    rows = period.within(Acquisition.objects.filter(status=Acquisition.Status.EXECUTED), "executed_at")
    for pk, at, amount, merchant, product in rows.values_list(
        "pk", "executed_at", "total_amount", "merchant", "supply__product"
    ):
        yield Entry(at, Item.ACQUISITIONS, cloud_owner(merchant, None, product), -amount, label(Acquisition), pk)
