from apps.cloud.activities.models import Batch
from apps.cloud.supply.queries import at_place
from apps.places.in_use import PlaceUse
from apps.places.models import Place


class OpenBatches(PlaceUse):
    def record_using(self, place: Place) -> Batch | None:
        return Batch.objects.filter(at_place(place, "supply__")).exclude(status=Batch.Status.CLOSED).first()
