"""Taking pallets into use and giving them up. A pallet is in use while any customer holds a lock on it."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.core import errors
from apps.core.commands import Context
from apps.core.records import bulk, store_all
from apps.core.types.fields import NextNumber
from apps.overseas.resources.models import BatchItem, Location, LocationType, OverseasWarehouse, Pallet, ResourceLock
from apps.overseas.resources.models.locations import A0_CODE, PUBLIC, RECEIVING_CODE
from apps.overseas.resources.placement import (
    Operation,
    record,
    require_overflow_room,
    require_room,
    require_sound,
    stand,
)
from apps.overseas.resources.reasons import blocked
from apps.overseas.resources.system_locations import ensure_overflow, ensure_receiving_area

ACTIVE = ResourceLock.Status.ACTIVE
new_pallet_code = NextNumber("P")


class Want(NamedTuple):
    """A lock for a customer. Without a code the pallet is a new one; with a slot it must not be in use yet."""

    customer_id: int
    pallet_code: str = ""
    location_code: str = ""


def _by_code(ctx: Context, rows: QuerySet, column: str, codes: Collection[str]) -> dict[str, Any]:
    chunks = bulk.chunks(sorted(codes))
    return {getattr(row, column): row for chunk in chunks for row in ctx.lock(rows.filter(**{f"{column}__in": chunk}))}


def reserve(ctx: Context, key: str, warehouse_id: int, wants: Sequence[Want]) -> list[BatchItem]:
    """Lock pallets, once for each key. A pallet in use stays where it is; others start in the receiving area."""
    warehouse = ctx.lock_row(OverseasWarehouse, warehouse_id)
    while earlier := _items(key):
        if all(item.lock.status == ACTIVE for item in earlier):
            return earlier
        key += "+"  # That attempt was abandoned, and a released lock never returns.
    if not warehouse.is_enabled:
        raise blocked("WAREHOUSE_CLOSED", warehouse=warehouse)
    ensure_receiving_area(ctx, warehouse_id)
    if any(want.location_code == A0_CODE for want in wants):
        ensure_overflow(ctx, warehouse_id)

    wants = [want._replace(pallet_code=want.pallet_code or new_pallet_code()) for want in wants]
    slots = {want.pallet_code: want.location_code for want in wants}
    here = Pallet.objects.filter(warehouse=warehouse)
    pallets = _by_code(ctx, here, "pallet_code", slots)
    _refuse_slot_codes(warehouse, slots.keys() - pallets.keys())
    in_use = {code for code, pallet in pallets.items() if _is_in_use(pallet, slots[code])}
    starts = _starting_places(ctx, warehouse, {code: slot for code, slot in slots.items() if code not in in_use})
    new = []
    for code, location in starts.items():
        pallet = pallets.get(code) or Pallet(warehouse=warehouse, pallet_code=code)
        require_room(location)
        stand(ctx, pallet, None, location)
        pallet.reuse(ctx) if pallet.pk else new.append(pallet)
    store_all(ctx, list({location.pk: location for location in starts.values()}.values()))
    columns = ("warehouse_id", "pallet_code", "location_id", "location_type", "placed_at")
    bulk.insert(Pallet, [{name: getattr(pallet, name) for name in columns} for pallet in new])
    for chunk in bulk.chunks(pallet.pallet_code for pallet in new):
        pallets |= {pallet.pallet_code: pallet for pallet in here.filter(pallet_code__in=chunk)}
    for code, location in starts.items():
        record(ctx, pallets[code], Operation.RESERVE, target=location)
    return _lock_for(key, [(pallets[want.pallet_code], want.customer_id) for want in wants], in_use)


def _refuse_slot_codes(warehouse: OverseasWarehouse, new_codes: Collection[str]) -> None:
    """A slot's label scanned by mistake must not become a pallet."""
    for codes in bulk.chunks(sorted(new_codes)):
        slots = warehouse.locations.filter(location_code__in=codes).values_list("location_code", flat=True)
        if mistaken := {A0_CODE, *slots} & set(codes):
            raise errors.invalid(_("%(code)s is a location, not a pallet.") % {"code": min(mistaken)})


def _is_in_use(pallet: Pallet, wanted_slot: str) -> bool:
    if pallet.status == Pallet.Status.SCRAPPED:
        raise blocked("PALLET_SCRAPPED", pallet=pallet)
    active = pallet.status == Pallet.Status.ACTIVE
    if active and wanted_slot:
        raise blocked("PALLET_IN_USE", pallet=pallet)
    if pallet.customer_id != PUBLIC or (active and not (pallet.location and pallet.location.is_consistent)):
        raise blocked("RECONCILIATION_REQUIRED", pallet=pallet)
    return active


