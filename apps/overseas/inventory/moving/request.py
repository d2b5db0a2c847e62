"""The gates of a move, and the answer that its request gets however often it is sent."""

import time
import uuid
from dataclasses import asdict, dataclass

from django.db import IntegrityError
from django.utils.translation import gettext as _

from apps.core import errors
from apps.core.background import leases
from apps.core.commands import Context, transact
from apps.core.errors import BusinessError
from apps.core.types.snapshots import digest
from apps.overseas.inventory import gateway, queries
from apps.overseas.inventory.gateway import Physical, Place
from apps.overseas.inventory.models import Move, StockPallet
from apps.overseas.inventory.moving import saga
from apps.overseas.inventory.reconciliation import reconcile
from apps.overseas.resources.models import LocationType
from apps.overseas.resources.reasons import blocked

Status = Move.Status
# How long a repeated request waits for its twin.
PATIENCE_SECONDS = 10
POLL_SECONDS = 0.05


@dataclass(frozen=True)
class Wish:
    """The target, and what the operator saw when they chose it."""

    location_code: str = ""
    location_id: int | None = None
    pallet_version: int | None = None
    source_location_id: int | None = None
    source_location_version: int | None = None
    override: bool = False
    reason: str = ""


def request_move(ctx: Context, channel: str, pallet_id: int, wish: Wish) -> Move:
    key = f"{channel}:{ctx.operator['operator_id']}:{ctx.request_id or uuid.uuid4().hex}"
    request_hash = digest([pallet_id, ctx.expected_version, asdict(wish)])
    try:
        move = _prepare(ctx, pallet_id, wish, channel=channel, request_key=key, request_hash=request_hash)
    except (BusinessError, IntegrityError) as error:
        # A repeat always ends up here: the first has taken its key, its pallet or its pallet's version.
        if earlier := Move.objects.filter(request_key=key).first():
            if earlier.request_hash != request_hash:
                raise blocked("IDEMPOTENCY_CONFLICT") from None
            return _answer(_outcome(ctx, earlier))
        if getattr(error, "code", "") == "RECONCILIATION_REQUIRED":
            reconcile(ctx, [pallet_id])
        raise
    return _answer(move if move.status == Status.NO_OP else saga.drive(ctx, move))


def _prepare(ctx: Context, pallet_id: int, wish: Wish, **request: str) -> Move:
    if bool(wish.location_code) == bool(wish.location_id):
        raise errors.invalid(_("Name the target by either its code or its id."))
    physical = gateway.inspect([pallet_id])[pallet_id]
    target = gateway.resolve(ctx, physical.warehouse_id, wish.location_code, wish.location_id)
    stays = physical.place is not None and physical.place.id == target.id
    if not stays:
        _require_authority(ctx, physical, target, wish)

    def record(ctx: Context) -> Move:
        pallet = ctx.lock_row(StockPallet, pallet_id)
        source = _require_movable(ctx, pallet, physical, wish, stays=stays)
        no_op = {"status": Status.NO_OP, "after_version": physical.version}
        leased = {"open_pallet_id": pallet_id, "next_retry_at": ctx.now, "lease_until": leases.ends(saga.LEASE)}
        return Move.objects.create(
            **request,
            **(no_op if stays else leased),
            pallet=pallet,
            pallet_version=physical.version,
            operator=ctx.actor,
            reason=wish.reason,
            overrides_free_slots=wish.override and target.shared_overflow and not stays,
            source_location_id=source.id,
            source_code=source.location_code,
            source_snapshot=asdict(source),
            target_location_id=target.id,
            target_code=target.location_code,
            target_snapshot=asdict(target),
        )

    return transact(ctx, record)


def _require_authority(ctx: Context, physical: Physical, target: Place, wish: Wish) -> None:
    if target.location_type == LocationType.VIRTUAL:
        raise blocked("VIRTUAL_TARGET")
    overriding = wish.override and target.shared_overflow
    needs = {"override_overflow": overriding, "rebind_overflow": physical.place and physical.place.shared_overflow}
    for codename, needed in needs.items():
        if needed and ctx.actor and not ctx.actor.has_perm(f"inventory.{codename}", StockPallet(pk=physical.id)):
            action = dict(StockPallet._meta.permissions)[codename]
            message = _("You need the permission “%(action)s” for this.") % {"action": action}
            raise BusinessError("PERMISSION_DENIED", message, status=403)
    if overriding and not wish.reason.strip():
        raise errors.invalid(_("Say why A0 is used although normal slots may be free."))


def _require_movable(ctx: Context, pallet: StockPallet, physical: Physical, wish: Wish, *, stays: bool) -> Place:
    """Gives the place that the locked pallet would leave."""
    source, facts = physical.place, queries.survey(pallet.pk)
    if facts.is_moving:
        raise blocked("MOVE_IN_PROGRESS", pallet=pallet)
    if physical.version < pallet.resource_version:  # It moved since the other side was asked.
        raise blocked("VERSION_CONFLICT", pallet=pallet)
    reason = queries.move_block(facts, physical)
    if source is None or (reason and not (stays and reason == "PALLET_BUSY")):
        raise blocked(reason, pallet=pallet)
    seen = (ctx.expected_version, wish.pallet_version, wish.source_location_id, wish.source_location_version)
    actual = (pallet.version, physical.version, source.id, source.version)
    if any(expected not in (None, value) for expected, value in zip(seen, actual, strict=True)):
        raise blocked("VERSION_CONFLICT", pallet=pallet)
    return source


def _outcome(ctx: Context, move: Move) -> Move:
    """Finish an abandoned move, or wait for whoever is working on it."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while move.status in Move.OPEN and time.monotonic() < deadline:
        if resumed := saga.resume(ctx, move):
            return resumed
        time.sleep(POLL_SECONDS)
        move = Move.objects.get(pk=move.pk)
    return move


def _answer(move: Move) -> Move:
    if move.status in (Status.LOCAL_COMMITTED, Status.NO_OP):
        return move
    if move.status == Status.REJECTED:
        raise BusinessError(move.block_reason, move.last_error, details={"blockReason": move.block_reason})
    if move.status in Move.OPEN:
        unfinished = blocked("MOVE_IN_PROGRESS", pallet=move.pallet)
        unfinished.details["pending"] = True  # This very move may yet succeed, so its sender must ask again.
        raise unfinished
    raise blocked(
        "RECONCILIATION_REQUIRED" if move.status == Status.RECONCILIATION_REQUIRED else "MOVE_UNDONE",
        pallet=move.pallet,
    )
