from rest_framework import serializers

from apps.accounts.models import phone_number
from apps.core.api.serializers import Money, RowSerializer, Units
from apps.core.api.views import BuyerViewSet, endpoint, routes
from apps.orders import commands
from apps.orders.models import GroupOrder, Order, OrderLine

MAX_LINES = 50


class GoodsSerializer(serializers.Serializer):
    """A SKU as it was when it was sold."""

    product_name = serializers.CharField()
    sku_name = serializers.CharField()
    image = serializers.CharField()
    unit_code = serializers.CharField()


class OrderLineSerializer(RowSerializer):
    goods = GoodsSerializer(source="sku_snapshot")
    sku_id = serializers.IntegerField()

    class Meta:
        model = OrderLine
        fields = ("id", "sku_id", "goods", "quantity", "unit_price", "paid_amount")


class OrderSerializer(RowSerializer):
    group_order_id = serializers.IntegerField()
    lines = OrderLineSerializer(many=True)

    class Meta:
        model = Order
        fields = (
            *("id", "order_no", "group_order_id", "business_type", "status", "pay_amount", "lines"),
            *("receiver_name", "receiver_phone", "receiver_address", "carrier", "tracking_no"),
            *("created_at", "paid_at", "shipped_at", "receipt_due_at", "received_at", "version"),
        )


class PaymentSerializer(RowSerializer):
    class Meta:
        model = GroupOrder
        fields: tuple[str, ...] = ("id", "group_order_no", "status", "pay_amount", "expires_at", "paid_at", "version")


class GroupOrderSerializer(PaymentSerializer):
    orders = OrderSerializer(many=True)

    class Meta(PaymentSerializer.Meta):
        fields = (*PaymentSerializer.Meta.fields, "pay_method", "created_at", "orders")


class CartLineSerializer(serializers.Serializer):
    sku_id = serializers.IntegerField(min_value=1, max_value=2**63 - 1)
    quantity = Units(min_value=1)


class AddressSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=50)
    phone = serializers.CharField(max_length=20, validators=[phone_number])
    detail = serializers.CharField(max_length=255, help_text="The whole address, from the province on.")


class CheckoutSerializer(serializers.Serializer):
    lines = serializers.ListField(child=CartLineSerializer(), min_length=1, max_length=MAX_LINES)
    address = AddressSerializer()
    expected_amount = Money(
        required=False, help_text="The total that the buyer saw. The order is refused if it differs."
    )


class GroupOrderViewSet(BuyerViewSet):
    """Checkouts. Each is one payment, with one order per merchant."""

    queryset = GroupOrder.objects.prefetch_related("orders__lines").order_by("-pk")
    serializer_class = GroupOrderSerializer
    filterset_fields = ("status",)

    create = endpoint("create", commands.place_order, GroupOrderSerializer, body=CheckoutSerializer)
    pay = endpoint("pay", commands.pay_order, GroupOrderSerializer)
    cancel = endpoint("cancel", commands.cancel_order, GroupOrderSerializer)


class OrderViewSet(BuyerViewSet):
    """Orders, with their delivery."""

    queryset = Order.objects.prefetch_related("lines").order_by("-pk")
    serializer_class = OrderSerializer
    filterset_fields = ("status", "business_type")

    receive = endpoint("receive", commands.confirm_receipt, OrderSerializer)


urlpatterns = routes({"group-orders": GroupOrderViewSet, "orders": OrderViewSet})
