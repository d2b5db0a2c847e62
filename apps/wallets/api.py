from functools import cached_property
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.resets import held_until
from apps.core import clock
from apps.core.api.serializers import Money, RowSerializer
from apps.core.api.views import BuyerViewSet, IsBuyer, endpoint, presenter, routes
from apps.core.records import direct
from apps.wallets import commands, payout_accounts
from apps.wallets.models import Bill, Wallet, Withdrawal
from apps.wallets.subjects import Subject, subjects_of


class WalletSerializer(serializers.Serializer):
    balance = Money()
    withdrawable = Money(help_text="The balance, less `online_balance`.")
    online_balance = Money(help_text="Unspent online top-ups. They are spent first, and returned instead of withdrawn.")
    held_until = serializers.DateTimeField(
        allow_null=True, help_text="After a reset or a change of phone, nothing is spent or withdrawn until then."
    )
    owed = Money(help_text="Awaiting recovery. Until then the balance can be neither spent nor withdrawn.")


class SubjectSerializer(serializers.Serializer):
    goods = serializers.CharField()
    order_ids = serializers.ListField(child=serializers.IntegerField(), help_text="One payment can cover several.")
    order_nos = serializers.ListField(child=serializers.CharField())
    kind = serializers.CharField(help_text="A name to show in place of its type's. Usually empty.")


class WithSubject(RowSerializer):
    """For a GET of a buyer's rows. The subjects of a whole page are found at once."""

    number_column: str
    subject = serializers.SerializerMethodField(help_text="The goods and orders that it is about, if any.")

    def find_subjects(self, user_id: int, numbers: list[str]) -> dict[str, Subject]:
        return subjects_of(user_id, numbers)

    @extend_schema_field(SubjectSerializer(allow_null=True))
    def get_subject(self, row: Any) -> Any:
        subject = self._subjects.get(getattr(row, self.number_column))
        return subject and subject._asdict()

    @cached_property
    def _subjects(self) -> dict[str, Subject]:
        rows: Any = self.root.instance if self.parent else [self.instance]
        return self.find_subjects(self.context["request"].user.pk, [getattr(row, self.number_column) for row in rows])


class BillSerializer(RowSerializer):
    class Meta:
        model = Bill
        fields: tuple[str, ...] = ("id", "bill_no", "bill_type", "amount", "balance_after", "business_no", "created_at")


class ExplainedBillSerializer(WithSubject):
    number_column = "business_no"

    class Meta:
        model = Bill
        fields = (*BillSerializer.Meta.fields, "subject")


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


def describe_wallet(buyer: Any) -> Any:
    wallet: Any = next(iter(direct.select(Wallet, user_id=buyer.pk)), None) or Wallet()
    wallet.held_until = held_until(clock.now(), user_id=buyer.pk)
    return presenter(WalletSerializer)(wallet)


class WalletView(APIView):
    permission_classes = (IsBuyer,)

    @extend_schema(responses={200: WalletSerializer})
    def get(self, request: Request) -> Response:
        """The buyer's balance."""
        return Response(describe_wallet(request.user))


class BillViewSet(BuyerViewSet):
    """Every change of the balance, newest first. A negative amount was paid out."""

    queryset = Bill.objects.order_by("-pk")
    serializer_class = ExplainedBillSerializer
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
