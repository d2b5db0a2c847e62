"""Merchants, their staff and buyers, with passwords and opening balances."""

import re
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from django.contrib.auth.hashers import make_password
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.utils.translation import gettext_lazy as _

from apps.accounts import usernames
from apps.accounts.models import Merchant, Role, User, WeChatIdentity
from apps.core.types import phone_numbers
from apps.core.types.money import FEN, ZERO
from apps.crmeb.commands import Entry, SkipError, Table, saved
from apps.wallets.balances import Movement, book
from apps.wallets.merchants import MerchantMovement, book_merchants
from apps.wallets.models import Bill, MerchantBill

BCRYPT = re.compile(r"\$2[aby]\$(0[4-9]|1[0-6])\$[./A-Za-z0-9]{21}[.Oeu][./A-Za-z0-9]{31}")
USERNAME = re.compile(UnicodeUsernameValidator.regex)
DELETED = _("It is deleted.")


def _balance(entry: Entry, column: str) -> Decimal:
    """A deleted account that still has money is imported, disabled: the money is still owed."""
    amount = entry.number(column) or ZERO
    if amount < 0:
        entry.note(_("Its balance is %(amount)s. It starts at 0.00; settle the debt outside."), amount=amount)
    if entry.flag("is_del"):
        if not amount:
            raise SkipError(DELETED)
        entry.note(_("It is deleted but has a balance, so it was imported as disabled."))
    return max(amount, ZERO)


def _is_active(entry: Entry) -> bool:
    return entry.flag("status") and not entry.flag("is_del")


def _commission(entry: Entry) -> int:
    percent = entry.number("commission_rate")
    usable = percent.quantize(FEN) if percent is not None and 0 <= percent <= 100 else ZERO
    if usable != percent:
        message = _("Its commission is “%(given)s”, and was set to %(percent)s percent.")
        entry.note(message, given=entry.text("commission_rate"), percent=usable)
    return int(usable * 100)


def _new_merchant(entry: Entry) -> Merchant:
    name = entry.fitted(Merchant, "name", "mer_name")
    if not name or Merchant.objects.filter(name__iexact=name).exists():
        name = f"{name[:80]} #{entry.key}".strip()
        entry.note(_("Its name is empty or taken, so it is now “%(name)s”."), name=name)
    return saved(
        Merchant(
            name=name,
            contact_phone=entry.fitted(Merchant, "contact_phone", "mer_phone"),
            address=entry.fitted(Merchant, "address", "mer_address"),
            commission_rate=_commission(entry),
            is_active=_is_active(entry),
        )
    )


def merchant(entry: Entry) -> Merchant:
    balance = _balance(entry, "mer_money")
    own = Merchant.platform()
    if entry.flag("is_trader") and _is_active(entry):
        entry.note(_("It is run by the platform, so it joined the merchant “%(name)s”."), name=own.name)
    else:
        own = _new_merchant(entry)
    key = f"opening:merchant:{entry.key}"
    book_merchants(entry.ctx, [MerchantMovement(own.pk, balance, MerchantBill.Type.OPENING, f"CRMEB-{entry.key}", key)])
    return own


def _username(entry: Entry, mark: str) -> str:
    """Accounts are not unique in CRMEB. The oldest keeps its name; a later one signs in by phone or a new name."""
    account = usernames.tidied(entry.text("account"))
    phone = phone_numbers.plain(entry.text("phone"))
    for name in (account, phone, f"{account}-{mark}{entry.key}", f"crmeb-{mark}{entry.key}"):
        if USERNAME.match(name) and name[0] != "-" and not User.is_taken(name):
            if name != account:
                entry.note(
                    _("The account “%(old)s” is taken or not valid; it is now “%(new)s”."), old=account, new=name
                )
            return name
    raise SkipError(_("No free username was found for it."))


def _account(entry: Entry, mark: str, **columns: object) -> User:
    password = f"bcrypt${entry.text('pwd')}"
    if not BCRYPT.fullmatch(entry.text("pwd")):
        password = make_password(None)
        entry.note(_("It has no usable password. It needs WeChat or a reset link to sign in."))
    phone = entry.fitted(User, "phone", "phone")
    user = User(username=_username(entry, mark), password=password, phone=phone, is_active=_is_active(entry), **columns)
    return saved(user)


def merchant_staff(entry: Entry) -> User:
    if entry.flag("is_del"):
        raise SkipError(DELETED)
    employer = Merchant.objects.get(pk=entry.parent("merchant", "mer_id"))
    if employer.is_platform:
        raise SkipError(_("It works for the platform's own shop. Create a platform account for this person."))
    user = _account(
        entry, "m", kind=User.Kind.MERCHANT, merchant=employer, name=entry.fitted(User, "name", "real_name")
    )
    # CRMEB gives the shop's owner level 0. Its other roles are menus, which have no counterpart here.
    if entry.text("level") in ("", "0"):
        user.groups.add(Role.objects.get(name="merchant"))
    else:
        entry.note(_("It is not the shop's owner, so it has no role yet. The owner gives it one in the portal."))
    return user


def _link_wechat(entry: Entry, user: User, wechat: Mapping[str, Any]) -> None:
    kinds = WeChatIdentity.Kind
    for kind, column in ((kinds.MINI_PROGRAM, "routine_openid"), (kinds.SERVICE_ACCOUNT, "openid")):
        if not (openid := wechat.get(column)):
            continue
        if WeChatIdentity.objects.filter(openid=openid).exists():
            entry.note(_("Its WeChat user already belongs to another account."))
        else:
            saved(WeChatIdentity(user=user, kind=kind, openid=openid, unionid=wechat.get("unionid") or ""))


def buyer(entry: Entry) -> User:
    balance = _balance(entry, "now_money")
    user = _account(entry, "u", name=entry.fitted(User, "name", "nickname"))
    for wechat in entry.related("wechat_user")[:1]:
        _link_wechat(entry, user, wechat)
    if balance:
        book(
            entry.ctx, Movement(user.pk, balance, Bill.Type.OPENING, f"CRMEB-{entry.key}", f"opening:user:{entry.key}")
        )
    return user


MERCHANTS = Table("merchant", ("mer_id",), ("mer_name", "status"), merchant, {}, watched=("mer_money",))
STAFF = Table("merchant_admin", ("merchant_admin_id",), ("mer_id", "account", "pwd", "status"), merchant_staff, {})
BUYERS = Table(
    "user",
    ("uid",),
    ("account", "pwd", "now_money", "status"),
    buyer,
    {"wechat_user": ("wechat_user_id", "wechat_user_id")},
)
