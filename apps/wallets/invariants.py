from itertools import groupby
from operator import attrgetter
from typing import Any

from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Abs

from apps.core.invariants import ONE, Problems, compare, invariant, recomputes, scan, walk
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
    bills = walk(Bill.objects.all(), "amount balance_after", order="wallet_id")
    for _wallet, own in groupby(bills, attrgetter("wallet_id")):
        before = ZERO
        for bill in own:
            if bill.balance_after != before + bill.amount:
                yield bill, f"balance_after is {bill.balance_after}, expected {before + bill.amount}"
            before = bill.balance_after
    for page in scan(Wallet.objects.all(), "balance online_balance"):
        balances, online = page.sums(Bill.objects.all(), ("amount", "online_change"), "wallet")
        for wallet in page:
            yield from compare(wallet, balance=balances[wallet.pk], online_balance=online[wallet.pk])


@invariant
@recomputes(MerchantWallet)
def merchant_money_equals_its_bills() -> Problems:
    columns = "bill_type amount locked_change commission balance_after locked_after"
    for _wallet, own in groupby(walk(MerchantBill.objects.all(), columns, order="wallet_id"), attrgetter("wallet_id")):
        balance_before = locked_before = ZERO
        for bill in own:
            yield from compare(
                bill, balance_after=balance_before + bill.amount, locked_after=locked_before + bill.locked_change
            )
            if bill.bill_type == MerchantBill.Type.ORDER_RELEASED:
                yield from compare(bill, commission=-bill.locked_change - bill.amount)
            balance_before, locked_before = bill.balance_after, bill.locked_after
    for page in scan(MerchantWallet.objects.all(), "balance locked"):
        balances, locked = page.sums(MerchantBill.objects.all(), ("amount", "locked_change"), "wallet")
        for wallet in page:
            yield from compare(wallet, balance=balances[wallet.pk], locked=locked[wallet.pk])


@invariant
def top_ups_are_reviewed_and_billed() -> Problems:
    columns = "status amount user_id requested_by_id reviewed_by_id bill__amount bill__wallet__user"
    for top_up in walk(TopUp.objects.all(), columns):
        billed = top_up.bill__amount is not None
        if (top_up.status == TopUp.Status.SUCCEEDED) != billed:
            yield top_up, "its status and its bill disagree"
        elif billed:
            yield from compare(top_up, amount=top_up.bill__amount, user_id=top_up.bill__wallet__user)
            if top_up.reviewed_by_id in (None, top_up.requested_by_id):
                yield top_up, "was not reviewed by a second person"
    for bill in walk(Bill.objects.filter(bill_type=Bill.Type.TOP_UP, top_up__isnull=True)):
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
        for posting in walk(
            postings.filter((succeeded & ~credited & ~debited) | (~succeeded & Q(crm_bill_id__isnull=False)))
        ):
            yield posting, "its status, amount or account disagrees with its bill"
        posted = postings.filter(crm_bill_id=OuterRef("pk"))
        for orphan in walk(journal.objects.filter(~Exists(posted), bill_type__startswith="cloud_")):
            yield orphan, "paid a ledger row without a posting"


@invariant
def accounts_owe_their_open_recoveries() -> Problems:
    waiting = FinancialPosting.objects.filter(
        direction=Direction.DEBIT, status=FinancialPosting.Status.RECOVERY_PENDING
    )
    for account, (owner, wallets, _journal) in ACCOUNTS.items():
        for page in scan(wallets.objects.all(), "owed", order=f"{owner}_id"):
            owed = page.totals(waiting.filter(target_account_type=account), "amount", "target_id")
            for wallet in page:
                yield from compare(wallet, owed=owed[getattr(wallet, f"{owner}_id")])
    ended = {"succeeded": [Recovery.Status.RECOVERED], "void": [Recovery.Status.WRITTEN_OFF]}
    for recovery in walk(Recovery.objects.select_related("posting")):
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
        withdrawals = Withdrawal.objects.filter(**{f"{owner}__isnull": False})
        for page in scan(withdrawals, f"withdrawal_no status amount {owner}_id"):
            booked = page.totals(bills, "amount", "business_no", f"wallet__{owner}", "bill_type", by="withdrawal_no")
            for row in page:
                key = row.withdrawal_no, getattr(row, f"{owner}_id")
                held, returned = -booked[*key, hold], booked[*key, back]
                if (held, returned) != (row.amount, row.amount * (row.status in Withdrawal.RETURNED)):
                    yield row, f"is {row.status}, but its bills hold {held} and return {returned}"
        own = withdrawals.filter(withdrawal_no=OuterRef("business_no"), **{owner: OuterRef(f"wallet__{owner}")})
        for bill in walk(bills.filter(~Exists(own))):
            yield bill, "belongs to no withdrawal"


@invariant
def payouts_are_reviewed_and_add_up() -> Problems:
    status = Withdrawal.Status
    exported = (status.PAYING, status.SUCCEEDED, status.FAILED)
    for withdrawal in walk(Withdrawal.objects.all(), "status batch_id requested_by_id reviewed_by_id"):
        if (withdrawal.status in exported) != bool(withdrawal.batch_id):
            yield withdrawal, "its status and its payout file disagree"
        approved = withdrawal.status in (status.PENDING_PAYOUT, *exported)
        if approved and withdrawal.reviewed_by_id in (None, withdrawal.requested_by_id):
            yield withdrawal, "was not reviewed by a second person"
    for page in scan(PayoutBatch.objects.all(), "status withdrawal_count total_amount"):
        counts, amounts = page.sums(Withdrawal.objects.all(), (ONE, "amount"), "batch")
        paying = page.totals(Withdrawal.objects.filter(status=status.PAYING), ONE, "batch")
        for batch in page:
            expected = PayoutBatch.Status.AWAITING_RESULTS if paying[batch.pk] else PayoutBatch.Status.COMPLETED
            yield from compare(
                batch, withdrawal_count=counts[batch.pk], total_amount=amounts[batch.pk], status=expected
            )


@invariant
def bills_are_of_known_types() -> Problems:
    """Each known type has a check that finds its bills' source, so an invented type would pass them all."""
    for _owner, _wallets, journal in ACCOUNTS.values():
        for bill_type in journal.objects.order_by().values_list("bill_type", flat=True).distinct():
            if bill_type not in journal.Type.values:
                for bill in walk(journal.objects.filter(bill_type=bill_type)):
                    yield bill, "is of no known type, and so has no source"
