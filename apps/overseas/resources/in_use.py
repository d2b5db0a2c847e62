"""What keeps a slot from being taken out of use."""

from abc import ABC, abstractmethod

from apps.core.registry import Registry
from apps.overseas.resources.models import Location


class SlotUse(ABC):
    """One way in which a later app's records refer to slots."""

    @abstractmethod
    def pallet_using(self, location: Location) -> str | None:
        """The code of a pallet that still refers to the slot. Asked before the transaction, so nothing is locked."""


SLOT_USES: Registry[str, SlotUse] = Registry("What keeps an overseas slot in use")
