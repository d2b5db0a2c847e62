"""These take what WeChat has vouched for, so only the views that asked WeChat may run them."""

from django.utils.translation import gettext_lazy as _

from apps.accounts import resets
from apps.accounts.models import User, WeChatIdentity
from apps.core.commands import BUYER, SYSTEM, Context, command
from apps.core.errors import BusinessError, unless_taken
from apps.core.types.fields import NextNumber


def _link(user: User, openid: str, unionid: str) -> None:
    message = _("This WeChat user, or this account, is already linked to another.")
    with unless_taken(BusinessError("WECHAT_TAKEN", message)):
        WeChatIdentity.objects.create(user=user, openid=openid, unionid=unionid)


def _set_phone(ctx: Context, user: User, phone: str) -> None:
    resets.change_phone(ctx, user, phone)
    user.verified_phone = phone
    message = _("This phone number belongs to another account. Please contact customer service.")
    with unless_taken(BusinessError("PHONE_TAKEN", message)):
        user.save()


@command("ACCOUNT_WECHAT_REGISTER", label=_("Register through WeChat"), perm=SYSTEM)
def register_wechat_buyer(ctx: Context, *, openid: str, unionid: str = "", phone: str = "") -> User:
    user = User(username=NextNumber("wx")().lower(), date_joined=ctx.now)
    user.set_unusable_password()
    user.save()
    _link(user, openid, unionid)
    if phone:
        _set_phone(ctx, user, phone)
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
    _set_phone(ctx, user, phone)
