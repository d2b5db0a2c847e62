from typing import Any

from django.db.models import Q

from apps.farm.harvest.models import OutputBatch
from apps.farm.harvest.queries import UNALLOCATED
from apps.places.in_use import PlaceUse
from apps.places.models import Farm, Place, Warehouse, WarehouseLocation


class StoredOutput(PlaceUse):
    def record_using(self, place: Place) -> OutputBatch | None:
        lookups: dict[Any, str] = {
            Farm: "warehouse__farm",
            Warehouse: "warehouse",
            WarehouseLocation: "warehouse_location",
        }
        if type(place) not in lookups:
            return None
        return OutputBatch.objects.filter(UNALLOCATED | Q(allocated_qty__gt=0), **{lookups[type(place)]: place}).first()
