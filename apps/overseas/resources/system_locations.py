"""A0 and the receiving area. Each is created by the first write that needs it, and never changes."""

from typing import Any

from apps.core.commands import Context
from apps.overseas.resources.models import Location, LocationType, OverseasWarehouse
from apps.overseas.resources.models.locations import A0_CODE, A0_LOAD, A0_ZONE, RECEIVING_CODE
from apps.overseas.resources.reasons import blocked


def _create(warehouse: OverseasWarehouse, code: str, **values: Any) -> Location:
    return Location.objects.create(warehouse=warehouse, location_code=code, status=Location.Status.ACTIVE, **values)


def ensure_overflow(ctx: Context, warehouse_id: int) -> Location:
    warehouse = ctx.lock_row(OverseasWarehouse, warehouse_id)
    a0 = warehouse.locations.filter(location_code=A0_CODE).first()
    if not (warehouse.is_enabled if a0 else warehouse.is_receiving):
        raise blocked("A0_NOT_READY")
    if a0 and not (a0.shared_overflow and a0.is_consistent):
        raise blocked("A0_CONFLICT")
    fixed = {"location_type": LocationType.SHARED_OVERFLOW, "shared_overflow": True, "max_load_kg": A0_LOAD}
    return a0 or _create(warehouse, A0_CODE, zone_code=A0_ZONE, **fixed)


def ensure_receiving_area(ctx: Context, warehouse_id: int) -> Location:
    warehouse = ctx.lock_row(OverseasWarehouse, warehouse_id)
    area = warehouse.locations.filter(location_code=RECEIVING_CODE).first()
    if area and not (area.location_type == LocationType.VIRTUAL and area.is_consistent):
        raise blocked("LOCATION_INCONSISTENT", location=area)
    return area or _create(warehouse, RECEIVING_CODE, zone_code=RECEIVING_CODE, location_type=LocationType.VIRTUAL)
