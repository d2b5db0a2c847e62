"""Maps business ledger rows to balances. The caller holds the rows' locks and updates them in the same transaction."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from apps.core.background.outbox import retry_delay
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.records import bulk, store_all
from apps.wallets.balances import Booked, Movement, book_each
from apps.wallets.models import Direction, FinancialPosting


@dataclass(frozen=True)
class Credit:
    source_id: int
    source_version: int
    user_id: int
    amount: Decimal
    bill_type: str
    business_no: str


@dataclass(frozen=True)
class Posted:
    posting_id: int
    bill_id: int | None  # None if the posting failed and waits for its retry.


def post_credits(ctx: Context, source_type: str, credits: Sequence[Credit]) -> dict[int, Posted]:
    """Post up to a chunk of credits. Returns the result by source id."""
    by_key = {f"{source_type}:{credit.source_id}": credit for credit in credits}
    postings = FinancialPosting.objects.filter(posting_key__in=by_key)
    earlier = {posting.posting_key: posting for posting in ctx.lock(postings)}
    unpaid = {key: credit for key, credit in by_key.items() if key not in earlier or not earlier[key].crm_bill_id}
    results = book_each(
        ctx, [Movement(c.user_id, c.amount, c.bill_type, c.business_no, key) for key, c in unpaid.items()]
    )

    new = []
    for key, credit in unpaid.items():
        if posting := earlier.get(key):
            for name, value in _attempt(ctx, credit, results[key], posting.attempt_count + 1).items():
                setattr(posting, name, value)
        else:
            new.append(
                {**_first(ctx, source_type, key, credit, results[key]), **_attempt(ctx, credit, results[key], 1)}
            )
    bulk.insert(FinancialPosting, new)
    FinancialPosting.succeed.take_all(ctx, [earlier[key] for key in earlier if isinstance(results.get(key), Booked)])
    store_all(ctx, list(earlier.values()))
    return {source: Posted(pk, bill) for source, pk, bill in postings.values_list("source_id", "pk", "crm_bill_id")}


def _first(ctx: Context, source_type: str, key: str, credit: Credit, result: Booked | BusinessError) -> dict[str, Any]:
    return {
        **ctx.operator,
        "posting_key": key,
        "source_type": source_type,
        "source_id": credit.source_id,
        "source_version": credit.source_version,
        "target_account_type": FinancialPosting.Account.BUYER,
        "target_id": credit.user_id,
        "direction": Direction.CREDIT,
        "amount": credit.amount,
        "requested_at": ctx.now,
        "status": FinancialPosting.Status.SUCCEEDED if isinstance(result, Booked) else FinancialPosting.Status.FAILED,
    }


def _attempt(ctx: Context, credit: Credit, result: Booked | BusinessError, attempts: int) -> dict[str, Any]:
    booked = result if isinstance(result, Booked) else None
    error = result if isinstance(result, BusinessError) else None
    return {
        "attempt_count": attempts,
        "processing_at": ctx.now,
        "posted_at": booked and ctx.now,
        "balance_before": booked and booked.balance_after - credit.amount,
        "balance_after": booked and booked.balance_after,
        "crm_bill_type": "user_bill" if booked else "",
        "crm_bill_id": booked and booked.bill_id,
        "last_error_code": error.code if error else "",
        "last_error_message": error.message if error else "",
        "next_retry_at": error and ctx.now + retry_delay(attempts),
    }
