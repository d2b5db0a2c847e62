from typing import Any

from django.db.models import Q, QuerySet

from apps.core.scopes.filter import scoped
from apps.farm.adoption.models import Animal
from apps.farm.production.models import ProductionBatch
from apps.farm.production.terms import DUTY_PERMS, FarmDuty


def animals_of(batch: ProductionBatch) -> QuerySet[Animal]:
    """Those in its enclosure, and those that it served before they were moved."""
    if batch.is_planting or batch.livestock.breeding_batch_id:
        return Animal.objects.none()
    here = Q(enclosure=batch.livestock.enclosure_id, breed=batch.livestock.breed_id)
    return Animal.objects.filter(here | Q(pk__in=batch.links.values("adoption_allocation__animal_asset")))


def workable(user: Any, batches: QuerySet[ProductionBatch]) -> QuerySet[ProductionBatch]:
    """Those that lie within the scope of the duty that they need."""
    duties = {ProductionBatch.Type.PLANTING: FarmDuty.FARMING, ProductionBatch.Type.LIVESTOCK: FarmDuty.HUSBANDRY}
    covered = [
        Q(production_type=kind, pk__in=scoped(user, ProductionBatch.objects.all(), perm=DUTY_PERMS[duty]))
        for kind, duty in duties.items()
    ]
    return batches.filter(Q(*covered, _connector=Q.OR))
