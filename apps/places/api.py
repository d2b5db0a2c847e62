from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.core.api.serializers import RowSerializer
from apps.core.api.views import PublicViewSet, routes
from apps.places import regions
from apps.places.address_text import whole_address
from apps.places.models import Farm, PlaceStatus


class RegionQuery(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        # Declared here because a serializer has a `parent` of its own.
        help_text = "The code of a province or a city. Without it, the provinces are listed."
        return {"parent": serializers.CharField(default="", allow_blank=True, max_length=6, help_text=help_text)}

    def validate_parent(self, code: str) -> str:
        if code and code not in regions.names():
            raise serializers.ValidationError(regions.UNKNOWN)
        return code


class RegionSerializer(serializers.Serializer):
    code = serializers.CharField()
    name = serializers.CharField()
    level = serializers.ChoiceField(regions.LEVELS)


class RegionsView(APIView):
    """The regions directly below one, for an address picker. The list is short, and not paged."""

    permission_classes = ()

    @extend_schema(operation_id="regions_list", parameters=[RegionQuery], responses={200: RegionSerializer(many=True)})
    def get(self, request: Request) -> Response:
        query = RegionQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        codes = regions.children(query.validated_data["parent"])
        return Response([{"code": c, "name": regions.region_name(c), "level": regions.level(c)} for c in codes])


class FarmSerializer(RowSerializer):
    region = serializers.SerializerMethodField()
    address = serializers.SerializerMethodField(help_text="`region` and `public_address`, without saying either twice.")

    class Meta:
        model = Farm
        fields = (
            "id",
            "farm_no",
            "name",
            "introduction",
            "cover_image",
            "province_code",
            "city_code",
            "district_code",
            "region",
            "public_address",
            "address",
            "longitude",
            "latitude",
            "coordinate_system",
        )

    def get_region(self, farm: Farm) -> str:
        return regions.full_name(farm.district_code)

    def get_address(self, farm: Farm) -> str:
        return whole_address(farm.district_code, farm.public_address)


class FarmViewSet(PublicViewSet):
    """Farms, with their public address and point."""

    queryset = Farm.objects.filter(status=PlaceStatus.ENABLED).order_by("pk")
    serializer_class = FarmSerializer


urlpatterns = [path("regions", RegionsView.as_view()), *routes({"farms": FarmViewSet})]
