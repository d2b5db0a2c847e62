from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.notifications.posting import Letter, Letters, notice
from apps.notifications.receivers import merchant_staff
from apps.notifications.registry import Audience
from apps.wallets.models import Withdrawal


@notice(
    "top_up.credited", Audience.BUYER, _("Top-up received"), _("Top-up {top_up_no} added ¥{amount} to your balance.")
)
def credited(ctx: Context, top_up: Any, payload: dict[str, Any]) -> Letters:
    """Manual and online top-ups alike."""
    yield Letter(top_up.user_id, top_up, {"top_up_no": top_up.top_up_no, "amount": top_up.amount})


def _to_its_owner(withdrawal: Withdrawal) -> Letters:
    values = {
        "withdrawal_no": withdrawal.withdrawal_no,
        "amount": withdrawal.amount,
        "reason": withdrawal.return_reason,
    }
    staff = merchant_staff(withdrawal.merchant, "wallets.view_withdrawal", withdrawal) if withdrawal.merchant else []
    for user_id in [withdrawal.user_id] if withdrawal.user_id else staff:
        yield Letter(user_id, withdrawal, values)


@notice(
    "withdrawal.paid",
    Audience.ACCOUNT_HOLDER,
    _("Your withdrawal was paid out"),
    _("Withdrawal {withdrawal_no} of ¥{amount} was paid out."),
)
def paid_out(ctx: Context, withdrawal: Withdrawal, payload: dict[str, Any]) -> Letters:
    return _to_its_owner(withdrawal)


@notice(
    "withdrawal.returned",
    Audience.ACCOUNT_HOLDER,
    _("Your withdrawal was not paid out"),
    _("Withdrawal {withdrawal_no} was not paid out, and its ¥{amount} is back in the balance: {reason}"),
)
def returned(ctx: Context, withdrawal: Withdrawal, payload: dict[str, Any]) -> Letters:
    return _to_its_owner(withdrawal)
