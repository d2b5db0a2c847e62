from django.db.models import Q

from apps.cloud.supply.models import Supply
from apps.cloud.supply.queries import at_place
from apps.places.in_use import PlaceUse
from apps.places.models import Place

IN_HAND = (
    "source_reserved",
    "pending_inspection",
    "cloud_available",
    "return_pending",
    "rejected_held",
    "rejected_returning",
)


class SuppliesInHand(PlaceUse):
    def record_using(self, place: Place) -> Supply | None:
        """A supply whose goods are expected at this place, lie there unallocated, or are being returned from it."""
        goods = Q(*((f"{name}_qty__gt", 0) for name in IN_HAND), _connector=Q.OR)
        live = Supply.objects.filter(goods | Q(status=Supply.Status.PENDING_RESERVE))
        return live.filter(at_place(place)).first()
