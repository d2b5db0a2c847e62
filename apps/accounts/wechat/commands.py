"""These take what WeChat has vouched for, so only the views that asked WeChat may run them."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import IntegrityError, transaction
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from apps.accounts.models import User, WeChatIdentity
from apps.core.commands import BUYER, SYSTEM, Context, command
from apps.core.errors import BusinessError
from apps.core.types.fields import NextNumber


@contextmanager
def _unless_taken(code: str, message: StrOrPromise) -> Iterator[None]:
    try:
        with transaction.atomic():
            yield
    except IntegrityError:
        raise BusinessError(code, message) from None


def _link(user: User, openid: str, unionid: str) -> None:
    with _unless_taken("WECHAT_TAKEN", _("This WeChat user, or this account, is already linked to another.")):
        WeChatIdentity.objects.create(user=user, openid=openid, unionid=unionid)


def _set_phone(user: User, phone: str) -> None:
    user.phone = user.verified_phone = phone
    with _unless_taken(
        "PHONE_TAKEN", _("This phone number belongs to another account. Please contact customer service.")
    ):
        user.save()


@command("ACCOUNT_WECHAT_REGISTER", label=_("Register through WeChat"), perm=SYSTEM)
def register_wechat_buyer(ctx: Context, *, openid: str, unionid: str = "", phone: str = "") -> User:
    user = User(username=NextNumber("wx")().lower(), date_joined=ctx.now)
    user.set_unusable_password()
    user.save()
    _link(user, openid, unionid)
    if phone:
        _set_phone(user, phone)
    return user


@command("ACCOUNT_WECHAT_LINK", label=_("Link WeChat"), perm=BUYER)
def link_wechat(ctx: Context, user: User, *, openid: str, unionid: str = "") -> None:
    if not WeChatIdentity.objects.filter(user=user, openid=openid).exists():
        _link(user, openid, unionid)


@command("ACCOUNT_VERIFY_PHONE", label=_("Verify phone"), perm=BUYER)
def verify_phone(ctx: Context, user: User, *, phone: str) -> None:
    # Swapping numbers would free the old one for a further account, and so for a further quota.
    if user.verified_phone not in (None, phone):
        raise BusinessError("PHONE_ALREADY_VERIFIED", _("To change a verified phone number, contact customer service."))
    _set_phone(user, phone)
