"""Addresses, the cart and coupons."""

from typing import Any

import django_filters
from django.db.models import Exists, OuterRef, Prefetch, QuerySet, Value
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema, extend_schema_field, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.catalog.lots import units_for_sale, with_units_for_sale
from apps.catalog.models import Sku
from apps.core import clock
from apps.core.api.lists import ListInput
from apps.core.api.serializers import Id, Money, RowSerializer, Units
from apps.core.api.views import IDEMPOTENCY_KEY, REFUSAL, BuyerViewSet, PublicViewSet, endpoint, request_context
from apps.core.commands import Command
from apps.core.defaults import BusinessDefaults
from apps.core.records import direct
from apps.orders import commands
from apps.orders.api.serializers import CouponSerializer, GoodsSerializer
from apps.orders.commands.addresses import MAX_ADDRESSES
from apps.orders.models import Address, BusinessType, CartLine, Coupon, UserCoupon
from apps.orders.policies import business_types_by_stock_source
from apps.orders.pricing import MAX_LINES
from apps.places import address_text


class RemovedSerializer(serializers.Serializer):
    removed = serializers.IntegerField(help_text="How many of them there were.")


def removal(command: Command[..., int], body: type[serializers.Serializer]) -> Any:
    """POST `remove` on the collection, for several rows at once."""

    @extend_schema(
        summary=command.label,
        description=command.label,
        request=body,
        responses={200: RemovedSerializer, **REFUSAL},
        parameters=[IDEMPOTENCY_KEY],
    )
    @action(["post"], detail=False)
    def remove(self: BuyerViewSet, request: Request) -> Response:
        inputs = body(data=request.data)
        inputs.is_valid(raise_exception=True)
        return Response({"removed": command(request_context(request), **inputs.validated_data)})

    return remove


class AddressSerializer(RowSerializer):
    region = serializers.CharField(help_text="The names of the province, city and district.")

    class Meta:
        model = Address
        fields = (
            "id",
            "name",
            "phone",
            "province_code",
            "city_code",
            "district_code",
            "region",
            "detail",
            "is_default",
            "version",
        )


class RemoveAddressesSerializer(serializers.Serializer):
    ids = ListInput(child=Id(), min_length=1, max_length=MAX_ADDRESSES, label=_("Delivery address"))


class PastedAddressSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=address_text.MAX_LENGTH, label=_("Delivery address"))


class AddressPartsSerializer(serializers.Serializer):
    name = serializers.CharField()
    phone = serializers.CharField()
    province_code = serializers.CharField()
    city_code = serializers.CharField()
    district_code = serializers.CharField()
    detail = serializers.CharField()


class AddressViewSet(BuyerViewSet):
    """Delivery addresses, the default first. `/regions` lists the codes."""

    queryset = Address.objects.order_by("-is_default", "-pk")
    serializer_class = AddressSerializer

    create = endpoint("create", commands.add_address, AddressSerializer)
    edit = endpoint("edit", commands.edit_address, AddressSerializer)
    remove = removal(commands.remove_addresses, RemoveAddressesSerializer)

    @extend_schema(request=PastedAddressSerializer, responses=AddressPartsSerializer)
    @action(["post"], detail=False)
    def split(self, request: Request) -> Response:
        """A pasted address as the fields of its form. What is unclear is empty. Nothing is saved."""
        pasted = PastedAddressSerializer(data=request.data)
        pasted.is_valid(raise_exception=True)
        return Response(AddressPartsSerializer(address_text.split_address(pasted.validated_data["text"])).data)


