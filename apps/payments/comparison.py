"""Where a provider's daily bill and our records differ, in both directions."""

from collections.abc import Iterator, Sequence
from datetime import datetime, time, timedelta

from apps.core.records import bulk
from apps.core.records.bulk import chunks
from apps.payments.drivers.base import Report, State
from apps.payments.models import BEIJING, DailyBill, Discrepancy, Payment, Refund

Kind = Discrepancy.Kind
Difference = tuple[str, Report, Payment | Refund | None]


def differences(bill: DailyBill, lines: Sequence[Report]) -> Iterator[Difference]:
    payments = Payment.objects.filter(provider=bill.provider, account=bill.account)
    refunds = Refund.objects.filter(payment__provider=bill.provider, payment__account=bill.account)
    listed: set[str] = set()
    for chunk in chunks(lines):
        numbers = [line.number for line in chunk]
        known_payments = payments.in_bulk(numbers, field_name="payment_no")
        known_refunds = refunds.in_bulk(list(map(Refund.number_in, numbers)), field_name="refund_no")
        for line in chunk:
            ours = (
                known_refunds.get(Refund.number_in(line.number)) if line.is_refund else known_payments.get(line.number)
            )
            if kind := Kind.TRANSACTION if line.number in listed else _compare(line, ours):
                yield kind, line, ours
            listed.add(line.number)

    start = datetime.combine(bill.day, time(), BEIJING)
    end = start + timedelta(days=1)
    for payment in bulk.each(payments.filter(paid_at__gte=start, paid_at__lt=end)):
        if payment.payment_no not in listed:
            yield Kind.NOT_IN_BILL, Report(payment.payment_no, State.ABSENT), payment
    for refund in bulk.each(refunds.filter(accepted_at__gte=start, accepted_at__lt=end)):
        if refund.provider_no not in listed:
            yield Kind.NOT_IN_BILL, Report(refund.provider_no, State.ABSENT), refund


def _compare(line: Report, ours: Payment | Refund | None) -> str | None:
    if line.state == State.UNREADABLE:
        return Kind.UNREADABLE
    if ours is None:
        return Kind.NOT_OURS
    if ours.amount != line.amount:
        return Kind.AMOUNT
    if isinstance(ours, Refund):
        # A bill lists a refund once it is accepted, however it ends.
        return (
            None if ours.accepted_at or (ours.closed_count and line.number != ours.provider_no) else Kind.NOT_RECORDED
        )
    if ours.status != Payment.Status.SUCCEEDED:
        return Kind.NOT_RECORDED
    return None if ours.transaction_id == line.provider_id else Kind.TRANSACTION
