from typing import Any

import django_filters
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.permissions import IsAdminUser
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.service.field_api import IsFieldStaff
from apps.core.api.authentication import BearerAuthentication
from apps.core.api.camel import CamelSerializer, camel
from apps.core.api.pagination import CamelPages
from apps.core.api.views import IDEMPOTENCY_KEY, REFUSAL, documented, endpoint, request_context, respond
from apps.core.scopes.filter import scoped
from apps.core.types.ids import ID_PATTERN
from apps.overseas.resources import commands
from apps.overseas.resources.codes import normalize
from apps.overseas.resources.keys.authentication import KeyAuthentication
from apps.overseas.resources.models import Location, LocationType, OverseasWarehouse
from apps.overseas.resources.queries import with_occupancy


class ScopedViewSet(viewsets.GenericViewSet):
    authentication_classes: Any = (KeyAuthentication, BearerAuthentication)
    permission_classes: Any = (IsAdminUser, IsFieldStaff)
    pagination_class: Any = CamelPages
    lookup_value_regex = ID_PATTERN
    view_perm = "resources.view_location"

    def get_queryset(self) -> QuerySet:
        rows = super().get_queryset()
        return rows if getattr(self, "swagger_fake_view", False) else scoped(self.request.user, rows)


class PlaceSerializer(CamelSerializer):
    id = serializers.IntegerField()
    location_code = serializers.CharField()
    zone_code = serializers.CharField()
    location_type = serializers.ChoiceField(LocationType.values)
    shared_overflow = serializers.BooleanField()
    status = serializers.ChoiceField(Location.Status.values)
    enabled = serializers.BooleanField()
    version = serializers.IntegerField()


class SlotSerializer(PlaceSerializer):
    warehouse_id = serializers.IntegerField()
    blocked = serializers.BooleanField()
    disabled_reason = serializers.CharField()
    max_load_kg = serializers.DecimalField(12, 3, allow_null=True, help_text="Never used to judge capacity.")
    pallet_count = serializers.IntegerField(default=0)
    pallet_code = serializers.CharField(allow_null=True, help_text="The pallet in a normal slot.")


class CodeFilter(django_filters.CharFilter):
    def filter(self, rows: QuerySet, value: str) -> QuerySet:
        return super().filter(rows, normalize(value or ""))


class SlotFilters(django_filters.FilterSet):
    locationCode = CodeFilter("location_code")  # noqa: N815
    zoneCode = CodeFilter("zone_code")  # noqa: N815
    locationType = django_filters.ChoiceFilter("location_type", choices=LocationType.choices)  # noqa: N815
    status = django_filters.ChoiceFilter(choices=Location.Status.choices)
    enabled = django_filters.BooleanFilter()


class LocationViewSet(ScopedViewSet, viewsets.ReadOnlyModelViewSet):
    """The slots of one warehouse. Reading never creates A0."""

    queryset = with_occupancy(Location.objects.order_by("zone_code", "location_code"))
    serializer_class = SlotSerializer
    filterset_class = SlotFilters

    def warehouse(self) -> OverseasWarehouse:
        return get_object_or_404(
            scoped(self.request.user, OverseasWarehouse.objects.all()), pk=self.kwargs["warehouseId"]
        )

    def get_queryset(self) -> QuerySet:
        rows = super().get_queryset()
        return rows if getattr(self, "swagger_fake_view", False) else rows.filter(warehouse=self.warehouse())

    @documented(commands.create_location, SlotSerializer, status=201, spell=camel)
    def create(self, request: Request, **kwargs: Any) -> Response:
        return respond(request, commands.create_location, self.warehouse(), SlotSerializer, status=201, spell=camel)

    @documented(commands.edit_location, SlotSerializer, spell=camel)
    def update(self, request: Request, **kwargs: Any) -> Response:
        return respond(request, commands.edit_location, self.get_object(), SlotSerializer, spell=camel)

    @extend_schema(parameters=[IDEMPOTENCY_KEY], responses={204: None, **REFUSAL})
    def destroy(self, request: Request, **kwargs: Any) -> Response:
        commands.delete_location(request_context(request), self.get_object())
        return Response(status=204)

    disable = endpoint("disable", commands.disable_location, SlotSerializer, spell=camel)
    enable = endpoint("enable", commands.enable_location, SlotSerializer, spell=camel)
