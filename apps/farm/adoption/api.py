from rest_framework import serializers

from apps.core.api.filters import Filters, WordsFilter
from apps.core.api.serializers import RowSerializer, Units
from apps.core.api.views import PublicViewSet, routes
from apps.farm.adoption import commands
from apps.farm.adoption.models import AdoptionOrder, AdoptionPlan, AllocationMode, Animal, Breed, BreedingBatch
from apps.farm.rights.api import PlanSerializer, RightSerializer, TermsSerializer, plans_on_sale, rights_viewset


class AdoptionTermsSerializer(TermsSerializer):
    allocation_mode = serializers.ChoiceField(AllocationMode.choices)
    share_qty = Units()


class BreedSerializer(RowSerializer):
    category_name = serializers.CharField(source="category.name")

    class Meta:
        model = Breed
        fields = ("id", "name", "category_name", "cycle_days", "output_name", "image")


class AdoptionPlanSerializer(PlanSerializer):
    terms = AdoptionTermsSerializer()
    breed = BreedSerializer()

    class Meta:
        model = AdoptionPlan
        fields = (*PlanSerializer.Meta.fields, "breed")


class MyAnimalSerializer(RowSerializer):
    class Meta:
        model = Animal
        fields = ("asset_no", "ear_tag", "born_on", "health_status", "status", "image")


class MyBatchSerializer(RowSerializer):
    class Meta:
        model = BreedingBatch
        fields = ("batch_no", "name", "total_qty", "image")


class AdoptionOrderSerializer(RightSerializer):
    terms = AdoptionTermsSerializer(source="rule_snapshot")
    breed_name = serializers.CharField(source="breed.name")
    animal = MyAnimalSerializer(source="current_allocation.animal_asset", allow_null=True)
    breeding_batch = MyBatchSerializer(source="current_allocation.breeding_batch", allow_null=True)

    class Meta:
        model = AdoptionOrder
        fields = (*RightSerializer.Meta.fields, "breed_name", "animal", "breeding_batch")


class AdoptionPlanFilter(Filters):
    q = WordsFilter(
        "name",
        "introduction",
        "farm__name",
        "breed__name",
        "breed__output_name",
        "breed__category__name",
        help_text="Every word must be in its name, introduction, farm or breed.",
    )

    class Meta:
        model = AdoptionPlan
        fields = ("farm", "allocation_mode")


class AdoptionPlanViewSet(PublicViewSet):
    """Adoption plans that are on sale."""

    queryset = plans_on_sale(AdoptionPlan).select_related("breed__category")
    serializer_class = AdoptionPlanSerializer
    filterset_class = AdoptionPlanFilter


Base = rights_viewset(
    AdoptionOrder,
    AdoptionOrderSerializer,
    "animal_asset__breed",
    "breeding_batch",
    ordering=commands.adopt,
    cancelling=commands.cancel,
    giving_up=commands.give_up,
    ending_early=commands.end_early,
)


class AdoptionOrderViewSet(Base):  # type: ignore[misc, valid-type]
    """My animals and shares."""

    queryset = Base.queryset.select_related("breed")


urlpatterns = routes({"adoption-plans": AdoptionPlanViewSet, "adoption-orders": AdoptionOrderViewSet})
