from decimal import Decimal
from typing import Any

from django.db.models import Prefetch, QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.catalog.lot_labels import lot_field
from apps.core.api.serializers import RowSerializer, form_schema
from apps.core.api.views import REFUSAL, BuyerViewSet, endpoint, read_form, routes
from apps.core.types.quantities import convert, unit_label
from apps.fulfillment import commands
from apps.fulfillment.commands.addresses import chosen_address, quote_address
from apps.fulfillment.forms import AddressChoiceForm
from apps.fulfillment.freight.api import FreightOrderSerializer, FreightQuoteSerializer
from apps.fulfillment.lots.trace_codes import trace_path
from apps.fulfillment.models import Fulfillment, FulfillmentItem, OutputFreightOrder, Package, PackageItem
from apps.fulfillment.models.fulfillments import PROMISED_UNIT
from apps.fulfillment.models.tracking import tracking_of
from apps.fulfillment.tracking.kuaidi100 import lookup_url
from apps.fulfillment.tracking.serializers import ParcelWaySerializer
from apps.fulfillment.tracking.views import push


class OutputFreightOrderSerializer(FreightOrderSerializer):
    class Meta(FreightOrderSerializer.Meta):
        model = OutputFreightOrder


class PackageSerializer(RowSerializer):
    status = serializers.CharField(help_text="packed, shipped, received, returned or cancelled.")
    fulfillment_id = serializers.IntegerField()
    status_label = serializers.CharField(source="get_status_display")
    is_lost = serializers.BooleanField(help_text="Tells a lost or spoiled parcel from one that came back.")
    carrier_name = serializers.CharField(source="carrier")

    class Meta:
        model = Package
        fields = (
            "id",
            "package_no",
            "fulfillment_id",
            "status",
            "status_label",
            "is_lost",
            "quantity",
            "carrier_code",
            "carrier_name",
            "tracking_no",
            "shipped_at",
            "receive_due_at",
            "received_at",
            "returned_at",
            "version",
        )


class ParcelItemSerializer(serializers.Serializer):
    goods_name = serializers.CharField(source="fulfillment_item.goods_name")
    unit_name = serializers.CharField(source="fulfillment_item.unit")
    quantity = serializers.DecimalField(14, 3)
    lot = lot_field(source="fulfillment_item.lot")


class DeliveryItemSerializer(serializers.Serializer):
    goods_name = serializers.CharField()
    unit_name = serializers.CharField(source="unit")
    waiting_qty = serializers.DecimalField(14, 3, help_text="What has not been sent yet.")
    lot = lot_field()


class ParcelSerializer(PackageSerializer):
    """A package as its buyer sees it."""

    contents = serializers.SerializerMethodField(help_text="A line to show for each item, with its quantity.")
    items = ParcelItemSerializer(many=True, help_text="The same, each with its lot.")
    trace_url = serializers.SerializerMethodField(help_text="The public page of its lots. Empty until it is sent.")
    tracking_url = serializers.SerializerMethodField(help_text="A public page that looks the number up, or empty.")
    way = serializers.SerializerMethodField(help_text="What the carrier reports. Null if the parcel is not tracked.")

    class Meta(PackageSerializer.Meta):
        fields = (*PackageSerializer.Meta.fields, "contents", "items", "trace_url", "tracking_url", "way")  # type: ignore[assignment]

    def get_contents(self, row: Package) -> list[str]:
        return [f"{one.fulfillment_item} × {one.fulfillment_item.measure(one.quantity)}" for one in row.items.all()]

    def get_trace_url(self, row: Package) -> str:
        return trace_path(row.package_no) if row.shipped_at else ""

    def get_tracking_url(self, row: Package) -> str:
        return lookup_url(row)

    @extend_schema_field(ParcelWaySerializer(allow_null=True))
    def get_way(self, row: Package) -> Any:
        tracking = tracking_of(row)
        return ParcelWaySerializer(tracking.waybill).data if tracking else None


def parcels() -> QuerySet[Package]:
    """With all that `ParcelSerializer` reads."""
    held = PackageItem.objects.select_related("fulfillment_item__fulfillment", "fulfillment_item__lot").order_by("pk")
    return Package.objects.select_related("tracking__waybill").prefetch_related(Prefetch("items", held))


class ShownUnitSerializer(serializers.Serializer):
    name = serializers.CharField()
    per_unit = serializers.DecimalField(14, 3, help_text="How many of it make one `unit_name`.")


