"""Guarantees that cross apps, and the database's own refusals."""

from decimal import Decimal

import pytest
from django.db import IntegrityError, transaction
from django.db.models import F

from apps.catalog.models import StockFlow
from apps.cloud.activities.models import ActivitySku, Batch
from apps.cloud.payables.models import StatementItem
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.shipping.commands import pay_freight
from apps.cloud.resale.models import ResaleStock
from apps.cloud.supply.models import InventoryFlow
from apps.core.commands import Context, transact
from apps.core.records.base import ImmutableError
from apps.farm.adoption.models import AdoptionOrder
from apps.farm.harvest.models import OutputBatch, OutputFlow
from apps.farm.land.models import LandOrder
from apps.fulfillment.commands import receive_package
from apps.orders.commands import cancel_order
from apps.wallets.models import Bill, FinancialPosting, MerchantBill, MerchantWallet, Wallet
from apps.wallets.postings import Entry, post
from tests.cloud import cycle, offers
from tests.cloud.payables import books
from tests.factories import SkuFactory, funded_buyer
from tests.farm import rights
from tests.farm.either_kind import cancel
from tests.farm.harvest import season
from tests.fulfillment.deliveries import send
from tests.fulfillment.flash import freight_order, shipping
from tests.helpers import assert_consistent, by, corrupt, findings, fresh
from tests.orders import shop
from tests.payments.fixtures import gateway, open_cashier  # noqa: F401

pytestmark = pytest.mark.django_db

BREACHES = [
    ("purchase_one_destination", Purchase, {"shipping_fulfillment_id": 1, "pickup_id": 1}),
    ("purchase_without_discount", Purchase, {"goods_paid_amount": F("goods_paid_amount") + 8}),
    ("activity_sku_rates", ActivitySku, {"user_profit_rate": F("user_profit_rate") + 1}),
    ("activity_sku_rates", ActivitySku, {"buyback_rate": 0}),
    ("activity_sku_rates", ActivitySku, {"buyback_rate": 10001}),
    ("resale_stock_cloud_only", ResaleStock, {"stock_source": "normal"}),
    ("resale_stock_adds_up", ResaleStock, {"available_qty": F("available_qty") + 1}),
    ("batch_sold_within_consigned", Batch, {"net_effective_sold_qty": F("consign_qty") + 1}),
    ("batch_milestone", Batch, {"current_milestone": 30}),
    ("output_is_not_overdrawn", OutputBatch, {"available_qty": -1}),
    ("landorder_entitlement", LandOrder, {"remaining_qty": -1}),
    ("adoptionorder_entitlement", AdoptionOrder, {"remaining_qty": -1}),
    ("wallet_not_overdrawn", Wallet, {"balance": -1}),
    ("merchant_wallet_not_overdrawn", MerchantWallet, {"balance": -1}),
]


def test_the_database_refuses_each_breach(time):
    books.settled_payable(time)
    season.allocated()
    rights.unpaid_right(rights.adoption_plan())
    for constraint, model, values in BREACHES:
        with pytest.raises(Exception, match=constraint) as refusal, transaction.atomic():
            corrupt(model.objects.earliest("pk"), **values)
        assert refusal.type is IntegrityError


def test_freight_is_no_part_of_the_order_the_principal_or_the_merchants_money(time):
    purchase = offers.paid_with_choices(5)
    receive_package(by(purchase.user), send(shipping(purchase)))
    time.advance(days=9)
    purchase = fresh(purchase)
    order = purchase.order
    assert (purchase.freight_amount, purchase.principal_amount, order.group_order.pay_amount) == (16, 50, 50)
    assert (order.pay_amount, order.freight_amount, order.subsidy_amount, order.commission_amount) == (50, 0, 0, 0)
    assert books.earned(purchase.payables.get()) == 30
    assert_consistent()


