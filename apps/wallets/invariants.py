from collections import defaultdict
from decimal import Decimal

from django.db.models import Exists, OuterRef, Q

from apps.core.invariants import Problems, compare, invariant
from apps.core.types.money import ZERO
from apps.wallets.models import Bill, FinancialPosting, MerchantBill, MerchantWallet, TopUp, Wallet


@invariant
def balances_equal_their_bills() -> Problems:
    running: dict[int, Decimal] = defaultdict(Decimal)
    last_seen: dict[int, Decimal] = defaultdict(Decimal)
    for pk, wallet_id, amount, after in (
        Bill.objects.order_by("pk").values_list("pk", "wallet", "amount", "balance_after").iterator()
    ):
        running[wallet_id] += amount
        if after != last_seen[wallet_id] + amount:
            yield Bill.objects.get(pk=pk), f"balance_after is {after}, expected {last_seen[wallet_id] + amount}"
        last_seen[wallet_id] = after
    for wallet in Wallet.objects.iterator():
        yield from compare(wallet, balance=running[wallet.pk])


@invariant
def merchant_money_equals_its_bills() -> Problems:
    balances: dict[int, Decimal] = defaultdict(Decimal)
    locked: dict[int, Decimal] = defaultdict(Decimal)
    last_seen: dict[int, tuple[Decimal, Decimal]] = defaultdict(lambda: (ZERO, ZERO))
    for bill in MerchantBill.objects.order_by("pk").iterator():
        balances[bill.wallet_id] += bill.amount
        locked[bill.wallet_id] += bill.locked_change
        balance_before, locked_before = last_seen[bill.wallet_id]
        yield from compare(
            bill, balance_after=balance_before + bill.amount, locked_after=locked_before + bill.locked_change
        )
        if bill.bill_type == MerchantBill.Type.ORDER_RELEASED:
            yield from compare(bill, commission=-bill.locked_change - bill.amount)
        last_seen[bill.wallet_id] = bill.balance_after, bill.locked_after
    for wallet in MerchantWallet.objects.iterator():
        yield from compare(wallet, balance=balances[wallet.pk], locked=locked[wallet.pk])


@invariant
def top_ups_are_reviewed_and_billed() -> Problems:
    for top_up in TopUp.objects.select_related("bill__wallet").iterator():
        bill = top_up.bill
        if (top_up.status == TopUp.Status.SUCCEEDED) != (bill is not None):
            yield top_up, "its status and its bill disagree"
        elif bill:
            yield from compare(top_up, amount=bill.amount, user_id=bill.wallet.user_id)
            if top_up.reviewed_by_id in (None, top_up.requested_by_id):
                yield top_up, "was not reviewed by a second person"
    for bill in Bill.objects.filter(bill_type=Bill.Type.TOP_UP, top_up__isnull=True):
        yield bill, "has no top-up"


@invariant
def postings_match_their_bills() -> Problems:
    bill = Bill.objects.filter(
        pk=OuterRef("crm_bill_id"),
        amount=OuterRef("amount"),
        balance_after=OuterRef("balance_after"),
        wallet__user=OuterRef("target_id"),
        idempotency_key=OuterRef("posting_key"),
    )
    succeeded = Q(status=FinancialPosting.Status.SUCCEEDED)
    for posting in FinancialPosting.objects.filter(
        (succeeded & ~Exists(bill)) | (~succeeded & Q(crm_bill_id__isnull=False))
    ):
        yield posting, "its status, amount or account disagrees with its bill"
    posted = FinancialPosting.objects.filter(crm_bill_id=OuterRef("pk"))
    for orphan in Bill.objects.filter(~Exists(posted), bill_type__startswith="cloud_"):
        yield orphan, "paid a ledger row without a posting"
