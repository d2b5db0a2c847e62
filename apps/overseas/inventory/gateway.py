"""The stock's only way to locations and physical pallets. Each call commits on its own, as a remote one would."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from django.db import connection
from django.db.models import OuterRef

from apps.core.commands import Context, transact
from apps.overseas.resources import placement, queries, reservations, system_locations
from apps.overseas.resources.jobs import LOCK_UNNEEDED
from apps.overseas.resources.models import BatchItem, Location, OverseasWarehouse, Pallet, ResourceLock
from apps.overseas.resources.models.locations import A0_CODE, PUBLIC
from apps.overseas.resources.reasons import blocked
from apps.overseas.resources.reservations import Want

P = ParamSpec("P")
R = TypeVar("R")


class InsideTransactionError(AssertionError):
    """A rollback here could not take back what the other side has done."""


def remote(call: Callable[P, R]) -> Callable[P, R]:
    @wraps(call)
    def outside_transactions(*args: P.args, **kwargs: P.kwargs) -> R:
        # Like Django's durable blocks, this overlooks the transaction that wraps a test.
        if not all(getattr(block, "_from_testcase", False) for block in connection.atomic_blocks):
            raise InsideTransactionError(call.__name__)
        return call(*args, **kwargs)

    return outside_transactions


@dataclass(frozen=True)
class Place:
    id: int
    location_code: str
    zone_code: str
    location_type: str
    shared_overflow: bool
    status: str
    enabled: bool
    version: int

    @classmethod
    def of(cls, location: Location) -> "Place":
        return cls(*(getattr(location, field.name) for field in fields(cls)))


@dataclass(frozen=True)
class Physical:
    """What the other side knows of a pallet."""

    id: int
    warehouse_id: int
    version: int
    place: Place | None
    # Its slot is consistent and knows that it is there.
    sound: bool
    lock_count: int
    locks_in_place: int


@dataclass(frozen=True)
class Claim:
    """A resource lock that was granted, and where its pallet stands."""

    pallet_id: int
    pallet_code: str
    warehouse_id: int
    version: int
    place: Place
    already_placed: bool
    customer_id: int
    lock_id: int
    reservation_key: str


def _claim(item: BatchItem) -> Claim:
    pallet, lock = item.pallet, item.lock
    assert pallet.location
    where = (pallet.warehouse_id, pallet.version, Place.of(pallet.location), item.already_placed)
    return Claim(pallet.pk, pallet.pallet_code, *where, lock.customer_id, lock.pk, lock.reservation_key)


def _claims(items: Sequence[BatchItem]) -> list[Claim]:
    return list(map(_claim, items))


def _is_sound(pallet: Pallet) -> bool:
    location = pallet.location
    return (
        location is not None
        and location.is_consistent
        and (pallet.customer_id, pallet.warehouse_id, pallet.location_type)
        == (PUBLIC, location.warehouse_id, location.location_type)
        and (location.non_exclusive or location.status == Location.Status.OCCUPIED)
    )


def read_pallets(pallet_ids: Collection[int]) -> dict[int, Physical]:
    """Only `verify` calls this directly: it must see both sides in one snapshot."""
    locks = ResourceLock.objects.filter(pallet=OuterRef("pk"), status=ResourceLock.Status.ACTIVE)
    pallets = Pallet.objects.filter(pk__in=pallet_ids).annotate(
        lock_count=queries.counted(locks), in_place=queries.counted(locks.filter(location=OuterRef("location")))
    )
    return {
        row.pk: Physical(
            row.pk,
            row.warehouse_id,
            row.version,
            Place.of(row.location) if row.location else None,
            _is_sound(row),
            row.lock_count,
            row.in_place,
        )
        for row in pallets.select_related("location")
    }


inspect = remote(read_pallets)


@remote
def resolve(ctx: Context, warehouse_id: int, code: str = "", location_id: int | None = None) -> Place:
    """A scanned target. Asking for A0 creates it."""
    wanted = {"pk": location_id} if location_id else {"warehouse": warehouse_id, "location_code": code}
    location = Location.objects.filter(**wanted).first()
    if location is None and code == A0_CODE:
        location = transact(ctx, lambda ctx: system_locations.ensure_overflow(ctx, warehouse_id))
    if location is None:
        raise blocked("LOCATION_NOT_FOUND", location=code or f"#{location_id}")
    placement.require_sound(location, warehouse_id)
    return Place.of(location)


@remote
def free_slots(warehouse_id: int, count: int) -> list[Place]:
    return [Place.of(location) for location in queries.free_slots(warehouse_id)[:count]]


@remote
def overflow_room(ctx: Context, warehouse_id: int) -> tuple[Place, int, int]:
    """A0, created if need be, how many more pallets it takes, and its limit."""
    a0 = transact(ctx, lambda ctx: system_locations.ensure_overflow(ctx, warehouse_id))
    state = queries.overflow(a0.warehouse, ctx.now)
    return Place.of(a0), state.limit - state.pallet_count, state.limit


@remote
def require_receiving(warehouse_id: int) -> None:
    warehouse = OverseasWarehouse.objects.get(pk=warehouse_id)
    if not warehouse.is_receiving:
        raise blocked("WAREHOUSE_CLOSED", warehouse=warehouse)


@remote
def transition(ctx: Context, key: str, pallet_id: int, **move: Any) -> int:
    return transact(ctx, lambda ctx: placement.transition(ctx, key, pallet_id, **move))


@remote
def holds_locks(key: str) -> bool:
    return BatchItem.objects.filter(batch_key=key, lock__status=ResourceLock.Status.ACTIVE).exists()


@remote
def reserve(ctx: Context, key: str, warehouse_id: int, wants: Sequence[Want]) -> list[Claim]:
    return transact(ctx, lambda ctx: _claims(reservations.reserve(ctx, key, warehouse_id, wants)))


@remote
def restore(ctx: Context, key: str, pallet_id: int, target: Place | None, customers: Sequence[int]) -> list[Claim]:
    target_id = target.id if target else None
    return transact(ctx, lambda ctx: _claims(reservations.restore(ctx, key, pallet_id, target_id, customers)))


@remote
def release(ctx: Context, claim: Claim) -> None:
    transact(ctx, lambda ctx: reservations.release(ctx, claim.pallet_id, claim.reservation_key))


def release_later(ctx: Context, lock_id: int, reservation_key: str, *, scrap: bool = False) -> None:
    """Through the outbox, so this one does belong inside a transaction."""
    ctx.emit(LOCK_UNNEEDED, ResourceLock(pk=lock_id), reservation_key=reservation_key, scrap=scrap)
