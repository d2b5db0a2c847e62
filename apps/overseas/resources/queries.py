from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Count, Func, IntegerField, Min, OuterRef, Q, QuerySet, Subquery

from apps.overseas.resources.models import Location, LocationType, OverseasWarehouse, Pallet
from apps.overseas.resources.models.locations import A0_CODE, PUBLIC


def counted(rows: QuerySet) -> Subquery:
    """How many `rows` there are, for annotating the query that they refer to."""
    return Subquery(rows.order_by().values(total=Func("pk", function="COUNT", output_field=IntegerField())))


def free_slots(warehouse: Any) -> QuerySet[Location]:
    """In the order in which they are suggested, which is that of `idx_location_free`."""
    # `enabled=True` would become a bare `WHERE enabled`, for which SQLite uses no index.
    free = {"status": Location.Status.IDLE, "enabled__in": [True], "location_type": LocationType.NORMAL}
    return Location.objects.filter(warehouse=warehouse, customer_id=PUBLIC, **free).order_by(
        "zone_code", "location_code"
    )


def with_occupancy(locations: QuerySet[Location]) -> QuerySet[Location]:
    return locations.annotate(
        pallet_count=counted(Pallet.objects.filter(location=OuterRef("pk"))),
        pallet_code=Subquery(Pallet.objects.filter(exclusive_location=OuterRef("pk")).values("pallet_code")),
    )


def zones(warehouse: OverseasWarehouse) -> QuerySet:
    slots = warehouse.locations.filter(location_type=LocationType.NORMAL).values("zone_code").order_by("zone_code")
    return slots.annotate(
        total=Count("pk"),
        occupied=Count("pk", filter=Q(status=Location.Status.OCCUPIED)),
        disabled=Count("pk", filter=Q(enabled=False)),
    )


@dataclass(frozen=True)
class Overflow:
    pallet_count: int
    oldest_entered_at: datetime | None
    limit: int
    warning: str

    @property
    def warning_message(self) -> str:
        return str(OverseasWarehouse.Warning(self.warning).label) if self.warning else ""


def overflow(warehouse: OverseasWarehouse, now: datetime) -> Overflow:
    pallets = Pallet.objects.filter(location__warehouse=warehouse, location__location_code=A0_CODE)
    count, oldest = pallets.aggregate(count=Count("pk"), oldest=Min("placed_at")).values()
    warning = ""
    if count >= warehouse.overflow_limit:
        warning = OverseasWarehouse.Warning.FULL
    elif oldest and now - oldest >= timedelta(hours=warehouse.overflow_warn_hours):
        warning = OverseasWarehouse.Warning.STALE
    elif count >= warehouse.overflow_warn_count:
        warning = OverseasWarehouse.Warning.CROWDED
    return Overflow(count, oldest, warehouse.overflow_limit, str(warning))


def with_warehouse(rows: QuerySet) -> QuerySet:
    """Any overseas rows, with the code and the time zone of their warehouse."""
    warehouse = OverseasWarehouse.objects.filter(pk=OuterRef(rows.model.scope.roots["overseas_warehouse"]))
    return rows.annotate(
        local_zone=Subquery(warehouse.values("time_zone")), warehouse_code=Subquery(warehouse.values("code"))
    )
