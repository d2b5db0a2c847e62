from collections.abc import Sequence
from datetime import datetime

from django.db.models import QuerySet

from apps.core.background.jobs import job
from apps.core.commands import SYSTEM, Context, command
from apps.farm.adoption.models import AdoptionOrder
from apps.farm.rights import jobs as shared


@command("SYS_ADOPTION_EXPIRE_RESERVATIONS", label=shared.label(AdoptionOrder, shared.EXPIRING), perm=SYSTEM)
def expire_reservations(ctx: Context, *, ids: Sequence[int]) -> None:
    shared.expire_reservations(ctx, AdoptionOrder, ids)


@job("adoption.expire_reservations", expire_reservations, every=shared.EACH_MINUTE, in_sets=True)
def overdue_reservations(now: datetime) -> QuerySet:
    return shared.overdue_reservations(AdoptionOrder, now)


@command("SYS_ADOPTION_ADVANCE_TERMS", label=shared.label(AdoptionOrder, shared.ADVANCING), perm=SYSTEM)
def move_rights_on(ctx: Context, *, ids: Sequence[int]) -> None:
    shared.move_rights_on(ctx, AdoptionOrder, ids)


@job("adoption.advance_terms", move_rights_on, every=shared.EACH_MINUTE, in_sets=True)
def rights_to_move_on(now: datetime) -> QuerySet:
    return shared.rights_to_move_on(AdoptionOrder, now)
