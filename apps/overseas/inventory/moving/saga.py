"""Carries a prepared move to its end. Each step commits on its own, and any of them can be repeated.

A move's lease needs no owner: taking it raises the move's version, so a worker that lost it can store nothing more.
"""

import copy
import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.db.models import Q, QuerySet

from apps.core.background import leases
from apps.core.background.retries import MAX_ATTEMPTS, retry_delay
from apps.core.commands import Context, transact
from apps.core.errors import BusinessError
from apps.core.history.audit import audited_values, write_audit
from apps.core.records import Transition
from apps.overseas.inventory import gateway, ledger
from apps.overseas.inventory.models import Flow, Move, StockPallet
from apps.overseas.inventory.models.moves import Finding
from apps.overseas.inventory.models.stock import HOLDS_GOODS
from apps.overseas.inventory.reconciliation import open_case, reconcile

logger = logging.getLogger(__name__)
Status = Move.Status
LEASE = timedelta(seconds=60)
FORWARD_ATTEMPTS = 3
ENDED = {"open_pallet_id": None, "lease_until": None, "next_retry_at": None}


def unattended() -> QuerySet[Move]:
    """The open moves on which nobody holds a lease."""
    return Move.objects.filter(Q(lease_until=None) | leases.ended(), open_pallet_id__gt=0)


def resume(ctx: Context, move: Move) -> Move | None:
    """Take over an open move, unless someone holds its lease."""
    if not unattended().filter(pk=move.pk).exists():
        return None
    try:
        mine = _store(ctx, move, None, lease_until=leases.ends(LEASE))
    except BusinessError:
        return None
    return drive(replace(ctx, reason=move.reason), mine, resumed=True)


def drive(ctx: Context, move: Move, *, resumed: bool = False) -> Move:
    """Go as far as possible, and give the move as it then stands. The caller holds the lease."""
    try:
        if move.failure_count >= MAX_ATTEMPTS:
            return _hand_over(ctx, move, move.last_error)
        if move.status == Status.PREPARED:
            move = _apply(ctx, move)
        if move.status == Status.REJECTED:
            return move
        stuck = move.status == Status.COMPENSATION_REQUIRED and move.failure_count >= FORWARD_ATTEMPTS
        if stuck or (resumed and gateway.inspect([move.pallet_id])[move.pallet_id].version != move.after_version):
            return _compensate(ctx, move)
        return _commit(ctx, move)
    except Exception as error:
        logger.exception("Move %s failed at %s", move, move.status)
        return _postpone(ctx, move, error)


def _store(
    ctx: Context,
    move: Move,
    transition: Transition | None,
    work: Callable[[Context, StockPallet], object] | None = None,
    **values: Any,
) -> Move:
    """One transaction. It changes a copy, so that `move` is still true after a rollback."""

    def store(ctx: Context) -> Move:
        changed = copy.deepcopy(move)
        if work:
            changed.pallet = ctx.lock_row(StockPallet, move.pallet_id)
            work(ctx, changed.pallet)
        for name, value in values.items():
            setattr(changed, name, value)
        transition.take(changed, ctx) if transition else changed.store(ctx)
        return changed

    return transact(ctx, store)


def _apply(ctx: Context, move: Move) -> Move:
    target = {
        "target_id": move.target_snapshot["id"],
        "target_code": move.target_code,
        "override": move.overrides_free_slots,
    }
    try:
        version = gateway.transition(ctx, move.move_no, move.pallet_id, version=move.pallet_version, **target)
    except BusinessError as refusal:
        if refusal.code == "BUSY":
            raise
        return _store(ctx, move, Move.reject, block_reason=refusal.code, last_error=refusal.message, **ENDED)
    return _store(ctx, move, Move.apply, after_version=version)


def _commit(ctx: Context, move: Move) -> Move:
    def follow(ctx: Context, pallet: StockPallet) -> None:
        positions = ctx.lock(pallet.positions.filter(HOLDS_GOODS))
        if any(position.warehouse_location_id != move.source_location_id for position in positions):
            raise RuntimeError("A position is no longer at the move's source.")
        assert move.after_version
        before, target = audited_values(pallet), gateway.Place(**move.target_snapshot)
        ledger.relocate(ctx, pallet, positions, target, move.after_version, Flow.Type.MOVE, move.move_no)
        write_audit(ctx, pallet, before, audited_values(pallet))

    return _store(ctx, move, Move.commit, follow, **ENDED)


def _compensate(ctx: Context, move: Move) -> Move:
    """The other side refuses if the pallet was touched since, or its old slot is taken."""
    assert move.after_version
    back = {"version": move.after_version, "target_id": move.source_snapshot["id"]}
    try:
        version = gateway.transition(ctx, f"{move.move_no}:undo", move.pallet_id, undo=True, **back)
    except BusinessError as refusal:
        if refusal.code == "BUSY":
            raise
        return _hand_over(ctx, move, refusal.message)

    def note_version(ctx: Context, pallet: StockPallet) -> None:
        pallet.resource_version = version
        pallet.store(ctx)

    return _store(ctx, move, Move.compensate, note_version, **ENDED)


def _hand_over(ctx: Context, move: Move, cause: str) -> Move:
    remark = f"{move}: {move.source_code} → {move.target_code}. {cause}"
    return _store(
        ctx, move, Move.give_up, lambda ctx, pallet: open_case(ctx, pallet, [Finding.STUCK_MOVE], remark), **ENDED
    )


def _postpone(ctx: Context, move: Move, error: Exception) -> Move:
    try:
        return _store(
            ctx,
            move,
            Move.stall if move.status == Status.REMOTE_APPLIED else None,
            failure_count=move.failure_count + 1,
            last_error=f"{error!s:.500}",
            lease_until=None,
            next_retry_at=ctx.now + retry_delay(move.failure_count),
        )
    except BusinessError:  # Someone else has the move now, or the step was stored after all.
        reconcile(ctx, [move.pallet_id])  # They may have ended it before this worker's late step landed.
        return Move.objects.get(pk=move.pk)
