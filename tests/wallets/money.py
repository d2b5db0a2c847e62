from decimal import Decimal

from apps.core.commands import Context, transact
from apps.core.models import OutboxEvent
from apps.wallets.commands import request_withdrawal
from apps.wallets.merchants import book_merchants, lock_money, release_money
from apps.wallets.models import MerchantWallet, Wallet
from tests.factories import MerchantFactory
from tests.helpers import by

BANK = {"account_type": "bank", "account_name": "=1+1", "account_no": "00622200000000000001", "bank_name": "示例银行"}


def book(*movements):
    return transact(Context(), lambda ctx: book_merchants(ctx, movements))


def earning_merchant():
    """A wallet with 95.00 to withdraw and 200.00 locked."""
    pk = MerchantFactory().pk
    book(
        lock_money(pk, Decimal(300), "OR1", f"lock:{pk}"),
        release_money(pk, Decimal(100), Decimal(5), "OR1", f"release:{pk}"),
    )
    return MerchantWallet.objects.get(merchant=pk)


def withdraw(buyer, amount):
    return request_withdrawal(by(buyer), amount=Decimal(amount), **BANK)


def balance(buyer):
    return Wallet.objects.get(user=buyer).balance


def events(name):
    return OutboxEvent.objects.filter(event_type=name).count()
