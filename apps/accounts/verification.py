"""A verified phone belongs to one account, which makes accounts too dear to throw away."""

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.wechat import client
from apps.core.defaults import BusinessDefaults
from apps.core.errors import BusinessError


def phones_are_verified() -> bool:
    return client.is_configured() and BusinessDefaults.load().requires_verified_phone


def require_verified_phone(user: User, *, always: bool = False) -> None:
    if not user.verified_phone and (always or phones_are_verified()):
        message = _("This is for buyers with a verified phone number. Please verify yours in the mini-program first.")
        raise BusinessError("PHONE_REQUIRED", message, status=403)
