"""Each takes a code that has passed `codes.check`."""

from django.utils.translation import gettext_lazy as _

from apps.accounts import joining, sign_in
from apps.accounts.commands.passwords import set_password
from apps.accounts.models import SmsCode, User
from apps.accounts.sms import codes
from apps.core.commands import BUYER, SYSTEM, Context, command
from apps.core.errors import BusinessError


def _holder(ctx: Context, phone: str) -> User | None:
    return next(map(sign_in.enabled, ctx.lock(User.objects.filter(verified_phone=phone))), None)


@command("ACCOUNT_SMS_SIGN_IN", label=_("Sign in with an SMS code"), perm=SYSTEM)
def sign_in_by_sms(ctx: Context, *, code: SmsCode) -> User:
    phone = codes.spend(ctx, code)
    return _holder(ctx, phone) or joining.take_phone(ctx, joining.new_buyer(ctx, "ph").pk, phone)


@command("ACCOUNT_SMS_PASSWORD", label=_("Set a password with an SMS code"), perm=SYSTEM)
def set_password_by_sms(ctx: Context, *, code: SmsCode, password: str) -> User:
    user = _holder(ctx, codes.spend(ctx, code))
    if user is None:
        message = _("No account has verified this number. If yours has not, ask customer service to reset it.")
        raise BusinessError("PHONE_UNKNOWN", message)
    set_password(user, password)
    user.save()
    sign_in.revoke_tokens(user)
    sign_in.lift_lockout(user)
    return user


@command("ACCOUNT_SMS_PHONE", label=_("Verify a phone with an SMS code"), perm=BUYER)
def verify_phone_by_sms(ctx: Context, *, code: SmsCode) -> User:
    return joining.take_phone(ctx, ctx.user.pk, codes.spend(ctx, code))
