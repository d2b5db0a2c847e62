from django.db import models

from apps.farm.adoption.models import Animal, BreedingBatch, Enclosure
from apps.places.in_use import PlaceUse
from apps.places.models import Place, PlaceStatus, Zone


class KeptLivestock(PlaceUse):
    def record_using(self, place: Place) -> models.Model | None:
        if isinstance(place, Zone):
            return Enclosure.objects.filter(zone=place, status=PlaceStatus.ENABLED).first()
        if isinstance(place, Enclosure):
            batch = place.breeding_batches.filter(status=BreedingBatch.Status.OPEN).first()
            return batch or place.animals.filter(status=Animal.Status.ON_FARM).first()
        return None
