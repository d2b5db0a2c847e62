from django.db.models import Count, Exists, OuterRef, Q

from apps.core.invariants import Problems, compare, invariant, totals
from apps.payments.models import DailyBill, Method, OnlineTopUp, Payment, Refund, ShippingUpload
from apps.payments.purposes import PAYMENT_PURPOSES
from apps.payments.top_ups import TOP_UP
from apps.wallets.models import Bill


@invariant
def refunds_never_exceed_payments() -> Problems:
    refunded = totals(Refund.objects.all(), "amount", "payment")
    for payment in Payment.objects.iterator():
        yield from compare(payment, refunded_amount=refunded[payment.pk])
        paid = payment.amount if payment.status == Payment.Status.SUCCEEDED else 0
        if refunded[payment.pk] > paid:
            yield payment, f"{refunded[payment.pk]} is refunded, but {paid} was paid"


@invariant
def money_is_accepted_once_or_returned() -> Problems:
    succeeded = Q(status=Payment.Status.SUCCEEDED)
    returned = Exists(Refund.objects.filter(payment=OuterRef("pk"), origin_id__isnull=True, amount=OuterRef("amount")))
    for payment in Payment.objects.filter(succeeded, ~returned, accepted=False):
        yield payment, "was neither accepted by its source nor refunded in full"
    for payment in Payment.objects.filter(~succeeded | returned, accepted=True):
        yield payment, "counts as accepted, but is unpaid or was returned"
    accepted = Payment.objects.filter(accepted=True)
    for source in accepted.values("purpose", "source_id").annotate(times=Count("pk")).filter(times__gt=1):
        for payment in accepted.filter(purpose=source["purpose"], source_id=source["source_id"]):
            yield payment, f"its source accepted {source['times']} payments"


@invariant
def payments_have_their_proof() -> Problems:
    """A wallet bill, or the provider's transaction number."""
    for payment in Payment.objects.select_related("bill__wallet").iterator():
        paid = payment.status == Payment.Status.SUCCEEDED
        if (paid and payment.is_online) != bool(payment.transaction_id):
            yield payment, "its status and its transaction number disagree"
        if (paid and not payment.is_online and payment.amount > 0) != bool(payment.bill):
            yield payment, "its status and its bill disagree"
        elif payment.bill:
            yield from compare(payment, amount=-payment.bill.amount, user_id=payment.bill.wallet.user_id)
    # A top-up is never paid from the balance.
    types = {purpose.payment_bill for purpose in PAYMENT_PURPOSES.values() if purpose.model is not OnlineTopUp}
    for bill in Bill.objects.filter(bill_type__in=types, payment__isnull=True):
        yield bill, "belongs to no payment"


@invariant
def refunds_have_their_proof() -> Problems:
    for refund in Refund.objects.select_related("payment", "bill__wallet").iterator():
        moved = refund.status == Refund.Status.SUCCEEDED and refund.amount > 0
        elsewhere = refund.payment.is_online and bool(refund.accepted_at or refund.manual_reference)
        if moved and refund.payment.is_online and not (elsewhere or refund.bill):
            yield refund, "succeeded without the provider's word, a transfer reference or a bill"
        elif (moved and not elsewhere) != bool(refund.bill):
            yield refund, "its status and its bill disagree"
        elif refund.bill and (refund.bill.amount, refund.bill.wallet.user_id) != (
            refund.amount,
            refund.payment.user_id,
        ):
            yield refund, "its bill has another amount or buyer"
    types = {purpose.refund_bill for purpose in PAYMENT_PURPOSES.values()}
    for bill in Bill.objects.filter(bill_type__in=types, refund__isnull=True):
        yield bill, "belongs to no refund"


@invariant
def online_top_ups_are_paid_and_billed() -> Problems:
    for top_up in OnlineTopUp.objects.select_related("payment", "bill__wallet").iterator():
        payment, bill = top_up.payment, top_up.bill
        if len({top_up.status == OnlineTopUp.Status.SUCCEEDED, bool(payment and payment.accepted), bool(bill)}) > 1:
            yield top_up, "its status, its payment and its bill disagree"
        elif payment and bill:
            yield from compare(top_up, amount=bill.amount, user_id=bill.wallet.user_id)
            yield from compare(payment, amount=top_up.amount)
    for bill in Bill.objects.filter(bill_type=Bill.Type.ONLINE_TOP_UP, online_top_up__isnull=True):
        yield bill, "has no online top-up"
    returned = Refund.objects.filter(payment__purpose=TOP_UP, origin_id__isnull=False)
    refunded = totals(returned, "amount", "origin_id", "payment__user")
    for bill in Bill.objects.filter(bill_type=Bill.Type.TOP_UP_RETURN).select_related("wallet"):
        yield from compare(bill, amount=-refunded.pop((bill.pk, bill.wallet.user_id), 0))
    for refund in returned.filter(origin_id__in=[bill_id for bill_id, _user in refunded]):
        yield refund, "returned a top-up that never left the balance"


@invariant
def open_money_is_being_chased() -> Problems:
    """A row that waits without a next attempt is in no job and no queue."""
    for rows in (
        Payment.objects.filter(status=Payment.Status.PENDING, next_check_at=None),
        Refund.objects.filter(status__in=Refund.hand_over.sources, next_attempt_at=None),
        DailyBill.objects.filter(status=DailyBill.Status.PENDING, next_attempt_at=None),
        ShippingUpload.objects.filter(status=ShippingUpload.Status.WAITING, next_attempt_at=None),
    ):
        for row in rows:
            yield row, "is open, but has no next attempt"


@invariant
def mini_program_payments_are_reported() -> Problems:
    for payment in Payment.objects.filter(method=Method.WECHAT_MINI, accepted=True, shipping_upload=None):
        yield payment, "has no shipping upload, so WeChat would keep its money frozen"
