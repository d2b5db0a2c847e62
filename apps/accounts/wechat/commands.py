"""Those that take a `Visitor` or a phone take WeChat's word, so only the views that asked WeChat may run them."""

from django.utils.translation import gettext_lazy as _

from apps.accounts import joining, resets, sign_in
from apps.accounts.authority import Authority, refused_by
from apps.accounts.models import AccountReset, User, WeChatIdentity
from apps.accounts.sms import senders
from apps.accounts.wechat.client import Visitor
from apps.core.commands import BUYER, SYSTEM, Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.errors import BusinessError, unless_taken


def _taken() -> BusinessError:
    return BusinessError("WECHAT_TAKEN", _("This WeChat user, or this account, is already linked to another."))


def identity_of(visitor: Visitor) -> WeChatIdentity | None:
    return visitor.app.identities.filter(openid=visitor.openid).first()


def _same_person(visitor: Visitor) -> int | None:
    """The account that has this WeChat user under another AppID, and nobody under this one."""
    others = WeChatIdentity.objects.filter(unionid=visitor.unionid).exclude(unionid="")
    free = others.exclude(user__in=visitor.app.identities.values("user"))
    return free.order_by("pk").values_list("user", flat=True).first()


def _link(user: User, visitor: Visitor) -> None:
    if visitor.app.openid_of(user.pk):
        raise _taken()
    with unless_taken(_taken()):
        user.wechat_identities.create(
            kind=visitor.app.kind, app_id=visitor.app.id, openid=visitor.openid, unionid=visitor.unionid
        )


def _can_move(old: User, new: User) -> bool:
    """WeChat vouches for no password."""
    return not old.has_usable_password() and joining.can_move(old, new)


@command("ACCOUNT_WECHAT_REGISTER", label=_("Register through WeChat"), perm=SYSTEM)
def register_wechat_buyer(ctx: Context, *, visitor: Visitor, phone: str = "") -> User:
    """For a first visit under this AppID. The unionid, or else the phone, may lead to an account that exists."""
    known_id = _same_person(visitor)
    holder_id = joining.holder_of(phone)
    user = ctx.lock_row(User, known_id or holder_id) if known_id or holder_id else joining.new_buyer(ctx, "wx")
    if not known_id and holder_id and (user.verified_phone != phone or visitor.app.openid_of(user.pk)):
        raise joining.phone_taken()
    _link(user, visitor)
    return user


@command("ACCOUNT_WECHAT_RECOGNISE", label=_("Recognise a WeChat user"), perm=SYSTEM)
def recognise(ctx: Context, *, visitor: Visitor, user_id: int) -> User:
    """WeChat has told more about a known visitor, which may show that two accounts are one person's."""
    user, other = joining.lock_both(ctx, user_id, _same_person(visitor))
    news = {"app_id": visitor.app.id, **({"unionid": visitor.unionid} if visitor.unionid else {})}
    visitor.app.identities.filter(openid=visitor.openid).update(**news)
    if other and _can_move(user, other):
        return joining.join(ctx, user, other)
    return joining.join(ctx, other, user) if other and _can_move(other, user) else user


@command("ACCOUNT_WECHAT_LINK", label=_("Link WeChat"), perm=BUYER)
def link_wechat(ctx: Context, *, visitor: Visitor) -> User:
    known = identity_of(visitor)
    user, other = joining.lock_both(ctx, ctx.user.pk, known.user_id if known else _same_person(visitor))
    if other:
        if not _can_move(other, user):
            raise _taken()
        joining.join(ctx, other, user)
    if not known:
        _link(user, visitor)
    return user


def _unlink(ctx: Context, user: User) -> None:
    resets.note_reset(ctx, user, AccountReset.Kind.WECHAT)
    user.wechat_identities.all().delete()
    sign_in.revoke_tokens(user)


@command("ACCOUNT_WECHAT_UNLINK_OWN", label=_("Unlink WeChat"), perm=BUYER)
def unlink_own_wechat(ctx: Context) -> User:
    user = ctx.lock_row(User, ctx.user.pk)
    if not (user.has_usable_password() or (user.verified_phone and senders.sender())):
        raise BusinessError("LAST_WAY_IN", _("WeChat is your only way to sign in. Verify a phone number first."))
    if user.wechat_identities.exists():
        _unlink(ctx, user)
    return user


@command(
    "ACCOUNT_WECHAT_UNLINK",
    label=_("Unlink WeChat"),
    perm="accounts.manage_buyer",
    form=ReasonForm,
    hint=_("For a WeChat account that was lost or is someone else's. The buyer is signed out everywhere."),
    when=lambda user: user.is_buyer and user.wechat_identities.exists(),
    hidden_from=refused_by(Authority.require_over),
    danger=True,
)
def unlink_wechat(ctx: Context, user: User, *, reason: str) -> None:
    Authority.of(ctx).require_over(user)
    _unlink(ctx, user)


@command("ACCOUNT_VERIFY_PHONE", label=_("Verify phone"), perm=BUYER)
def verify_phone(ctx: Context, *, phone: str) -> User:
    if ctx.user.verified_phone not in (None, phone):
        message = _("To change a verified phone number, use an SMS code or contact customer service.")
        raise BusinessError("PHONE_ALREADY_VERIFIED", message)
    return joining.take_phone(ctx, ctx.user.pk, phone)
