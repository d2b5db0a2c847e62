from apps.accounts.belongings import BELONGINGS
from apps.cloud.settlement.belongings import UnpostedPayouts
from apps.cloud.settlement.bill_subjects import CloudBills
from apps.cloud.settlement.commands.posting import UserLedgerSource
from apps.wallets.models import FinancialPosting
from apps.wallets.postings import POSTING_SOURCES
from apps.wallets.subjects import BILL_SUBJECTS

POSTING_SOURCES.add(FinancialPosting.Source.USER_LEDGER, UserLedgerSource())
BELONGINGS.add("payouts", UnpostedPayouts())
BILL_SUBJECTS.add("cloud", CloudBills())
