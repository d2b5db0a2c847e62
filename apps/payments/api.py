from typing import Any

import segno
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.core.api.serializers import RowSerializer
from apps.core.api.views import BuyerViewSet, IsBuyer, endpoint, routes
from apps.payments import commands, methods
from apps.payments.drivers.base import Cashier
from apps.payments.models import Method, OnlineTopUp, Payment, Refund
from apps.payments.views import callback
from apps.wallets.api import BillSerializer, WalletSerializer, describe_wallet
from apps.wallets.models import Bill


class PaymentSerializer(RowSerializer):
    class Meta:
        model = Payment
        ref_name = "PaymentRecord"
        fields: tuple[str, ...] = (
            "id",
            "payment_no",
            "purpose",
            "source_id",
            "source_no",
            "method",
            "amount",
            "refunded_amount",
            "status",
            "accepted",
            "expires_at",
            "paid_at",
            "created_at",
        )


class PaymentRefundSerializer(RowSerializer):
    was_diverted = serializers.BooleanField(help_text="The provider would not take it, so it went to the balance.")

    class Meta:
        model = Refund
        fields = ("id", "refund_no", "origin_no", "amount", "status", "was_diverted", "created_at", "succeeded_at")


class PaymentWithRefundsSerializer(PaymentSerializer):
    refunds = PaymentRefundSerializer(many=True)

    class Meta(PaymentSerializer.Meta):
        ref_name = "PaymentWithRefunds"
        fields = (*PaymentSerializer.Meta.fields, "refunds")


class MiniProgramSerializer(serializers.Serializer):
    """The arguments of `wx.requestPayment`."""

    def get_fields(self) -> dict[str, Any]:
        return {name: serializers.CharField() for name in ("timeStamp", "nonceStr", "package", "signType", "paySign")}


class JsapiSerializer(MiniProgramSerializer):
    """The arguments of `getBrandWCPayRequest`."""

    def get_fields(self) -> dict[str, Any]:
        return {"appId": serializers.CharField(), **super().get_fields()}


class CashierSerializer(serializers.Serializer):
    redirect_url = serializers.CharField(allow_null=True, help_text="Mobile web: send the browser here.")
    qr_code = serializers.CharField(allow_null=True, help_text="QR methods: the text of the code to scan.")
    qr_image = serializers.SerializerMethodField(help_text="The same code as a PNG data URI.")
    mini_program = MiniProgramSerializer(allow_null=True)
    jsapi = JsapiSerializer(allow_null=True)
    expires_in = serializers.SerializerMethodField(help_text="After this many seconds, launch it again.")

    def get_expires_in(self, cashier: Cashier) -> int | None:
        return int(cashier.lasts.total_seconds()) if cashier.lasts else None

    def get_qr_image(self, cashier: Cashier) -> str | None:
        return segno.make_qr(cashier.qr_code).png_data_uri(scale=6) if cashier.qr_code else None


class PaymentMethodSerializer(serializers.Serializer):
    method = serializers.ChoiceField(Method.choices)
    name = serializers.CharField()


class OnlineTopUpSerializer(RowSerializer):
    payment = PaymentSerializer()

    class Meta:
        model = OnlineTopUp
        fields = ("id", "top_up_no", "amount", "status", "expires_at", "created_at", "payment")


def _methods(request: Request, *, for_browser: bool) -> list[dict[str, str]]:
    buyer: Any = request.user
    offered = methods.offered_methods(buyer)
    if for_browser:
        names = methods.for_browser(offered, request.headers.get("User-Agent", ""))
    else:
        names = {method: str(method.label) for method in offered}
    return [{"method": method, "name": name} for method, name in names.items()]


class PaymentMethodsView(APIView):
    permission_classes = (IsBuyer,)

    @extend_schema(
        parameters=[OpenApiParameter("for", enum=["browser"], description="Only what works in the browser that asks.")],
        responses={200: PaymentMethodSerializer(many=True)},
    )
    def get(self, request: Request) -> Response:
        """How this buyer can pay on this install."""
        return Response(_methods(request, for_browser=request.query_params.get("for") == "browser"))


class WaysToPaySerializer(serializers.Serializer):
    wallet = WalletSerializer()
    methods = PaymentMethodSerializer(many=True)


def ways_to_pay(request: Request) -> dict[str, Any]:
    return {"wallet": describe_wallet(request.user), "methods": _methods(request, for_browser=True)}


class WaysToPayView(APIView):
    permission_classes = (IsBuyer,)

    @extend_schema(responses={200: WaysToPaySerializer})
    def get(self, request: Request) -> Response:
        """For a page that takes a payment: `wallet` and `payment-methods?for=browser` in one request."""
        return Response(ways_to_pay(request))


class PaymentViewSet(BuyerViewSet):
    """Attempts to pay, with their refunds. One that succeeded but is not `accepted` came too late and is refunded."""

    queryset = Payment.objects.prefetch_related("refunds").order_by("-pk")
    serializer_class = PaymentWithRefundsSerializer
    filterset_fields = ("status", "purpose", "source_no")

    launch = endpoint("launch", commands.launch_payment, CashierSerializer)
    check = endpoint("check", commands.check_payment, PaymentWithRefundsSerializer)


class OnlineTopUpViewSet(BuyerViewSet):
    """Top-ups paid through a provider."""

    queryset = OnlineTopUp.objects.select_related("payment").order_by("-pk")
    serializer_class = OnlineTopUpSerializer
    filterset_fields = ("status",)

    create = endpoint("create", commands.start_top_up, OnlineTopUpSerializer)


class TopUpReturnViewSet(BuyerViewSet):
    """Unspent online top-ups that were sent back. Each is a bill; its refunds are on the top-ups' payments."""

    queryset = Bill.objects.filter(bill_type=Bill.Type.TOP_UP_RETURN).order_by("-pk")
    serializer_class = BillSerializer

    create = endpoint("create", commands.return_top_ups, BillSerializer)


urlpatterns = [
    path("ways-to-pay", WaysToPayView.as_view()),
    path("payment-methods", PaymentMethodsView.as_view()),
    path("payment-callbacks/<slug:provider>", callback, name="payment-callback"),
    *routes(
        {"payments": PaymentViewSet, "wallet/top-ups": OnlineTopUpViewSet, "wallet/top-up-returns": TopUpReturnViewSet}
    ),
]
