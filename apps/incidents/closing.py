"""What keeps an incident from ending."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from apps.core.registry import Registry
from apps.incidents.models import Incident


class ClosingCheck(ABC):
    """A feature's reason for keeping an incident open."""

    @abstractmethod
    def blockers(self, incident: Incident) -> Iterable[str]:
        """A sentence for each thing that must happen first. A command has locked the incident; its page has not."""


CLOSING_CHECKS: Registry[str, ClosingCheck] = Registry("What keeps an incident from ending")


def blockers(incident: Incident) -> list[str]:
    return [str(sentence) for check in CLOSING_CHECKS.values() for sentence in check.blockers(incident)]
