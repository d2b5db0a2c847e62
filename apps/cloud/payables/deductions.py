"""Keeps the journal of deductions in step with the payables."""

from collections import defaultdict
from collections.abc import Collection
from decimal import Decimal

from django.db.models import Q

from apps.cloud.payables.models import Deduction, Payable
from apps.core.invariants import totals
from apps.core.records import bulk

BOUGHT = "cloud_order_item__purchase_qty"


def unnoted(ids: Collection[int]) -> dict[int, Decimal]:
    """What the journal lacks, for up to a chunk of payables that correct no other."""
    missing: dict[int, Decimal] = defaultdict(Decimal)
    rows = Payable.objects.filter(Q(pk__in=ids) | Q(corrects__in=ids)).values_list(
        "pk", "corrects", "kind", "ledger_status", "settle_amount", "supply_unit_price", "refunded_qty", BOUGHT
    )
    for pk, corrects, kind, status, amount, price, refunded, bought in rows:
        if kind == Payable.Kind.SUPPLY:
            missing[pk] += price * (bought - refunded)
        if status != Payable.Status.VOID:
            missing[corrects or pk] -= amount
    for pk, noted in totals(Deduction.objects.filter(payable__in=ids), "amount", "payable").items():
        missing[pk] -= noted
    return {pk: amount for pk, amount in missing.items() if amount}


def note_deductions(ids: Collection[int]) -> None:
    """After any change to these locked payables or their corrections."""
    bulk.insert(Deduction, [{"payable_id": pk, "amount": amount} for pk, amount in unnoted(ids).items()])
