"""What a supplier will owe, as far as its payables tell. Wallets hold that much back from its withdrawals."""

from decimal import Decimal

from django.db.models import QuerySet, Sum

from apps.cloud.payables.adjusting.recalls import recall_targets
from apps.cloud.payables.models import Payable, Statement
from apps.cloud.supply.models import Supply
from apps.core.types.money import ZERO, round_money


def still_to_deduct(payables: QuerySet[Payable]) -> Decimal:
    rows = payables.filter(ledger_status__in=Payable.UNPAID)
    return -round_money(rows.aggregate(total=Sum("settle_amount", default=ZERO))["total"])


def unposted(merchant_id: int) -> Decimal:
    """A statement that awaits recovery is the wallet's own affair already."""
    own = Payable.objects.filter(merchant=merchant_id)
    return still_to_deduct(own.exclude(statement__status=Statement.Status.RECOVERY_PENDING))


def uncharged_recall_costs(merchant_id: int) -> Decimal:
    return sum((target.uncharged for target in recall_targets(Supply.objects.filter(merchant=merchant_id))), ZERO)
