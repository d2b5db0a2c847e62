from typing import Any

from django.db.models import QuerySet
from django.urls import path
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.cloud.activities.dispositions import open_points
from apps.cloud.purchases import commands
from apps.cloud.purchases.choices import open_choices
from apps.cloud.purchases.confirmation import confirm
from apps.cloud.purchases.holdings_api import HoldingViewSet
from apps.cloud.purchases.keeper import goods_status_of
from apps.cloud.purchases.models import Holding, Purchase
from apps.cloud.purchases.refunds.queries import refundable_qty
from apps.core import clock
from apps.core.api.serializers import Money, RowSerializer, Units, form_schema
from apps.core.api.views import (
    REFUSAL,
    BuyerViewSet,
    IsBuyer,
    documented,
    endpoint,
    presenter,
    read_form,
    respond,
    routes,
)
from apps.core.commands.forms import CommandForm, id_field, units_field
from apps.core.records import direct
from apps.orders.api import GoodsSerializer, GroupSummarySerializer
from apps.orders.api.goods import GoodsStatusField
from apps.orders.commands import pay_order
from apps.orders.goods import goods_relations
from apps.orders.models import AfterSale, GroupOrder
from apps.payments.api import WaysToPaySerializer, ways_to_pay
from apps.payments.models import Method
from apps.places.pickup_points.serializers import PickupPointSerializer


class ConfirmationForm(CommandForm):
    activity_sku_id = id_field(_("product"))
    quantity = units_field(_("Quantity"))


class DisclosureSerializer(serializers.Serializer):
    quantity = Units()
    amount = Money()
    choice_deadline_at = serializers.DateTimeField()
    default_disposition = serializers.CharField()
    worst_case_payout = Money(help_text="What comes back if the goods are consigned and none are resold.")
    statements = serializers.ListField(child=serializers.CharField(), help_text="Show these to the buyer.")


class ConfirmationSerializer(DisclosureSerializer):
    goods = GoodsSerializer()
    keeps_until = serializers.CharField(help_text="Empty without a date.")
    confirmation_token = serializers.CharField()
    expires_at = serializers.DateTimeField()
    opens_at = serializers.DateTimeField(allow_null=True, help_text="Of the sale. Null once it has opened.")
    ways_to_pay = serializers.SerializerMethodField(help_text="What `ways-to-pay` would answer now.")

    @extend_schema_field(WaysToPaySerializer)
    def get_ways_to_pay(self, shown: dict[str, Any]) -> Any:
        return shown["ways_to_pay"]


def _read_batch(purchase: Purchase) -> None:
    direct.follow(purchase, "batch", only=("lot_id", "consign_start_at"))


class PurchaseSerializer(RowSerializer):
    goods = GoodsSerializer(source="sku_snapshot")
    activity_sku_id = serializers.IntegerField()
    order_id = serializers.IntegerField()
    group_order = GroupSummarySerializer()
    confirmation = DisclosureSerializer(source="rule_snapshot.confirmation")
    choices = serializers.SerializerMethodField(help_text="The dispositions that can be chosen now.")
    pickup_days = serializers.IntegerField(source="rule_snapshot.pickup_days", allow_null=True)
    pickup_points = serializers.SerializerMethodField(help_text="Where to, while pickup can be chosen.")
    fulfillment_id = serializers.SerializerMethodField(help_text="Its shipment, or that of a pickup's remainder.")
    goods_status = GoodsStatusField(goods_status_of, source="*")
    holding_id = serializers.SerializerMethodField()
    refundable_qty = serializers.SerializerMethodField(help_text="How many units a new refund request may ask for.")
    order_no = serializers.CharField(source="order.order_no")
    net_qty = Units(help_text="The units that were not refunded. A choice is about these.")
    worst_case_payout = serializers.SerializerMethodField(help_text="As in `confirmation`, but for `net_qty`.")
    freight_due = serializers.SerializerMethodField(help_text="Of its unpaid freight order. `freight_amount` is paid.")
    after_sale_ids = serializers.SerializerMethodField(help_text="Its refund requests, oldest first.")
    may_be_recalled = serializers.SerializerMethodField(help_text="If false, `recalled-orders` has nothing on it.")

    class Meta:
        model = Purchase
        fields = (
            "id",
            "status",
            "goods_status",
            "goods",
            "activity_sku_id",
            "purchase_qty",
            "net_qty",
            "worst_case_payout",
            "purchase_unit_price",
            "principal_amount",
            "order_id",
            "order_no",
            "group_order",
            "disposition",
            "choice_status",
            "choice_version",
            "choice_deadline_at",
            "choices",
            "pickup_days",
            "pickup_points",
            "pickup_id",
            "pickup_deadline_at",
            "holding_id",
            "current_freight_order_id",
            "freight_status",
            "freight_amount",
            "freight_due",
            "fulfillment_id",
            "primary_refund_status",
            "primary_refund_qty",
            "refundable_qty",
            "after_sale_ids",
            "may_be_recalled",
            "primary_completed_at",
            "primary_settlement_eligible_at",
            "confirmation",
            "created_at",
            "version",
        )

    def to_representation(self, purchase: Purchase) -> Any:
        direct.follow(purchase, "order", only=("order_no", "status"))
        direct.follow(purchase, "group_order", only=GroupSummarySerializer.Meta.fields)
        if purchase.disposition != Purchase.Disposition.NONE:
            _read_batch(purchase)
        return super().to_representation(purchase)

    def get_may_be_recalled(self, purchase: Purchase) -> bool:
        if purchase.status == Purchase.Status.UNPAID:
            return False
        _read_batch(purchase)
        direct.follow(purchase.batch, "lot", only=("status",))
        # A parcel may hold goods of another lot, in place of some that expired.
        return purchase.batch.lot.is_recalled or self.get_fulfillment_id(purchase) is not None

    def get_choices(self, purchase: Purchase) -> list[str]:
        return open_choices(purchase, clock.now())

    @extend_schema_field(PickupPointSerializer(many=True))
    def get_pickup_points(self, purchase: Purchase) -> Any:
        is_open = Purchase.Disposition.PICKUP in self.get_choices(purchase)
        return PickupPointSerializer(open_points(purchase.activity_product), many=True).data if is_open else []

    @extend_schema_field(Money())
    def get_worst_case_payout(self, purchase: Purchase) -> str:
        return f"{purchase.terms.worst_case_payout(purchase.net_qty):.2f}"

    @extend_schema_field(Money(allow_null=True))
    def get_freight_due(self, purchase: Purchase) -> str | None:
        if purchase.freight_status != Purchase.Freight.UNPAID:
            return None
        current = (one for one in purchase.freight_orders.all() if one.pk == purchase.current_freight_order_id)
        return next((f"{one.freight_amount:.2f}" for one in current), None)

    def get_fulfillment_id(self, purchase: Purchase) -> int | None:
        return (purchase.pickup if purchase.pickup_id else purchase).shipping_fulfillment_id

    def get_holding_id(self, purchase: Purchase) -> int | None:
        if purchase.disposition != Purchase.Disposition.CONSIGN:
            return None
        if self.parent:  # A list has joined them.
            return purchase.holding.pk if hasattr(purchase, "holding") else None
        holdings = direct.select(Holding, only=("batch_id",), cloud_order_item_id=purchase.pk)
        return next((holding.pk for holding in holdings), None)

    def get_refundable_qty(self, purchase: Purchase) -> str:
        return str(refundable_qty(purchase, clock.now()))

    def get_after_sale_ids(self, purchase: Purchase) -> list[int]:
        if purchase.status == Purchase.Status.UNPAID:
            return []
        requests = (
            purchase.order.after_sales.all()
            if self.parent
            else direct.select(AfterSale, only=("order_id",), order_id=purchase.order_id)
        )
        return sorted(request.pk for request in requests)


