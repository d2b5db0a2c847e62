"""The one place where a buyer's balance changes, always together with its bill."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _

from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.records import bulk, store_all
from apps.core.types.money import MAX_MONEY, ZERO, require_money
from apps.wallets.locks import lock_wallets
from apps.wallets.models import Bill, Wallet

INSUFFICIENT, RECOVERY_PENDING = "INSUFFICIENT_BALANCE", "RECOVERY_PENDING"


@dataclass(frozen=True)
class Movement:
    user_id: int
    amount: Decimal  # Negative takes money out.
    bill_type: str
    business_no: str
    key: str
    is_posting: bool = False
    # How much of a credit counts as unspent online top-ups.
    online: Decimal = ZERO


@dataclass(frozen=True)
class Booked:
    bill_id: int
    balance_after: Decimal


def book(ctx: Context, movement: Movement) -> Booked:
    result = book_each(ctx, [movement])[movement.key]
    if isinstance(result, BusinessError):
        raise result
    return result


def book_each(ctx: Context, movements: Sequence[Movement]) -> dict[str, Booked | BusinessError]:
    """Book up to a chunk of movements, in order. One that its wallet cannot take gives its refusal instead."""
    wallets = lock_wallets(ctx, Wallet, {movement.user_id for movement in movements})
    results: dict[str, Booked | BusinessError] = {}
    bills: list[dict[str, Any]] = []
    for movement in movements:
        require_money(abs(movement.amount))
        wallet = wallets[movement.user_id]
        refusal = recovery_refusal(wallet.owed, movement.amount, movement.is_posting)
        if refusal := refusal or balance_refusal(wallet.balance, movement.amount) or _kind_refusal(wallet, movement):
            results[movement.key] = refusal
            continue
        online_change = _online_change(wallet, movement)
        wallet.balance += movement.amount
        wallet.online_balance += online_change
        bills.append(
            {
                "wallet_id": wallet.pk,
                "bill_type": movement.bill_type,
                "amount": movement.amount,
                "online_change": online_change,
                "balance_after": wallet.balance,
                "business_no": movement.business_no,
                "idempotency_key": movement.key,
            }
        )
    store_all(ctx, list(wallets.values()))
    bill_ids = bulk.insert_for_ids(Bill, bills, "idempotency_key")
    for bill in bills:
        results[bill["idempotency_key"]] = Booked(bill_ids[bill["idempotency_key"]], bill["balance_after"])
    return results


def _online_change(wallet: Wallet, movement: Movement) -> Decimal:
    """Spending uses online top-ups first. A correction takes them last."""
    if movement.amount > 0:
        return movement.online
    if movement.is_posting or movement.bill_type == Bill.Type.WITHDRAWAL:
        return min(ZERO, wallet.withdrawable + movement.amount)
    return max(movement.amount, -wallet.online_balance)


def _kind_refusal(wallet: Wallet, movement: Movement) -> BusinessError | None:
    values = {"online": wallet.online_balance, "rest": wallet.withdrawable}
    if movement.bill_type == Bill.Type.WITHDRAWAL and -movement.amount > wallet.withdrawable:
        message = _(
            "Only %(rest)s can be withdrawn. The other %(online)s was topped up online, and can only be returned"
            " to the payments that brought it."
        )
        return BusinessError("NOT_WITHDRAWABLE", message % values)
    if movement.bill_type == Bill.Type.TOP_UP_RETURN and -movement.amount > wallet.online_balance:
        return BusinessError(INSUFFICIENT, _("Only %(online)s of your online top-ups is unspent.") % values)
    return None


def recovery_refusal(owed: Decimal, amount: Decimal, is_posting: bool) -> BusinessError | None:
    """While an account owes money, no posting pays into it and its owner takes nothing out."""
    if owed and (amount > 0 if is_posting else amount < 0):
        message = _("The balance is on hold until %(owed)s that is owed to the platform has been recovered.")
        return BusinessError(RECOVERY_PENDING, message % {"owed": owed})
    return None


def balance_refusal(balance: Decimal, amount: Decimal) -> BusinessError | None:
    if balance + amount < 0:
        message = _("The balance is ¥%(balance)s, but ¥%(amount)s is needed.") % {"balance": balance, "amount": -amount}
        return BusinessError(INSUFFICIENT, message)
    if balance + amount > MAX_MONEY:
        return BusinessError("BALANCE_OVERFLOW", _("A balance cannot go above %(limit)s.") % {"limit": MAX_MONEY})
    return None