def test_a_freight_callback_counts_only_with_its_number_and_amount(gateway):  # noqa: F811
    order = freight_order()
    payment = open_cashier(gateway, pay_freight(by(order.user), order, method="wechat_qr").payment)
    gateway.wechat.pay(payment)
    for change in ({"amount": "15.99"}, {"number": "PY000000UNKNOWN"}):
        gateway.wechat.notify(payment, **change)
        assert (fresh(order).status, fresh(order.cloud_order_item).disposition) == ("unpaid", "none")
    gateway.wechat.notify(payment)
    assert fresh(order.cloud_order_item).disposition == "shipping"


def test_flash_orders_never_move_the_source_skus_stock():
    batch = cycle.batch_on_sale(10, supply=cycle.accepted_supply(10, SkuFactory(stocked=15)))
    flows = StockFlow.objects.count()
    unpaid = cycle.ordered(batch, 2)
    cancel_order(by(unpaid.user), unpaid.group_order)
    shop.refund(cycle.paid(batch, 3).order, 2)
    assert (fresh(batch.source_value).stock, StockFlow.objects.count()) == (5, flows)
    assert cycle.pools(batch) == {"activity_available": 9, "paid_waiting_choice": 1}


def test_flash_land_and_adoption_orders_neither_lock_nor_refund_a_merchants_money():
    batch = cycle.batch_on_sale(supply=cycle.accepted_supply(100, sku := shop.goods(stock=101)))
    shop.paid({sku: 1})
    locked, bills = MerchantWallet.objects.get().locked, MerchantBill.objects.count()
    shop.refund(cycle.paid(batch, 3).order)
    for plan in (rights.land_plan(), rights.adoption_plan()):
        right = rights.paid_right(plan)
        cancel(by(right.user), right, reason="Unwanted")
    assert Bill.objects.filter(bill_type="order_refund").count() == 3
    assert (MerchantWallet.objects.get().locked, MerchantBill.objects.count()) == (locked, bills)
    assert locked > 0


def test_a_leap_over_three_milestones_writes_one_set_of_rows_on_the_real_sales(time):
    batch = cycle.resell(time, cycle.consigning_batch(time, [10]), 8, 15)
    rows = batch.ledger_rows.values_list("milestone", "ledger_type", "amount")
    assert sorted(rows) == [("75", "principal", 80), ("75", "profit", 24)]


def test_a_merchant_is_paid_for_the_first_sale_whatever_is_resold_or_comes_back(time):
    payable = books.waiting_payable(time, 5)
    order = cycle.received(payable.batch, 3)
    time.advance(days=1)
    shop.take_back(order, 1, late=True)
    time.advance(days=8)
    assert (fresh(payable.batch).net_effective_sold_qty, fresh(payable).effective_qty) == (2, 5)
    assert books.earned(payable) == 30


def test_verify_names_an_animal_with_two_adopters():
    animal = rights.animal()
    other = rights.animal(animal.enclosure)
    plan = rights.adoption_plan(animal, sale_capacity=2)
    rights.allocated_right(plan, animal)
    corrupt(rights.allocated_right(plan, other).current_allocation, animal_asset=animal)
    assert "assets_are_not_given_twice" in findings()


@pytest.mark.parametrize(
    ("model", "column"),
    [
        *((model, "amount") for model in (Bill, MerchantBill, FinancialPosting)),
        *((model, "change_qty") for model in (StockFlow, InventoryFlow, OutputFlow)),
        (StatementItem, "settle_amount"),
    ],
)
def test_money_and_stock_records_refuse_another_amount(model, column):
    with pytest.raises(ImmutableError):
        model.objects.update(**{column: 1})
    with pytest.raises(ImmutableError):
        model.objects.all().delete()


def test_a_source_is_posted_once_even_in_a_later_version():
    buyer = funded_buyer("1.00")

    def post_version(version):
        entry = Entry(7, version, buyer.pk, Decimal("5.00"), Bill.Type.CLOUD_PRINCIPAL, "LG7")
        return transact(Context(), lambda ctx: post(ctx, FinancialPosting.Source.USER_LEDGER, [entry]))

    assert post_version(1) == post_version(2)
    assert (cycle.balance(buyer), FinancialPosting.objects.count()) == (6, 1)
