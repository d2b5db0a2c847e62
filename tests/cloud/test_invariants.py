"""Each check names a row that was changed behind the commands' back."""

import pytest
from django.db.models import F

from apps.cloud.activities.models import ActivitySku, Batch, PoolBalance
from apps.cloud.purchases.models import Holding, Purchase, UserQuota
from apps.cloud.resale.models import Allocation, Progress, ResaleStock
from apps.cloud.settlement.models import Buyback, LedgerRow
from apps.cloud.supply.models import Inspection, InventoryFlow, Supply
from apps.orders.models import GroupOrder, OrderBinding, OrderLine
from apps.wallets.models import FinancialPosting
from tests.cloud import cycle
from tests.helpers import Corruption, assert_named
from tests.worlds import built_once


def more(column):
    return {column: F(column) + 1}


CORRUPTIONS = [
    Corruption("supply_quantities_equal_their_flows", Supply, more("in_transit_qty")),
    Corruption("supplies_match_their_deliveries_and_source", Inspection, more("shortage_qty"), named="supply"),
    Corruption("corrections_replace_their_inspections", Inspection, {"status": "reversed"}),
    Corruption("only_the_platforms_own_goods_skip_the_audit", Supply, {"audit_by": None}),
    Corruption("flows_keep_their_supplys_unit", InventoryFlow, {"unit_code": "kg"}),
    Corruption("published_skus_have_one_batch_with_their_rules", ActivitySku, more("buyback_rate"), named="batch"),
    Corruption("pools_equal_their_flows", PoolBalance, more("qty")),
    Corruption("pools_sum_to_their_batch", PoolBalance, more("qty"), named="batch"),
    Corruption("supplies_allocated_what_their_batches_hold", PoolBalance, more("qty"), named="batch.supply"),
    Corruption("quotas_equal_their_purchases", UserQuota, more("paid_qty")),
    Corruption("batches_equal_their_purchases", Batch, more("gross_paid_qty")),
    Corruption("purchases_have_one_disposition", Holding, more("initial_qty"), named="cloud_order_item"),
    Corruption("purchases_have_one_disposition", Purchase, {"disposition": "pickup"}),
    Corruption("purchases_match_their_orders", Purchase, more("purchase_unit_price")),
    Corruption("resale_stock_matches_sku_and_batches", ResaleStock, {**more("published_qty"), **more("available_qty")}),
    Corruption(
        "resale_lines_are_fully_allocated", Allocation, more("goods_paid_amount"), named="secondary_order_product"
    ),
    Corruption("batch_sales_equal_their_allocations", Batch, more("confirmed_sales_amount")),
    Corruption("holdings_share_their_batchs_sales", Holding, more("sold_equivalent_qty"), named="batch"),
    Corruption("milestones_only_advance", Batch, {"current_milestone": 0}),
    Corruption("milestones_only_advance", Progress, {"is_settlement_trigger": False}),
    Corruption("holdings_total_their_ledger_rows", Holding, more("settled_profit")),
    Corruption("ledger_rows_stay_within_their_dues", LedgerRow, more("amount")),
    Corruption("closed_batches_paid_their_final_dues", LedgerRow, {"ledger_status": "void"}, named="holding"),
    Corruption("ledger_rows_settle_through_one_posting", LedgerRow, {"posting": None}),
    Corruption("buybacks_match_what_was_unsold", Buyback, more("physical_qty"), named="batch"),
    Corruption("executed_buybacks_were_reviewed_and_paid", Buyback, {"reviewed_by": None}),
    Corruption("postings_match_their_bills", FinancialPosting, more("amount")),
    Corruption("order_amounts_add_up", OrderLine, more("paid_amount")),
    Corruption("paid_orders_have_their_payment", GroupOrder, {"status": "unpaid"}),
    Corruption("every_line_has_its_groups_policy", OrderBinding, {"finance_policy": "normal"}),
    Corruption("statuses_follow_transitions", Batch, {"status": "consigning"}),
    Corruption("snapshots_match_their_hashes", Purchase, {"rule_snapshot": {"buyback_rate": 1, "snapshot_hash": "0"}}),
]


@pytest.fixture
@built_once
def closed_batch(time):
    return cycle.bought_back(cycle.batch_in_buyback(time, [3, 4]))


@pytest.mark.parametrize("corruption", CORRUPTIONS, ids=str)
def test_a_corrupted_row_is_named(closed_batch, corruption):
    assert_named(corruption)
