from datetime import datetime

from django.db.models import Q, QuerySet

from apps.farm.harvest.models import OutputAllocation, OutputBatch
from apps.farm.harvest.models.allocations import RIGHT_KEYS
from apps.farm.production.models import ProductionBatch, RightLink
from apps.farm.rights.kinds import right_models
from apps.farm.rights.models import Right
from apps.places.models import PlaceStatus, Warehouse

UNALLOCATED = Q(pending_inspection_qty__gt=0) | Q(available_qty__gt=0)


def claimants(batch: OutputBatch) -> list[QuerySet]:
    """The rights that this output is for and that are still owed something: one query for each kind, land first."""
    links = RightLink.live().filter(production_batch=batch.production_batch_id)
    if batch.animal_asset_id:
        links = links.filter(adoption_allocation__animal_asset=batch.animal_asset_id)
    # A term that has not begun takes nothing from those whose term has.
    owed = {"status__in": (Right.Status.ACTIVE, Right.Status.TERM_ENDED), "remaining_qty__gt": 0}
    return [
        model.objects.filter(pk__in=links.values(RIGHT_KEYS[kind]), **owed).order_by("pk")
        for kind, model in right_models().items()
        if batch.is_owed
    ]


def rights_to_serve(batch: OutputBatch) -> list[Right]:
    return [right for rows in claimants(batch) for right in rows]


def allocatable_output(now: datetime) -> QuerySet[OutputBatch]:
    return OutputBatch.objects.filter(status=OutputBatch.Status.AVAILABLE, expire_at__gt=now)


def stranded_allocations(now: datetime) -> QuerySet[OutputAllocation]:
    """Those that can no longer be shipped."""
    unusable = Q(output_batch__status=OutputBatch.Status.CLOSED) | Q(output_batch__expire_at__lte=now)
    return OutputAllocation.objects.filter(unusable, status=OutputAllocation.Status.ALLOCATED)


def usual_type(source: ProductionBatch) -> str:
    """What it yielded last time."""
    earlier = source.outputs.exclude(output_type=OutputBatch.Type.BY_PRODUCT).order_by("pk")
    first_time = OutputBatch.Type.CROP if source.is_planting else OutputBatch.Type.OTHER
    return earlier.values_list("output_type", flat=True).last() or first_time


def warehouses_of(source: ProductionBatch) -> QuerySet[Warehouse]:
    return Warehouse.objects.filter(farm=source.farm_id, status=PlaceStatus.ENABLED).order_by("pk")
