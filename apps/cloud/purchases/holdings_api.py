"""A buyer's consigned goods."""

from typing import Any

from django.db.models import Q, Sum
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Holding
from apps.cloud.purchases.recalls import price_parts, public_message
from apps.core.api.serializers import Money, RowSerializer
from apps.core.api.views import (
    BuyerViewSet,
)
from apps.core.types.money import ZERO
from apps.orders.api import GoodsSerializer

# Of a holding: its payouts that have not reached the wallet.
AWAITED = Q(ledger_rows__direction="credit", ledger_rows__ledger_status__in=("postable", "pending_review", "frozen"))


class BatchSerializer(RowSerializer):
    goods = GoodsSerializer(source="source_snapshot")
    progress_rate = serializers.IntegerField(help_text="Basis points of the consigned units that are resold.")
    is_ended_by_recall = serializers.BooleanField(help_text="Its holders get their whole purchase price back.")
    recall_message = serializers.SerializerMethodField(help_text="The public warning. Empty without a recall.")

    class Meta:
        model = Batch
        fields = (
            "batch_no",
            "goods",
            "status",
            "consign_qty",
            "net_effective_sold_qty",
            "progress_rate",
            "current_milestone",
            "consign_start_at",
            "maturity_at",
            "maturity_grace_deadline_at",
            "closed_at",
            "is_ended_by_recall",
            "recall_message",
        )

    def get_recall_message(self, batch: Batch) -> str:
        return public_message(batch)


class RecallPartsSerializer(serializers.Serializer):
    principal = Money()
    buyback = Money()
    credit = Money()


class HoldingSerializer(RowSerializer):
    purchase_id = serializers.IntegerField(source="cloud_order_item_id")
    batch = BatchSerializer()
    recall_parts = serializers.SerializerMethodField(
        help_text="They add up to its price. Null without a recall credit."
    )
    awaited_amount = Money(help_text="Payouts that are worked out, and have not reached the wallet yet.")

    class Meta:
        model = Holding
        fields = (
            "id",
            "holding_no",
            "status",
            "purchase_id",
            "batch",
            "initial_qty",
            "unit_principal",
            "total_principal",
            "sold_equivalent_qty",
            "unsold_equivalent_qty",
            "returned_principal",
            "recognized_profit",
            "settled_profit",
            "buyback_amount",
            "recall_credit_due",
            "recall_credit_amount",
            "recall_parts",
            "awaited_amount",
            "normal_refund_offset_amount",
            "settlement_mode",
            "user_profit_rate",
            "buyback_rate",
        )

    @extend_schema_field(RecallPartsSerializer(allow_null=True))
    def get_recall_parts(self, holding: Holding) -> Any:
        parts = price_parts(holding)
        return parts and RecallPartsSerializer(parts).data


class HoldingViewSet(BuyerViewSet):
    """Consigned goods, with their batch's progress and what has been paid."""

    queryset = (
        Holding.objects.select_related("batch__lot")
        .annotate(awaited_amount=Sum("ledger_rows__amount", filter=AWAITED, default=ZERO))
        .order_by("-pk")
    )
    serializer_class = HoldingSerializer
    filterset_fields = ("status",)
