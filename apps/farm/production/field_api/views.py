from typing import Any

from django.db.models import QuerySet
from rest_framework import mixins

from apps.accounts.service.field_api import FieldViewSet
from apps.core.api.views import endpoint
from apps.farm.production import commands
from apps.farm.production.field_api import serializers
from apps.farm.production.field_api.serializers import FieldRecordDetailSerializer as Record
from apps.farm.production.models import ProductionBatch, ProductionEvent, Task
from apps.farm.production.queries import workable
from apps.farm.production.serializers import TermSerializer
from apps.farm.production.terms import WORK_TYPES


class TaskViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, FieldViewSet):
    """The list has your own tasks, earliest due first: those still to do, unless you ask for a `status`."""

    queryset = Task.objects.select_related(
        "task_type",
        "zone",
        "animal_asset__breed",
        "production_batch__plant__plot",
        "production_batch__livestock__enclosure",
    ).order_by("due_at", "-priority", "pk")
    serializer_class = serializers.FieldTaskSerializer
    filterset_fields = ("status",)
    view_perm = "production.view_task"

    records = endpoint("records", commands.record_task, Record)
    complete = endpoint("complete", commands.complete_task, serializers.FieldTaskSerializer)

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        if self.action == "list":
            status = self.request.query_params.get("status") or Task.Status.PENDING
            queryset = queryset.filter(assignee_service=self.request.user.pk, status=status)
        return super().filter_queryset(queryset)


class BatchViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, FieldViewSet):
    """The list has the unfinished batches that your duties let you work on."""

    queryset = ProductionBatch.objects.select_related("current_stage", "plant__plot", "livestock__enclosure").order_by(
        "pk"
    )
    serializer_class = serializers.FieldBatchSerializer
    view_perm = "production.view_productionbatch"

    records = endpoint("records", commands.write_record, Record)

    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        if self.action != "list":
            return queryset
        return workable(self.request.user, queryset.filter(status__in=ProductionBatch.OPEN))


class RecordViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, FieldViewSet):
    """Field records within your scope, newest first."""

    queryset = ProductionEvent.objects.select_related(
        "production_batch", "animal_asset__breed", "current_version__event_type"
    ).order_by("-pk")
    filterset_fields = ("created_by", "review_status", "production_batch")
    view_perm = "production.view_productionevent"

    revise = endpoint("revise", commands.revise_record, Record)
    submit = endpoint("submit", commands.submit_record, Record)
    approve = endpoint("approve", commands.approve_record, Record)
    reject = endpoint("reject", commands.reject_record, Record)

    def get_serializer_class(self) -> Any:
        return serializers.FieldRecordSerializer if self.action == "list" else Record


class WorkTypeViewSet(mixins.ListModelMixin, FieldViewSet):
    """What a record's `event_type` may be."""

    serializer_class = TermSerializer
    pagination_class = None

    def get_queryset(self) -> QuerySet:
        return WORK_TYPES.offered()
