from django.db import models

from apps.core.errors import BusinessError
from apps.fulfillment.models import Fulfillment
from apps.fulfillment.parcels import require_shippable
from apps.fulfillment.sources import source_of
from apps.places.models import Warehouse, WarehouseLocation


def waiting_at(place: models.Model) -> Fulfillment | None:
    """One whose goods have yet to leave the place, or may still come back to it."""
    active = Fulfillment.objects.filter(status__in=[*Fulfillment.UNSHIPPED, Fulfillment.Status.SHIPPED])
    if isinstance(place, WarehouseLocation):
        return active.filter(items__location=place).first()
    return active.filter(warehouse=place).first() if isinstance(place, Warehouse) else None


def obstacle(fulfillment: Fulfillment) -> str:
    """Why its goods may not leave now, if anything. For showing: shipping checks again, under locks."""
    origins = [row for rows in source_of(fulfillment).origins(fulfillment) for row in rows]
    try:
        require_shippable(fulfillment, origins)
    except BusinessError as refusal:
        return refusal.message
    return ""
