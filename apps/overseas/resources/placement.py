"""Where a pallet stands. The pallet, its locks, the slots' occupancy and its history change in one transaction."""

from typing import Any

from django.db.models import F, OuterRef, Subquery

from apps.core.commands import Context
from apps.core.records import store_all
from apps.overseas.resources.models import (
    Location,
    LocationType,
    OverseasWarehouse,
    Pallet,
    PalletOperation,
    ResourceLock,
)
from apps.overseas.resources.models.locations import A0_CODE, PUBLIC
from apps.overseas.resources.queries import counted, free_slots
from apps.overseas.resources.reasons import blocked

Operation = PalletOperation.Type


def require_sound(location: Location, warehouse_id: int) -> None:
    if location.warehouse_id != warehouse_id:
        raise blocked("CROSS_WAREHOUSE")
    if location.location_code == A0_CODE and not location.shared_overflow:
        raise blocked("A0_CONFLICT")
    if not location.is_consistent:
        raise blocked("LOCATION_INCONSISTENT", location=location)


def require_room(location: Location) -> None:
    if not location.enabled:
        raise blocked("LOCATION_DISABLED", location=location)
    if not location.non_exclusive and location.status != Location.Status.IDLE:
        raise blocked("LOCATION_OCCUPIED", location=location)


def require_overflow_room(a0: Location, *, arriving: int = 1, past_free_slots: bool) -> None:
    """The caller holds A0's lock, so the count cannot grow meanwhile."""
    warehouse = OverseasWarehouse.objects.annotate(
        pallet_count=counted(Pallet.objects.filter(location=a0.pk)),
        free_slot=Subquery(free_slots(OuterRef("pk")).values("location_code")[:1]),
    ).get(pk=a0.warehouse_id)
    if not warehouse.is_enabled:
        raise blocked("A0_NOT_READY")
    if warehouse.free_slot and not past_free_slots:
        raise blocked("NORMAL_AVAILABLE", location=warehouse.free_slot)
    if warehouse.pallet_count + arriving > warehouse.overflow_limit:
        raise blocked("A0_FULL", limit=warehouse.overflow_limit)


def stand(ctx: Context, pallet: Pallet, source: Location | None, target: Location | None) -> None:
    """Changes the rows in memory only."""
    if source and not source.non_exclusive:
        source.status = Location.Status.IDLE
    if target and not target.non_exclusive:
        target.status = Location.Status.OCCUPIED
    pallet.location, pallet.location_type = target, target.location_type if target else ""
    pallet.placed_at = ctx.now if target else None


def record(ctx: Context, pallet: Pallet, kind: str, key: str = "", *, source: Any = None, target: Any = None) -> None:
    ctx.defer(
        PalletOperation,
        **ctx.operator,
        pallet_id=pallet.pk,
        operation_key=key or f"{kind}:{pallet.pk}:{pallet.version}",
        operation_type=str(kind),
        from_location_code=str(source or ""),
        to_location_code=str(target or ""),
        after_location_id=pallet.location_id,
        after_version=pallet.version,
        reason=ctx.reason,
        occurred_at=ctx.now,
    )


def transition(
    ctx: Context,
    key: str,
    pallet_id: int,
    *,
    version: int,
    target_id: int,
    target_code: str = "",
    override: bool = False,
    undo: bool = False,
) -> int:
    """Move a pallet that still has `version`, once for each key. Returns its version after that move.

    `undo` takes a move back, and so may return to the receiving area, or to A0 past its gates.
    """
    pallet = ctx.lock_row(Pallet, pallet_id)
    if pallet.version != version:
        if done := pallet.operations.filter(operation_key=key).first():
            return done.after_version
        raise blocked("VERSION_CONFLICT", pallet=pallet)
    places = {row.pk: row for row in ctx.lock(Location.objects.filter(pk__in=[pallet.location_id, target_id]))}
    source, target = places.get(pallet.location_id or 0), places.get(target_id)
    if source is None or pallet.customer_id != PUBLIC:
        raise blocked("RECONCILIATION_REQUIRED", pallet=pallet)
    if target is None or target_code not in ("", target.location_code):  # Deleted or recoded since it was scanned.
        raise blocked("LOCATION_NOT_FOUND", location=target_code or f"#{target_id}")
    for location in places.values():
        require_sound(location, pallet.warehouse_id)
    if source is target:
        return pallet.version
    if target.location_type == LocationType.VIRTUAL and not undo:
        raise blocked("VIRTUAL_TARGET")
    require_room(target)
    if target.shared_overflow and not undo:
        require_overflow_room(target, past_free_slots=override)

    stand(ctx, pallet, source, target)
    store_all(ctx, [source, target])
    pallet.store(ctx)
    active = pallet.locks.filter(status=ResourceLock.Status.ACTIVE)
    active.update(location=target, version=F("version") + 1, updated_at=ctx.now)
    record(ctx, pallet, Operation.COMPENSATE if undo else Operation.MOVE, key, source=source, target=target)
    return pallet.version
