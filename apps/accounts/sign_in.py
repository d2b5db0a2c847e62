"""API tokens, lockouts and reset links."""

from datetime import datetime
from typing import Any

from axes.utils import reset as reset_attempts
from django.conf import settings
from django.contrib.auth import authenticate, user_logged_in
from django.contrib.auth.tokens import default_token_generator
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _
from knox.models import AuthToken

from apps.accounts.models import User
from apps.core.errors import BusinessError


def locked_out() -> BusinessError:
    minutes = int(settings.AXES_COOLOFF_TIME.total_seconds() // 60)
    message = _("Too many wrong passwords. This account is locked for %(minutes)s minutes.") % {"minutes": minutes}
    return BusinessError("ACCOUNT_LOCKED", message, status=429)


def check_credentials(request: HttpRequest, username: str, password: str) -> User:
    user: Any = authenticate(request, username=username, password=password)
    if user is None:
        if getattr(request, "axes_locked_out", False):
            raise locked_out()
        raise BusinessError("INVALID_CREDENTIALS", _("The username or password is not correct."), status=401)
    user_logged_in.send(User, request=request, user=user)  # Clears the count of failures.
    return user


def issue_token(user: User) -> tuple[str, datetime]:
    AuthToken.objects.filter(user=user, expiry__lte=timezone.now()).delete()
    stored, token = AuthToken.objects.create(user)
    return token, stored.expiry


def revoke_tokens(user: User) -> None:
    AuthToken.objects.filter(user=user).delete()


def lift_lockout(user: User) -> None:
    reset_attempts(username=user.username)


def reset_path(user: User) -> str:
    return reverse(
        "reset-password", args=[urlsafe_base64_encode(b"%d" % user.pk), default_token_generator.make_token(user)]
    )


def reset_token_is_valid(user: User, token: str) -> bool:
    return user.is_active and default_token_generator.check_token(user, token)


def reset_link_message(request: HttpRequest, user: User) -> str:
    text = _("Give this one-time link to %(user)s:") % {"user": user}
    return format_html('{} <span class="fc-secret">{}</span>', text, request.build_absolute_uri(reset_path(user)))
