from django.contrib.auth import password_validation
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from apps.accounts import forms, resets, sign_in
from apps.accounts.authority import Authority, refused_by
from apps.accounts.models import AccountReset, User
from apps.accounts.standing_access import end_standing_access
from apps.core.commands import SIGNED_IN, SYSTEM, Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.errors import BusinessError


def set_password(user: User, password: str) -> None:
    try:
        password_validation.validate_password(password, user)
    except ValidationError as error:
        raise BusinessError("WEAK_PASSWORD", " ".join(error.messages), status=400) from None
    user.set_password(password)


@command(
    "ACCOUNT_RESET_LINK",
    label=_("Password reset link"),
    perm="accounts.manage_buyer",
    form=ReasonForm,
    hint=_("The link works once, within 24 hours. Make sure who you are giving it to."),
    when=lambda user: user.is_active,
    hidden_from=refused_by(Authority.require_over),
    done=resets.link_message,
    rare=True,
)
def issue_reset_link(ctx: Context, user: User, *, reason: str) -> None:
    Authority.of(ctx).require_over(user)
    resets.note_reset(ctx, user, AccountReset.Kind.PASSWORD)


@command("ACCOUNT_CHANGE_PASSWORD", label=_("Change password"), perm=SIGNED_IN, form=forms.ChangePasswordForm)
def change_password(ctx: Context, *, old_password: str, new_password: str) -> User:
    user = ctx.lock_row(User, ctx.user.pk)
    if not user.check_password(old_password):
        raise BusinessError("WRONG_PASSWORD", _("The current password is not correct."), status=400)
    set_password(user, new_password)
    user.save()
    sign_in.revoke_tokens(user)
    return user


@command("ACCOUNT_SET_PASSWORD", label=_("Set password"), perm=SYSTEM)
def set_password_by_link(ctx: Context, user: User, *, token: str, password: str) -> None:
    # Checked again under the lock, so that two uses of one link cannot both succeed.
    reset = resets.open_link(user)
    if not (reset and resets.link_tokens.check_token(user, token)):
        raise BusinessError("LINK_USED", _("This link was already used or has expired. Ask for a new one."))
    reset.link_used_at, reset.holds_until = ctx.now, resets.hold_ends(ctx.now)
    reset.store(ctx)
    set_password(user, password)
    user.save()
    sign_in.revoke_tokens(user)
    end_standing_access(ctx, user)
    sign_in.lift_lockout(user)
