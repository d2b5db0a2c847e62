from collections import defaultdict
from decimal import Decimal
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q
from django.db.models.functions import Abs

from apps.core.invariants import Problems, compare, invariant, recomputes, totals
from apps.core.types.money import ZERO
from apps.wallets.models import (
    Bill,
    Direction,
    FinancialPosting,
    MerchantBill,
    MerchantWallet,
    PayoutBatch,
    Recovery,
    TopUp,
    Wallet,
    Withdrawal,
)

ACCOUNTS: dict[str, tuple[str, Any, Any]] = {
    FinancialPosting.Account.BUYER: ("user", Wallet, Bill),
    FinancialPosting.Account.MERCHANT: ("merchant", MerchantWallet, MerchantBill),
}


@invariant
@recomputes(Wallet)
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
    online = totals(Bill.objects.all(), "online_change", "wallet")
    for wallet in Wallet.objects.iterator():
        yield from compare(wallet, balance=running[wallet.pk], online_balance=online[wallet.pk])


@invariant
@recomputes(MerchantWallet)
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
    succeeded = Q(status=FinancialPosting.Status.SUCCEEDED)
    for account, (owner, _wallets, journal) in ACCOUNTS.items():
        postings = FinancialPosting.objects.filter(target_account_type=account)
        bill = journal.objects.alias(size=Abs("amount")).filter(
            pk=OuterRef("crm_bill_id"),
            size=OuterRef("amount"),
            balance_after=OuterRef("balance_after"),
            idempotency_key=OuterRef("posting_key"),
            **{f"wallet__{owner}": OuterRef("target_id")},
        )
        credited = Q(Exists(bill.filter(amount__gt=0)), direction=Direction.CREDIT)
        debited = Q(Exists(bill.filter(amount__lt=0)), direction=Direction.DEBIT)
        for posting in postings.filter(
            (succeeded & ~credited & ~debited) | (~succeeded & Q(crm_bill_id__isnull=False))
        ):
            yield posting, "its status, amount or account disagrees with its bill"
        posted = postings.filter(crm_bill_id=OuterRef("pk"))
        for orphan in journal.objects.filter(~Exists(posted), bill_type__startswith="cloud_"):
            yield orphan, "paid a ledger row without a posting"


@invariant
def accounts_owe_their_open_recoveries() -> Problems:
    waiting = FinancialPosting.objects.filter(
        direction=Direction.DEBIT, status=FinancialPosting.Status.RECOVERY_PENDING
    )
    owed = totals(waiting, "amount", "target_account_type", "target_id")
    for account, (owner, wallets, _journal) in ACCOUNTS.items():
        for wallet in wallets.objects.iterator():
            yield from compare(wallet, owed=owed[account, getattr(wallet, f"{owner}_id")])
    ended = {"succeeded": [Recovery.Status.RECOVERED], "void": [Recovery.Status.WRITTEN_OFF]}
    for recovery in Recovery.objects.select_related("posting"):
        yield from compare(recovery, amount=recovery.posting.amount)
        if recovery.status not in ended.get(recovery.posting.status, Recovery.OPEN):
            yield recovery, f"is {recovery.status}, but its posting is {recovery.posting.status}"
        unreviewed = recovery.reviewed_by_id in (None, recovery.requested_by_id)
        if recovery.status == Recovery.Status.WRITTEN_OFF and unreviewed:
            yield recovery, "was not written off by a second person"


@invariant
def withdrawals_match_their_bills() -> Problems:
    """One bill holds the money. A second returns it, unless it is paid out or still may be."""
    hold, back = Bill.Type.WITHDRAWAL, Bill.Type.WITHDRAWAL_RETURN
    for owner, _wallets, journal in ACCOUNTS.values():
        bills = journal.objects.filter(bill_type__in=[hold, back])
        booked = totals(bills, "amount", "business_no", f"wallet__{owner}", "bill_type")
        withdrawals = Withdrawal.objects.filter(**{f"{owner}__isnull": False})
        for withdrawal in withdrawals.iterator():
            key = withdrawal.withdrawal_no, getattr(withdrawal, f"{owner}_id")
            held, returned = -booked[*key, hold], booked[*key, back]
            if (held, returned) != (withdrawal.amount, withdrawal.amount * (withdrawal.status in Withdrawal.RETURNED)):
                yield withdrawal, f"is {withdrawal.status}, but its bills hold {held} and return {returned}"
        own = withdrawals.filter(withdrawal_no=OuterRef("business_no"), **{owner: OuterRef(f"wallet__{owner}")})
        for bill in bills.filter(~Exists(own)):
            yield bill, "belongs to no withdrawal"


@invariant
def payouts_are_reviewed_and_add_up() -> Problems:
    status = Withdrawal.Status
    exported = (status.PAYING, status.SUCCEEDED, status.FAILED)
    for withdrawal in Withdrawal.objects.iterator():
        if (withdrawal.status in exported) != bool(withdrawal.batch_id):
            yield withdrawal, "its status and its payout file disagree"
        approved = withdrawal.status in (status.PENDING_PAYOUT, *exported)
        if approved and withdrawal.reviewed_by_id in (None, withdrawal.requested_by_id):
            yield withdrawal, "was not reviewed by a second person"
    amounts = totals(Withdrawal.objects.all(), "amount", "batch")
    paying = Count("withdrawals", filter=Q(withdrawals__status=status.PAYING))
    for batch in PayoutBatch.objects.annotate(rows=Count("withdrawals"), paying=paying):
        expected = PayoutBatch.Status.AWAITING_RESULTS if batch.paying else PayoutBatch.Status.COMPLETED
        yield from compare(batch, withdrawal_count=batch.rows, total_amount=amounts[batch.pk], status=expected)


@invariant
def bills_are_of_known_types() -> Problems:
    """Each known type has a check that finds its bills' source, so an invented type would pass them all."""
    for _owner, _wallets, journal in ACCOUNTS.values():
        for bill_type in journal.objects.order_by().values_list("bill_type", flat=True).distinct():
            if bill_type not in journal.Type.values:
                for bill in journal.objects.filter(bill_type=bill_type):
                    yield bill, "is of no known type, and so has no source"
