from typing import Any

from django.db import models
from django.db.models import Q, QuerySet

from apps.core.scopes.filter import scoped
from apps.farm.adoption.models import Animal
from apps.farm.production.models import ProductionBatch, Task, TaskSchedule
from apps.farm.production.terms import DUTY_PERMS, FarmDuty


def work_at(place: models.Model) -> models.Model | None:
    """An unfinished batch, task or schedule that keeps a farm, zone, plot or enclosure from being disabled."""
    root = place._meta.model_name or ""
    for rows in (
        ProductionBatch.objects.filter(status__in=ProductionBatch.OPEN),
        Task.objects.filter(status=Task.Status.PENDING),
        TaskSchedule.objects.filter(status=TaskSchedule.Status.ACTIVE),
    ):
        if (path := rows.model.scope.roots.get(root)) and (found := rows.filter(**{path: place.pk}).first()):
            return found
    return None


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