class CartLineSerializer(RowSerializer):
    sku_id = serializers.IntegerField()
    product_id = serializers.IntegerField(source="sku.product_id")
    merchant_id = serializers.IntegerField(source="sku.product.merchant_id")
    merchant_name = serializers.CharField(source="sku.product.merchant.name")
    goods = GoodsSerializer(source="sku.describe")
    unit_price = Money(source="sku.price", help_text="Today's price.")
    stock = serializers.SerializerMethodField(help_text="The units that can be ordered now.")
    max_quantity = serializers.SerializerMethodField(help_text="In one order.")
    for_sale = serializers.BooleanField(source="sku.is_on_sale")
    business_type = serializers.SerializerMethodField(help_text="Only lines of one type can share a checkout.")

    class Meta:
        model = CartLine
        fields = (
            "id",
            "sku_id",
            "product_id",
            "merchant_id",
            "merchant_name",
            "goods",
            "quantity",
            "unit_price",
            "stock",
            "max_quantity",
            "for_sale",
            "business_type",
            "version",
        )

    @extend_schema_field(Units())
    def get_stock(self, line: CartLine) -> str:
        listed = getattr(line.sku, "for_sale", None)  # A command's reply has the bare row.
        return str(units_for_sale([line.sku], clock.now())[line.sku_id] if listed is None else listed)

    @extend_schema_field(Units())
    def get_max_quantity(self, line: CartLine) -> str:
        return str(getattr(line, "max_quantity", None) or BusinessDefaults.load().max_line_units)

    @extend_schema_field(serializers.ChoiceField([BusinessType.NORMAL.value, BusinessType.CLOUD_RESALE.value]))
    def get_business_type(self, line: CartLine) -> str:
        return business_types_by_stock_source()[line.sku.stock_source]


class RemoveFromCartSerializer(serializers.Serializer):
    sku_ids = ListInput(child=Id(), min_length=1, max_length=MAX_LINES, label=_("product"))


class CartViewSet(BuyerViewSet):
    """The cart: one line per SKU, up to 50. It reserves neither stock nor a price."""

    queryset = CartLine.objects.order_by("-pk")
    serializer_class = CartLineSerializer

    def get_queryset(self) -> QuerySet[CartLine]:
        skus = with_units_for_sale(Sku.objects.select_related("product__merchant"), clock.now())
        lines = super().get_queryset().annotate(max_quantity=Value(BusinessDefaults.load().max_line_units))
        return lines.prefetch_related(Prefetch("sku", skus))

    @extend_schema(responses=inline_serializer("CartCount", {"quantity": Units()}))
    @action(detail=False)
    def count(self, request: Request) -> Response:
        """The units of all its lines, for a badge."""
        lines = direct.select(CartLine, only=("quantity",), user_id=request.user.pk)
        return Response({"quantity": str(sum(line.quantity for line in lines))})

    create = endpoint("create", commands.add_to_cart, CartLineSerializer)
    quantity = endpoint("quantity", commands.set_cart_quantity, CartLineSerializer)
    remove = removal(commands.remove_from_cart, RemoveFromCartSerializer)


class CouponOfferSerializer(RowSerializer):
    class Meta:
        model = Coupon
        fields = ("id", "name", "amount", "min_spend", "valid_from", "valid_to", "per_user_limit")


class CouponOfferViewSet(PublicViewSet):
    """Coupons that can be claimed now, by posting to `/coupons`."""

    queryset = Coupon.objects.none()  # For the schema, which is built without a database.
    serializer_class = CouponOfferSerializer

    def get_queryset(self) -> QuerySet[Coupon]:
        last_one = UserCoupon.objects.filter(coupon=OuterRef("pk"), serial=OuterRef("total_qty"))
        return Coupon.claimable(clock.now()).filter(~Exists(last_one)).order_by("-pk")


class CouponFilter(django_filters.FilterSet):
    usable = django_filters.BooleanFilter(method="filter_usable", help_text="Unused, and valid now.")

    class Meta:
        model = UserCoupon
        fields = ("status", "usable")

    def filter_usable(self, coupons: QuerySet, name: str, usable: bool) -> QuerySet:
        pick = coupons.filter if usable else coupons.exclude
        return pick(UserCoupon.usable(clock.now()))


class CouponViewSet(BuyerViewSet):
    """The buyer's coupons."""

    queryset = UserCoupon.objects.order_by("-pk")
    serializer_class = CouponSerializer
    filterset_class = CouponFilter

    create = endpoint("create", commands.claim_coupon, CouponSerializer)
