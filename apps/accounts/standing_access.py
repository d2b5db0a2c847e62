from abc import ABC, abstractmethod

from apps.accounts.models import User
from apps.core.commands import Context
from apps.core.registry import Registry


class StandingAccess(ABC):
    """A later app's way into an account that needs no password, such as an API key."""

    @abstractmethod
    def end(self, ctx: Context, user: User) -> None:
        """End it for good. The account is locked."""


STANDING_ACCESS: Registry[str, StandingAccess] = Registry("Ways into an account that need no password")


def end_standing_access(ctx: Context, user: User) -> None:
    """For an account that may have been in the wrong hands."""
    for access in STANDING_ACCESS.values():
        access.end(ctx, user)
