from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.resets import held_until
from apps.core import clock
from apps.core.api.serializers import Money, RowSerializer
from apps.core.api.views import BuyerViewSet, IsBuyer, endpoint, routes
from apps.core.scopes.filter import scoped
from apps.wallets import commands, payout_accounts
from apps.wallets.models import Bill, Wallet, Withdrawal


class WalletSerializer(serializers.Serializer):
    balance = Money()
    withdrawable = Money(help_text="The balance, less `online_balance`.")
    online_balance = Money(help_text="Unspent online top-ups. They are spent first, and returned instead of withdrawn.")
    held_until = serializers.DateTimeField(
        allow_null=True, help_text="After a reset or a change of phone, nothing is spent or withdrawn until then."
    )
    owed = Money(help_text="Awaiting recovery. Until then the balance can be neither spent nor withdrawn.")


class BillSerializer(RowSerializer):
    class Meta:
        model = Bill
        fields = ("id", "bill_no", "bill_type", "amount", "balance_after", "business_no", "created_at")


class WithdrawalSerializer(RowSerializer):
    account_no = serializers.CharField(source="masked_account_no", help_text="Masked.")

    class Meta:
        model = Withdrawal
        fields = (
            "id",
            "withdrawal_no",
            "amount",
            "account_type",
            "account_name",
            "account_no",
            "bank_name",
            "bank_code",
            "status",
            "return_reason",
            "created_at",
            "paid_at",
            "returned_at",
            "version",
        )


class SavedAccountSerializer(WithdrawalSerializer):
    class Meta:
        model = Withdrawal
        fields = ("id", *Withdrawal.ACCOUNT)


class SavedAccountsView(APIView):
    permission_classes = (IsBuyer,)

    @extend_schema(responses={200: SavedAccountSerializer(many=True)})
    def get(self, request: Request) -> Response:
        """The accounts of earlier withdrawals. Send one's `id` as `saved_account_id` in place of its details."""
        buyer: Any = request.user
        return Response(SavedAccountSerializer(payout_accounts.saved(buyer.pk), many=True).data)


class WalletView(APIView):
    permission_classes = (IsBuyer,)

    @extend_schema(responses={200: WalletSerializer})
    def get(self, request: Request) -> Response:
        """The buyer's balance."""
        wallet: Any = scoped(request.user, Wallet.objects.all()).first() or Wallet()
        wallet.held_until = held_until(clock.now(), user_id=request.user.pk)
        return Response(WalletSerializer(wallet).data)


class BillViewSet(BuyerViewSet):
    """Every change of the balance, newest first. A negative amount was paid out."""

    queryset = Bill.objects.order_by("-pk")
    serializer_class = BillSerializer
    filterset_fields = ("bill_type",)


class WithdrawalViewSet(BuyerViewSet):
    """Money on its way from the balance to a bank or Alipay account."""

    queryset = Withdrawal.objects.order_by("-pk")
    serializer_class = WithdrawalSerializer
    filterset_fields = ("status",)

    create = endpoint("create", commands.request_withdrawal, WithdrawalSerializer)
    cancel = endpoint("cancel", commands.cancel_withdrawal, WithdrawalSerializer)


urlpatterns = [
    path("wallet", WalletView.as_view()),
    path("wallet/saved-accounts", SavedAccountsView.as_view()),
    *routes({"wallet/bills": BillViewSet, "wallet/withdrawals": WithdrawalViewSet}),
]
