from rest_framework import serializers

from apps.core.api.filters import Filters, WordsFilter
from apps.core.api.serializers import RowSerializer
from apps.core.api.views import PublicViewSet, routes
from apps.core.types.quantities import AreaUnit
from apps.farm.land import commands
from apps.farm.land.models import AllocationType, Crop, LandOrder, LandPlan, PlotOccupancy
from apps.farm.rights.api import (
    PlanSerializer,
    Quantity,
    RightSerializer,
    TermsSerializer,
    plans_on_sale,
    rights_viewset,
)


class LandTermsSerializer(TermsSerializer):
    allocation_type = serializers.ChoiceField(AllocationType.choices)
    area = Quantity()
    area_unit = serializers.ChoiceField(AreaUnit.choices)


class CropSerializer(RowSerializer):
    class Meta:
        model = Crop
        fields = ("id", "name", "variety", "cycle_days", "image")


class LandPlanSerializer(PlanSerializer):
    terms = LandTermsSerializer()
    crops = CropSerializer(source="offered_crops", many=True)

    class Meta:
        model = LandPlan
        fields = (*PlanSerializer.Meta.fields, "crops")


class MyPlotSerializer(RowSerializer):
    """Without its point: a tenant finds it by the farm's point, the note and the sketch."""

    plot_no = serializers.CharField(source="plot.plot_no")
    zone_name = serializers.CharField(source="plot.zone.name")
    soil = serializers.CharField(source="plot.soil")
    location_note = serializers.CharField(source="plot.location_note")
    sketch_image = serializers.SerializerMethodField(help_text="The plot's, or else its zone's.")

    class Meta:
        model = PlotOccupancy
        fields = ("plot_no", "zone_name", "soil", "location_note", "sketch_image", "occupied_area", "area_unit")

    def get_sketch_image(self, occupancy: PlotOccupancy) -> str:
        return occupancy.plot.sketch_image or occupancy.plot.zone.sketch_image


class LandOrderSerializer(RightSerializer):
    terms = LandTermsSerializer(source="rule_snapshot")
    crop_id = serializers.IntegerField()
    plot = MyPlotSerializer(source="current_allocation", allow_null=True)

    class Meta:
        model = LandOrder
        fields = (*RightSerializer.Meta.fields, "crop_id", "plot")


class LandPlanFilter(Filters):
    q = WordsFilter(
        "name",
        "introduction",
        "farm__name",
        "crops__name",
        help_text="Every word must be in its name, introduction, farm or crops.",
    )

    class Meta:
        model = LandPlan
        fields = ("farm", "allocation_type")


class LandPlanViewSet(PublicViewSet):
    """Land plans that are on sale."""

    queryset = plans_on_sale(LandPlan).prefetch_related("crops")
    serializer_class = LandPlanSerializer
    filterset_class = LandPlanFilter


Base = rights_viewset(
    LandOrder,
    LandOrderSerializer,
    "plot__zone",
    ordering=commands.rent_land,
    cancelling=commands.cancel,
    giving_up=commands.give_up,
    ending_early=commands.end_early,
)


class LandOrderViewSet(Base):  # type: ignore[misc, valid-type]
    """My plots."""


urlpatterns = routes({"land-plans": LandPlanViewSet, "land-orders": LandOrderViewSet})
