"""Inspecting harvests at the service desk."""

from typing import Any

from django.db.models import Q, QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import mixins, serializers

from apps.accounts.service.field_api import FieldViewSet
from apps.core import clock
from apps.core.api.serializers import RowSerializer
from apps.core.api.views import endpoint, routes
from apps.core.types.quantities import COUNTED, unit_label
from apps.farm.harvest import commands
from apps.farm.harvest.commands.intake import INSPECT
from apps.farm.harvest.models import OutputBatch
from apps.places.choices import PlaceChoiceSerializer, open_places
from apps.places.models import Warehouse, WarehouseLocation


class InspectedOutputSerializer(RowSerializer):
    class Meta:
        model = OutputBatch
        fields = ("id", "output_no", "status", "qualified_qty", "rejected_qty", "pending_inspection_qty", "version")


class OutputToInspectSerializer(RowSerializer):
    goods = serializers.CharField()
    source = serializers.CharField(source="production_batch.name")  # type: ignore[assignment]
    unit_name = serializers.SerializerMethodField()
    whole_units = serializers.SerializerMethodField()
    warehouses = serializers.SerializerMethodField(help_text="Where what passes can be stored.")
    locations = serializers.SerializerMethodField(help_text="Those of the warehouse to which it was taken.")

    class Meta:
        model = OutputBatch
        fields = (
            "id",
            "version",
            "output_no",
            "goods",
            "source",
            "pending_inspection_qty",
            "unit_name",
            "whole_units",
            "produced_at",
            "expire_at",
            "warehouse_id",
            "warehouses",
            "locations",
        )

    def get_unit_name(self, batch: OutputBatch) -> str:
        return unit_label(batch.unit_code)

    def get_whole_units(self, batch: OutputBatch) -> bool:
        return batch.unit_code in COUNTED

    def _choices(self, places: QuerySet) -> Any:
        return PlaceChoiceSerializer(open_places(self.context["request"].user, places), many=True).data

    @extend_schema_field(PlaceChoiceSerializer(many=True))
    def get_warehouses(self, batch: OutputBatch) -> Any:
        """Once a part has passed, the rest joins it."""
        same = Q(pk=batch.warehouse_id)
        fitting = same if batch.qualified_qty else same | Q(farm=batch.production_batch.farm_id)
        return self._choices(Warehouse.objects.filter(fitting))

    @extend_schema_field(PlaceChoiceSerializer(many=True))
    def get_locations(self, batch: OutputBatch) -> Any:
        return self._choices(WarehouseLocation.objects.filter(warehouse=batch.warehouse_id))


class OutputInspectionViewSet(mixins.ListModelMixin, FieldViewSet):
    """The harvests within your duty that await inspection, the oldest first. An expired one is left out."""

    queryset = OutputBatch.objects.select_related("production_batch").order_by("pk")
    serializer_class = OutputToInspectSerializer
    view_perm = INSPECT

    inspect = endpoint("inspect", commands.inspect_output, InspectedOutputSerializer)

    def get_queryset(self) -> QuerySet:
        """A verdict that is sent again must still find its harvest."""
        rows = super().get_queryset()
        waiting = Q(pending_inspection_qty__gt=0, status__in=OutputBatch.OPEN, expire_at__gt=clock.now())
        return rows.filter(waiting) if self.action == "list" else rows


urlpatterns = routes({"output-inspections": OutputInspectionViewSet})
