"""What keeps a place from being disabled."""

from abc import ABC, abstractmethod

from django.db import models

from apps.core.registry import Registry
from apps.places.models import Place


class PlaceUse(ABC):
    """One way in which a later app uses places."""

    @abstractmethod
    def record_using(self, place: Place) -> models.Model | None:
        """A record that still needs the place, which may be of any kind. The place is locked."""


PLACE_USES: Registry[str, PlaceUse] = Registry("What keeps a place from being disabled")
