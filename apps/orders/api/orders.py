from typing import Any

import django_filters
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from apps.core import clock, errors
from apps.core.api.filters import Filters
from apps.core.api.serializers import RowSerializer
from apps.core.api.views import REFUSAL, BuyerViewSet, documented, endpoint, respond
from apps.orders import commands
from apps.orders.api.after_sales import (
    AfterSaleDetailSerializer,
    BuyerAfterSaleRequestSerializer,
    OrderRefundQuoteSerializer,
    PhotoUploadSerializer,
    RefundAskedSerializer,
    RefundOptionsSerializer,
    RefundPhotoSerializer,
    refund_options,
)
from apps.orders.api.checkout import (
    AMOUNTS,
    CheckoutSerializer,
    QuoteRequestSerializer,
    QuoteSerializer,
    describe_quote,
)
from apps.orders.api.goods import GoodsStatusField
from apps.orders.api.serializers import GoodsSerializer, GroupSummarySerializer
from apps.orders.asking import claim_of, too_late_for_buyer
from apps.orders.commands.appeals import is_overdue
from apps.orders.commands.refund_requests import require_no_open_refund
from apps.orders.goods import Stage, at_stage, goods_relations
from apps.orders.models import AfterSale, GroupOrder, Order, OrderLine
from apps.orders.paying import ORDER
from apps.orders.shipping import shipment_of
from apps.payments.api import PaymentSerializer
from apps.payments.models import Method
from apps.payments.paying import latest_payment


class OrderLineSerializer(RowSerializer):
    goods = GoodsSerializer(source="sku_snapshot")
    sku_id = serializers.IntegerField(allow_null=True)

    class Meta:
        model = OrderLine
        fields = ("id", "sku_id", "goods", "quantity", "unit_price", "subsidy_amount", "paid_amount", "refunded_qty")


class OrderSerializer(RowSerializer):
    group_order_id = serializers.IntegerField()
    merchant_id = serializers.IntegerField()
    merchant_name = serializers.CharField(source="merchant.name")
    lines = OrderLineSerializer(many=True)
    goods_status = GoodsStatusField(source="*")
    carrier = serializers.SerializerMethodField(
        help_text="Of its latest parcel. `fulfillments?order_id=` has them all."
    )
    tracking_no = serializers.SerializerMethodField()
    receipt_due_at = serializers.SerializerMethodField(help_text="Null while tracking says that it has not arrived.")
    actions = serializers.SerializerMethodField(
        help_text="Of pay, receive, refund and cancel_unshipped: those possible now. Only for shop and resale orders."
    )
    refund_on_its_way = serializers.SerializerMethodField(
        help_text="`status` and `refunded_amount` count a refund that the payment provider has yet to pay."
    )

    class Meta:
        model = Order
        fields = (
            "id",
            "order_no",
            "group_order_id",
            "merchant_id",
            "merchant_name",
            "business_type",
            "status",
            "goods_status",
            "lines",
            *AMOUNTS,
            "refund_status",
            "refunded_amount",
            "receiver_name",
            "receiver_phone",
            "receiver_address",
            "note",
            "carrier",
            "tracking_no",
            "created_at",
            "paid_at",
            "shipped_at",
            "receipt_due_at",
            "received_at",
            "after_sale_ends_at",
            "version",
            "ship_due_at",
            "actions",
            "refund_on_its_way",
        )

    def get_carrier(self, order: Order) -> str:
        return shipment_of(order).carrier

    def get_tracking_no(self, order: Order) -> str:
        return shipment_of(order).tracking_no

    @extend_schema_field(serializers.DateTimeField(allow_null=True))
    def get_receipt_due_at(self, order: Order) -> Any:
        due_at = shipment_of(order).receipt_due_at
        return due_at and serializers.DateTimeField().to_representation(due_at)

    def get_refund_on_its_way(self, order: Order) -> bool:
        requests = order.after_sales.all() if order.refunded_amount else ()
        return any(request.status == AfterSale.Status.REFUNDING for request in requests)

    def get_actions(self, order: Order) -> list[str]:
        from_shop = order.ships_itself
        in_time = not too_late_for_buyer(order, clock.now()) and order.status != Order.Status.COMPLETED
        possible = {
            "pay": order.status == Order.Status.UNPAID,
            "receive": commands.confirm_receipt.applies_to(order),
            "refund": in_time and not order.has_open_refund and commands.request_after_sale.applies_to(order),
            "cancel_unshipped": is_overdue(order, clock.now()),
        }
        return [name for name, applies in possible.items() if applies and from_shop]


class GroupOrderSerializer(GroupSummarySerializer):
    pay_method = serializers.ChoiceField(Method.choices, allow_blank=True, help_text="Empty until it is paid.")
    coupon_id = serializers.IntegerField(allow_null=True)
    orders = OrderSerializer(many=True)

    class Meta(GroupSummarySerializer.Meta):
        fields = (*GroupSummarySerializer.Meta.fields, "pay_method", "coupon_id", "created_at", "orders")


