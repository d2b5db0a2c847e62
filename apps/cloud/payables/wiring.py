from apps.cloud.payables.commands.statements import StatementSource
from apps.wallets.models import FinancialPosting
from apps.wallets.postings import POSTING_SOURCES

POSTING_SOURCES.add(FinancialPosting.Source.MERCHANT_STATEMENT, StatementSource())
