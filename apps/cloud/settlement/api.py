import django_filters
from rest_framework import serializers

from apps.cloud.settlement.bill_subjects import of_payouts
from apps.cloud.settlement.models import LedgerRow
from apps.core.api.filters import IdFilter
from apps.core.api.serializers import Money
from apps.core.api.views import BuyerViewSet, routes
from apps.wallets.api import WithSubject
from apps.wallets.subjects import Subject


class LedgerRowSerializer(WithSubject):
    number_column = "ledger_no"

    holding_id = serializers.IntegerField(allow_null=True, help_text="Null for an overdue pickup's buyback.")
    corrects_id = serializers.IntegerField(allow_null=True, help_text="The payout that an adjustment corrects.")
    signed_amount = Money(help_text="Negative if it takes money back.")
    grounds = serializers.CharField(help_text="Why an adjustment was made, in the buyer's language. Otherwise empty.")

    class Meta:
        model = LedgerRow
        fields = (
            "id",
            "ledger_no",
            "holding_id",
            "ledger_type",
            "milestone",
            "direction",
            "amount",
            "ledger_status",
            "pickup_id",
            "signed_amount",
            "posting_status",
            "corrects_id",
            "counts_as",
            "grounds",
            "subject",
            "cumulative_effective_qty",
            "cumulative_due_amount",
            "historical_ledger_amount",
            "created_at",
            "settled_at",
        )

    def find_subjects(self, user_id: int, numbers: list[str]) -> dict[str, Subject]:
        return dict(of_payouts(user_id, numbers))


class LedgerFilter(django_filters.FilterSet):
    holding_id = IdFilter()

    class Meta:
        model = LedgerRow
        fields = ("holding_id", "ledger_type", "ledger_status")


class LedgerViewSet(BuyerViewSet):
    """The buyer's payouts, and their corrections. A settled row has a wallet bill with its `ledger_no`."""

    queryset = LedgerRow.objects.order_by("-pk")
    serializer_class = LedgerRowSerializer
    filterset_class = LedgerFilter


urlpatterns = routes({"cloud/ledger": LedgerViewSet})
