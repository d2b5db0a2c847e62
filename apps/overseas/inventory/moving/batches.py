"""Suggestions and moves for several pallets. Each pallet gets its own result; none waits for the others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.types.snapshots import digest
from apps.overseas.inventory import gateway
from apps.overseas.inventory.commands import move_pallet
from apps.overseas.inventory.models import Move, StockPallet
from apps.overseas.inventory.queries import PalletState
from apps.overseas.resources.reasons import blocked

MAX_PALLETS = 200


@dataclass
class Result:
    pallet_id: int
    location: gateway.Place | None = None
    move: Move | None = None
    block_reason: str = ""
    block_message: str = ""

    def refuse(self, error: BusinessError) -> None:
        self.block_reason, self.block_message = error.code, error.message


def suggest(ctx: Context, warehouse_id: int, pallets: Sequence[PalletState]) -> list[Result]:
    """A different free slot for each pallet, then A0 while it has room. Nothing is held for them."""
    results = [Result(it.pallet.pk, None, None, it.block_reason, it.block_message) for it in pallets]
    movable = [result for result in results if not result.block_reason]
    for result, slot in zip(movable, gateway.free_slots(warehouse_id, len(movable)), strict=False):
        result.location = slot
    if left := [result for result in movable if result.location is None]:
        in_a0 = {it.pallet.pk for it in pallets if it.location and it.location.shared_overflow}
        try:
            a0, room, limit = gateway.overflow_room(ctx, warehouse_id)
        except BusinessError as error:
            for result in left:
                result.refuse(error)
            return results
        for result in left:
            if result.pallet_id in in_a0 or (room := room - 1) >= 0:
                result.location = a0
            else:
                result.refuse(blocked("A0_FULL", limit=limit))
    return results


def move_each(ctx: Context, wishes: Sequence[dict[str, Any]]) -> list[Result]:
    """Each wish is a `pallet_id` with the inputs of `move_pallet`."""
    results = []
    for wish in map(dict, wishes):
        result = Result(wish.pop("pallet_id"))
        key = ctx.request_id and digest([ctx.request_id, result.pallet_id])
        try:
            result.move = move_pallet(replace(ctx, request_id=key), StockPallet(pk=result.pallet_id), **wish)
        except BusinessError as error:
            result.refuse(error)
        results.append(result)
    return results
