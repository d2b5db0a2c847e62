from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.core.api.serializers import Money, RowSerializer
from apps.core.api.views import REFUSAL, BuyerViewSet, IsBuyer, routes
from apps.core.scopes.filter import scoped
from apps.wallets.models import Bill, Wallet


class WalletSerializer(serializers.Serializer):
    balance = Money()


class BillSerializer(RowSerializer):
    class Meta:
        model = Bill
        fields = ("id", "bill_no", "bill_type", "amount", "balance_after", "business_no", "created_at")


class WalletView(APIView):
    permission_classes = (IsBuyer,)

    @extend_schema(responses={200: WalletSerializer, **REFUSAL})
    def get(self, request: Request) -> Response:
        """The buyer's balance."""
        return Response(WalletSerializer(scoped(request.user, Wallet.objects.all()).first() or Wallet()).data)


class BillViewSet(BuyerViewSet):
    """Every change of the balance, newest first. A negative amount was paid out."""

    queryset = Bill.objects.order_by("-pk")
    serializer_class = BillSerializer
    filterset_fields = ("bill_type",)


urlpatterns = [path("wallet", WalletView.as_view()), *routes({"wallet/bills": BillViewSet})]
