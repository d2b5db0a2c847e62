from abc import ABC, abstractmethod

from apps.core.registry import Registry


class HomeWarning(ABC):
    """Something that every member of staff should see at the top of the home page."""

    @abstractmethod
    def text(self) -> str:
        """Empty if all is well."""


HOME_WARNINGS: Registry[str, HomeWarning] = Registry("Warnings on the home page")
