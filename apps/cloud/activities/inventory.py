"""The one place where a batch's pools change, always together with their flows."""

from collections.abc import Iterable
from typing import NamedTuple

from django.utils.translation import gettext as _

from apps.cloud.activities.models import Batch, PoolBalance
from apps.cloud.supply.models import InventoryFlow
from apps.cloud.supply.pools import Pool, SupplyPool
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.records import bulk, direct, store_all

Cause = InventoryFlow.Type
# The batch's columns that mirror pools.
SUMMARIES: dict[str, str] = {
    Pool.ACTIVITY_AVAILABLE: "activity_available_qty",
    Pool.PRIMARY_UNPAID_LOCKED: "locked_unpaid_qty",
    Pool.RESALE_AVAILABLE: "remaining_qty",
    Pool.RESALE_LOCKED: "secondary_locked_qty",
    Pool.RESALE_OBSERVING: "secondary_locked_qty",
}
READ_BY_A_SALE = (
    *("version", "status", "sale_start_at", "sale_end_at"),
    *("supply_id", "activity_sku_id", "lot_id", "source_snapshot"),
    *("activity_available_qty", "locked_unpaid_qty", "gross_paid_qty", "net_paid_qty", "consign_qty"),
)


class Move(NamedTuple):
    source: str
    target: str
    quantity: int
    cause: str
    business_id: int


def lock_for_sale(ctx: Context, batch_id: int) -> Batch:
    """All buyers of a SKU take turns at this lock, so it reads only what an order, a payment or a choice needs."""
    (batch,) = ctx.lock_where(Batch, only=READ_BY_A_SALE, id=batch_id)
    return batch


def move_batch_stock(ctx: Context, batch: Batch, moves: Iterable[Move]) -> None:
    """Move units between the locked batch's pools, and store it."""
    if moves := [move for move in moves if move.quantity]:
        _move(ctx, batch, moves)
    batch.store(ctx)


def _move(ctx: Context, batch: Batch, moves: list[Move]) -> None:
    codes = {code for move in moves for code in (move.source, move.target)}
    pools = {pool.pool_code: pool for pool in ctx.lock_where(PoolBalance, batch_id=batch.pk, pool_code=codes)}
    flows, last_keys = [], {}
    for move in moves:
        key = f"batch:{batch.pk}:{move.cause}:{move.business_id}:{move.source}"
        for code, change in ((move.source, -move.quantity), (move.target, move.quantity)):
            if code != SupplyPool.ALLOCATED:  # Where a new batch's units come from.
                _change(batch, pools[code], change)
                last_keys[code] = key
        flows.append(_flow(ctx, batch, move, key, pools[move.target].qty))
    if len(flows) == 1:
        written = [InventoryFlow(**flows[0]).insert()]
    else:
        bulk.insert(InventoryFlow, flows)
        written = direct.select(InventoryFlow, idempotency_key=set(last_keys.values()))
    flow_ids = {flow.idempotency_key: flow.pk for flow in written}
    for code, key in last_keys.items():
        pools[code].last_flow_id = flow_ids[key]
    store_all(ctx, list(pools.values()))


def units_in(batch: Batch, pool: str) -> int:
    return int(PoolBalance.objects.values_list("qty", flat=True).get(batch=batch, pool_code=pool))


def _change(batch: Batch, pool: PoolBalance, change: int) -> None:
    if pool.qty + change < 0:
        message = _("%(record)s has %(held)s in “%(pool)s”, but %(needed)s are needed.")
        raise BusinessError(
            "INSUFFICIENT_POOL", message % {"record": batch, "held": pool.qty, "pool": pool, "needed": -change}
        )
    pool.qty += change
    if column := SUMMARIES.get(pool.pool_code):
        setattr(batch, column, getattr(batch, column) + change)


def _flow(ctx: Context, batch: Batch, move: Move, key: str, after: int) -> dict[str, object]:
    return {
        "supply_id": batch.supply_id,
        "activity_sku_id": batch.activity_sku_id,
        "batch_id": batch.pk,
        "pool_from": move.source,
        "pool_to": move.target,
        "unit_code": batch.source_snapshot["unit_code"],
        "change_qty": move.quantity,
        "before_qty": after - move.quantity,
        "after_qty": after,
        "business_type": move.cause,
        "business_id": move.business_id,
        "idempotency_key": key,
        "occurred_at": ctx.now,
    }
