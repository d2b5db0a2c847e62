"""Keeps an incident's freezes in step with its flags. The caller holds the incident's lock."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.apps import apps
from django.db import transaction
from django.db.models import Q, QuerySet

from apps.catalog.models import Sku
from apps.cloud.activities.models import Batch
from apps.cloud.settlement import freezing as settlement
from apps.core.commands import Context
from apps.core.freezes import Freeze, lift_freezes, place_freeze
from apps.farm.harvest.inventory import store_output
from apps.farm.harvest.models import OutputBatch
from apps.farm.production.models import ProductionBatch
from apps.incidents.impacts import pointer
from apps.incidents.models import Impact, Incident

PRODUCTION = ProductionBatch._meta.label_lower


def lock_targets(ctx: Context, pointers: Iterable[tuple[str, int]]) -> dict[tuple[str, int], Any]:
    """Locks rows of any models, in the lock order. A cloud batch needs its resale SKU too."""
    ids: dict[Any, list[int]] = defaultdict(list)
    for label, pk in pointers:
        ids[apps.get_model(label)].append(pk)
    if Batch in ids:
        ids[Sku] += Batch.objects.filter(pk__in=ids[Batch]).values_list("resale_sku", flat=True)
    models = sorted(ids, key=lambda model: (model.lock_rank, model._meta.label))
    rows = [row for model in models for row in ctx.lock(model.objects.filter(pk__in=ids[model]))]
    return {(row._meta.label_lower, row.pk): row for row in rows}


def lock_rows(ctx: Context, rows: Iterable[Any]) -> None:
    lock_targets(ctx, [(row._meta.label_lower, row.pk) for row in rows])


def wanted_flags(incident: Incident, impact: Impact) -> list[str]:
    holds = incident.status in Incident.OPEN and not impact.released_at
    return [flag for flag in impact.freezable_flags if holds and flag in incident.freeze_flags]


def troubled_batches() -> QuerySet:
    return Impact.objects.filter(target_type=PRODUCTION, incident__status__in=Incident.OPEN).values("target_id")


def own_freezes(incident: Incident) -> QuerySet[Freeze]:
    return Freeze.objects.filter(source_type=Incident._meta.label_lower, source_id=incident.pk, lifted_at=None)


def follow_flags(ctx: Context, incident: Incident, *, with_target: bool = False) -> Any:
    """Places and lifts freezes, and marks production batches. Gives the locked target if asked for."""
    impacts = {(impact.target_type, impact.target_id): impact for impact in incident.impacts.all()}
    outdated = [key for key, impact in impacts.items() if impact.frozen_flags != wanted_flags(incident, impact)]
    batches = [key for key in impacts if key[0] == PRODUCTION]
    target = (incident.target_type, incident.target_id)
    rows = lock_targets(ctx, [*outdated, *batches, *([target] if with_target else [])])
    for key in outdated:
        if key in rows:
            _follow(ctx, incident, impacts[key], rows[key])
        else:
            # The row is gone, which it could be only while nothing froze it.
            impacts[key].released_at = ctx.now
            impacts[key].store(ctx)
    for batch in (rows[key] for key in batches):
        batch.has_open_exception = troubled_batches().filter(target_id=batch.pk).exists()
        if batch.changes():
            batch.store(ctx)
    return rows.get(target)


def _follow(ctx: Context, incident: Incident, impact: Impact, row: Any) -> None:
    lift_freezes(ctx, source=incident, target=row)
    impact.frozen_flags = wanted_flags(incident, impact)
    impact.store(ctx)
    for flag in impact.frozen_flags:
        place_freeze(ctx, row, flag, reason=f"{incident} · {incident.reason}", source=incident)
    if isinstance(row, settlement.Freezable):
        settlement.follow_freezes(ctx, row)
    elif isinstance(row, OutputBatch):
        store_output(ctx, row)


def release(ctx: Context, incident: Incident, row: Any) -> None:
    """Lets one row go before the incident ends. Other incidents keep their freezes on it."""
    for impact in incident.impacts.filter(released_at=None, **pointer(row)):
        key = (impact.target_type, impact.target_id)
        impact.released_at = ctx.now
        _follow(ctx, incident, impact, lock_targets(ctx, [key])[key]) if impact.frozen_flags else impact.store(ctx)


@contextmanager
def own_freezes_aside(ctx: Context, incident: Incident) -> Iterator[None]:
    """Lets a remedy pass the incident's own freezes, unseen by other transactions.

    Suspect land, animals and goods stay frozen: nobody is to be made up from the very lot that is in doubt.
    """
    suspect = incident.impacts.filter(impact_type=Impact.Type.RESOURCE).values("target_type")
    passed = own_freezes(incident).filter(Q(flag=Freeze.Flag.POSTING) | ~Q(target_type__in=suspect))
    aside = Freeze.objects.filter(pk__in=list(passed.values_list("pk", flat=True)))
    with transaction.atomic():
        aside.update(lifted_at=ctx.now)
        yield
        if aside.update(lifted_at=None):
            for impact in incident.impacts.filter(released_at=ctx.now):
                lift_freezes(ctx, source=incident, target=impact.target)
