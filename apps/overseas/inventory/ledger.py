"""Every change of stock goes through here and leaves a flow. The caller holds the pallet's lock."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any

from django.db.models import F
from django.utils.translation import gettext as _

from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.records import bulk, store_all
from apps.core.types.money import MAX_UNITS
from apps.overseas.inventory import gateway, queries
from apps.overseas.inventory.gateway import Claim
from apps.overseas.inventory.models import CustomerSku, Flow, PlanPallet, Position, Reservation, StockPallet
from apps.overseas.inventory.models.stock import BUCKETS, HOLD_PARTS, HOLDS_GOODS, bucket_label
from apps.overseas.resources.reasons import blocked


def require(block: Callable[[Any], str], *pallets: StockPallet) -> None:
    """Refuse unless `block`, one of those in `queries`, finds nothing against these locked pallets."""
    for chunk in bulk.chunks(pallet.pk for pallet in pallets):
        for pallet in queries.surveyed(StockPallet.objects.filter(pk__in=chunk)):
            if reason := block(pallet):
                raise blocked(reason, pallet=pallet)


def record(ctx: Context, position: Position, kind: str, number: str, moved_to: str = "", /, **changes: int) -> None:
    ctx.defer(
        Flow,
        **ctx.operator,
        **{f"{bucket}_change": changes.get(bucket, 0) for bucket in (*BUCKETS, *HOLD_PARTS)},
        position_id=position.pk,
        flow_type=str(kind),
        business_no=number,
        from_location_code=position.warehouse_location_code if moved_to else "",
        location_code=moved_to or position.warehouse_location_code,
        reason=ctx.reason,
        occurred_at=ctx.now,
    )


def move_position_stock(ctx: Context, position: Position, kind: str, number: str = "", **changes: int) -> None:
    """Add to buckets or take from them, and store the position.

    For example, `move_position_stock(ctx, position, HOLD, available=-2, hold=2)`.

    `damaged` and `missing` say how much of the change in `hold` concerns such units.
    """
    merely_held = position.merely_held_qty
    for bucket, amount in changes.items():
        column = f"{bucket}_qty"
        held = getattr(position, column)
        if held + amount < 0:
            values = {"position": position, "held": held, "bucket": bucket_label(bucket)}
            raise BusinessError("INSUFFICIENT_STOCK", _("%(position)s has only %(held)s “%(bucket)s”.") % values)
        setattr(position, column, held + amount)
    if position.merely_held_qty < 0:
        message = _("%(position)s has only %(held)s on hold that are neither damaged nor missing.")
        raise BusinessError("INSUFFICIENT_STOCK", message % {"position": position, "held": merely_held})
    if position.total_qty > MAX_UNITS:
        raise BusinessError("TOO_MANY_UNITS", _("A position holds at most %(limit)s units.") % {"limit": MAX_UNITS})
    position.store(ctx)
    record(ctx, position, kind, number, "", **changes)


def position_for(pallet: StockPallet, sku: CustomerSku, plan_id: int | None, received_at: datetime) -> Position:
    key = {"sku": sku, "plan_id": plan_id, "received_at": received_at}
    return pallet.positions.filter(**key).first() or pallet.positions.create(
        **key, **pallet.place, customer_id=sku.customer_id
    )


def _stand(pallet: StockPallet, place: gateway.Place | None, version: int) -> None:
    pallet.in_use, pallet.resource_version = place is not None, version
    pallet.warehouse_location_id = place.id if place else None
    pallet.warehouse_location_code = place.location_code if place else ""
    pallet.location_type = place.location_type if place else ""


def _copy_place(ctx: Context, pallet: StockPallet) -> None:
    touched = {"version": F("version") + 1, "updated_at": ctx.now}
    pallet.positions.update(**pallet.place, **touched)
    current = pallet.plan_pallets.exclude(status=PlanPallet.Status.CLOSED)
    current.update(warehouse_location_id=pallet.warehouse_location_id, **touched)


def relocate(
    ctx: Context,
    pallet: StockPallet,
    positions: Sequence[Position],
    place: gateway.Place,
    version: int,
    kind: str,
    number: str,
) -> None:
    """All that is on the pallet goes with it. Each position gets a flow that changes no quantity."""
    _stand(pallet, place, version)
    pallet.store(ctx)
    _copy_place(ctx, pallet)
    for position in positions:
        record(ctx, position, kind, number, place.location_code)


def keep_reservations(claims: Sequence[Claim]) -> None:
    rows = [
        {
            "pallet_id": claim.pallet_id,
            "customer_id": claim.customer_id,
            "resource_lock_id": claim.lock_id,
            "reservation_key": claim.reservation_key,
        }
        for claim in claims
    ]
    bulk.insert(Reservation, rows)


def adopt(ctx: Context, claims: Sequence[Claim]) -> dict[int, StockPallet]:
    """Start relying on granted locks. Gives their pallets, locked."""
    granted = {claim.pallet_id: claim for claim in claims}
    new = [StockPallet(pk=pk, warehouse_id=it.warehouse_id, pallet_code=it.pallet_code) for pk, it in granted.items()]
    StockPallet.objects.bulk_create(new, batch_size=bulk.CHUNK, ignore_conflicts=True)
    chunks = bulk.chunks(sorted(granted))
    pallets = {row.pk: row for chunk in chunks for row in ctx.lock(StockPallet.objects.filter(pk__in=chunk))}
    require(queries.stock_block, *pallets.values())
    for pk, claim in granted.items():
        pallet = pallets[pk]
        if claim.version < pallet.resource_version:
            raise blocked("VERSION_CONFLICT", pallet=pallet)
        if pallet.in_use and pallet.warehouse_location_id != claim.place.id:
            raise blocked("RECONCILIATION_REQUIRED", pallet=pallet)
        if claim.already_placed and not pallet.in_use:
            message = _("Pallet %(pallet)s was just emptied and still has its old slot. Try again in a moment.")
            raise BusinessError("PALLET_BUSY", message % {"pallet": pallet})
        reused = pallet.resource_version and not pallet.in_use
        _stand(pallet, claim.place, claim.version)
        pallet.version += 1  # Reconciliation must see that its reservations changed.
        if reused:
            _copy_place(ctx, pallet)
    store_all(ctx, list(pallets.values()))
    keep_reservations(claims)
    return pallets


def customers_on(pallet: StockPallet) -> set[int]:
    """Those with goods on it, or about to put some there."""
    receiving = pallet.plan_pallets.filter(status=PlanPallet.Status.RECEIVING).values_list("plan__customer", flat=True)
    return {*pallet.positions.filter(HOLDS_GOODS).values_list("customer", flat=True), *receiving}


def give_up_unused(ctx: Context, pallet: StockPallet, *, scrap: bool = False) -> None:
    """Release the locks of customers who are done with the pallet. With the last of them it leaves its slot."""
    staying = customers_on(pallet)
    unused = list(pallet.reservations.filter(released_at=None).exclude(customer__in=staying))
    for reservation in unused:
        reservation.released_at = ctx.now
        gateway.release_later(ctx, reservation.resource_lock_id, reservation.reservation_key, scrap=scrap)
    store_all(ctx, unused)
    if not staying:
        plans = list(pallet.plan_pallets.exclude(status=PlanPallet.Status.CLOSED))
        for plan_pallet in plans:
            plan_pallet.warehouse_location_id = None
        PlanPallet.close.take_all(ctx, plans)
        _stand(pallet, None, pallet.resource_version)
        pallet.relabelling = False
        _copy_place(ctx, pallet)
    if unused or not staying:
        pallet.store(ctx)
