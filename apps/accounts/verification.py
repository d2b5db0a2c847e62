"""A verified phone belongs to one account, which makes accounts too dear to throw away."""

from django.utils.translation import gettext as _

from apps.accounts.joining import has_dealings
from apps.accounts.models import User
from apps.accounts.sms import senders
from apps.accounts.wechat.client import mini_program
from apps.core.defaults import BusinessDefaults
from apps.core.errors import BusinessError


def phones_are_verified() -> bool:
    can_verify = mini_program().is_configured or senders.is_configured()
    return can_verify and BusinessDefaults.load().requires_verified_phone


def require_verified_phone(user: User, *, always: bool = False) -> None:
    if not user.verified_phone and (always or phones_are_verified()):
        message = _("This is for buyers with a verified phone number. Please verify yours first.")
        raise BusinessError("PHONE_REQUIRED", message, status=403)


def require_one_account(user: User) -> None:
    """Before any order or top-up. After the first, an account from WeChat can no longer join that of its phone."""
    if senders.is_configured() and not (user.verified_phone or user.has_usable_password() or has_dealings(user)):
        require_verified_phone(user)
