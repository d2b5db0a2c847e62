"""The type of whoever acts. `core` knows the model only as `AUTH_USER_MODEL`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    # django-stubs resolves this name to the model in that setting.
    from django.contrib.auth.models import _User as Account
else:
    from django.contrib.auth.base_user import AbstractBaseUser as Account

__all__ = ["Account"]
