from django.db import models

from apps.farm.production.models import ProductionBatch, Task, TaskSchedule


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
