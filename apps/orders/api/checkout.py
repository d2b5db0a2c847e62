"""The input of a checkout, and the quote that it gets beforehand."""

from typing import Any

from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from apps.accounts.models import User
from apps.catalog.shelves import dates_of_next
from apps.core import clock
from apps.core.api.lists import ListInput
from apps.core.api.serializers import Id, Money, Units
from apps.core.types.phone_numbers import Phone
from apps.orders import pricing
from apps.orders.api.serializers import CouponSerializer, GoodsSerializer
from apps.orders.models import BusinessType, OrderLine, UserCoupon

COUPONS_SUGGESTED = 20
AMOUNTS = ("goods_amount", "subsidy_amount", "freight_amount", "pay_amount")


class WantedSerializer(serializers.Serializer):
    sku_id = Id(label=_("product"))
    quantity = Units(min_value=1, label=_("Quantity"))


class DestinationSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=50, label=_("receiver"))
    phone = Phone(label=_("receiver's phone"))
    province_code = serializers.CharField(max_length=6, label=_("Region"))
    city_code = serializers.CharField(max_length=6, label=_("Region"))
    district_code = serializers.CharField(max_length=6, label=_("Region"))
    detail = serializers.CharField(max_length=200, label=_("street and number"))


def ordered_lines(line: serializers.Serializer) -> ListInput:
    limits = {"min_length": _("Choose at least one."), "max_length": _("One order takes up to {max_length} kinds.")}
    return ListInput(child=line, min_length=1, max_length=pricing.MAX_LINES, label=_("product"), error_messages=limits)


class QuoteRequestSerializer(serializers.Serializer):
    lines = ordered_lines(WantedSerializer())
    address_id = Id(
        required=False,
        allow_null=True,
        label=_("Delivery address"),
        help_text="A saved address. Give this or `address`.",
    )
    address = DestinationSerializer(
        required=False, allow_null=True, label=_("Delivery address"), help_text="An address for this order alone."
    )
    coupon_id = Id(required=False, allow_null=True, label=_("Coupons"), help_text="One of the buyer's own coupons.")


class OrderedSerializer(WantedSerializer):
    keeps_until = serializers.RegexField(
        r"^[0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9]{2}:[0-9]{2})?$",
        required=False,
        allow_blank=True,
        help_text="The quoted date that the buyer saw. The order is refused if the goods keep less long.",
    )


class CheckoutSerializer(QuoteRequestSerializer):
    lines = ordered_lines(OrderedSerializer())
    note = serializers.CharField(
        required=False, allow_blank=True, max_length=200, label=_("Your note"), help_text="For the sellers."
    )
    from_cart = serializers.BooleanField(required=False, help_text="Also take these SKUs out of the cart.")
    pay_now = serializers.BooleanField(required=False, help_text="Pay from the balance at once, or place no order.")
    expected_amount = Money(
        required=False, help_text="The total that the buyer saw. The order is refused if it differs."
    )


class AmountsSerializer(serializers.Serializer):
    goods_amount = Money()
    subsidy_amount = Money(help_text="What the coupon covers.")
    freight_amount = Money()
    pay_amount = Money()


class QuotedLineSerializer(serializers.Serializer):
    sku_id = serializers.IntegerField()
    goods = GoodsSerializer(source="sku_snapshot")
    quantity = Units()
    unit_price = Money()
    subsidy_amount = Money()
    paid_amount = Money()
    keeps_until = serializers.SerializerMethodField(
        help_text="The earliest date among the units that an order would get now. Empty without a date."
    )

    def get_keeps_until(self, line: OrderLine) -> str:
        return self.context["dates"].get(line.sku_id, "")


class QuotedOrderSerializer(AmountsSerializer):
    merchant_id = serializers.IntegerField()
    merchant_name = serializers.CharField()
    lines = QuotedLineSerializer(many=True)


class QuoteSerializer(AmountsSerializer):
    business_type = serializers.ChoiceField(BusinessType.choices)
    orders = QuotedOrderSerializer(many=True)
    usable_coupons = CouponSerializer(many=True, help_text="Up to 20 that this checkout could take, largest first.")
    best_coupon_id = serializers.IntegerField(
        allow_null=True, help_text="It saves the most. Of equals, it wastes the least, and then lapses first."
    )


def describe_quote(buyer: User, inputs: dict[str, Any]) -> Any:
    now = clock.now()
    quote = pricing.quote(buyer, now, **inputs)
    totals = {name: quote.total(name) for name in AMOUNTS}
    coupons = UserCoupon.objects.filter(UserCoupon.usable(now), user=buyer, min_spend__lte=quote.couponable_amount)
    coupons = coupons if quote.couponable_amount else coupons.none()
    orders = [
        {
            "merchant_id": draft.order.merchant_id,
            "merchant_name": draft.order.merchant.name,
            "lines": draft.lines,
            **{name: getattr(draft.order, name) for name in AMOUNTS},
        }
        for draft in quote.drafts
    ]
    largest = list(coupons.order_by("-amount", "valid_to", "pk")[:COUPONS_SUGGESTED])
    best = min(largest, key=lambda one: (-min(one.amount, quote.couponable_amount), one.amount), default=None)
    suggested = {"usable_coupons": largest, "best_coupon_id": best and best.pk}
    dates = dates_of_next({line.stocked_sku: line.quantity for draft in quote.drafts for line in draft.lines}, now)
    return QuoteSerializer(
        {**totals, "business_type": quote.business_type, "orders": orders, **suggested},
        context={"dates": dates},
    ).data
