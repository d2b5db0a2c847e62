"""What any client of the buyer API needs besides its records: the time, and names for the codes."""

from django.apps import apps
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.core import clock
from apps.orders.goods import GoodsStatus

LABELLED = {
    "order_status": "orders.Order.status",
    "business_type": "orders.Order.business_type",
    "refund_status": "orders.Order.refund_status",
    "after_sale_status": "orders.AfterSale.status",
    "after_sale_kind": "orders.AfterSale.kind",
    "payment_method": "payments.Payment.method",
    "bill_type": "wallets.Bill.bill_type",
    "withdrawal_status": "wallets.Withdrawal.status",
    "account_type": "wallets.Withdrawal.account_type",
    "purchase_status": "purchases.Purchase.status",
    "disposition": "purchases.Purchase.disposition",
    "pickup_status": "purchases.Pickup.status",
    "holding_status": "purchases.Holding.status",
    "settlement_mode": "purchases.Holding.settlement_mode",
    "ledger_type": "settlement.LedgerRow.ledger_type",
    "ledger_status": "settlement.LedgerRow.ledger_status",
    "fulfillment_status": "fulfillment.Fulfillment.status",
    "package_status": "fulfillment.Package.status",
    "right_status": "land.LandOrder.status",
    "unit": "land.LandOrder.promised_unit",
    "area_unit": "land.LandPlan.area_unit",
    "health_status": "adoption.Animal.health_status",
    "animal_status": "adoption.Animal.status",
}
ClockSerializer = inline_serializer("Clock", {"now": serializers.DateTimeField()})
NAMES = {"type": "object", "additionalProperties": {"type": "string"}}


def _names(column: str) -> dict[str, str]:
    model, _dot, field = column.rpartition(".")
    return {code: str(name) for code, name in apps.get_model(model)._meta.get_field(field).flatchoices}


def labels() -> dict[str, dict[str, str]]:
    names = {group: _names(column) for group, column in LABELLED.items()}
    return {**names, "goods_status": {status.value: str(status.label) for status in GoodsStatus}}


class PublicView(APIView):
    authentication_classes = ()
    permission_classes = ()


class ClockView(PublicView):
    throttle_classes = ()  # Counting would cost more than answering.

    @extend_schema(responses=ClockSerializer)
    def get(self, request: Request) -> Response:
        """The time by which sales open and deadlines pass. Count down from this, not from the phone's clock."""
        return Response({"now": clock.now()}, headers={"Cache-Control": "no-store"})


class LabelsView(PublicView):
    @extend_schema(responses={200: {"type": "object", "properties": dict.fromkeys([*LABELLED, "goods_status"], NAMES)}})
    def get(self, request: Request) -> Response:
        """The name of each status, type and unit, in the request's language."""
        return Response(labels())
