"""What an account has with us. Resetting one that has anything takes a second person."""

from abc import ABC, abstractmethod

from apps.accounts.models import User
from apps.core.registry import Registry


class Belongings(ABC):
    """One kind of money or goods that a later app keeps for people."""

    @abstractmethod
    def held_for(self, user: User) -> bool:
        """Whether the account has any. The account is locked."""


BELONGINGS: Registry[str, Belongings] = Registry("Money and goods that an account can have with us")


def has_belongings(user: User) -> bool:
    return any(kind.held_for(user) for kind in BELONGINGS.values())
