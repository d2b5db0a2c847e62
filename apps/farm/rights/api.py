"""What the buyer's API of the two kinds shares."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from django.db.models import Prefetch, QuerySet
from django.utils.translation import gettext_lazy as _
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.core import clock
from apps.core.api.serializers import Money, RowSerializer, Units
from apps.core.api.views import REFUSAL, BuyerViewSet, endpoint
from apps.core.commands import Command
from apps.core.types.quantities import NOTHING, Unit, convert, convertible
from apps.farm.rights import capacity, refunding
from apps.farm.rights.models import Plan, Right, RightRefund
from apps.fulfillment.models import Fulfillment
from apps.orders.api.serializers import GroupSummarySerializer
from apps.orders.models import AfterSale
from apps.places.api import FarmSerializer

Kind = RightRefund.Kind


class Quantity(serializers.DecimalField):
    def __init__(self, **options: Any) -> None:
        super().__init__(14, 3, **options)


class TermsSerializer(serializers.Serializer):
    """Reads a plan's `terms()`, or an order's copy of them."""

    name = serializers.CharField()
    cover_image = serializers.CharField()
    price = Money()
    service_rate = serializers.IntegerField(help_text="Basis points of the price that pay for the service.")
    term_days = serializers.IntegerField()
    season_start_at = serializers.DateTimeField(allow_null=True)
    promised_qty = Quantity()
    minimum_qty = Quantity()
    promised_unit = serializers.ChoiceField(Unit.choices)
    freight_included = serializers.SerializerMethodField()
    delivery_rules = serializers.CharField()
    delay_tolerance_days = serializers.IntegerField()
    exception_confirmation_days = serializers.IntegerField()
    exception_rules = serializers.CharField()

    def get_freight_included(self, terms: dict[str, Any]) -> bool:
        return terms["freight_template_id"] is None


class PlanSerializer(RowSerializer):
    farm = FarmSerializer()
    left_qty = serializers.SerializerMethodField(help_text="How many more orders it takes. In a list, at most so many.")

    class Meta:
        fields: tuple[str, ...] = ("id", "plan_no", "name", "introduction", "farm", "terms", "left_qty", "version")

    @extend_schema_field(Units())
    def get_left_qty(self, plan: Any) -> str:
        left = plan.sale_capacity - plan.sold_count
        if self.parent is None:  # Surveying the farm is too dear for a list.
            left = min(left, capacity.orders_possible(plan, clock.now(), sold_only=True))
        return str(left)


def plans_on_sale(model: type[Plan]) -> QuerySet:
    plans = model._default_manager.filter(status=Plan.Status.ON_SALE).select_related("farm")
    return model.with_sold_count(plans).order_by("-pk")


class RefundQuoteSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(Kind.choices)
    quantity = Quantity()
    unserved_days = serializers.IntegerField()
    amount = Money()


class RightRefundSerializer(RefundQuoteSerializer):
    after_sale_id = serializers.IntegerField(help_text="Withdraw an open request there.")
    status = serializers.ChoiceField(AfterSale.Status.choices, source="after_sale.status")
    reason = serializers.CharField(source="after_sale.reason")
    review_remark = serializers.CharField(source="after_sale.review_remark")
    created_at = serializers.DateTimeField()


class RefundQuery(serializers.Serializer):
    kind = serializers.ChoiceField(Kind.choices)
    quantity = Quantity(required=False, label=_("Quantity"), help_text="For give_up. Without it, all that remains.")


class PastAllocationSerializer(serializers.Serializer):
    asset = serializers.CharField()
    start_at = serializers.DateTimeField()
    actual_end_at = serializers.DateTimeField(allow_null=True)
    replacement_reason = serializers.CharField(help_text="Why it took the place of the one before.")


def _in_deliveries(right: Right, part: Callable[[Fulfillment], Decimal]) -> str:
    """Other goods that a remedy sends in place of the promised ones cannot be counted in their unit."""
    rows = [row for row in right.order.fulfillments.all() if convertible(row.unit_code, right.promised_unit)]
    total = sum((convert(part(row), row.unit_code, right.promised_unit) for row in rows), NOTHING)
    return f"{min(total, right.on_the_way_qty):.3f}"


class RightSerializer(RowSerializer):
    order_id = serializers.IntegerField()
    plan_id = serializers.IntegerField()
    group_order = GroupSummarySerializer(source="order.group_order")
    farm = FarmSerializer()
    history = serializers.SerializerMethodField(help_text="All that it was allocated, oldest first.")
    refunds = RightRefundSerializer(many=True)
    awaiting_buyer_qty = serializers.SerializerMethodField(
        help_text="Of `on_the_way_qty`, what waits for the buyer's address or freight."
    )
    in_transit_qty = serializers.SerializerMethodField(help_text="Of `on_the_way_qty`, what is with a carrier.")
    actions = serializers.SerializerMethodField(help_text="Pay and cancel_unpaid are done on the group order.")

    class Meta:
        fields: tuple[str, ...] = (
            "id",
            "right_no",
            "status",
            "order_id",
            "group_order",
            "plan_id",
            "farm",
            "terms",
            "product_name",
            "promised_qty",
            "promised_unit",
            "remaining_qty",
            "on_the_way_qty",
            "awaiting_buyer_qty",
            "in_transit_qty",
            "delivered_qty",
            "refunded_unfulfilled_qty",
            "refund_pending_qty",
            "refunded_unfulfilled_amount",
            "service_refund_base_amount",
            "delivery_refund_base_amount",
            "allocated_at",
            "term_start_at",
            "term_end_at",
            "expected_output_at",
            "terminated_at",
            "completed_at",
            "history",
            "refunds",
            "actions",
            "created_at",
            "version",
        )

    @extend_schema_field(PastAllocationSerializer(many=True))
    def get_history(self, right: Right) -> Any:
        confirmed = [allocation for allocation in right.allocations.all() if allocation.confirmed_at]
        return PastAllocationSerializer(sorted(confirmed, key=lambda row: row.pk), many=True).data

    @extend_schema_field(Quantity())
    def get_awaiting_buyer_qty(self, right: Right) -> str:
        return _in_deliveries(right, lambda row: row.waiting_qty if row.status in row.WITH_BUYER else NOTHING)

    @extend_schema_field(Quantity())
    def get_in_transit_qty(self, right: Right) -> str:
        return _in_deliveries(right, lambda row: row.in_transit_qty)

    def get_actions(self, right: Right) -> list[str]:
        if right.status == Right.Status.UNPAID:
            return ["pay", "cancel_unpaid"]
        return [kind for kind in Kind.values if refunding.is_possible(right, kind)]


def rights_viewset(
    model: type[Right],
    output: type[RightSerializer],
    *assets: str,
    ordering: Command[..., Any],
    cancelling: Command[..., Any],
    giving_up: Command[..., Any],
    ending_early: Command[..., Any],
) -> Any:
    """The base of a kind's viewset. `assets` lead from an allocation to what shows."""
    allocations = model.allocation_model().objects.select_related(*assets)

    class RightViewSet(BuyerViewSet):
        queryset = (
            model._default_manager.select_related("order__group_order", "farm")
            .prefetch_related(Prefetch("allocations", allocations), Prefetch("current_allocation", allocations))
            .prefetch_related("refunds__after_sale", "order__fulfillments")
            .order_by("-pk")
        )
        serializer_class = output
        filterset_fields = ("status", "order")

        create = endpoint("create", ordering, output)
        cancel = endpoint("cancel", cancelling, output)
        give_up = endpoint("give_up", giving_up, output)
        end_early = endpoint("end_early", ending_early, output)

        @extend_schema(parameters=[RefundQuery], responses={200: RefundQuoteSerializer, **REFUSAL})
        @action(detail=True, url_path="refund-quote")
        def refund_quote(self, request: Request, pk: str) -> Response:
            """What a refund would pay now, with the refusals that asking would give."""
            query = RefundQuery(data=request.query_params)
            query.is_valid(raise_exception=True)
            quote = refunding.quote(self.get_object(), now=clock.now(), **query.validated_data)
            return Response(RefundQuoteSerializer(quote).data)

    return RightViewSet