class FulfillmentSerializer(RowSerializer):
    """For rows of `with_details`."""

    order_id = serializers.IntegerField()
    business_type = serializers.CharField(help_text="normal, cloud_resale, cloud_primary, land or adoption.")
    status_label = serializers.CharField(source="get_status_display")
    is_lost = serializers.BooleanField(help_text="It is held, or has ended, because of a lost parcel.")
    waiting_qty = serializers.DecimalField(14, 3, help_text="What has not been sent yet.")
    shown_unit = serializers.SerializerMethodField(
        help_text="The unit in which its plan promised a harvest, if that is another. Show the quantities in it."
    )
    freight_order = OutputFreightOrderSerializer(source="current_freight_order", allow_null=True)
    items = DeliveryItemSerializer(many=True, help_text="One for each lot of each of its goods.")
    packages = ParcelSerializer(many=True)
    actions = serializers.SerializerMethodField(help_text="Of address, split and receive: those possible now.")

    class Meta:
        model = Fulfillment
        fields = (
            "id",
            "fulfillment_no",
            "status",
            "status_label",
            "is_lost",
            "business_type",
            "business_id",
            "order_id",
            "sequence_no",
            "goods_name",
            "unit_code",
            "unit_name",
            "shown_unit",
            "whole_units",
            "planned_qty",
            "waiting_qty",
            "shipped_qty",
            "received_qty",
            "returned_qty",
            "refunded_qty",
            "cancelled_qty",
            "split_reason",
            "freight_payer",
            "freight_order",
            "address_status",
            "address_version",
            "address_due_at",
            "receiver_name",
            "receiver_phone",
            "receiver_address",
            "items",
            "packages",
            "receive_due_at",
            "received_at",
            "actions",
            "created_at",
            "version",
        )

    @extend_schema_field(ShownUnitSerializer(allow_null=True))
    def get_shown_unit(self, row: Fulfillment) -> Any:
        unit = row.buyers_unit
        return unit and {"name": unit_label(unit), "per_unit": str(convert(Decimal(1), row.unit_code, unit))}

    def get_actions(self, row: Fulfillment) -> list[str]:
        possible = {
            "address": commands.confirm_address.applies_to(row) and row.address_status != row.AddressStatus.LOCKED,
            "split": commands.split_fulfillment.applies_to(row),
            "receive": commands.receive_fulfillment.applies_to(row),
        }
        return [name for name, applies in possible.items() if applies]


def with_details(rows: Any) -> Any:
    items = Prefetch("items", FulfillmentItem.objects.filter(planned_qty__gt=0).select_related("lot").order_by("pk"))
    rows = rows.annotate(promised_unit=PROMISED_UNIT).select_related("current_freight_order__payment")
    return rows.prefetch_related(Prefetch("packages", parcels()), items)


class FulfillmentViewSet(BuyerViewSet):
    """Deliveries of shop and resale orders, of harvests, and of flash purchases that are shipped home."""

    queryset = with_details(Fulfillment.objects.order_by("-pk"))
    serializer_class = FulfillmentSerializer
    filterset_fields = ("status", "business_type", "business_id", "order_id")

    address = endpoint("address", commands.confirm_address, FulfillmentSerializer)
    split = endpoint("split", commands.split_fulfillment, FulfillmentSerializer)
    receive = endpoint("receive", commands.receive_fulfillment, FulfillmentSerializer)

    @extend_schema(
        request=form_schema("FulfillmentQuoteRequest", AddressChoiceForm),
        responses={200: FreightQuoteSerializer, **REFUSAL},
    )
    @action(["post"], detail=True, url_path="freight-quote")
    def freight_quote(self, request: Request, **kwargs: Any) -> Response:
        """What confirming this address would cost. Nothing is written."""
        fulfillment = self.get_object()
        address = chosen_address(fulfillment, **read_form(request, AddressChoiceForm))
        return Response(FreightQuoteSerializer(quote_address(fulfillment, address)).data)


class PackageViewSet(BuyerViewSet):
    queryset = parcels().order_by("-pk")
    serializer_class = ParcelSerializer
    filterset_fields = ("status",)

    receive = endpoint("receive", commands.receive_package, ParcelSerializer)


class OutputFreightOrderViewSet(BuyerViewSet):
    """The freight of harvests. Confirming a delivery's address makes one."""

    queryset = OutputFreightOrder.objects.select_related("payment").order_by("-pk")
    serializer_class = OutputFreightOrderSerializer
    filterset_fields = ("status",)

    pay = endpoint("pay", commands.pay_output_freight, OutputFreightOrderSerializer)


urlpatterns = [
    path("tracking-pushes/<slug:waybill_id>", push, name="tracking-push"),
    *routes(
        {
            "fulfillments": FulfillmentViewSet,
            "packages": PackageViewSet,
            "farm/freight-orders": OutputFreightOrderViewSet,
        }
    ),
]
