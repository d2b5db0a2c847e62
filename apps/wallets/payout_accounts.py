"""The bank and Alipay accounts that withdrawals go to."""

import re

from django.utils.translation import gettext as _

from apps.core import errors
from apps.core.types import phone_numbers
from apps.core.types.text import compact
from apps.wallets.models import Withdrawal

BANK_ACCOUNT = re.compile(r"[0-9]{8,32}")
BANK_CODE = re.compile(r"([0-9]{12})?")
ALIPAY_ACCOUNT = re.compile(r"1[0-9]{10}|[A-Za-z0-9][\w.+-]*@[\w-]+(\.[\w-]+)+", re.ASCII)
MAX_SAVED, LOOKED_BACK = 5, 100


def cleaned(
    account_type: str = "", account_name: str = "", account_no: str = "", bank_name: str = "", bank_code: str = ""
) -> dict[str, str]:
    number, code = compact(account_no), compact(bank_code)
    holder, bank = " ".join(account_name.split()), " ".join(bank_name.split())
    if not holder:
        raise errors.invalid(_("Name the account's holder."))
    # One such character would spoil the whole payout file.
    if not (holder + bank).isprintable():
        raise errors.invalid(
            _("The holder's or the bank's name has a character that cannot be printed. Type it again.")
        )
    if account_type == Withdrawal.AccountType.ALIPAY:
        number = phone_numbers.plain(number)
    if account_type == Withdrawal.AccountType.BANK:
        number = number.replace("-", "")
        if not (BANK_ACCOUNT.fullmatch(number) and bank):
            raise errors.invalid(_("A bank account needs its number, of 8 to 32 digits, and the name of its bank."))
        if not BANK_CODE.fullmatch(code):
            raise errors.invalid(_("A bank code (联行号) has 12 digits. Leave it out if you do not know it."))
    elif account_type == Withdrawal.AccountType.ALIPAY and len(number) <= 100 and ALIPAY_ACCOUNT.fullmatch(number):
        bank = code = ""
    else:
        raise errors.invalid(_("An Alipay account is a mobile number or an email address."))
    return dict(zip(Withdrawal.ACCOUNT, (account_type, holder, number, bank, code), strict=True))


def _lately(user_id: int) -> list[Withdrawal]:
    return list(Withdrawal.objects.filter(user=user_id).order_by("-pk")[:LOOKED_BACK])


def _usable(withdrawals: list[Withdrawal]) -> dict[str, Withdrawal]:
    """By account number. One whose latest withdrawal was rejected or bounced has to be typed again."""
    latest: dict[str, Withdrawal] = {}
    for row in withdrawals:
        if row.status != Withdrawal.Status.CANCELLED:
            latest.setdefault(row.account_no, row)
    return {number: row for number, row in latest.items() if row.status not in Withdrawal.RETURNED}


def saved(user_id: int) -> list[Withdrawal]:
    """The latest withdrawal to each of a buyer's accounts, newest first."""
    return list(_usable(_lately(user_id)).values())[:MAX_SAVED]


def same_as(user_id: int, withdrawal_id: int) -> dict[str, str]:
    lately = _lately(user_id)
    row = next((row for row in lately if row.pk == withdrawal_id), None)
    if not (row and row.account_no in _usable(lately)):
        raise errors.invalid(_("This saved account can no longer be used. Enter its details again."))
    return {name: getattr(row, name) for name in Withdrawal.ACCOUNT}
