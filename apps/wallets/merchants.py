"""The one place where a merchant's money changes, always together with its bill."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from apps.core.commands import Context
from apps.core.records import bulk, store_all
from apps.core.types.money import ZERO, require_money
from apps.wallets.balances import balance_refusal, recovery_refusal
from apps.wallets.locks import lock_wallets
from apps.wallets.models import MerchantBill, MerchantWallet


@dataclass(frozen=True)
class MerchantMovement:
    merchant_id: int
    amount: Decimal  # Of the balance. Negative takes money out.
    bill_type: str
    business_no: str
    key: str
    locked_change: Decimal = ZERO
    commission: Decimal = ZERO
    is_posting: bool = False


def lock_money(merchant_id: int, amount: Decimal, business_no: str, key: str) -> MerchantMovement:
    amount = require_money(amount, allow_zero=True)
    return MerchantMovement(merchant_id, ZERO, MerchantBill.Type.ORDER_LOCKED, business_no, key, amount)


def reduce_locked(merchant_id: int, amount: Decimal, business_no: str, key: str) -> MerchantMovement:
    amount = require_money(amount, allow_zero=True)
    return MerchantMovement(merchant_id, ZERO, MerchantBill.Type.ORDER_REFUND, business_no, key, -amount)


def release_money(
    merchant_id: int, amount: Decimal, commission: Decimal, business_no: str, key: str
) -> MerchantMovement:
    net = require_money(amount - require_money(commission, allow_zero=True), allow_zero=True)
    return MerchantMovement(merchant_id, net, MerchantBill.Type.ORDER_RELEASED, business_no, key, -amount, commission)


def book_merchants(ctx: Context, movements: Sequence[MerchantMovement]) -> dict[str, int]:
    """Book up to a chunk of movements, all or none. Gives the bills' ids by key; one that moves nothing has none."""
    movements = [movement for movement in movements if movement.amount or movement.locked_change]
    if not movements:
        return {}
    wallets = lock_wallets(ctx, MerchantWallet, {movement.merchant_id for movement in movements})
    bills = []
    for movement in movements:
        require_money(abs(movement.amount), allow_zero=True)
        wallet = wallets[movement.merchant_id]
        refusal = recovery_refusal(wallet.owed, movement.amount, movement.is_posting)
        refusal = refusal or balance_refusal(wallet.balance, movement.amount)
        if refusal := refusal or balance_refusal(wallet.locked, movement.locked_change):
            raise refusal
        wallet.balance += movement.amount
        wallet.locked += movement.locked_change
        bills.append(
            {
                "wallet_id": wallet.pk,
                "bill_type": movement.bill_type,
                "amount": movement.amount,
                "locked_change": movement.locked_change,
                "commission": movement.commission,
                "balance_after": wallet.balance,
                "locked_after": wallet.locked,
                "business_no": movement.business_no,
                "idempotency_key": movement.key,
            }
        )
    store_all(ctx, list(wallets.values()))
    return bulk.insert_for_ids(MerchantBill, bills, "idempotency_key")
