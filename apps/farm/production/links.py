"""Keeps batches linked to the rights that they serve. Nobody links by hand: it follows from the allocations."""

from fractions import Fraction
from typing import Any

from django.db.models import F, Q, QuerySet

from apps.core.background.outbox import consumer
from apps.core.commands import Context
from apps.core.records import bulk
from apps.core.types.money import FULL_RATE
from apps.core.types.quantities import square_metres
from apps.farm.adoption.models import AdoptionAllocation
from apps.farm.land.models import AllocationType, PlotOccupancy
from apps.farm.production.models import PlantDetail, ProductionBatch, RightLink
from apps.farm.production.models.links import COLUMNS, SERVED
from apps.farm.rights.models import Right

RIGHT_EVENTS = ("right.allocated", "right.replaced", "right.released", "right.delayed", "right.moved")
FOLLOWED = (*RIGHT_EVENTS, "production.planned")


def served_by(batch: ProductionBatch) -> QuerySet:
    """The current allocations of rights to what the batch grows or rears, where and while it does so."""
    rows: QuerySet
    if batch.is_planting:
        rows = PlotOccupancy.objects.filter(plot=batch.plant.plot_id, right__crop=batch.plant.crop_id)
    elif batch.livestock.breeding_batch_id:
        rows = AdoptionAllocation.objects.filter(breeding_batch=batch.livestock.breeding_batch_id)
    else:
        herd = batch.livestock
        rows = AdoptionAllocation.objects.filter(enclosure=herd.enclosure_id, animal_asset__breed=herd.breed_id)
    current = rows.filter(right__current_allocation=F("pk"), right__status__in=SERVED)
    return current.filter(start_at__lt=batch.plan_end_at, end_at__gt=batch.plan_start_at)


def _whole(batch: ProductionBatch) -> Fraction:
    if batch.is_planting:
        return square_metres(batch.plant.area, batch.plant.area_unit)
    herd = batch.livestock
    return Fraction(max(1, herd.breeding_batch.allocatable_shares if herd.breeding_batch else herd.current_qty))


def not_linked_to(batch: ProductionBatch) -> QuerySet:
    column = COLUMNS[_business_type(batch)][1]
    return served_by(batch).exclude(pk__in=batch.links.values(column)).select_related("right").order_by("pk")


def link_rights(ctx: Context, batch: ProductionBatch, **only: Any) -> None:
    """Link a locked batch to those whom it serves and does not have yet."""
    right_column, column = COLUMNS[_business_type(batch)]
    allocations, whole = list(not_linked_to(batch).filter(**only)), _whole(batch)
    rows = [
        {
            "production_batch_id": batch.pk,
            "business_type": str(allocation.right.business_type),
            f"{right_column}_id": allocation.right_id,
            f"{column}_id": allocation.pk,
            "share_rate": round(min(allocation.size / whole, 1) * FULL_RATE),
            "promised_qty": allocation.right.promised_qty,
            "promised_unit": allocation.right.promised_unit,
        }
        for allocation in allocations
    ]
    bulk.insert(RightLink, rows)
    if batch.is_planting:
        for chunk in bulk.chunks([allocation.pk for allocation in allocations]):
            PlotOccupancy.objects.filter(pk__in=chunk).update(planting_batch_id=batch.pk)
        _note_tenant(batch)


def end_links(ctx: Context, batch: ProductionBatch, links: QuerySet[RightLink]) -> None:
    """For a locked batch."""
    ending = ctx.lock(links.filter(production_batch=batch, status=RightLink.Status.ACTIVE))
    for link in ending:
        link.ended_at = min(link.allocation.actual_end_at or ctx.now, ctx.now)
    RightLink.end.take_all(ctx, ending)
    if batch.is_planting:
        _note_tenant(batch)


def _business_type(batch: ProductionBatch) -> str:
    land, adoption = COLUMNS
    return land if batch.is_planting else adoption


def _note_tenant(batch: ProductionBatch) -> None:
    whole = batch.links.filter(status=RightLink.Status.ACTIVE, plot_occupancy__allocation_type=AllocationType.WHOLE)
    tenant = whole.order_by("pk").values_list("plot_occupancy", flat=True).last()
    PlantDetail.objects.filter(production_batch=batch).update(plot_occupancy=tenant)


def follow_right(ctx: Context, right: Any, payload: dict[str, Any]) -> None:
    """It goes by the right as it is now, so events may arrive late or in any order."""
    live = list(RightLink.live().filter(**{COLUMNS[right.business_type][0]: right}).values_list("pk", flat=True))
    stale = right.production_links.filter(status=RightLink.Status.ACTIVE).exclude(pk__in=live)
    concerned = Q(pk__in=stale.values("production_batch"))
    if isinstance(allocation := right.current_allocation, PlotOccupancy):
        concerned |= Q(plant__plot=allocation.plot_id, status__in=ProductionBatch.OPEN)
    elif allocation:
        concerned |= Q(livestock__enclosure=allocation.enclosure_id, status__in=ProductionBatch.OPEN)
    ids = list(ProductionBatch.objects.filter(concerned).values_list("pk", flat=True))
    for batch in ctx.lock(ProductionBatch.objects.filter(pk__in=ids)):
        end_links(ctx, batch, stale)
        if batch.status in ProductionBatch.OPEN:
            link_rights(ctx, batch, right=right)
    serving = right.production_links.filter(status=RightLink.Status.ACTIVE)
    if right.status in Right.IN_TERM and not serving.exists():
        ctx.emit("production.batch_needed", right)


for event in RIGHT_EVENTS:
    consumer(event, "production.follow_right")(follow_right)


@consumer("production.planned", "production.link_latecomers")
def link_latecomers(ctx: Context, batch: ProductionBatch, payload: dict[str, Any]) -> None:
    """An allocation confirmed while the batch was being saved saw no batch, and the batch did not see it."""
    for locked in ctx.lock(ProductionBatch.objects.filter(pk=batch.pk, status__in=ProductionBatch.OPEN)):
        link_rights(ctx, locked)
