"""What features add to an incident's page."""

from abc import ABC, abstractmethod
from typing import Any

from django.http import HttpRequest

from apps.core.registry import Registry
from apps.incidents.models import Incident


class IncidentPanel(ABC):
    """Panels are shown in the order in which they are registered."""

    template: str

    @abstractmethod
    def context(self, request: HttpRequest, incident: Incident) -> dict[str, Any] | None:
        """The template's context, or None to leave the panel out. Nothing is locked."""


INCIDENT_PANELS: Registry[str, IncidentPanel] = Registry("Panels on an incident's page")
