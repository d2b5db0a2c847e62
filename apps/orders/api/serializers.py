"""Output that several resources share."""

from rest_framework import serializers

from apps.core.api.serializers import RowSerializer
from apps.orders.models import GroupOrder, UserCoupon


class Id(serializers.IntegerField):
    def __init__(self, **options: object) -> None:
        super().__init__(**{"min_value": 1, "max_value": 2**63 - 1, **options})  # type: ignore[arg-type]


class GoodsSerializer(serializers.Serializer):
    """A SKU as it was when it was sold."""

    product_name = serializers.CharField()
    sku_name = serializers.CharField()
    image = serializers.CharField()
    unit_code = serializers.CharField()


class GroupSummarySerializer(RowSerializer):
    class Meta:
        model = GroupOrder
        fields: tuple[str, ...] = ("id", "group_order_no", "status", "pay_amount", "expires_at", "paid_at", "version")


class CouponSerializer(RowSerializer):
    offer_id = serializers.IntegerField(source="coupon_id")

    class Meta:
        model = UserCoupon
        fields = ("id", "coupon_no", "offer_id", "name", "amount", "min_spend", "valid_from", "valid_to", "status")
