from typing import Any

from django.db.models import Prefetch, QuerySet
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from apps.cloud.activities.models import Activity, ActivitySku
from apps.cloud.activities.queries import visible_activities
from apps.core import clock
from apps.core.api.serializers import RowSerializer, Units
from apps.core.api.views import PublicViewSet, routes
from apps.orders.api import GoodsSerializer


class OfferSerializer(RowSerializer):
    title = serializers.CharField(source="activity_product.display_title")
    cover_image = serializers.CharField(source="activity_product.cover_image")
    goods = GoodsSerializer(source="source_snapshot")
    available_qty = Units(source="batch.activity_available_qty")

    class Meta:
        model = ActivitySku
        fields = (
            *(
                "id",
                "title",
                "cover_image",
                "goods",
                "activity_unit_price",
                "activity_qty",
                "available_qty",
                "per_user_limit",
            ),
            *("settlement_mode", "user_profit_rate", "buyback_rate", "expected_sale_days", "maturity_resolution_days"),
        )


class ActivitySerializer(RowSerializer):
    phase = serializers.SerializerMethodField()
    skus = OfferSerializer(many=True)

    class Meta:
        model = Activity
        fields = (
            "id",
            "activity_no",
            "name",
            "phase",
            "start_at",
            "end_at",
            "payment_timeout_minutes",
            "requires_verified_phone",
            "skus",
        )

    @extend_schema_field(serializers.ChoiceField(["scheduled", "running", "ended"]))
    def get_phase(self, activity: Activity) -> str:
        return activity.phase(clock.now())


class ActivityViewSet(PublicViewSet):
    """Flash sales, latest first. Rates are basis points: 8000 is 80%."""

    serializer_class = ActivitySerializer

    def get_queryset(self) -> QuerySet[Any]:
        offers = ActivitySku.objects.select_related("activity_product", "batch")
        return (
            visible_activities(clock.now())
            .prefetch_related(Prefetch("skus", offers.order_by("pk")))
            .order_by("-end_at", "-pk")
        )


urlpatterns = routes({"cloud/activities": ActivityViewSet})
