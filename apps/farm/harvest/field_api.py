from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import mixins, serializers

from apps.accounts.service.field_api import FieldViewSet
from apps.core.api.serializers import RowSerializer
from apps.core.api.views import endpoint, routes
from apps.farm.harvest import commands, queries
from apps.farm.harvest.commands.intake import REPORT
from apps.farm.harvest.models import OutputBatch
from apps.farm.production.models import ProductionBatch, Task
from apps.farm.production.queries import animals_of, workable


class OutputSerializer(RowSerializer):
    class Meta:
        model = OutputBatch
        fields = (
            "id",
            "output_no",
            "production_batch_id",
            "output_type",
            "product_name",
            "spec",
            "unit_code",
            "total_qty",
            "produced_at",
            "expire_at",
            "quality_status",
            "status",
        )


class HarvestChoiceSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="__str__")
    version = serializers.IntegerField()


class HarvestSourceSerializer(RowSerializer):
    """All that the report's form needs, so that a phone can keep it for when there is no signal."""

    place = serializers.CharField()
    output_type = serializers.SerializerMethodField()
    warehouses = serializers.SerializerMethodField()
    animals = serializers.SerializerMethodField()
    tasks = serializers.SerializerMethodField(help_text="Your open harvest tasks.")

    class Meta:
        model = ProductionBatch
        fields = (
            "id",
            "name",
            "place",
            "product_name",
            "unit_code",
            "expected_output_qty",
            "actual_output_qty",
            "output_type",
            "warehouses",
            "animals",
            "tasks",
        )

    def get_output_type(self, source: ProductionBatch) -> str:
        return queries.usual_type(source)

    @extend_schema_field(HarvestChoiceSerializer(many=True))
    def get_warehouses(self, source: ProductionBatch) -> Any:
        return HarvestChoiceSerializer(queries.warehouses_of(source), many=True).data

    @extend_schema_field(HarvestChoiceSerializer(many=True))
    def get_animals(self, source: ProductionBatch) -> Any:
        return HarvestChoiceSerializer(animals_of(source), many=True).data

    @extend_schema_field(HarvestChoiceSerializer(many=True))
    def get_tasks(self, source: ProductionBatch) -> Any:
        mine = source.tasks.filter(assignee_service=self.context["request"].user, task_type__code="harvest")
        return HarvestChoiceSerializer(mine.filter(status=Task.Status.PENDING).order_by("due_at"), many=True).data


class HarvestSourceViewSet(mixins.ListModelMixin, FieldViewSet):
    """The production batches whose harvest you may report."""

    queryset = ProductionBatch.objects.select_related("plant__plot", "livestock__enclosure").order_by("pk")
    serializer_class = HarvestSourceSerializer
    view_perm = REPORT

    report = endpoint("report", commands.report_harvest, OutputSerializer)

    def get_queryset(self) -> QuerySet:
        """A late report for a batch that has ended is told so, rather than that there is no such batch."""
        rows = super().get_queryset()
        if self.action != "list":
            return rows
        return workable(self.request.user, rows.filter(status__in=ProductionBatch.YIELDING))


class OutputViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, FieldViewSet):
    """The harvests reported within your scope, newest first."""

    queryset = OutputBatch.objects.order_by("-pk")
    serializer_class = OutputSerializer
    view_perm = REPORT


urlpatterns = routes({"harvest-sources": HarvestSourceViewSet, "outputs": OutputViewSet})
