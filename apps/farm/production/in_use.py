from django.db import models

from apps.farm.production.models import ProductionBatch, Task, TaskSchedule
from apps.places.in_use import PlaceUse
from apps.places.models import Place


class UnfinishedWork(PlaceUse):
    def record_using(self, place: Place) -> models.Model | None:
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
