from apps.wallets.commands.payouts import export_payouts, import_payout_results, record_bounced, record_paid
from apps.wallets.commands.recoveries import approve_write_off, reject_write_off, request_write_off, resume_postings
from apps.wallets.commands.restores import found_paid, found_unpaid, hold_open_withdrawals
from apps.wallets.commands.top_ups import approve_top_up, reject_top_up, request_top_up
from apps.wallets.commands.withdrawals import (
    approve_withdrawal,
    cancel_merchant_withdrawal,
    cancel_withdrawal,
    reject_withdrawal,
    request_merchant_withdrawal,
    request_withdrawal,
)

__all__ = [
    "approve_top_up",
    "approve_withdrawal",
    "approve_write_off",
    "cancel_merchant_withdrawal",
    "cancel_withdrawal",
    "export_payouts",
    "found_paid",
    "found_unpaid",
    "hold_open_withdrawals",
    "import_payout_results",
    "record_bounced",
    "record_paid",
    "reject_top_up",
    "reject_withdrawal",
    "reject_write_off",
    "request_merchant_withdrawal",
    "request_top_up",
    "request_withdrawal",
    "request_write_off",
    "resume_postings",
]
