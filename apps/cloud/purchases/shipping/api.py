from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.freight import CloudFreightOrder
from apps.cloud.purchases.shipping import commands, freight
from apps.core.api.serializers import form_schema
from apps.core.api.views import REFUSAL, BuyerViewSet, IsBuyer, endpoint, read_form, routes
from apps.core.commands import Context
from apps.core.scopes.filter import scoped
from apps.fulfillment.freight.api import FreightOrderSerializer, FreightQuoteSerializer
from apps.orders.pricing import destination


class CloudFreightOrderSerializer(FreightOrderSerializer):
    purchase_id = serializers.IntegerField(source="cloud_order_item_id")

    class Meta(FreightOrderSerializer.Meta):
        model = CloudFreightOrder
        fields = (*FreightOrderSerializer.Meta.fields, "purchase_id", "choice_version", "converts_pickup")


class ShipHomeViewSet(viewsets.GenericViewSet):
    """For a purchase that awaits its choice, or whose pickup is overdue."""

    queryset = Purchase.objects.all()
    permission_classes = (IsBuyer,)
    lookup_value_regex = BuyerViewSet.lookup_value_regex

    freight_orders = endpoint("freight_orders", commands.ship_home, CloudFreightOrderSerializer)

    def get_queryset(self) -> Any:
        return scoped(self.request.user, super().get_queryset())

    @extend_schema(
        request=form_schema("PurchaseQuoteRequest", commands.QuoteForm),
        responses={200: FreightQuoteSerializer, **REFUSAL},
    )
    @action(["post"], detail=True, url_path="freight-quote")
    def freight_quote(self, request: Request, **kwargs: Any) -> Response:
        """What shipping the goods to a saved address would cost. Nothing is written."""
        purchase = self.get_object()
        address = destination(purchase.user, read_form(request, commands.QuoteForm)["address_id"], None)
        return Response(FreightQuoteSerializer(freight.quote(Context(purchase.user), purchase, address)).data)


class CloudFreightOrderViewSet(BuyerViewSet):
    """The freight of flash purchases. Once one is confirmed, follow its fulfillment."""

    queryset = CloudFreightOrder.objects.select_related("payment").order_by("-pk")
    serializer_class = CloudFreightOrderSerializer
    filterset_fields = ("status", "cloud_order_item_id")

    pay = endpoint("pay", commands.pay_freight, CloudFreightOrderSerializer)
    cancel = endpoint("cancel", commands.close_freight, CloudFreightOrderSerializer)


urlpatterns = routes({"cloud/purchases": ShipHomeViewSet, "cloud/freight-orders": CloudFreightOrderViewSet})
