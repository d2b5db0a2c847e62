"""Email goes only to an address whose owner has opened a link that was sent there."""

from datetime import timedelta

from django.core import signing
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core.commands import SYSTEM, Context, command
from apps.core.errors import BusinessError
from apps.core.history.audit import entries_of, write_audit

ASKED = "account.email_given"
LINKS_A_DAY = 3
LINK_LASTS = timedelta(days=3)
SALT = "email confirmation"


def give_email(ctx: Context, user: User, address: str, origin: str) -> None:
    """Giving an unconfirmed address again sends a new link, to `origin`."""
    user.email = address
    if not address:
        user.confirmed_email = ""
    elif address != user.confirmed_email:
        entries = entries_of(user).filter(after_snapshot__has_key="link")
        if entries.filter(occurred_at__gt=ctx.now - timedelta(days=1)).count() >= LINKS_A_DAY:
            message = _("At most %(limit)s confirmation emails are sent in a day. Please try again tomorrow.")
            raise BusinessError("TOO_MANY_EMAILS", message % {"limit": LINKS_A_DAY}, status=429)
        write_audit(ctx, user, {}, {"link": True})
        ctx.emit(ASKED, user, email=address, origin=origin, at=ctx.now.isoformat())


def confirmation_path(user_id: int, address: str) -> str:
    return reverse("confirm-email", args=[signing.dumps([user_id, address], salt=SALT)])


@command("ACCOUNT_CONFIRM_EMAIL", label=_("Confirm the email address"), perm=SYSTEM)
def confirm_email(ctx: Context, *, token: str) -> User:
    stale = BusinessError("LINK_USED", _("This link was already used or has expired. Ask for a new one."))
    try:
        user_id, address = signing.loads(token, salt=SALT, max_age=LINK_LASTS)
    except signing.BadSignature:
        raise stale from None
    user = ctx.lock_row(User, user_id)
    if user.email != address:
        raise stale
    user.confirmed_email = address
    user.save()
    return user
