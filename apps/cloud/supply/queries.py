from typing import Any

from django.db.models import Q

from apps.cloud.supply.models import Supply
from apps.places.models import Place, Warehouse, WarehouseLocation


def supply_using(place: Place) -> Supply | None:
    """A supply whose goods are expected at this place, or lie there unallocated."""
    goods = Q(source_reserved_qty__gt=0) | Q(pending_inspection_qty__gt=0) | Q(cloud_available_qty__gt=0)
    live = Supply.objects.filter(goods | Q(status=Supply.Status.PENDING_RESERVE))
    return live.filter(at_place(place)).first()


def at_place(place: Place, path: str = "") -> Q:
    """Supplies kept at a warehouse or location. `path` leads from another model to its supply."""
    lookups: dict[Any, str] = {Warehouse: "warehouse", WarehouseLocation: "inspections__location"}
    return Q(**{path + lookups.get(type(place), "warehouse__farm"): place})
