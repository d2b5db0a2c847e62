"""What follows when an account may have changed hands: a second person, a notice, and a hold on its money."""

from datetime import datetime, timedelta

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db.models import Q
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext_lazy as _

from apps.accounts.authority import holds_duties_of
from apps.accounts.belongings import has_belongings
from apps.accounts.models import AccountReset, User
from apps.accounts.wechat.client import configured_apps
from apps.core import clock
from apps.core.commands import Context
from apps.core.defaults import BusinessDefaults
from apps.core.display import moment
from apps.core.errors import BusinessError
from apps.core.records import direct
from apps.core.scopes.domains import Domain
from apps.core.types import phone_numbers

Kind = AccountReset.Kind


def hold_ends(now: datetime) -> datetime:
    return now + timedelta(hours=BusinessDefaults.load().reset_hold_hours)


def note_reset(ctx: Context, user: User, kind: AccountReset.Kind) -> None:
    """`user` is locked. A merchant's manager needs nobody: they can reach its money from their own account."""
    by_platform = ctx.actor is not None and ctx.actor.is_staff and ctx.actor != user
    if by_platform and kind != Kind.SET_UP and has_belongings(user):
        concern = _("%(account)s has money or goods with us, and this is reset: %(what)s. Make sure that they asked.")
        ctx.ask_second_person(Domain.SHOP, concern, account=user, what=kind.label)
    reset = AccountReset.objects.create(user=user, kind=kind, made_by=ctx.actor, holds_until=hold_ends(ctx.now))
    if kind != Kind.SET_UP:
        # Whoever takes the account over may change its addresses before the notice is written.
        openids = {app.kind: app.openid_of(user.pk) for app in configured_apps()}
        ctx.emit("account.reset", reset, email=user.confirmed_email, phone=user.verified_phone, openids=openids)


def change_phone(ctx: Context, user: User, phone: str) -> None:
    """Giving a first number is no change, and neither is another spelling."""
    phone = phone_numbers.plain(phone)
    if user.phone and phone_numbers.plain(user.phone) != phone:
        note_reset(ctx, user, Kind.PHONE)
    user.phone = phone


def held_until(now: datetime, *, user_id: int | None = None, merchant_id: int | None = None) -> datetime | None:
    """A merchant's money is held when the platform has reset any of its staff, who could add further accounts."""
    resets = direct.select(AccountReset, only=("kind", "holds_until"), user_id=user_id) if user_id else []
    if merchant_id:
        staff = Q(user__merchant=merchant_id, user__kind=User.Kind.MERCHANT, made_by__is_staff=True)
        resets += AccountReset.objects.filter(staff, holds_until__gt=now)
    ends = [reset.holds_until for reset in resets if reset.kind != Kind.SET_UP and reset.holds_until]
    return max((end for end in ends if end > now), default=None)


def hold_notice(now: datetime, *, user_id: int, merchant_id: int | None = None) -> str:
    """Empty unless the balance is held."""
    until = held_until(now, user_id=user_id, merchant_id=merchant_id)
    message = _(
        "A password, phone or two-step sign-in was just reset. For your safety the balance can be neither spent"
        " nor withdrawn until %(time)s."
    )
    return message % {"time": moment(until)} if until else ""


def require_not_held(now: datetime, *, user_id: int, merchant_id: int | None = None) -> None:
    if notice := hold_notice(now, user_id=user_id, merchant_id=merchant_id):
        raise BusinessError("BALANCE_HELD", notice)


def open_link(user: User) -> AccountReset | None:
    """Only the newest link works, and only once."""
    last = user.resets.filter(kind__in=AccountReset.WITH_LINK).order_by("pk").last()
    young = clock.now() - timedelta(seconds=settings.PASSWORD_RESET_TIMEOUT)
    if not (last and user.is_active and not last.link_used_at and last.created_at > young):
        return None
    # A supervisor's link must not open an account that has since been given work elsewhere.
    maker = last.made_by if user.is_service else None
    outgrown = maker and not maker.has_perm("accounts.manage_staff") and not holds_duties_of(maker, user)
    return None if outgrown else last


class LinkTokens(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: User, timestamp: int) -> str:
        reset = open_link(user)
        return f"{super()._make_hash_value(user, timestamp)}:{reset and reset.pk}"

    def check_token(self, user: User | None, token: str | None) -> bool:
        return bool(user and open_link(user)) and super().check_token(user, token)


link_tokens = LinkTokens()


def reset_path(user: User) -> str:
    return reverse("reset-password", args=[urlsafe_base64_encode(b"%d" % user.pk), link_tokens.make_token(user)])


def link_message(request: HttpRequest, user: User) -> str:
    """The link is derived from the account when it is shown, and never stored."""
    reset = open_link(user)
    if not (reset and reset.made_by == request.user):
        return str(_("The link has been used or replaced, or has expired."))
    text = _("Give this one-time link to %(user)s:") % {"user": user}
    return format_html('{} <span class="fc-secret">{}</span>', text, request.build_absolute_uri(reset_path(user)))
