from datetime import UTC, datetime
from decimal import Decimal

import pytest
from django.db import transaction

from apps.cloud.activities.models import Batch
from apps.cloud.payables.models import Adjustment, Payable, Statement, StatementItem
from apps.cloud.settlement.commands import record_cost
from apps.cloud.settlement.models import LedgerRow
from apps.wallets.models import FinancialPosting, MerchantWallet, Recovery, Wallet
from tests.cloud import cycle
from tests.cloud.payables import books
from tests.helpers import Corruption, assert_named
from tests.wallets.money import withdraw

CORRUPTIONS = [
    Corruption("payables_follow_their_purchases", Payable, {"settle_amount": 1}),
    Corruption("payables_follow_their_purchases", Payable, {"refunded_qty": 1}),
    Corruption("changed_purchases_await_their_payables", Payable, {"refunded_qty": 1}),
    Corruption("changed_purchases_await_their_payables", Payable, {"ledger_status": "frozen", "refund_is_open": True}),
    Corruption("stated_payables_were_due", Payable, {"ledger_status": "eligible"}),
    Corruption("stated_payables_were_due", Payable, {"eligible_at": datetime(2001, 1, 1, tzinfo=UTC)}),
    Corruption("statements_total_their_lines", Statement, {"settle_amount": 1}),
    Corruption("statements_total_their_lines", StatementItem, {"settle_amount": 1}),
    Corruption("statements_settle_through_one_posting", Statement, {"settle_amount": 1}),
    Corruption("statements_settle_through_one_posting", Payable, {"ledger_status": "in_statement"}),
    Corruption("corrections_come_from_reviewed_adjustments", Adjustment, {"debit_amount": 1}),
    Corruption("corrections_come_from_reviewed_adjustments", Adjustment, {"audited_by": None}),
    Corruption("only_adjustments_debit_a_holder", LedgerRow, {"direction": "debit"}),
    Corruption("batches_total_their_operating_costs", Batch, {"platform_operating_cost_amount": 1}),
    Corruption("accounts_owe_their_open_recoveries", Wallet, {"owed": 0}),
    Corruption("accounts_owe_their_open_recoveries", MerchantWallet, {"owed": 1}),
    Corruption("accounts_owe_their_open_recoveries", Recovery, {"status": "completed"}),
    Corruption("postings_match_their_bills", FinancialPosting, {"direction": "debit"}),
]


@pytest.mark.django_db
def test_each_corruption_is_named(time):
    row = cycle.resell(time, cycle.consigning_batch(time, [4]), 2, 10).ledger_rows.get()
    withdraw(row.user, cycle.balance(row.user))
    books.adjust(row, "duplicate")
    record_cost(cycle.root(), row.batch, cost_type="logistics", amount=Decimal(9), remark="Van")
    time.advance(days=9)
    for corruption in CORRUPTIONS:
        with transaction.atomic():
            assert_named(corruption)
            transaction.set_rollback(True)
