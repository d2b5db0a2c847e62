from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema
from rest_framework import viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.core import errors
from apps.core.api.camel import camel
from apps.core.api.filters import AnyOfFilter, IdFilter
from apps.core.api.views import IDEMPOTENCY_KEY, REFUSAL, documented, request_context, respond, routes
from apps.overseas.inventory.api import documents, serializers, shared
from apps.overseas.inventory.commands import move_pallet
from apps.overseas.inventory.models import Move
from apps.overseas.inventory.moving import batches
from apps.overseas.resources.api import ScopedViewSet
from apps.overseas.resources.models import OverseasWarehouse


class WarehouseViewSet(ScopedViewSet):
    queryset = OverseasWarehouse.objects.all()
    lookup_url_kwarg = "warehouseId"
    pagination_class = None

    @shared.suggestions_schema
    @action(["post"], detail=True)
    def suggestions(self, request: Request, **kwargs: Any) -> Response:
        """A different free slot for each pallet, or else A0, which this may create. No slot is held."""
        return shared.suggestions(request, self.get_object(), move_pallet)


class PalletViewSet(shared.PalletViewSet):
    @documented(move_pallet, serializers.MoveSerializer, spell=camel)
    @action(["post"], detail=True)
    def move(self, request: Request, **kwargs: Any) -> Response:
        return respond(request, move_pallet, self.pallet(), serializers.MoveSerializer, spell=camel)


class MoveFilters(django_filters.FilterSet):
    palletId = IdFilter("pallet")  # noqa: N815
    status = AnyOfFilter(lookup_expr="in")


class MoveViewSet(ScopedViewSet, viewsets.ReadOnlyModelViewSet):
    """The history of moves, newest first."""

    queryset = Move.objects.order_by("-pk")
    serializer_class = serializers.MoveSerializer
    filterset_class = MoveFilters
    view_perm = "inventory.view_move"

    @extend_schema(
        request=serializers.BatchSerializer,
        responses={200: serializers.ResultSerializer(many=True), **REFUSAL},
        parameters=[IDEMPOTENCY_KEY],
    )
    @action(["post"], detail=False, pagination_class=None, filterset_class=None)
    def batch(self, request: Request) -> Response:
        """Move several pallets. Each succeeds or is refused on its own."""
        if not move_pallet.permits(request.user):
            raise errors.forbidden()
        ctx, body = request_context(request), serializers.BatchSerializer(data=request.data)
        body.is_valid(raise_exception=True)
        items = body.validated_data.pop("items")
        results = batches.move_each(ctx, [{**item, **body.validated_data} for item in items])
        return Response(serializers.ResultSerializer(results, many=True).data)


urlpatterns = routes(
    {
        "warehouse-admin": WarehouseViewSet,
        "inventory/pallets": PalletViewSet,
        "inventory/moves": MoveViewSet,
        "inventory/inbound-plans": documents.PlanViewSet,
        "inventory/outbound-orders": documents.OrderViewSet,
        "inventory/stock": documents.StockViewSet,
    }
)
