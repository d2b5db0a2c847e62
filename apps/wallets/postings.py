"""Maps business ledger rows to balances. The caller holds the rows' locks and updates them in the same transaction."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from apps.core.background.retries import retry_delay
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.records import bulk, store_all
from apps.core.registry import Registry
from apps.wallets import balances, merchants
from apps.wallets.balances import INSUFFICIENT, RECOVERY_PENDING, Booked, Movement
from apps.wallets.locks import lock_wallets
from apps.wallets.models import Direction, FinancialPosting, MerchantWallet, Recovery, Wallet

Status, Account = FinancialPosting.Status, FinancialPosting.Account
Result = Booked | BusinessError


@dataclass(frozen=True)
class Entry:
    source_id: int
    source_version: int
    target_id: int  # The buyer or the merchant.
    amount: Decimal  # Negative is a debit.
    bill_type: str
    business_no: str
    reverses: int | None = None


@dataclass(frozen=True)
class Posted:
    posting_id: int
    bill_id: int | None  # None while the posting waits: it failed, or a recovery holds it back.
    status: str


class PostingSource(ABC):
    """Ledger rows that must hear of a posting that is finished later. Those that only read its status need none."""

    @abstractmethod
    def lock_postable(self, ctx: Context, ids: Collection[int]) -> Collection[int]:
        """Lock the rows with these ids, and give those that may be posted now. No posting or wallet is locked yet."""

    @abstractmethod
    def note_results(self, ctx: Context, results: Mapping[int, Posted]) -> None:
        """Write down what became of the postings, by source id. `lock_postable` has locked the rows."""


POSTING_SOURCES: Registry[str, PostingSource] = Registry("Rows that are posted to balances, by source type")


def post(ctx: Context, source_type: str, entries: Sequence[Entry]) -> dict[int, Posted]:
    """Post up to a chunk of entries, in order and once each. Returns the results by source id.

    One that cannot be booked now is kept, and a job finishes it.
    """
    account = Account.BUYER if source_type == FinancialPosting.Source.USER_LEDGER else Account.MERCHANT
    by_key = {f"{source_type}:{entry.source_id}": entry for entry in entries}
    earlier = FinancialPosting.objects.filter(posting_key__in=bulk.among(by_key))
    posted = {pk: Posted(*result) for pk, *result in earlier.values_list("source_id", "pk", "crm_bill_id", "status")}
    new = {key: entry for key, entry in by_key.items() if entry.source_id not in posted}
    results, operator = _book(ctx, account, new), ctx.operator
    credit, debit = Direction.CREDIT.value, Direction.DEBIT.value
    rows: list[dict[str, Any]] = [
        {
            **operator,
            "posting_key": key,
            "source_type": source_type,
            "source_id": entry.source_id,
            "source_version": entry.source_version,
            "target_account_type": account,
            "target_id": entry.target_id,
            "direction": credit if entry.amount > 0 else debit,
            "amount": abs(entry.amount),
            "bill_type": entry.bill_type,
            "business_no": entry.business_no,
            "reversal_of_posting_id": entry.reverses,
            "requested_at": ctx.now,
            "status": _status(results[key]),
            **_attempt(ctx, account, entry.amount, results[key], 1),
        }
        for key, entry in new.items()
    ]
    ids = bulk.insert_for_ids(FinancialPosting, rows, "posting_key")
    uncovered = [key for key, result in results.items() if getattr(result, "code", "") == INSUFFICIENT]
    for posting in FinancialPosting.objects.filter(posting_key__in=uncovered):
        _open_recovery(ctx, posting)
    return posted | {
        row["source_id"]: Posted(ids[row["posting_key"]], row["crm_bill_id"], row["status"]) for row in rows
    }


def try_again(ctx: Context, account: str, postings: Sequence[FinancialPosting]) -> None:
    """Book locked postings that wait, in order."""
    entries = {
        row.posting_key: Entry(
            row.source_id, row.source_version, row.target_id, row.signed_amount, row.bill_type, row.business_no
        )
        for row in postings
    }
    results = _book(ctx, account, entries)
    steps = {
        transition.target: transition
        for transition in (FinancialPosting.succeed, FinancialPosting.fail, FinancialPosting.hold)
    }
    for row in postings:
        result = results[row.posting_key]
        for name, value in _attempt(ctx, account, row.signed_amount, result, row.attempt_count + 1).items():
            setattr(row, name, value)
        if row.status != _status(result):
            steps[_status(result)].take(row, ctx)
    store_all(ctx, postings)


def lock_wallet(ctx: Context, account: str, target_id: int) -> Any:
    model: Any = Wallet if account == Account.BUYER else MerchantWallet
    return lock_wallets(ctx, model, [target_id])[target_id]


def _book(ctx: Context, account: str, entries: Mapping[str, Entry]) -> dict[str, Result]:
    if account == Account.BUYER:
        movements = [
            Movement(entry.target_id, entry.amount, entry.bill_type, entry.business_no, key, is_posting=True)
            for key, entry in entries.items()
        ]
        return balances.book_each(ctx, movements)
    wallets = lock_wallets(ctx, MerchantWallet, {entry.target_id for entry in entries.values()})
    results: dict[str, Result] = {}
    for key, entry in entries.items():
        details = (entry.target_id, entry.amount, entry.bill_type, entry.business_no, key)
        try:
            bill_ids = merchants.book_merchants(ctx, [merchants.MerchantMovement(*details, is_posting=True)])
            results[key] = Booked(bill_ids[key], wallets[entry.target_id].balance)
        except BusinessError as refusal:
            results[key] = refusal
    return results


def _status(result: Result) -> str:
    if isinstance(result, Booked):
        return Status.SUCCEEDED
    return Status.RECOVERY_PENDING if result.code in (INSUFFICIENT, RECOVERY_PENDING) else Status.FAILED


def _attempt(ctx: Context, account: str, amount: Decimal, result: Result, attempts: int) -> dict[str, Any]:
    booked = result if isinstance(result, Booked) else None
    error = result if isinstance(result, BusinessError) else None
    return {
        "attempt_count": attempts,
        "processing_at": ctx.now,
        "posted_at": booked and ctx.now,
        "balance_before": booked and booked.balance_after - amount,
        "balance_after": booked and booked.balance_after,
        "crm_bill_type": ("user_bill" if account == Account.BUYER else "financial_record") if booked else "",
        "crm_bill_id": booked and booked.bill_id,
        "last_error_code": error.code if error else "",
        "last_error_message": error.message if error else "",
        "next_retry_at": error and ctx.now + retry_delay(attempts) * (_status(result) == Status.FAILED),
    }


def _open_recovery(ctx: Context, debit: FinancialPosting) -> None:
    wallet = lock_wallet(ctx, debit.target_account_type, debit.target_id)
    wallet.owed += debit.amount
    wallet.store(ctx)
    owner = {"user_id" if debit.target_account_type == Account.BUYER else "merchant_id": debit.target_id}
    recovery = Recovery.objects.create(posting=debit, amount=debit.amount, business_no=debit.business_no, **owner)
    ctx.emit("recovery.opened", recovery)