def _starting_places(ctx: Context, warehouse: OverseasWarehouse, slots: dict[str, str]) -> dict[str, Location]:
    codes = {pallet: slot or RECEIVING_CODE for pallet, slot in slots.items()}
    locations = _by_code(ctx, Location.objects.filter(warehouse=warehouse), "location_code", set(codes.values()))
    if unknown := set(codes.values()) - set(locations):
        raise blocked("LOCATION_NOT_FOUND", location=min(unknown))
    for location in locations.values():
        require_sound(location, warehouse.pk)
    if A0_CODE in locations:
        # These pallets stand there already, so free slots do not count against them.
        require_overflow_room(locations[A0_CODE], arriving=list(codes.values()).count(A0_CODE), past_free_slots=True)
    return {pallet: locations[slot] for pallet, slot in codes.items()}


def _items(key: str) -> list[BatchItem]:
    return list(BatchItem.objects.filter(batch_key=key).select_related("lock", "pallet__location").order_by("pk"))


def _lock_for(key: str, claims: Sequence[tuple[Pallet, int]], in_use: Collection[str]) -> list[BatchItem]:
    locks = [
        {"reservation_key": f"{key}:{n}", "pallet_id": pallet.pk, "location_id": pallet.location_id, "customer_id": who}
        for n, (pallet, who) in enumerate(claims)
    ]
    bulk.insert(ResourceLock, locks)
    ids = dict(ResourceLock.objects.filter(reservation_key__startswith=f"{key}:").values_list("reservation_key", "pk"))
    items = [
        {
            "batch_key": key,
            "pallet_id": pallet.pk,
            "lock_id": ids[f"{key}:{n}"],
            "reserved_location_id": pallet.location_id,
            "already_placed": pallet.pallet_code in in_use and pallet.location_type != LocationType.VIRTUAL,
        }
        for n, (pallet, _who) in enumerate(claims)
    ]
    bulk.insert(BatchItem, items)
    return _items(key)


def _give_up(ctx: Context, locks: Sequence[ResourceLock]) -> None:
    for lock in locks:
        lock.location = None
    ResourceLock.release.take_all(ctx, locks)


def release(ctx: Context, pallet_id: int, reservation_key: str, *, scrap: bool = False) -> bool:
    """Give up exactly one lock. With the last one the pallet gives up its place, and may be scrapped."""
    pallet = ctx.lock_row(Pallet, pallet_id)
    source = ctx.lock_row(Location, pallet.location_id) if pallet.location_id else None
    locks = ctx.lock(pallet.locks.filter(status=ACTIVE))
    mine = [lock for lock in locks if lock.reservation_key == reservation_key]
    _give_up(ctx, mine)
    if mine and mine == locks:
        stand(ctx, pallet, source, None)
        store_all(ctx, [source] if source else [])
        pallet.release(ctx)
        record(ctx, pallet, Operation.RELEASE, source=source)
        if scrap:
            write_off(ctx, pallet)
    return bool(mine)


def write_off(ctx: Context, pallet: Pallet) -> None:
    pallet.scrap(ctx)
    record(ctx, pallet, Operation.SCRAP)


def restore(ctx: Context, key: str, pallet_id: int, target_id: int | None, customers: Sequence[int]) -> list[BatchItem]:
    """Repair: whatever the records say, the pallet stands at the target, with one new lock for each customer."""
    pallet = ctx.lock_row(Pallet, pallet_id)
    if earlier := pallet.operations.filter(operation_key=key).first():
        if earlier.after_version != pallet.version:
            raise blocked("VERSION_CONFLICT", pallet=pallet)
        return _items(key)
    claimed = [pallet.location_id, target_id, *pallet.locks.values_list("location", flat=True)]
    places = {row.pk: row for row in ctx.lock(Location.objects.filter(pk__in=claimed))}
    others = Pallet.objects.filter(location__in=places).exclude(pk=pallet.pk)
    taken = set(others.values_list("location", flat=True))
    source, target = places.get(pallet.location_id or 0), places.get(target_id or 0)
    for location in places.values():
        if not location.non_exclusive:
            location.status = Location.Status.OCCUPIED if location.pk in taken else Location.Status.IDLE
    if target:
        require_sound(target, pallet.warehouse_id)
        require_room(target)
    _give_up(ctx, ctx.lock(pallet.locks.filter(status=ACTIVE)))
    stand(ctx, pallet, None, target)
    store_all(ctx, list(places.values()))
    pallet.customer_id = PUBLIC
    transition = Pallet.reuse if target else Pallet.release
    transition.take(pallet, ctx) if pallet.status in transition.sources else pallet.store(ctx)
    record(ctx, pallet, Operation.REPAIR, key, source=source, target=target)
    return _lock_for(key, [(pallet, customer_id) for customer_id in customers], [pallet.pallet_code])
