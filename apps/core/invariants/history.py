from collections.abc import Iterator
from itertools import compress

from django.apps import apps
from django.contrib.contenttypes.models import ContentType
from django.db import connection
from django.db.models import CharField, Exists, F, OuterRef, Subquery
from django.db.models.functions import Coalesce

from apps.core.background.models import ConsumeLog, OutboxEvent
from apps.core.history import triggers
from apps.core.history.models import StateTransition
from apps.core.invariants.registry import Problems, invariant
from apps.core.invariants.scanning import walk
from apps.core.records import bulk, undocumented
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
        status, last = fields[0].name, Subquery(moves.order_by("-aggregate_version").values("to_status")[:1])
        # One condition, since the database works the subquery out again wherever it is named.
        rows = model._base_manager.annotate(last=Coalesce(last, status, output_field=CharField()))
        for row in walk(rows.exclude(last=F(status)), f"{status} last"):
            yield row, f"{status} is {getattr(row, status)}, its last transition led to {row.last}"


@invariant
def snapshots_match_their_hashes() -> Problems:
    fields = [
        field
        for model in apps.get_models()
        for field in model._meta.concrete_fields
        if isinstance(field, SnapshotField) and not model._meta.proxy
    ]
    for field in _of_tables_with_rows(fields):
        rows = field.model._base_manager
        sealed = rows.filter(**{f"{field.name}__has_key": "snapshot_hash"})
        for pk, snapshot in bulk.each(sealed.values_list("pk", field.name)):
            if not snapshots.is_intact(snapshot):
                yield rows.get(pk=pk), f"{field.name} no longer matches its hash"


def _of_tables_with_rows(fields: list[SnapshotField]) -> Iterator[SnapshotField]:
    """One statement, in place of one for each of the dozens of tables that small books leave empty."""
    tests = [f"EXISTS (SELECT 1 FROM {undocumented.quoted(field.model._meta.db_table)})" for field in fields]
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(tests)}")
        return compress(fields, cursor.fetchone())


@invariant
def delivered_events_were_consumed() -> Problems:
    logs = ConsumeLog.objects.filter(event_id=OuterRef("event_id"))
    unfinished = logs.exclude(status__in=[ConsumeLog.Status.SUCCEEDED, ConsumeLog.Status.IGNORED])
    for event in walk(OutboxEvent.objects.filter(Exists(unfinished), status=OutboxEvent.Status.DELIVERED)):
        yield event, "marked delivered, but a consumer has not finished"


@invariant
def the_database_guards_the_journals() -> Problems:
    there = triggers.present()
    for trigger, model in triggers.wanted().items():
        if trigger.name not in there:
            missing = f"has no trigger against {trigger.event}; `fengcang migrate` creates it again"
            yield ContentType.objects.get_for_model(model), f"{trigger.table} {missing}"
