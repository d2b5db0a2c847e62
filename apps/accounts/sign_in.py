"""API tokens, lockouts, the second step and reset links."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from axes.handlers.proxy import AxesProxyHandler
from axes.utils import reset as reset_attempts
from django.conf import settings
from django.contrib.auth import authenticate, user_logged_in, user_login_failed
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext as _
from knox.models import AuthToken

from apps.accounts import usernames
from apps.accounts.models import Authenticator, User
from apps.core.errors import BusinessError


def locked_out(request: HttpRequest) -> BusinessError:
    if seconds := getattr(request, "slowed_for", 0):
        message = _(
            "Too many wrong passwords were tried. Try again in %(seconds)s seconds, "
            "or from a device on which you have signed in before."
        ) % {"seconds": seconds}
    else:
        minutes = int(settings.AXES_COOLOFF_TIME.total_seconds() // 60)
        message = _("Too many wrong passwords came from here. Try again in %(minutes)s minutes.") % {"minutes": minutes}
    return BusinessError("ACCOUNT_LOCKED", message, status=429)


def require_not_locked_out(request: Any, user: Any) -> None:
    """For a page that asks someone who is signed in for their password. The session may be a stolen one."""
    if AxesProxyHandler.is_locked(request, {"username": user.username}):
        request.axes_locked_out = True  # The middleware then answers in place of the page.
        raise locked_out(request)


def count_wrong(request: HttpRequest, user: Any, *, second_step: bool = False) -> None:
    credentials = {"username": user.username, "second_step": second_step}
    user_login_failed.send(__name__, credentials=credentials, request=request)


@contextmanager
def counting_wrong_passwords(request: HttpRequest, user: Any) -> Iterator[None]:
    """Around a command that checks the password of someone who is signed in."""
    require_not_locked_out(request, user)
    try:
        yield
    except BusinessError as error:
        if error.code == "WRONG_PASSWORD":
            count_wrong(request, user)
        raise


def wrong_code() -> BusinessError:
    return BusinessError("WRONG_CODE", _("The code is wrong or was already used. Try the app's next one."), status=401)


def has_two_step(user: User) -> bool:
    """A table of accounts prefetches their devices."""
    return user.totpdevice_set.exists()  # type: ignore[attr-defined]


def accepts(device: Authenticator, code: str) -> bool:
    return device.verify_token("".join(code.split()))  # Apps show it as "123 456".


def check_second_step(request: HttpRequest, user: User, code: str) -> None:
    """For someone whose password was right. A wrong code counts towards the lockout like a wrong password."""
    if not has_two_step(user):
        return
    if not code:
        raise BusinessError("CODE_REQUIRED", _("Also enter the code from your authenticator app."), status=401)
    with transaction.atomic():  # Locked, so that a code works once.
        if any(accepts(device, code) for device in Authenticator.objects.select_for_update().filter(user=user)):
            return
    count_wrong(request, user, second_step=True)
    raise locked_out(request) if getattr(request, "axes_locked_out", False) else wrong_code()


def meant_name(typed: str) -> str:
    """The name under which a password is checked and wrong ones are counted, however it was spelled."""
    user = User.named(typed)
    return user.username if user else usernames.key(typed)


def check_credentials(request: HttpRequest, username: str, password: str, code: str = "") -> User:
    user: Any = authenticate(request, username=meant_name(username), password=password)
    if user is None:
        if getattr(request, "axes_locked_out", False):
            raise locked_out(request)
        raise BusinessError("INVALID_CREDENTIALS", _("The username or password is not correct."), status=401)
    check_second_step(request, user, code)
    user_logged_in.send(User, request=request, user=user)  # Clears the count of failures.
    return user


def enabled(user: User) -> User:
    if not user.is_active:
        raise BusinessError("ACCOUNT_DISABLED", _("This account is disabled."), status=403)
    return user


def issue_token(user: User) -> tuple[str, datetime]:
    AuthToken.objects.filter(user=user, expiry__lte=timezone.now()).delete()
    stored, token = AuthToken.objects.create(user)
    return token, stored.expiry


def revoke_tokens(user: User) -> None:
    AuthToken.objects.filter(user=user).delete()


def lift_lockout(user: User) -> None:
    reset_attempts(username=user.username)
