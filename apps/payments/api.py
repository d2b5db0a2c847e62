from django.urls import URLPattern

from apps.core.api.serializers import RowSerializer
from apps.payments.models import Payment


class PaymentSerializer(RowSerializer):
    class Meta:
        model = Payment
        ref_name = "PaymentRecord"
        fields = (
            *("id", "payment_no", "purpose", "source_id", "source_no", "method", "amount", "refunded_amount"),
            *("status", "accepted", "expires_at", "paid_at", "created_at"),
        )


urlpatterns: list[URLPattern] = []
