"""Books the fees of a daily bill to the payments that they were charged for. The bill is locked, and has its total."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal

from apps.core.invariants import totals
from apps.core.records import bulk
from apps.core.types.money import ZERO, round_money
from apps.payments.drivers.base import Report
from apps.payments.models import DailyBill, Payment, ProviderFee, Refund


def book_fees(bill: DailyBill, lines: Sequence[Report]) -> None:
    fees: dict[int | None, Decimal] = defaultdict(Decimal)
    payments = Payment.objects.filter(provider=bill.provider, status=Payment.Status.SUCCEEDED)
    refunds = Refund.objects.filter(payment__provider=bill.provider)
    for chunk in bulk.chunks(line for line in lines if line.fee):
        numbers = [Refund.number_in(line.number) if line.is_refund else line.number for line in chunk]
        ids = dict(payments.filter(payment_no__in=numbers).values_list("payment_no", "pk"))
        ids |= dict(refunds.filter(refund_no__in=numbers).values_list("refund_no", "payment"))
        for line, number in zip(chunk, numbers, strict=True):
            if number in ids:
                fees[ids[number]] += round_money(line.fee)
    fees[None] = (bill.fee_amount or ZERO) - sum(fees.values())
    for payment_id, booked in totals(bill.fees.all(), "amount", "payment").items():
        fees[payment_id] -= booked
    rows = [{"daily_bill_id": bill.pk, "payment_id": pk, "amount": amount} for pk, amount in fees.items() if amount]
    bulk.insert(ProviderFee, rows)
