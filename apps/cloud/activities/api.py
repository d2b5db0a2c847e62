from decimal import Decimal
from functools import cached_property
from typing import Any

import django_filters
from django.db.models import Prefetch, QuerySet
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.verification import phones_are_verified
from apps.catalog.api import RichText
from apps.catalog.models import Product
from apps.cloud.activities.dispositions import open_points
from apps.cloud.activities.models import Activity, ActivitySku
from apps.cloud.activities.queries import visible_activities
from apps.core import clock
from apps.core.api.filters import WordsFilter
from apps.core.api.serializers import Money, RowSerializer, Units
from apps.core.api.views import PublicViewSet, routes
from apps.core.shared_replies import shared
from apps.orders.api import GoodsSerializer
from apps.places.pickup_points.serializers import PickupPointSerializer

STOCK_SECONDS = 2


class OfferSerializer(RowSerializer):
    title = serializers.CharField(source="activity_product.display_title")
    cover_image = serializers.CharField(source="activity_product.cover_image")
    goods = GoodsSerializer(source="source_snapshot")
    product_id = serializers.IntegerField(source="source_product_id")
    description = serializers.CharField(source="source_product.description")
    usual_price = serializers.SerializerMethodField(
        help_text="Its shop price when the sale was published, or today's if that is lower. Null unless it is higher."
    )
    keeps_until = serializers.CharField(source="batch.lot.keeps_until", help_text="Empty without a date.")
    available_qty = Units(
        source="qty_for_sale",
        help_text="0 while its merchant or product is disabled, or its lot is off sale.",
    )
    supports_shipping = serializers.BooleanField(source="activity_product.supports_shipping")
    supports_pickup = serializers.BooleanField(source="activity_product.supports_pickup")
    supports_consign = serializers.BooleanField(source="activity_product.supports_consign")
    choice_deadline_at = serializers.DateTimeField(source="batch.choice_deadline_at")
    pickup_days = serializers.IntegerField(source="activity_product.pickup_days", allow_null=True)
    pickup_points = serializers.SerializerMethodField()

    class Meta:
        model = ActivitySku
        fields = (
            "id",
            "title",
            "cover_image",
            "goods",
            "product_id",
            "description",
            "usual_price",
            "keeps_until",
            "activity_unit_price",
            "activity_qty",
            "available_qty",
            "per_user_limit",
            "settlement_mode",
            "user_profit_rate",
            "buyback_rate",
            "expected_sale_days",
            "maturity_resolution_days",
            "supports_shipping",
            "supports_pickup",
            "supports_consign",
            "choice_deadline_at",
            "pickup_days",
            "pickup_points",
        )

    @extend_schema_field(Money(allow_null=True))
    def get_usual_price(self, offer: ActivitySku) -> str | None:
        usual = min(Decimal(offer.source_snapshot["price"]), offer.source_value.price)
        return f"{usual:.2f}" if usual > offer.activity_unit_price else None

    @extend_schema_field(PickupPointSerializer(many=True))
    def get_pickup_points(self, offer: ActivitySku) -> Any:
        return PickupPointSerializer(open_points(offer.activity_product), many=True).data


class ActivitySerializer(RowSerializer):
    phase = serializers.SerializerMethodField()
    skus = OfferSerializer(many=True)
    requires_verified_phone = serializers.SerializerMethodField()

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

    def get_requires_verified_phone(self, activity: Activity) -> bool:
        return activity.requires_verified_phone or self._asked_of_all

    @cached_property
    def _asked_of_all(self) -> bool:
        return phones_are_verified()


class DescriptionSerializer(serializers.Serializer):
    product_id = serializers.IntegerField(source="pk")
    details = RichText()
    merchant_id = serializers.IntegerField(help_text="Who supplied the goods.")
    merchant_name = serializers.CharField(source="merchant.name")


class ActivityFilter(django_filters.FilterSet):
    q = WordsFilter(
        "name",
        "products__display_title",
        "products__product__name",
        "products__product__category__name",
        help_text="Every word must be in its name, or in the name or category of its goods.",
    )
    open = django_filters.BooleanFilter(method="not_ended", help_text="It is running, or has yet to begin.")

    def not_ended(self, sales: QuerySet, name: str, wanted: bool) -> QuerySet:
        return (sales.filter if wanted else sales.exclude)(end_at__gt=clock.now())


class ActivityViewSet(PublicViewSet):
    """Flash sales, latest first. Rates are basis points: 8000 is 80%."""

    queryset = Activity.objects.none()  # For the schema, which is built without a database.
    serializer_class = ActivitySerializer
    filterset_class = ActivityFilter

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        """Its stock can be up to two seconds old. Its phase changes on the second."""
        now, sale = clock.now(), get_object_or_404(self.get_queryset(), pk=kwargs["pk"])
        changes = [(moment - now).total_seconds() for moment in (sale.start_at, sale.end_at) if moment > now]
        return shared(Response(self.get_serializer(sale).data), min([STOCK_SECONDS, *changes]))

    @extend_schema(responses=DescriptionSerializer(many=True), filters=False)
    @action(detail=True, pagination_class=None)
    def descriptions(self, request: Request, pk: str) -> Response:
        """The long description of each of its products. They stand apart, since a sale is asked for again and again."""
        sale = get_object_or_404(visible_activities(clock.now()), pk=pk)
        products = Product.objects.filter(pk__in=sale.skus.values("source_product")).select_related("merchant")
        return shared(Response(DescriptionSerializer(products.order_by("pk"), many=True).data))

    def get_queryset(self) -> QuerySet[Any]:
        offers = ActivitySku.objects.select_related(
            "activity_product", "batch__merchant", "batch__lot", "source_product", "source_value"
        ).defer("source_product__details")
        return (
            visible_activities(clock.now())
            .prefetch_related(Prefetch("skus", offers.order_by("pk")), "skus__activity_product__pickup_points")
            .order_by("-end_at", "-pk")
        )


urlpatterns = routes({"cloud/activities": ActivityViewSet})
