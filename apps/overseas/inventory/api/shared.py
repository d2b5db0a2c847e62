"""What the PDA's API and the platform's have in common."""

from typing import Any

import django_filters
from django.db.models import Prefetch, Q, QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from apps.core import errors
from apps.core.api.filters import AnyOfFilter, IdFilter
from apps.core.api.views import REFUSAL
from apps.core.commands import Command, Context
from apps.overseas.inventory import containers, queries
from apps.overseas.inventory.api import serializers
from apps.overseas.inventory.models import InboundPlan, Position, StockPallet
from apps.overseas.inventory.models.stock import HOLDS_GOODS
from apps.overseas.inventory.moving import batches
from apps.overseas.resources.api import CodeFilter, ScopedViewSet
from apps.overseas.resources.codes import normalize
from apps.overseas.resources.models import LocationType, OverseasWarehouse


class DocumentFilters(django_filters.FilterSet):
    warehouseId = IdFilter("warehouse_id")  # noqa: N815
    status = AnyOfFilter(lookup_expr="in")


class PlanFilters(DocumentFilters):
    code = django_filters.CharFilter(method="by_code", help_text="The plan's number or the container's.")

    def by_code(self, rows: QuerySet, name: str, code: str) -> QuerySet:
        return rows.filter(Q(plan_no=normalize(code)) | containers.numbered(code))


class OrderFilters(DocumentFilters):
    code = django_filters.CharFilter(method="by_code", help_text="The order's number or the customer's reference.")

    def by_code(self, rows: QuerySet, name: str, code: str) -> QuerySet:
        return rows.filter(queries.order_named(code))


class PalletFilters(django_filters.FilterSet):
    warehouseId = IdFilter("warehouse_id")  # noqa: N815
    palletCode = CodeFilter("pallet_code")  # noqa: N815
    locationType = django_filters.ChoiceFilter("location_type", choices=LocationType.choices)  # noqa: N815


def with_goods(pallets: QuerySet) -> QuerySet:
    goods = Position.objects.filter(HOLDS_GOODS).select_related("customer", "sku").order_by("pk")
    return queries.surveyed(pallets).prefetch_related(Prefetch("positions", goods, "goods")).order_by("pk")


def suggestions(request: Request, warehouse: OverseasWarehouse, mover: Command[..., Any]) -> Response:
    if not request.user.has_perm(mover.perm, warehouse):
        raise errors.forbidden()
    body = serializers.SuggestionsSerializer(data=request.data)
    body.is_valid(raise_exception=True)
    ids = dict.fromkeys(body.validated_data["pallet_ids"])
    pallets = queries.surveyed(StockPallet.objects.filter(warehouse_id=warehouse.pk)).in_bulk(ids)
    if len(pallets) != len(ids):
        raise errors.not_found()
    results = batches.suggest(Context.from_request(request, "api"), warehouse.pk, queries.states(map(pallets.get, ids)))
    return Response(serializers.ResultSerializer(results, many=True).data)


suggestions_schema = extend_schema(
    request=serializers.SuggestionsSerializer, responses={200: serializers.ResultSerializer(many=True), **REFUSAL}
)


class PalletViewSet(ScopedViewSet, viewsets.ReadOnlyModelViewSet):
    """Pallets with their place, their goods and whether they can be moved."""

    queryset = StockPallet.objects.all()
    serializer_class = serializers.LoadedPalletSerializer
    filterset_class = PalletFilters
    view_perm = "inventory.view_stockpallet"

    def get_queryset(self) -> QuerySet:
        return with_goods(super().get_queryset())

    def list(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        page = self.paginate_queryset(self.filter_queryset(self.get_queryset().filter(in_use=True)))
        return self.get_paginated_response(self.get_serializer(queries.states(page or []), many=True).data)

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return Response(self.get_serializer(queries.states([self.get_object()])[0]).data)

    def pallet(self) -> StockPallet:
        """Unread: the command checks the scope itself."""
        return StockPallet(pk=int(self.kwargs["pk"]))


class DocumentViewSet(ScopedViewSet, viewsets.ReadOnlyModelViewSet):
    detail_serializer: Any

    def get_serializer_class(self) -> Any:
        return self.detail_serializer if self.action == "retrieve" else self.serializer_class


class PlanViewSet(DocumentViewSet):
    """Inbound plans. One plan comes with its pallets' places and putaway status."""

    queryset = InboundPlan.objects.select_related("customer").order_by("pk")
    serializer_class = serializers.PlanSerializer
    detail_serializer = serializers.PlanDetailSerializer
    filterset_class = PlanFilters
    view_perm = "inventory.view_inboundplan"
