from abc import ABC, abstractmethod

from apps.accounts.models import User
from apps.core.commands import Context


class StandingAccess(ABC):
    """A way into an account that needs no password, such as an API key. A later app subclasses it."""

    @staticmethod
    @abstractmethod
    def end(ctx: Context, user: User) -> None:
        """End it for good. The account is locked."""

    @classmethod
    def end_all(cls, ctx: Context, user: User) -> None:
        """For an account that may have been in the wrong hands."""
        for kind in cls.__subclasses__():
            kind.end(ctx, user)
