from collections.abc import Sequence
from datetime import datetime

from django.db.models import QuerySet

from apps.core.background.jobs import job
from apps.core.commands import SYSTEM, Context, command
from apps.farm.land.models import LandOrder
from apps.farm.rights import jobs as shared


@command("SYS_LAND_EXPIRE_RESERVATIONS", label=shared.label(LandOrder, shared.EXPIRING), perm=SYSTEM)
def expire_reservations(ctx: Context, *, ids: Sequence[int]) -> None:
    shared.expire_reservations(ctx, LandOrder, ids)


@job("land.expire_reservations", expire_reservations, every=shared.EACH_MINUTE, in_sets=True)
def overdue_reservations(now: datetime) -> QuerySet:
    return shared.overdue_reservations(LandOrder, now)


@command("SYS_LAND_ADVANCE_TERMS", label=shared.label(LandOrder, shared.ADVANCING), perm=SYSTEM)
def move_rights_on(ctx: Context, *, ids: Sequence[int]) -> None:
    shared.move_rights_on(ctx, LandOrder, ids)


@job("land.advance_terms", move_rights_on, every=shared.EACH_MINUTE, in_sets=True)
def rights_to_move_on(now: datetime) -> QuerySet:
    return shared.rights_to_move_on(LandOrder, now)
