from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from apps.attachments.evidence.binding import evidence_of
from apps.attachments.evidence.field_api import EvidenceSerializer
from apps.core.api.serializers import RowSerializer
from apps.farm.adoption.models import Animal
from apps.farm.production.models import ProductionBatch, ProductionEvent, ProductionEventVersion, Task
from apps.farm.production.queries import animals_of
from apps.farm.production.serializers import MaterialUsedSerializer, TermSerializer


class NamedRowSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="__str__")


class FieldBatchSerializer(RowSerializer):
    place = serializers.CharField(help_text="The plot or enclosure.")
    current_stage = TermSerializer(allow_null=True)
    animals = serializers.SerializerMethodField()

    class Meta:
        model = ProductionBatch
        fields = (
            "id",
            "batch_no",
            "name",
            "place",
            "production_type",
            "product_name",
            "unit_code",
            "animals",
            "current_stage",
            "plan_start_at",
            "plan_end_at",
            "status",
            "version",
        )

    @extend_schema_field(NamedRowSerializer(many=True))
    def get_animals(self, batch: ProductionBatch) -> Any:
        animals = animals_of(batch).filter(status=Animal.Status.ON_FARM).select_related("breed").order_by("pk")
        return NamedRowSerializer(animals, many=True).data


class FieldTaskSerializer(RowSerializer):
    task_type = TermSerializer()
    zone = serializers.CharField()
    batch_name = serializers.CharField(source="production_batch.name", allow_null=True)
    place = serializers.CharField(source="production_batch.place", allow_null=True)
    animal_asset = NamedRowSerializer(allow_null=True)
    instructions = serializers.CharField()
    photo_required = serializers.BooleanField()
    needs_harvest = serializers.BooleanField(help_text="Only a harvest report completes it.")

    class Meta:
        model = Task
        fields = (
            "id",
            "task_no",
            "title",
            "task_type",
            "duty_code",
            "priority",
            "instructions",
            "photo_required",
            "zone",
            "production_batch",
            "batch_name",
            "place",
            "animal_asset",
            "output_batch_id",
            "fulfillment_id",
            "plan_start_on",
            "due_on",
            "due_at",
            "is_overdue",
            "completed_at",
            "status",
            "version",
            "needs_harvest",
        )


class RecordVersionSerializer(RowSerializer):
    event_type = TermSerializer()
    materials = MaterialUsedSerializer(many=True)

    class Meta:
        model = ProductionEventVersion
        fields = (
            "version_no",
            "event_type",
            "occurred_at",
            "operator_name",
            "content",
            "materials",
            "visibility",
            "submitted_at",
            "reviewed_at",
            "review_remark",
        )


class FieldRecordSerializer(RowSerializer):
    batch_name = serializers.CharField(source="production_batch.name")
    animal_asset = NamedRowSerializer(allow_null=True)
    current_version = RecordVersionSerializer()

    class Meta:
        model = ProductionEvent
        fields = (
            "id",
            "event_no",
            "production_batch",
            "batch_name",
            "task",
            "animal_asset",
            "created_by",
            "current_version",
            "review_status",
            "publish_status",
            "version",
        )


class FieldRecordDetailSerializer(FieldRecordSerializer):
    evidence = serializers.SerializerMethodField()

    class Meta(FieldRecordSerializer.Meta):
        fields = (*FieldRecordSerializer.Meta.fields, "evidence")  # type: ignore[assignment]

    @extend_schema_field(EvidenceSerializer(many=True))
    def get_evidence(self, event: ProductionEvent) -> Any:
        return EvidenceSerializer(evidence_of(event.current_version), many=True).data
