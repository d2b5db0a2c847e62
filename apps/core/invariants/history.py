from django.apps import apps
from django.contrib.contenttypes.models import ContentType
from django.db.models import Exists, F, OuterRef, Subquery

from apps.core.background.models import ConsumeLog, OutboxEvent
from apps.core.history import triggers
from apps.core.history.models import StateTransition
from apps.core.invariants.registry import Problems, invariant
from apps.core.types import snapshots
from apps.core.types.fields import SnapshotField, StatusField


@invariant
def statuses_follow_transitions() -> Problems:
    """A row's status is where its last recorded transition left it."""
    for label in StateTransition.objects.order_by("aggregate_type").values_list("aggregate_type", flat=True).distinct():
        model = apps.get_model(label)
        fields = [field for field in model._meta.concrete_fields if isinstance(field, StatusField)]
        if len(fields) != 1:
            continue
        moves = StateTransition.objects.filter(aggregate_type=label, aggregate_id=OuterRef("pk"))
        rows = model._base_manager.annotate(last=Subquery(moves.order_by("-aggregate_version").values("to_status")[:1]))
        for row in rows.filter(last__isnull=False).exclude(last=F(fields[0].name)):
            yield row, f"{fields[0].name} is {getattr(row, fields[0].name)}, its last transition led to {row.last}"


@invariant
def snapshots_match_their_hashes() -> Problems:
    for model in apps.get_models():
        for field in model._meta.concrete_fields:
            if isinstance(field, SnapshotField) and not model._meta.proxy:
                sealed = model._base_manager.filter(**{f"{field.name}__has_key": "snapshot_hash"})
                for pk, snapshot in sealed.values_list("pk", field.name).iterator():
                    if not snapshots.is_intact(snapshot):
                        yield model._base_manager.get(pk=pk), f"{field.name} no longer matches its hash"


@invariant
def delivered_events_were_consumed() -> Problems:
    logs = ConsumeLog.objects.filter(event_id=OuterRef("event_id"))
    unfinished = logs.exclude(status__in=[ConsumeLog.Status.SUCCEEDED, ConsumeLog.Status.IGNORED])
    for event in OutboxEvent.objects.filter(Exists(unfinished), status=OutboxEvent.Status.DELIVERED):
        yield event, "marked delivered, but a consumer has not finished"


@invariant
def the_database_guards_the_journals() -> Problems:
    there = triggers.present()
    for trigger, model in triggers.wanted().items():
        if trigger.name not in there:
            missing = f"has no trigger against {trigger.event}; `fengcang migrate` creates it again"
            yield ContentType.objects.get_for_model(model), f"{trigger.table} {missing}"
