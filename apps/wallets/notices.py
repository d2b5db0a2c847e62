from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.notifications.letters import Letter, Letters, notice
from apps.notifications.receivers import merchant_staff
from apps.notifications.registry import Audience
from apps.wallets.models import Recovery, Withdrawal


@notice(
    "top_up.credited", Audience.BUYER, _("Top-up received"), _("Top-up {top_up_no} added ¥{amount} to your balance.")
)
def credited(ctx: Context, top_up: Any, payload: dict[str, Any]) -> Letters:
    """Manual and online top-ups alike."""
    yield Letter(top_up.user_id, top_up, {"top_up_no": top_up.top_up_no, "amount": top_up.amount})


def _to_holder(row: Withdrawal | Recovery, values: dict[str, object]) -> Letters:
    staff = merchant_staff(row.merchant, f"wallets.view_{row._meta.model_name}", row) if row.merchant else []
    for user_id in [row.user_id] if row.user_id else staff:
        yield Letter(user_id, row, values)


def _to_its_owner(withdrawal: Withdrawal) -> Letters:
    values = {
        "withdrawal_no": withdrawal.withdrawal_no,
        "amount": withdrawal.amount,
        "reason": withdrawal.return_reason,
    }
    return _to_holder(withdrawal, values)


@notice(
    "withdrawal.paid",
    Audience.ACCOUNT_HOLDER,
    _("Your withdrawal was paid out"),
    _("Withdrawal {withdrawal_no} of ¥{amount} was paid out."),
    urgent=True,
)
def paid_out(ctx: Context, withdrawal: Withdrawal, payload: dict[str, Any]) -> Letters:
    return _to_its_owner(withdrawal)


@notice(
    "withdrawal.returned",
    Audience.ACCOUNT_HOLDER,
    _("Your withdrawal was not paid out"),
    _("Withdrawal {withdrawal_no} was not paid out, and its ¥{amount} is back in the balance: {reason}"),
    urgent=True,
)
def returned(ctx: Context, withdrawal: Withdrawal, payload: dict[str, Any]) -> Letters:
    return _to_its_owner(withdrawal)


@notice(
    "recovery.opened",
    Audience.ACCOUNT_HOLDER,
    _("Your balance is on hold"),
    _("¥{amount} is owed under {business_no}. You can spend and withdraw again once your balance covers it."),
)
def on_hold(ctx: Context, recovery: Recovery, payload: dict[str, Any]) -> Letters:
    return _to_holder(recovery, {"amount": recovery.amount, "business_no": recovery.business_no})


@notice(
    "recovery.ended",
    Audience.ACCOUNT_HOLDER,
    _("A debt is cleared"),
    _("The ¥{amount} owed under {business_no} no longer holds back your balance: {outcome}."),
)
def cleared(ctx: Context, recovery: Recovery, payload: dict[str, Any]) -> Letters:
    values = {"amount": recovery.amount, "business_no": recovery.business_no, "outcome": recovery.get_status_display()}
    return _to_holder(recovery, values)
