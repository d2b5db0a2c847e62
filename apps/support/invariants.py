from apps.core.invariants import Problems, compare, invariant, walk
from apps.support.models import GoodwillCredit
from apps.wallets.models import Bill


@invariant
def goodwill_is_reviewed_and_paid_once() -> Problems:
    for credit in walk(GoodwillCredit.objects.select_related("bill__wallet")):
        bill = credit.bill
        if (credit.status == GoodwillCredit.Status.SUCCEEDED) != (bill is not None):
            yield credit, "its status and its bill disagree"
        elif bill:
            yield from compare(credit, amount=bill.amount, user_id=bill.wallet.user_id, credit_no=bill.business_no)
            if credit.reviewed_by_id in (None, credit.requested_by_id):
                yield credit, "was not reviewed by a second person"
    for bill in walk(Bill.objects.filter(bill_type=Bill.Type.GOODWILL, goodwill_credit__isnull=True)):
        yield bill, "has no goodwill credit"