class PaidPurchaseSerializer(PurchaseSerializer):
    """The purchase of a group order that this very transaction has paid."""

    def to_representation(self, group: Any) -> Any:
        (order,), (binding,) = group.locked_contents
        purchase = binding.locked_aggregate
        purchase.group_order, purchase.order = group, order
        return super().to_representation(purchase)

    def get_may_be_recalled(self, purchase: Purchase) -> bool:
        return False  # Or its payment would have been refused.

    def get_after_sale_ids(self, purchase: Purchase) -> list[int]:
        return []


class BalanceSerializer(serializers.Serializer):
    method = serializers.ChoiceField([Method.BALANCE.value], help_text="Pay in any other way through its group order.")


class ConfirmationView(APIView):
    permission_classes = (IsBuyer,)

    @extend_schema(
        request=form_schema("ConfirmationRequest", ConfirmationForm), responses={200: ConfirmationSerializer, **REFUSAL}
    )
    def post(self, request: Request) -> Response:
        """The terms of a flash order, and the token that places it within ten minutes. Nothing is reserved yet."""
        buyer: Any = request.user
        now = clock.now()
        confirmation, batch = confirm(buyer, now=now, **read_form(request, ConfirmationForm))
        shown = {
            **confirmation.disclosure(batch),
            "goods": batch.source_snapshot,
            "keeps_until": batch.lot.keeps_until,
            "confirmation_token": confirmation.sign(),
            "expires_at": confirmation.expires_at,
            "opens_at": batch.sale_start_at if now < batch.sale_start_at else None,
            "ways_to_pay": ways_to_pay(request),
        }
        return Response(presenter(ConfirmationSerializer)(shown))


class PurchaseViewSet(BuyerViewSet):
    """Flash orders. Pay or cancel one through its group order."""

    queryset = (
        Purchase.objects.select_related("group_order", "order", "batch__lot", "holding", "pickup")
        .prefetch_related("order__after_sales", "freight_orders", "activity_product__pickup_points")
        .order_by("-pk")
    )
    serializer_class = PurchaseSerializer
    filterset_fields = ("status", "disposition", "order")

    def get_queryset(self) -> QuerySet:
        return super().get_queryset().prefetch_related(*goods_relations("order__"))

    def get_object(self) -> Purchase:
        """A command reads it again, under its lock."""
        return self.own_row("user_id", "group_order_id") if self.request.method == "POST" else self.own_row()

    def retrieve(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        return Response(presenter(PurchaseSerializer)(self.get_object()))

    @documented(pay_order, PurchaseSerializer, BalanceSerializer)
    @action(["post"], detail=True)
    def pay(self, request: Request, pk: str) -> Response:
        purchase = self.get_object()
        group = GroupOrder(pk=purchase.group_order_id, user_id=purchase.user_id)
        return respond(request, pay_order, group, PaidPurchaseSerializer, BalanceSerializer)

    create = endpoint("create", commands.place_flash_order, PurchaseSerializer)
    choice = endpoint("choice", commands.choose_disposition, PurchaseSerializer)


urlpatterns = [
    path("cloud/confirmations", ConfirmationView.as_view()),
    *routes({"cloud/purchases": PurchaseViewSet, "cloud/holdings": HoldingViewSet}),
]