class GroupOrderDetailSerializer(GroupOrderSerializer):
    payment = serializers.SerializerMethodField(
        help_text="The payment that paid it, or else the latest attempt. Launch one that is pending."
    )

    class Meta(GroupOrderSerializer.Meta):
        fields = (*GroupOrderSerializer.Meta.fields, "payment")

    @extend_schema_field(PaymentSerializer(allow_null=True))
    def get_payment(self, group: GroupOrder) -> Any:
        payment = latest_payment(ORDER, group.pk)
        return payment and PaymentSerializer(payment).data


class GroupOrderViewSet(BuyerViewSet):
    """Checkouts. Each is one payment, with one order per merchant."""

    queryset = GroupOrder.objects.prefetch_related("orders__lines", "orders__merchant", "orders__after_sales").order_by(
        "-pk"
    )
    filterset_fields = ("status",)

    create = endpoint("create", commands.place_order, GroupOrderDetailSerializer, body=CheckoutSerializer)
    pay = endpoint("pay", commands.pay_order, GroupOrderDetailSerializer)
    cancel = endpoint("cancel", commands.cancel_order, GroupOrderDetailSerializer)

    def get_queryset(self) -> Any:
        return super().get_queryset().prefetch_related(*goods_relations("orders__"))

    def get_object(self) -> Any:
        """A command reads its target anew."""
        return self.own_row("user_id") if self.request.method == "POST" else super().get_object()

    def get_serializer_class(self) -> type[GroupOrderSerializer]:
        return GroupOrderSerializer if self.action == "list" else GroupOrderDetailSerializer

    @extend_schema(request=QuoteRequestSerializer, responses={200: QuoteSerializer, **REFUSAL})
    @action(["post"], detail=False)
    def quote(self, request: Request) -> Response:
        """What a checkout would cost, with the refusals that ordering would give. Nothing is reserved."""
        inputs = QuoteRequestSerializer(data=request.data)
        inputs.is_valid(raise_exception=True)
        buyer: Any = request.user
        return Response(describe_quote(buyer, inputs.validated_data))


class OrderFilter(Filters):
    stage = django_filters.ChoiceFilter(
        method="at", choices=Stage.choices, help_text="Where the goods of any kind of order are. Freight counts too."
    )

    class Meta:
        model = Order
        fields = ("status", "business_type", "refund_status")

    def at(self, orders: Any, name: str, stage: str) -> Any:
        return orders.filter(at_stage(stage, self.request.user.pk))


class OrderViewSet(BuyerViewSet):
    """Orders, with their delivery."""

    queryset = Order.objects.select_related("merchant").prefetch_related("lines", "after_sales").order_by("-pk")
    serializer_class = OrderSerializer
    filterset_class = OrderFilter

    def get_queryset(self) -> Any:
        return super().get_queryset().prefetch_related(*goods_relations())

    receive = endpoint("receive", commands.confirm_receipt, OrderSerializer)
    cancel_unshipped = endpoint("cancel_unshipped", commands.cancel_unshipped, AfterSaleDetailSerializer)
    after_sales = endpoint(
        "after_sales", commands.request_after_sale, AfterSaleDetailSerializer, body=BuyerAfterSaleRequestSerializer
    )

    @extend_schema(responses={200: RefundOptionsSerializer, **REFUSAL})
    @action(["get"], detail=True, url_path="refund-options")
    def refund_options(self, request: Request, pk: str) -> Response:
        """What a new refund request can ask for."""
        return Response(RefundOptionsSerializer(refund_options(self._open_to_a_request())).data)

    @extend_schema(request=RefundAskedSerializer, responses={200: OrderRefundQuoteSerializer, **REFUSAL})
    @action(["post"], detail=True, url_path="refund-quote")
    def refund_quote(self, request: Request, pk: str) -> Response:
        """What a refund request would come to. Nothing is opened."""
        order, inputs = self._open_to_a_request(), RefundAskedSerializer(data=request.data)
        inputs.is_valid(raise_exception=True)
        asked, lines = inputs.validated_data, order.lines.in_bulk()
        claim = claim_of(order, lines, asked["kind"], asked.get("lines"), freight_only=asked.get("freight_only", False))
        return Response(OrderRefundQuoteSerializer(claim).data)

    @documented(commands.upload_refund_photo, RefundPhotoSerializer, PhotoUploadSerializer, 201)
    @action(["post"], detail=True, url_path="refund-photos", parser_classes=[MultiPartParser])
    def refund_photos(self, request: Request, pk: str) -> Response:
        upload = commands.upload_refund_photo
        return respond(request, upload, self.get_object(), RefundPhotoSerializer, PhotoUploadSerializer, 201)

    def _open_to_a_request(self) -> Order:
        order: Order = self.get_object()
        if not commands.request_after_sale.applies_to(order):
            raise errors.illegal_state(order)
        if refusal := too_late_for_buyer(order, clock.now()):
            raise refusal
        require_no_open_refund(order)
        return order
