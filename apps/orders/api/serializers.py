"""Output that several resources share."""

from rest_framework import serializers

from apps.core.api.serializers import RowSerializer
from apps.orders.models import GroupOrder, UserCoupon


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
