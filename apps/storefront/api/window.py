"""Banners, merchants' pages and cards to share."""

from typing import Any

import segno
from django.db.models import Exists, OuterRef, QuerySet
from django.urls import reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import mixins, serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.models import Merchant
from apps.catalog.models import Product, last_good_day
from apps.core import clock
from apps.core.api.serializers import ErrorSerializer, Money, RowSerializer
from apps.core.types.ids import ID_PATTERN
from apps.storefront import sharing
from apps.storefront.api.basics import PublicView
from apps.storefront.api.site import LicenceSerializer, own_licence
from apps.storefront.models import Banner, ShopSettings
from apps.storefront.queries import live_banners


class BannerSerializer(RowSerializer):
    kind = serializers.ChoiceField(Banner.TARGETS, help_text="What it opens.")
    target_id = serializers.IntegerField()

    class Meta:
        model = Banner
        fields = ("id", "title", "subtitle", "image", "shows_title", "kind", "target_id")


class BannerViewSet(mixins.ListModelMixin, viewsets.GenericViewSet):
    """The first eight of the home page's banners that lead to something on sale. The list is not paged."""

    permission_classes = ()
    queryset = Banner.objects.none()
    serializer_class = BannerSerializer
    pagination_class = None

    def get_queryset(self) -> QuerySet:
        return live_banners(clock.now())


class PublicMerchantSerializer(RowSerializer):
    licence = serializers.SerializerMethodField()

    class Meta:
        model = Merchant
        fields = ("id", "name", "introduction", "licence")

    @extend_schema_field(LicenceSerializer(allow_null=True))
    def get_licence(self, merchant: Merchant) -> Any:
        if merchant.is_platform:
            return own_licence(ShopSettings.load())
        ends_at = merchant.licence_ends_at
        shown = {"name": merchant.licence_name, "number": merchant.licence_no, "image": merchant.licence_image}
        period = {"last_day": last_good_day(ends_at), "has_expired": bool(ends_at and ends_at <= clock.now())}
        return {**shown, **period} if merchant.licence_no else None


class MerchantViewSet(mixins.RetrieveModelMixin, viewsets.GenericViewSet):
    """A merchant that has goods, with its business licence. Its goods are at `products?merchant=`."""

    permission_classes = ()
    lookup_value_regex = ID_PATTERN
    queryset = Merchant.objects.filter(Exists(Product.objects.filter(merchant=OuterRef("pk"))), is_active=True)
    serializer_class = PublicMerchantSerializer


class CardSerializer(serializers.Serializer):
    title = serializers.CharField()
    text = serializers.CharField()
    image = serializers.CharField()
    price = Money(allow_null=True)
    url = serializers.CharField(help_text="Its page has the tags from which chat apps make a card.")
    qr_image = serializers.CharField(help_text="The same address, as a data URL of a PNG.")


class ShareView(PublicView):
    @extend_schema(
        parameters=[OpenApiParameter("kind", location=OpenApiParameter.PATH, enum=list(sharing.CARDS))],
        responses={200: CardSerializer, 404: ErrorSerializer},
    )
    def get(self, request: Request, kind: str, key: str) -> Response:
        """What a card or a poster shows. `key` is an id, or a diary entry's `share_key`."""
        card = sharing.card_of(kind, key)
        url = sharing.public_address(request._request, reverse("shared", args=[kind, key]))
        code = segno.make_qr(url, error="m").png_data_uri(scale=8)
        return Response(CardSerializer({**vars(card), "url": url, "qr_image": code}).data)
