"""From a request to its review. The payout follows in `payouts`."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.resets import require_not_held
from apps.core import errors
from apps.core.commands import BUYER, Context, command, require_second_person
from apps.core.commands.figures import Typed, says
from apps.core.commands.forms import CommandForm, ReasonForm, RemarkForm, id_field, like
from apps.core.display import money
from apps.core.errors import BusinessError
from apps.core.records import Transition
from apps.core.types.money import ZERO, require_money
from apps.wallets import holdbacks, payout_accounts
from apps.wallets.balances import RECOVERY_PENDING, Movement, book_each
from apps.wallets.merchants import MerchantMovement, book_merchants
from apps.wallets.models import Bill, FinancialPosting, MerchantWallet, Withdrawal
from apps.wallets.postings import lock_wallet

MAX_AWAITING_REVIEW = 5
OWNER_DISABLED = Q(user__is_active=False) | Q(merchant__is_active=False)


class WithdrawalForm(CommandForm):
    amount = like(Withdrawal, "amount")
    account_type = like(Withdrawal, "account_type")
    account_name = like(Withdrawal, "account_name", help_text=_("The name that the bank or Alipay has for it."))
    account_no = like(Withdrawal, "account_no", help_text=_("For Alipay, its mobile number or email address."))
    bank_name = like(Withdrawal, "bank_name", help_text=_("For a bank account only."))
    bank_code = like(
        Withdrawal, "bank_code", max_length=20, help_text=_("12 digits, if you know them. Some banks need it to pay.")
    )


class BuyerWithdrawalForm(WithdrawalForm):
    saved_account_id = id_field(_("Saved account"), required=False)
    account_type = like(Withdrawal, "account_type", required=False)
    account_name = like(Withdrawal, "account_name", required=False)
    account_no = like(Withdrawal, "account_no", required=False)

    def prepare(self) -> None:
        for name in ("account_type", "account_name", "account_no"):
            self.fields[name].required = not self.data.get("saved_account_id")


@command(
    "WALLET_WITHDRAW",
    label=_("Withdraw money"),
    perm=BUYER,
    form=BuyerWithdrawalForm,
    hint=_("The money leaves the balance at once. It comes back if the withdrawal is rejected or bounces."),
)
def request_withdrawal(ctx: Context, *, amount: Decimal, saved_account_id: Any = None, **account: str) -> Withdrawal:
    if saved_account_id:
        if any(account.values()):
            raise errors.invalid(_("Choose a saved account or enter a new one, but not both."))
        account = payout_accounts.same_as(ctx.user.pk, saved_account_id)
    return _request(ctx, {"user": ctx.user}, amount, **account)


def _balance_after(wallet: MerchantWallet, typed: Typed) -> str:
    amount, held = typed.get("amount"), holdbacks.held_back(wallet.merchant_id)
    free = max(ZERO, wallet.balance - held)
    if amount is None or amount > free:
        limit = _("At most ¥%(balance)s can be withdrawn.") % {"balance": money(free)}
        return f"{limit} {holdbacks.explain(held, wallet.balance)}" if held else limit
    sentence = _("¥%(amount)s leaves the balance, and ¥%(left)s remains. There is no fee.")
    return sentence % {"amount": money(amount), "left": money(wallet.balance - amount)}


@command(
    "WALLET_MERCHANT_WITHDRAW",
    label=_("Withdraw money"),
    perm="wallets.request_withdrawal",
    form=WithdrawalForm,
    hint=_("The money leaves the balance at once. It comes back if the withdrawal is rejected or bounces."),
    figures=_balance_after,
    usual=True,
)
def request_merchant_withdrawal(ctx: Context, wallet: MerchantWallet, *, amount: Decimal, **account: str) -> Withdrawal:
    withdrawal = _request(ctx, {"merchant_id": wallet.merchant_id}, amount, **account)
    holdbacks.require_covered(ctx.lock_row(MerchantWallet, wallet.pk), returning=withdrawal.amount)
    return withdrawal


def _request(ctx: Context, owner: dict[str, Any], amount: Decimal, **account: str) -> Withdrawal:
    require_not_held(ctx.now, user_id=ctx.user.pk, merchant_id=owner.get("merchant_id"))
    withdrawal = Withdrawal.objects.create(
        **owner, amount=require_money(amount), requested_by=ctx.user, **payout_accounts.cleaned(**account)
    )
    _require_enabled_owner(withdrawal)
    _book(ctx, [withdrawal], Bill.Type.WITHDRAWAL, -1)
    # Counted under the wallet's lock.
    if Withdrawal.objects.filter(**owner, status=Withdrawal.Status.PENDING_REVIEW).count() > MAX_AWAITING_REVIEW:
        message = _("At most %(limit)s withdrawals can await review at a time.") % {"limit": MAX_AWAITING_REVIEW}
        raise BusinessError("TOO_MANY_WITHDRAWALS", message)
    return withdrawal


def _require_enabled_owner(withdrawal: Withdrawal) -> None:
    if Withdrawal.objects.filter(OWNER_DISABLED, pk=withdrawal.pk).exists():
        message = _("%(owner)s is disabled, so nothing is paid out.")
        raise BusinessError("OWNER_DISABLED", message % {"owner": withdrawal.owner})


def _book(ctx: Context, withdrawals: Sequence[Withdrawal], bill_type: str, sign: int) -> None:
    """Buyers' and merchants' bills use the same two type codes."""

    def details(row: Withdrawal) -> tuple[Decimal, str, str, str]:
        return sign * row.amount, bill_type, row.withdrawal_no, f"{bill_type}:{row.pk}"

    book_merchants(ctx, [MerchantMovement(row.merchant_id, *details(row)) for row in withdrawals if row.merchant_id])
    for result in book_each(ctx, [Movement(row.user_id, *details(row)) for row in withdrawals if row.user_id]).values():
        if isinstance(result, BusinessError):
            raise result


def give_back(ctx: Context, transition: Transition, reasons: dict[Withdrawal, str]) -> None:
    """End locked withdrawals by `step`, and return their money."""
    for withdrawal, reason in reasons.items():
        withdrawal.return_reason, withdrawal.returned_at = reason, ctx.now
        if transition is not Withdrawal.cancel:
            ctx.emit("withdrawal.returned", withdrawal)
    transition.take_all(ctx, list(reasons))
    _book(ctx, list(reasons), Bill.Type.WITHDRAWAL_RETURN, 1)


@command(
    "WALLET_WITHDRAWAL_CANCEL",
    label=_("Cancel withdrawal"),
    perm=BUYER,
    states=Withdrawal.cancel.sources,
    when=Withdrawal.is_certain,
)
def cancel_withdrawal(ctx: Context, withdrawal: Withdrawal) -> None:
    give_back(ctx, Withdrawal.cancel, {withdrawal: ""})


@command(
    "WALLET_MERCHANT_WITHDRAWAL_CANCEL",
    label=_("Cancel withdrawal"),
    perm="wallets.request_withdrawal",
    hint=_("The money returns to the balance."),
    states=Withdrawal.cancel.sources,
    when=lambda withdrawal: withdrawal.merchant_id is not None and withdrawal.is_certain(),
    figures=says(_("¥%(amount)s returns to the balance of %(owner)s.")),
)
def cancel_merchant_withdrawal(ctx: Context, withdrawal: Withdrawal) -> None:
    give_back(ctx, Withdrawal.cancel, {withdrawal: ""})


@command(
    "WALLET_WITHDRAWAL_APPROVE",
    label=_("Approve"),
    perm="wallets.review_withdrawal",
    form=RemarkForm,
    hint=_("Check that the account belongs to the buyer or merchant. It goes into the next payout file."),
    states=Withdrawal.approve.sources,
    when=Withdrawal.is_certain,
    in_bulk=True,
    figures=says(_("¥%(amount)s will be paid out to %(owner)s.")),
    usual=True,
)
def approve_withdrawal(ctx: Context, withdrawal: Withdrawal, *, remark: str = "") -> None:
    require_second_person(ctx, withdrawal.requested_by_id)
    _require_enabled_owner(withdrawal)
    account = FinancialPosting.Account.BUYER if withdrawal.user_id else FinancialPosting.Account.MERCHANT
    wallet = lock_wallet(ctx, account, withdrawal.user_id or withdrawal.merchant_id or 0)
    if owed := wallet.owed:
        message = _("This account now owes %(owed)s. Reject the withdrawal, so that its money can cover that.")
        raise BusinessError(RECOVERY_PENDING, message % {"owed": owed})
    if isinstance(wallet, MerchantWallet):
        holdbacks.require_covered(wallet)
    withdrawal.reviewed_by, withdrawal.reviewed_at = ctx.user, ctx.now
    withdrawal.approve(ctx)


@command(
    "WALLET_WITHDRAWAL_REJECT",
    label=_("Reject"),
    perm="wallets.review_withdrawal",
    form=ReasonForm,
    hint=_("The money returns to the balance, and its owner sees the reason."),
    states=Withdrawal.reject.sources,
    when=Withdrawal.is_certain,
    danger=True,
    figures=says(_("¥%(amount)s returns to the balance of %(owner)s.")),
    rare=False,
)
def reject_withdrawal(ctx: Context, withdrawal: Withdrawal, *, reason: str) -> None:
    withdrawal.reviewed_by, withdrawal.reviewed_at = ctx.user, ctx.now
    give_back(ctx, Withdrawal.reject, {withdrawal: reason})
