from apps.wallets.models.buyers import Bill, TopUp, Wallet
from apps.wallets.models.merchants import MerchantBill, MerchantWallet
from apps.wallets.models.postings import SIGNED, Direction, FinancialPosting
from apps.wallets.models.recoveries import Recovery
from apps.wallets.models.withdrawals import PayoutBatch, Withdrawal

__all__ = [
    "SIGNED",
    "Bill",
    "Direction",
    "FinancialPosting",
    "MerchantBill",
    "MerchantWallet",
    "PayoutBatch",
    "Recovery",
    "TopUp",
    "Wallet",
    "Withdrawal",
]
