from apps.farm.production.models.batches import LivestockDetail, PlantDetail, ProductionBatch
from apps.farm.production.models.links import RightLink
from apps.farm.production.models.records import ProductionEvent, ProductionEventVersion
from apps.farm.production.models.tasks import Task, TaskAssignment, TaskSchedule

__all__ = [
    "LivestockDetail",
    "PlantDetail",
    "ProductionBatch",
    "ProductionEvent",
    "ProductionEventVersion",
    "RightLink",
    "Task",
    "TaskAssignment",
    "TaskSchedule",
]
