from collections.abc import Iterable
from typing import Any

from django.contrib.auth.models import Group
from django.utils.translation import gettext_lazy as _

from apps.accounts import forms, resets, sign_in
from apps.accounts.authority import require_authority, require_someone_elses
from apps.accounts.commands.emails import give_email
from apps.accounts.commands.passwords import set_password
from apps.accounts.commands.scopes import save_scope
from apps.accounts.models import AccountReset, Merchant, Role, User
from apps.accounts.standing_access import end_standing_access
from apps.core import errors
from apps.core.commands import SIGNED_IN, SYSTEM, Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.errors import BusinessError
from apps.core.history.audit import write_audit


def add_account(user: User) -> User:
    taken = BusinessError("USERNAME_TAKEN", _("This username is already taken."))
    if User.objects.filter(username__iexact=user.username).exists():
        raise taken
    with errors.unless_taken(taken):
        user.save()
    return user


def _require_fitting_roles(ctx: Context, user: User, before: set[str], after: set[str]) -> None:
    added = after - before
    misfits = (
        Role.READY_MADE.keys() - Role.FOR_MERCHANTS.keys() if user.is_merchant_staff else Role.FOR_MERCHANTS.keys()
    )
    if added & misfits:
        raise errors.invalid(_("Merchant staff take the merchants' roles, and other accounts the platform's."))
    if ctx.actor and ctx.actor.is_merchant_staff and added - Role.FOR_MERCHANTS.keys():
        raise errors.forbidden()
    if after != before:
        require_someone_elses(ctx, user)


def _set_roles(ctx: Context, user: User, roles: Iterable[Group]) -> None:
    before = sorted(user.groups.values_list("name", flat=True))
    user.groups.set([role.pk for role in roles])
    require_authority(ctx, User.objects.get(pk=user.pk))
    after = sorted(role.name for role in roles)
    _require_fitting_roles(ctx, user, set(before), set(after))
    write_audit(ctx, user, {"roles": before}, {"roles": after})


@command("ACCOUNT_REGISTER", label=_("Register"), perm=SYSTEM, form=forms.RegisterForm)
def register_buyer(ctx: Context, *, username: str, password: str, name: str = "", phone: str = "") -> User:
    user = User(username=username, name=name, phone=phone, date_joined=ctx.now)
    set_password(user, password)
    return add_account(user)


@command(
    "ACCOUNT_CREATE_STAFF",
    label=_("New staff account"),
    perm="accounts.manage_staff",
    form=forms.StaffForm,
    hint=_("You will get a one-time link with which they choose their own password."),
    done=resets.link_message,
)
def create_staff(
    ctx: Context,
    *,
    username: str,
    kind: str,
    roles: Iterable[Group] = (),
    domains: Iterable[str] = (),
    merchant: Merchant | None = None,
    **contact: Any,
) -> User:
    if kind != User.Kind.SERVICE and (kind == User.Kind.MERCHANT) != (merchant is not None):
        raise errors.invalid(_("Merchant staff need a merchant, and platform staff must not have one."))
    if merchant and merchant.is_platform:
        raise errors.invalid(_("The platform's own goods are kept by platform staff."))
    if domains and kind == User.Kind.MERCHANT:
        raise errors.invalid(_("Merchant staff see their own merchant's records, and take no other scope."))
    user = User(username=username, kind=kind, merchant=merchant, date_joined=ctx.now, **contact)
    user.set_unusable_password()
    add_account(user)
    for domain in domains:
        save_scope(ctx, user, domain)
    _set_roles(ctx, user, roles)
    resets.note_reset(ctx, user, AccountReset.Kind.SET_UP)
    return user


@command(
    "ACCOUNT_EDIT_STAFF",
    label=_("Edit name and roles"),
    perm="accounts.manage_staff",
    form=forms.EditStaffForm,
    when=lambda user: not user.is_buyer,
)
def edit_staff(ctx: Context, user: User, *, name: str, phone: str, roles: Iterable[Group]) -> None:
    require_authority(ctx, user)
    user.name = name
    resets.change_phone(ctx, user, phone)
    user.save()
    _set_roles(ctx, user, roles)


@command(
    "ACCOUNT_DISABLE",
    label=_("Disable"),
    perm="accounts.manage_buyer",
    form=ReasonForm,
    hint=_("They are signed out at once. Their money and records stay."),
    when=lambda user: user.is_active,
    danger=True,
)
def disable_account(ctx: Context, user: User, *, reason: str) -> None:
    require_authority(ctx, user)
    if user == ctx.actor:
        raise BusinessError("OWN_ACCOUNT", _("You cannot disable your own account."))
    user.is_active = False
    user.session_epoch += 1
    user.save()
    sign_in.revoke_tokens(user)
    end_standing_access(ctx, user)


@command("ACCOUNT_ENABLE", label=_("Enable"), perm="accounts.manage_buyer", when=lambda user: not user.is_active)
def enable_account(ctx: Context, user: User) -> None:
    require_authority(ctx, user)
    user.is_active = True
    user.save()


@command("ACCOUNT_EDIT_PROFILE", label=_("Edit profile"), perm=SIGNED_IN, form=forms.ProfileForm)
def edit_profile(
    ctx: Context, *, name: str | None = None, phone: str | None = None, email: str | None = None, origin: str = ""
) -> User:
    """`origin` is the site's address, for the link that confirms an email address."""
    user = ctx.lock_row(User, ctx.user.pk)
    if name is not None:
        user.name = name
    if phone is not None:
        resets.change_phone(ctx, user, phone)
    if email is not None:
        give_email(ctx, user, email, origin)
    user.save()
    return user


@command(
    "ACCOUNT_RELEASE_PHONE",
    label=_("Release verified phone"),
    perm="accounts.manage_buyer",
    form=ReasonForm,
    hint=_("For a number that has changed hands: another account can then verify it."),
    when=lambda user: user.verified_phone is not None,
    danger=True,
)
def release_phone(ctx: Context, user: User, *, reason: str) -> None:
    require_authority(ctx, user)
    resets.note_reset(ctx, user, AccountReset.Kind.PHONE)
    user.phone, user.verified_phone = "", None
    user.save()
