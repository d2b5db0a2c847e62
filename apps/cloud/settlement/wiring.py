from apps.accounts.resets import BELONGINGS
from apps.cloud.settlement.models import LedgerRow

unposted = LedgerRow.objects.filter(ledger_status__in=LedgerRow.UNPOSTED)
BELONGINGS["payouts"] = lambda user: unposted.filter(user=user).exists()
