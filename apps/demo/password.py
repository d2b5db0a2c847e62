"""A generated demo password is kept in the data folder, so that every start can print it."""

import os
import secrets

from django.conf import settings

from apps.accounts.models import User


def choose() -> str:
    if given := os.environ.get("DEMO_PASSWORD"):
        return given
    password, path = secrets.token_urlsafe(9), settings.FENGCANG_HOME / "demo_password"
    path.touch(mode=0o600)
    path.write_text(password)
    return password


def describe() -> str:
    admin, path = User.objects.filter(username="admin").first(), settings.FENGCANG_HOME / "demo_password"
    if admin and path.exists() and admin.check_password(generated := path.read_text()):
        return generated
    return "the one you chose (to set another: fengcang changepassword USERNAME)"
