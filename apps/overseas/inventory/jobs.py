from datetime import datetime, timedelta
from functools import partial

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from apps.core.background.jobs import job
from apps.core.commands import Context, transact
from apps.overseas.inventory.commands import resume_move
from apps.overseas.inventory.models import Move, Position, Reservation, StockPallet
from apps.overseas.inventory.models.moves import Finding
from apps.overseas.inventory.moving import saga
from apps.overseas.inventory.reconciliation import open_case, reconcile
from apps.overseas.resources.models import Pallet, ResourceLock

CHECK_EVERY = timedelta(minutes=15)
# Time enough for the second step of a command, or for an event to be delivered.
ORPHANED_AFTER = timedelta(minutes=15)


@job("overseas.resume_moves", resume_move)
def stuck_moves(now: datetime) -> QuerySet[Move]:
    return saga.unattended().filter(next_retry_at__lte=now)


def check_pallets(ctx: Context, *, ids: list[int]) -> None:
    reconcile(ctx, ids)
    StockPallet.objects.filter(pk__in=ids).update(checked_at=ctx.now)


@job("overseas.reconcile", check_pallets, label=_("Reconcile pallets"), every=timedelta(minutes=5), in_sets=True)
def unchecked_pallets(now: datetime) -> QuerySet[StockPallet]:
    return StockPallet.objects.filter(in_use=True, checked_at__lte=now - CHECK_EVERY)


@job(
    "overseas.reconcile_unused",
    check_pallets,
    label=_("Reconcile pallets that are out of use"),
    every=timedelta(days=1),
    in_sets=True,
)
def unused_pallets_with_goods(now: datetime) -> QuerySet[StockPallet]:
    """Only a fault leaves one."""
    holding = Position.objects.filter(has_goods=True).values("pallet")
    return StockPallet.objects.filter(pk__in=holding, in_use=False, checked_at__lte=now - CHECK_EVERY)


def _open_orphan_case(physical: Pallet, ctx: Context) -> None:
    known_as = {"warehouse_id": physical.warehouse_id, "pallet_code": physical.pallet_code}
    StockPallet.objects.get_or_create(pk=physical.pk, defaults=known_as)
    pallet = ctx.lock_row(StockPallet, physical.pk)
    if not pallet.has_open_move():
        open_case(ctx, pallet, [Finding.ORPHAN_LOCK])


def report_orphan(ctx: Context, lock: ResourceLock) -> None:
    transact(ctx, partial(_open_orphan_case, lock.pallet))


@job("overseas.find_orphans", report_orphan, label=_("Find orphaned pallet locks"), every=timedelta(minutes=5))
def orphaned_locks(now: datetime) -> QuerySet[ResourceLock]:
    cutoff = now - ORPHANED_AFTER
    wanted = Reservation.objects.filter(
        Q(released_at=None) | Q(released_at__gt=cutoff), resource_lock_id=OuterRef("pk")
    )
    in_repair = StockPallet.objects.filter(needs_repair=True, pk=OuterRef("pallet"))
    moving = Move.objects.filter(open_pallet_id=OuterRef("pallet"))
    active = ResourceLock.objects.filter(status=ResourceLock.Status.ACTIVE, created_at__lte=cutoff)
    return active.filter(~Exists(wanted), ~Exists(in_repair), ~Exists(moving))
