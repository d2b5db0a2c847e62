from django.utils.translation import gettext_lazy as _

from apps.accounts import resets, sign_in
from apps.accounts.authority import Authority, refused_by
from apps.accounts.models import AccountReset, Authenticator, User
from apps.core import errors
from apps.core.commands import SIGNED_IN, Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.errors import BusinessError
from apps.core.history.audit import write_audit


def _end_sessions(ctx: Context, user: User, *, two_step: bool) -> None:
    user.session_epoch += 1
    user.save()
    sign_in.revoke_tokens(user)
    write_audit(ctx, user, {"two_step": not two_step}, {"two_step": two_step})


@command("ACCOUNT_TWO_STEP_ON", label=_("Turn on two-step sign-in"), perm=SIGNED_IN)
def turn_on_two_step(ctx: Context, *, key: str, code: str) -> User:
    """`code` shows that their app has `key`."""
    user = ctx.lock_row(User, ctx.user.pk)
    if user.is_buyer:
        raise errors.forbidden()
    if sign_in.has_two_step(user):
        raise BusinessError("TWO_STEP_ON", _("Two-step sign-in is already on."))
    device = Authenticator.of(user.pk, key)
    device.save()
    if not sign_in.accepts(device, code):
        raise sign_in.wrong_code()
    _end_sessions(ctx, user, two_step=True)
    return user


@command("ACCOUNT_TWO_STEP_OFF", label=_("Turn off two-step sign-in"), perm=SIGNED_IN)
def turn_off_two_step(ctx: Context) -> User:
    """Its page checks the password and a code first, outside this transaction, so that a wrong one is counted."""
    user = ctx.lock_row(User, ctx.user.pk)
    Authenticator.objects.filter(user=user).delete()
    _end_sessions(ctx, user, two_step=False)
    return user


def _require_resettable(authority: Authority, user: User) -> None:
    authority.require_over(user)
    if user == authority.actor:
        raise BusinessError("OWN_ACCOUNT", _("Turn off your own from the account menu, or ask another administrator."))


@command(
    "ACCOUNT_TWO_STEP_RESET",
    label=_("Reset two-step sign-in"),
    perm="accounts.manage_staff",
    form=ReasonForm,
    hint=_("For a lost phone. They are signed out, and their password alone lets them in. Make sure who is asking."),
    when=lambda user: not user.is_buyer and sign_in.has_two_step(user),
    hidden_from=refused_by(_require_resettable),
    danger=True,
)
def reset_two_step(ctx: Context, user: User, *, reason: str) -> None:
    _require_resettable(Authority.of(ctx), user)
    resets.note_reset(ctx, user, AccountReset.Kind.TWO_STEP)
    Authenticator.objects.filter(user=user).delete()
    _end_sessions(ctx, user, two_step=False)
    sign_in.lift_lockout(user)
