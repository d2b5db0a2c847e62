"""Each check names a row that was changed behind the commands' back."""

import pytest
from django.db.models import F

from apps.orders.models import AfterSale, AfterSaleLine, GroupOrder, Order, OrderBinding, OrderLine, UserCoupon
from apps.wallets.models import MerchantBill
from tests.helpers import Corruption, assert_named
from tests.orders import shop
from tests.worlds import built_once


def more(column):
    return {column: F(column) + 1}


CORRUPTIONS = [
    Corruption("order_amounts_add_up", Order, more("freight_amount")),
    Corruption("order_amounts_add_up", GroupOrder, more("pay_amount")),
    Corruption("paid_orders_have_their_payment", GroupOrder, {"payment": None}),
    Corruption("paid_orders_have_their_payment", GroupOrder, more("pay_amount")),
    Corruption("coupons_are_used_once", UserCoupon, {"status": "unused"}),
    Corruption("coupons_are_used_once", Order, more("subsidy_amount"), named="group_order"),
    Corruption("merchants_money_follows_their_orders", Order, more("commission_amount")),
    Corruption("merchants_money_follows_their_orders", Order, {"status": "received"}),
    Corruption("merchants_money_follows_their_orders", MerchantBill, {"business_no": "OR0"}),
    Corruption("normal_orders_took_their_stock", OrderLine, more("quantity")),
    Corruption("normal_orders_took_their_stock", AfterSaleLine, more("resalable_qty")),
    Corruption("lines_are_refunded_in_proportion", OrderLine, more("refunded_qty")),
    Corruption("lines_are_refunded_in_proportion", AfterSaleLine, more("subsidy_amount"), named="line"),
    Corruption("after_sale_amounts_add_up", AfterSale, more("freight_amount")),
    Corruption("after_sale_amounts_add_up", Order, more("refunded_amount")),
    Corruption("granted_refunds_go_back_through_their_payment", AfterSale, more("amount")),
    Corruption("granted_refunds_go_back_through_their_payment", AfterSale, {"status": "refunding"}),
    Corruption("granted_refunds_go_back_through_their_payment", AfterSale, {"status": "rejected"}, named="refund"),
    Corruption("granted_refunds_go_back_through_their_payment", AfterSale, {"reviewed_at": None}),
    Corruption("orders_show_their_refunds", AfterSale, {"status": "pending_review"}, named="order"),
    Corruption("orders_show_their_refunds", OrderBinding, {"refund_status": "none"}),
]


@pytest.fixture
@built_once
def refunded_order(time):
    order = shop.received({shop.goods(freight="8.00", commission_rate=500): 5}, discount="7.00")
    shop.take_back(order, 2, resalable=1)
    time.advance(days=7)


@pytest.mark.parametrize("corruption", CORRUPTIONS, ids=str)
def test_a_corrupted_row_is_named(refunded_order, corruption):
    assert_named(corruption)
