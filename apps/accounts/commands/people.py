from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.contrib.auth.models import Group
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.accounts import forms, resets, sign_in, usernames
from apps.accounts.authority import GRANT, MANAGE_STAFF, Authority, refused_by
from apps.accounts.commands.emails import give_email
from apps.accounts.commands.passwords import set_password
from apps.accounts.commands.scopes import save_scope
from apps.accounts.models import AccountReset, Merchant, Role, User
from apps.accounts.service.commands import save_duty
from apps.accounts.staff_forms import EditStaffForm, MerchantLoginForm, StaffForm, role_ids
from apps.accounts.standing_access import end_standing_access
from apps.core import errors
from apps.core.commands import SIGNED_IN, SYSTEM, Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.errors import BusinessError
from apps.core.history.audit import audited_values, write_audit


def add_account(user: User) -> User:
    taken = BusinessError("USERNAME_TAKEN", _("This username is already taken."))
    user.username = usernames.tidied(user.username)
    if User.is_taken(user.username):
        raise taken
    with errors.unless_taken(taken):
        user.save()
    return user


def _set_roles(ctx: Context, user: User, roles: Iterable[Group]) -> None:
    authority = Authority.of(ctx)
    before = sorted(user.groups.values_list("name", flat=True))
    user.groups.set([role.pk for role in roles])
    authority.require_over(User.objects.get(pk=user.pk))
    after = sorted(role.name for role in roles)
    misfits = {name for name in after if name not in before and not authority.may_add_role(user.kind, name)}
    if misfits & Role.READY_MADE.keys():
        raise errors.invalid(_("Merchant staff take the merchants' roles, and other accounts the platform's."))
    if misfits:
        raise errors.forbidden()
    if after != before:
        authority.require_someone_elses(user.pk)
    write_audit(ctx, user, {"roles": before}, {"roles": after})


@command("ACCOUNT_REGISTER", label=_("Register"), perm=SYSTEM, form=forms.RegisterForm)
def register_buyer(ctx: Context, *, username: str, password: str, name: str = "", phone: str = "") -> User:
    user = User(username=username, name=name, phone=phone, date_joined=ctx.now)
    set_password(user, password)
    return add_account(user)


@command(
    "ACCOUNT_CREATE_STAFF",
    label=_("New staff account"),
    perm=MANAGE_STAFF,
    form=StaffForm,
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
    duty_code: str = "",
    root: models.Model | None = None,
    valid_to: datetime | None = None,
    merchant: Merchant | None = None,
    **contact: Any,
) -> User:
    """The domains, or the duty, are granted on `root`. Without one they cover the whole platform."""
    if kind != User.Kind.SERVICE and (kind == User.Kind.MERCHANT) != (merchant is not None):
        raise errors.invalid(_("Merchant staff need a merchant, and platform staff must not have one."))
    if merchant and merchant.is_platform:
        raise errors.invalid(_("The platform's own goods are kept by platform staff."))
    if domains and kind == User.Kind.MERCHANT:
        raise errors.invalid(_("Merchant staff see their own merchant's records, and take no other scope."))
    if (domains or duty_code) and not Authority.of(ctx).has_perms([GRANT]):
        raise errors.forbidden()
    user = User(username=username, kind=kind, merchant=merchant, date_joined=ctx.now, **contact)
    user.set_unusable_password()
    add_account(user)
    for domain in domains:
        save_scope(ctx, user, domain, root, valid_to=valid_to)
    if duty_code:
        save_duty(ctx, user, duty_code, root or merchant, ctx.now, valid_to)
    _set_roles(ctx, user, roles)
    resets.note_reset(ctx, user, AccountReset.Kind.SET_UP)
    return user


@command(
    "MERCHANT_ADD_LOGIN",
    label=_("Add a login"),
    perm=MANAGE_STAFF,
    form=MerchantLoginForm,
    hint=_("You will get a one-time link with which they choose their own password."),
    when=lambda merchant: merchant.is_active and not merchant.is_platform,
    hidden_from=lambda viewer, merchant: not role_ids(viewer, User.Kind.MERCHANT),
    done=resets.link_message,
)
def add_merchant_login(ctx: Context, merchant: Merchant, *, roles: Iterable[Group], **account: Any) -> User:
    user = create_staff.function(ctx, kind=User.Kind.MERCHANT, merchant=merchant, roles=roles, **account)
    write_audit(ctx, user, {}, audited_values(user))
    return user


@command(
    "ACCOUNT_EDIT_STAFF",
    label=_("Edit name and roles"),
    perm=MANAGE_STAFF,
    form=EditStaffForm,
    when=lambda user: not user.is_buyer,
    hidden_from=refused_by(Authority.require_over),
)
def edit_staff(ctx: Context, user: User, *, name: str, phone: str, roles: Iterable[Group] = ()) -> None:
    Authority.of(ctx).require_over(user)
    user.name = name
    resets.change_phone(ctx, user, phone)
    user.save()
    _set_roles(ctx, user, roles)


def _require_may_disable(authority: Authority, user: User) -> None:
    authority.require_over(user)
    if user == authority.actor:
        raise BusinessError("OWN_ACCOUNT", _("You cannot disable your own account."))


@command(
    "ACCOUNT_DISABLE",
    label=_("Disable"),
    perm="accounts.manage_buyer",
    form=ReasonForm,
    hint=_("They are signed out at once. Their money and records stay."),
    when=lambda user: user.is_active,
    hidden_from=refused_by(_require_may_disable),
    danger=True,
)
def disable_account(ctx: Context, user: User, *, reason: str) -> None:
    _require_may_disable(Authority.of(ctx), user)
    user.is_active = False
    user.session_epoch += 1
    user.save()
    sign_in.revoke_tokens(user)
    end_standing_access(ctx, user)


@command(
    "ACCOUNT_ENABLE",
    label=_("Enable"),
    perm="accounts.manage_buyer",
    when=lambda user: not (user.is_active or user.joined_into_id or user.closed_at),
    hidden_from=refused_by(Authority.require_over),
    usual=True,
)
def enable_account(ctx: Context, user: User) -> None:
    Authority.of(ctx).require_over(user)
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
    hidden_from=refused_by(Authority.require_over),
    danger=True,
)
def release_phone(ctx: Context, user: User, *, reason: str) -> None:
    Authority.of(ctx).require_over(user)
    resets.note_reset(ctx, user, AccountReset.Kind.PHONE)
    user.phone, user.verified_phone = "", None
    user.save()
    sign_in.revoke_tokens(user)  # The number's new owner may have signed in with it.
