from apps.fulfillment.models import Fulfillment
from apps.places.in_use import PlaceUse
from apps.places.models import Place, Warehouse, WarehouseLocation


class ActiveFulfillments(PlaceUse):
    def record_using(self, place: Place) -> Fulfillment | None:
        """One whose goods have yet to leave the place, or may still come back to it."""
        active = Fulfillment.objects.filter(status__in=[*Fulfillment.UNSHIPPED, Fulfillment.Status.SHIPPED])
        if isinstance(place, WarehouseLocation):
            return active.filter(items__location=place).first()
        return active.filter(warehouse=place).first() if isinstance(place, Warehouse) else None
