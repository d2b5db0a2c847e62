from django.db.models import Count, Exists, OuterRef, Q

from apps.core.invariants import Problems, compare, invariant, scan, walk
from apps.payments.models import DailyBill, Method, OnlineTopUp, Payment, Provider, Refund, ShippingUpload
from apps.payments.purposes import PAYMENT_PURPOSES
from apps.payments.top_ups import TOP_UP
from apps.wallets.models import Bill


@invariant
def refunds_never_exceed_payments() -> Problems:
    has_refunds = Exists(Refund.objects.filter(payment=OuterRef("pk")))
    payments = Payment.objects.filter(has_refunds | ~Q(refunded_amount=0, amount__gte=0))
    for page in scan(payments, "status amount refunded_amount"):
        refunded = page.totals(Refund.objects.all(), "amount", "payment")
        for payment in page:
            yield from compare(payment, refunded_amount=refunded[payment.pk])
            paid = payment.amount if payment.status == Payment.Status.SUCCEEDED else 0
            if refunded[payment.pk] > paid:
                yield payment, f"{refunded[payment.pk]} is refunded, but {paid} was paid"


@invariant
def money_is_accepted_once_or_returned() -> Problems:
    succeeded = Q(status=Payment.Status.SUCCEEDED)
    returned = Exists(Refund.objects.filter(payment=OuterRef("pk"), origin_id__isnull=True, amount=OuterRef("amount")))
    for payment in walk(Payment.objects.filter(succeeded, ~returned, accepted=False)):
        yield payment, "was neither accepted by its source nor refunded in full"
    for payment in walk(Payment.objects.filter(~succeeded | returned, accepted=True)):
        yield payment, "counts as accepted, but is unpaid or was returned"
    accepted = Payment.objects.filter(accepted=True)
    for source in accepted.values("purpose", "source_id").annotate(times=Count("pk")).filter(times__gt=1):
        for payment in walk(accepted.filter(purpose=source["purpose"], source_id=source["source_id"])):
            yield payment, f"its source accepted {source['times']} payments"


@invariant
def payments_have_their_proof() -> Problems:
    """A wallet bill, or the provider's transaction number."""
    columns = "status provider transaction_id amount user_id bill__amount bill__wallet__user"
    for payment in walk(Payment.objects.all(), columns):
        paid, billed = payment.status == Payment.Status.SUCCEEDED, payment.bill__amount is not None
        if (paid and payment.is_online) != bool(payment.transaction_id):
            yield payment, "its status and its transaction number disagree"
        if (paid and not payment.is_online and payment.amount > 0) != billed:
            yield payment, "its status and its bill disagree"
        elif billed:
            yield from compare(payment, amount=-payment.bill__amount, user_id=payment.bill__wallet__user)
    # A top-up is never paid from the balance.
    types = {purpose.payment_bill for purpose in PAYMENT_PURPOSES.values() if purpose.model is not OnlineTopUp}
    for bill in walk(Bill.objects.filter(bill_type__in=types, payment__isnull=True)):
        yield bill, "belongs to no payment"


@invariant
def refunds_have_their_proof() -> Problems:
    columns = (
        "status amount accepted_at manual_reference payment__provider payment__user bill__amount bill__wallet__user"
    )
    for refund in walk(Refund.objects.all(), columns):
        is_online, billed = refund.payment__provider != Provider.BALANCE, refund.bill__amount is not None
        moved = refund.status == Refund.Status.SUCCEEDED and refund.amount > 0
        elsewhere = is_online and bool(refund.accepted_at or refund.manual_reference)
        if moved and is_online and not (elsewhere or billed):
            yield refund, "succeeded without the provider's word, a transfer reference or a bill"
        elif (moved and not elsewhere) != billed:
            yield refund, "its status and its bill disagree"
        elif billed and (refund.bill__amount, refund.bill__wallet__user) != (refund.amount, refund.payment__user):
            yield refund, "its bill has another amount or buyer"
    types = {purpose.refund_bill for purpose in PAYMENT_PURPOSES.values()}
    for bill in walk(Bill.objects.filter(bill_type__in=types, refund__isnull=True)):
        yield bill, "belongs to no refund"


@invariant
def online_top_ups_are_paid_and_billed() -> Problems:
    columns = "status amount user_id payment_id payment__accepted payment__amount bill__amount bill__wallet__user"
    for top_up in walk(OnlineTopUp.objects.all(), columns):
        billed = top_up.bill__amount is not None
        if len({top_up.status == OnlineTopUp.Status.SUCCEEDED, bool(top_up.payment__accepted), billed}) > 1:
            yield top_up, "its status, its payment and its bill disagree"
        elif billed:
            yield from compare(top_up, amount=top_up.bill__amount, user_id=top_up.bill__wallet__user)
            if top_up.payment__amount != top_up.amount:
                yield from compare(Payment.objects.get(pk=top_up.payment_id), amount=top_up.amount)
    for bill in walk(Bill.objects.filter(bill_type=Bill.Type.ONLINE_TOP_UP, online_top_up__isnull=True)):
        yield bill, "has no online top-up"
    returned = Refund.objects.filter(payment__purpose=TOP_UP, origin_id__isnull=False)
    bills = Bill.objects.filter(bill_type=Bill.Type.TOP_UP_RETURN)
    for page in scan(bills, "amount wallet__user"):
        refunded = page.totals(returned, "amount", "origin_id", "payment__user")
        for bill in page:
            yield from compare(bill, amount=-refunded[bill.pk, bill.wallet__user])
    unbilled = returned.filter(~Exists(bills.filter(pk=OuterRef("origin_id"), wallet__user=OuterRef("payment__user"))))
    for refund in walk(returned.filter(origin_id__in=unbilled.values("origin_id"))):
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
        for row in walk(rows):
            yield row, "is open, but has no next attempt"


@invariant
def mini_program_payments_are_reported() -> Problems:
    for payment in walk(Payment.objects.filter(method=Method.WECHAT_MINI, accepted=True, shipping_upload=None)):
        yield payment, "has no shipping upload, so WeChat would keep its money frozen"
