from apps.accounts.resets import BELONGINGS
from apps.cloud.settlement.commands.posting import UserLedgerSource
from apps.cloud.settlement.models import LedgerRow
from apps.wallets.models import FinancialPosting
from apps.wallets.postings import POSTING_SOURCES

POSTING_SOURCES.add(FinancialPosting.Source.USER_LEDGER, UserLedgerSource())

unposted = LedgerRow.objects.filter(ledger_status__in=LedgerRow.UNPOSTED)
BELONGINGS["payouts"] = lambda user: unposted.filter(user=user).exists()
