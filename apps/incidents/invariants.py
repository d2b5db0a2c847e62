from collections import defaultdict

from django.db.models import Exists, OuterRef, Q

from apps.cloud.purchases.models.pickups import Pickup
from apps.core.freezes import Freeze
from apps.core.invariants import Problems, compare, invariant, walk
from apps.farm.production.models import ProductionBatch
from apps.incidents.freezing import troubled_batches, wanted_flags
from apps.incidents.models import Impact, Incident


@invariant
def incidents_hold_exactly_their_freezes() -> Problems:
    held = defaultdict(set)
    live = Freeze.objects.filter(source_type=Incident._meta.label_lower, lifted_at=None)
    for *key, flag in live.values_list("source_id", "target_type", "target_id", "flag"):
        held[tuple(key)].add(flag)
    for impact in walk(Impact.objects.select_related("incident")):
        wanted = wanted_flags(impact.incident, impact)
        yield from compare(impact, frozen_flags=wanted)
        if (flags := held.pop((impact.incident_id, impact.target_type, impact.target_id), set())) != set(wanted):
            yield impact.incident, f"freezes {sorted(flags)} on {impact.target_name}, expected {wanted}"
    for incident in walk(Incident.objects.filter(pk__in=[key[0] for key in held])):
        yield incident, "freezes a row that is not among its impacts"


@invariant
def ended_incidents_say_how_and_when() -> Problems:
    closed, untold = Q(status=Incident.Status.CLOSED), Q(closed_at=None) | Q(resolved_at=None) | Q(outcome="")
    for incident in walk(Incident.objects.filter((closed & untold) | (~closed & Q(closed_at__isnull=False)))):
        yield incident, "its status, outcome and closing time disagree"


@invariant
def production_batches_show_their_open_incidents() -> Problems:
    troubled = Q(pk__in=troubled_batches())
    wrong = (troubled & Q(has_open_exception=False)) | (~troubled & Q(has_open_exception=True))
    for batch in walk(ProductionBatch.objects.filter(wrong)):
        yield from compare(batch, has_open_exception=not batch.has_open_exception)


@invariant
def pickups_point_to_their_own_incidents() -> Problems:
    its_own = Incident.objects.filter(
        pk=OuterRef("exception_event_id"), target_type=Pickup._meta.label_lower, target_id=OuterRef("pk")
    )
    for pickup in walk(Pickup.objects.filter(~Exists(its_own), exception_event_id__isnull=False)):
        yield pickup, f"incident #{pickup.exception_event_id} is not about it"
