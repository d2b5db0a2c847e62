from rest_framework import serializers

from apps.core.api.serializers import Money, RowSerializer
from apps.payments.api import PaymentSerializer


class ReceiverSerializer(serializers.Serializer):
    """An address as it was confirmed."""

    name = serializers.CharField()
    phone = serializers.CharField()
    region = serializers.CharField()
    district_code = serializers.CharField()
    detail = serializers.CharField()


class FreightQuoteSerializer(serializers.Serializer):
    address = ReceiverSerializer()
    quantity = serializers.CharField(source="basis.quantity")
    freight_amount = Money(help_text="What the buyer pays.")
    quote_hash = serializers.CharField(help_text="Send it back to be refused if the freight changes meanwhile.")


class FreightOrderSerializer(RowSerializer):
    address = ReceiverSerializer(source="address_snapshot")
    quantity = serializers.CharField(source="charge_basis_snapshot.quantity")
    payment = PaymentSerializer(allow_null=True)
    status = serializers.CharField(help_text="unpaid, confirmed, cancelled, expired or exception.")
    refund_status = serializers.CharField(help_text="none, processing, succeeded, failed_retry or manual_required.")
    fulfillment_id = serializers.IntegerField(allow_null=True)

    class Meta:
        fields: tuple[str, ...] = (
            "id",
            "freight_order_no",
            "status",
            "fulfillment_id",
            "address",
            "quantity",
            "freight_amount",
            "quote_version",
            "expired_at",
            "pay_status",
            "paid_amount",
            "pay_time",
            "payment",
            "refund_status",
            "refund_amount",
            "created_at",
            "version",
        )
