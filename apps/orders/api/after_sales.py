import django_filters
from rest_framework import serializers

from apps.core.api.filters import IdFilter
from apps.core.api.lists import ListInput
from apps.core.api.serializers import Id, RowSerializer, Units
from apps.core.api.views import BuyerViewSet, endpoint
from apps.core.commands.forms import REMARK_LENGTH
from apps.orders import commands
from apps.orders.api.serializers import GoodsSerializer
from apps.orders.commands.appeals import can_appeal
from apps.orders.models import AfterSale, AfterSaleLine
from apps.orders.pricing import MAX_LINES


class UnitsToRefundSerializer(serializers.Serializer):
    line_id = Id()
    quantity = Units(min_value=1)


class AfterSaleRequestSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(AfterSale.Kind.choices)
    reason = serializers.CharField(max_length=REMARK_LENGTH)
    lines = ListInput(
        child=UnitsToRefundSerializer(),
        required=False,
        min_length=1,
        max_length=MAX_LINES,
        help_text="Leave it out for everything that is not yet refunded.",
    )


class AfterSaleLineSerializer(RowSerializer):
    line_id = serializers.IntegerField()
    goods = GoodsSerializer(source="line.sku_snapshot")

    class Meta:
        model = AfterSaleLine
        fields = ("line_id", "goods", "quantity", "goods_amount")


class AfterSaleSerializer(RowSerializer):
    order_id = serializers.IntegerField()
    lines = AfterSaleLineSerializer(many=True)
    appeal_id = serializers.IntegerField(source="appeal.pk", allow_null=True, help_text="The request that appeals it.")
    can_appeal = serializers.SerializerMethodField(help_text="A merchant rejected it, and `appeal_ends_at` is to come.")

    class Meta:
        model = AfterSale
        fields = (
            "id",
            "after_sale_no",
            "order_id",
            "kind",
            "status",
            "reason",
            "lines",
            "goods_amount",
            "freight_amount",
            "amount",
            "review_remark",
            "return_address",
            "return_due_at",
            "carrier",
            "tracking_no",
            "created_at",
            "reviewed_at",
            "refunded_at",
            "version",
            "with_platform",
            "can_appeal",
            "appeal_ends_at",
            "appeal_id",
        )

    def get_can_appeal(self, request: AfterSale) -> bool:
        return can_appeal(request)


class AfterSaleFilter(django_filters.FilterSet):
    order_id = IdFilter()

    class Meta:
        model = AfterSale
        fields = ("order_id", "status")


class AfterSaleViewSet(BuyerViewSet):
    """Refund requests. Open one on its order."""

    queryset = AfterSale.objects.select_related("appeal").prefetch_related("lines__line").order_by("-pk")
    serializer_class = AfterSaleSerializer
    filterset_class = AfterSaleFilter

    send_back = endpoint("send_back", commands.send_goods_back, AfterSaleSerializer)
    withdraw = endpoint("withdraw", commands.withdraw_after_sale, AfterSaleSerializer)
    appeal = endpoint("appeal", commands.appeal, AfterSaleSerializer)
