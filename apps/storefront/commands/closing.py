"""A buyer closes their account. Orders, bills and payouts stay, under a number that names nobody."""

from django import forms
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.accounts import sign_in
from apps.accounts.models import User
from apps.core.commands import BUYER, Context, command
from apps.core.commands.forms import CommandForm
from apps.core.errors import BusinessError
from apps.core.history.audit import write_audit
from apps.core.records.personal import emptied
from apps.core.types.fields import NextNumber
from apps.storefront.erasing import erase_records
from apps.storefront.open_business import open_business


class ClosingForm(CommandForm):
    password = forms.CharField(
        label=_("Password"), required=False, strip=False, max_length=128, help_text=_("If the account has one.")
    )


def _close(ctx: Context, user: User) -> None:
    """The account is locked."""
    erase_records(user)
    user.wechat_identities.all().delete()
    sign_in.revoke_tokens(user)
    sign_in.lift_lockout(user)
    for name, nothing in emptied(User).items():
        setattr(user, name, nothing)
    user.username, user.is_active, user.closed_at = NextNumber("closed")().lower(), False, ctx.now
    user.set_unusable_password()
    user.save()
    write_audit(ctx, user, {"closed_at": None}, {"closed_at": ctx.now})
    ctx.emit("account.closed", user)


@command("ACCOUNT_CLOSE", label=_("Close the account"), perm=BUYER, form=ClosingForm, in_admin=False)
def close_account(ctx: Context, *, password: str = "") -> None:
    # Accounts that were joined into it still have their names.
    accounts = ctx.lock(User.objects.filter(Q(pk=ctx.user.pk) | Q(joined_into=ctx.user.pk)))
    user = next(account for account in accounts if account.pk == ctx.user.pk)
    if user.has_usable_password() and not user.check_password(password):
        raise BusinessError("WRONG_PASSWORD", _("The password is not correct."), status=400)
    if obstacles := open_business(sign_in.enabled(user), ctx.now):
        message = " ".join([str(_("The account cannot be closed yet.")), *(each.message for each in obstacles)])
        raise BusinessError("ACCOUNT_IN_USE", message, details=[each._asdict() for each in obstacles])
    for account in accounts:
        _close(ctx, account)
