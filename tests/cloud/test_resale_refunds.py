"""Ten units at a flash price of 10.00, resold at 15.00. Sales take effect a day after receipt."""

import random
from decimal import Decimal
from functools import partial

import pytest
from django.db.models import F

from apps.cloud.activities.models import PoolBalance
from apps.cloud.resale.commands import recognise_sales
from apps.cloud.resale.models import Allocation, RefundAllocation
from apps.cloud.settlement.commands import approve_buybacks, settle_finally
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.orders import commands as orders
from apps.orders.models import AfterSale, AfterSaleLine, Order
from tests.cloud import cycle
from tests.factories import SkuFactory, funded_buyer, staff
from tests.helpers import (
    Corruption,
    assert_consistent,
    assert_named,
    by,
    corrupt,
    fresh,
    named_by,
    race,
    record_url,
    refused,
    signed_in,
)
from tests.orders import shop
from tests.worlds import built_once


@pytest.fixture
@built_once
def batch(time):
    return cycle.consigning_batch(time, [4, 6])


def sales(batch):
    batch = fresh(batch)
    return batch.net_effective_sold_qty, batch.confirmed_sales_amount


def on_shelf(batch):
    return fresh(batch.resale_sku).stock


def two_batches(time, first, second):
    source = SkuFactory(stocked=100)
    return [
        cycle.consigning_batch(time, holdings, supply=cycle.accepted_supply(sum(holdings), source))
        for holdings in (first, second)
    ]


def test_before_shipping_the_units_go_straight_back_on_sale(time, batch):
    order = shop.paid({batch.resale_sku: 3}, funded_buyer("45.00"))
    request = shop.ask(order)
    assert (cycle.pools(batch), on_shelf(batch)) == ({"resale_available": 7, "after_sale_frozen": 3}, 7)
    assert_consistent()
    orders.approve_refund(cycle.root(), request)
    assert (cycle.pools(batch), on_shelf(batch), cycle.balance(order.user)) == ({"resale_available": 10}, 10, 45)
    assert (batch.allocations.get().status, batch.refunds.get().status) == ("refunded", "completed")
    assert_consistent()


def test_an_open_refund_keeps_a_sale_from_taking_effect_and_only_the_rest_counts(time, batch):
    order = cycle.received(batch, 5)
    request = shop.allow_return(shop.ask(order, 3, "goods_back"))
    time.advance(days=3)
    assert (sales(batch), fresh(order).status) == ((0, 0), "received")
    orders.receive_return(cycle.root(), request, resalable={order.lines.get().pk: 2})
    time.advance()
    assert (sales(batch), fresh(order).status, on_shelf(batch)) == ((2, 30), "completed", 7)
    assert cycle.pools(batch) == {"resale_available": 7, "resale_sold": 2, "written_off": 1}
    assert batch.refunds.get().recognized_sales_reversal == fresh(batch).secondary_reversed_qty == 0
    assert_consistent()


def test_a_rejected_request_leaves_the_sale_whole_though_it_was_received_meanwhile(time, batch):
    order = cycle.shipped(batch, 4)
    request = shop.ask(order, 3)
    orders.confirm_receipt(by(order.user), order)
    assert cycle.pools(batch) == {"resale_available": 6, "resale_observing": 1, "after_sale_frozen": 3}
    shop.reject(request)
    time.advance(days=1)
    assert (sales(batch), batch.refunds.get().status) == ((4, 60), "void")
    assert_consistent()


def test_a_late_refund_is_for_staff_lowers_the_sales_and_debits_nobody(time, batch):
    order = cycle.received(batch, 6)
    time.advance(days=1)
    holders = [holding.user for holding in batch.holdings.all()]
    before = list(map(cycle.balance, holders))
    with refused("AFTER_SALE_ENDED"):
        shop.ask(order, 2)
    shop.take_back(order, 2, late=True)
    time.advance()
    assert (sales(batch), fresh(batch).current_milestone, on_shelf(batch)) == ((4, 60), 50, 6)
    assert list(map(cycle.balance, holders)) == before
    assert batch.refunds.get().recognized_sales_reversal == 30
    assert batch.progress.values_list("trigger_type", "progress_rate").latest("pk") == ("refund", 4000)
    assert_consistent()


def test_the_last_allocation_unwinds_first(time):
    early, late = two_batches(time, [2], [5])
    order = shop.received({early.resale_sku: 4}, discount="10.00")
    request = shop.take_back(order, 3)
    columns = ("batch", "refund_qty", "refund_goods_amount", "platform_subsidy_reversal")
    assert list(request.allocations.order_by("pk").values_list(*columns)) == [
        (late.pk, 2, 25, 5),
        (early.pk, 1, Decimal("12.50"), Decimal("2.50")),
    ]
    time.advance(days=1)
    assert (sales(early), sales(late)) == ((1, 15), (0, 0))
    assert_consistent()


def test_after_maturity_returned_units_stay_off_sale_and_are_bought_back(time, batch):
    order = cycle.received(batch, 4)
    time.advance(days=31)
    shop.take_back(order, 3, resalable=2, late=True)
    assert (on_shelf(batch), cycle.pools(batch)["resale_available"]) == (0, 8)
    time.advance(days=7)
    review = signed_in(staff("reviewer")).get(f"{record_url(batch)}do/{approve_buybacks.code}/")
    assert "<td>8 + 0 + 1</td><td>9</td>" in review.text
    cycle.bought_back(batch)
    assert sum(buyback.buyback_amount for buyback in batch.buybacks.all()) == 72  # The written-off unit is paid too.
    assert cycle.pools(batch) == {"resale_sold": 1, "written_off": 1, "platform_buyback_stock": 8}
    assert_consistent()


@pytest.mark.parametrize(("decide", "status"), [(shop.reject, "closed"), (None, "consigning")])
def test_a_sold_out_batch_waits_for_an_open_refund(time, batch, decide, status):
    first = cycle.received(batch, 4)
    time.advance(days=1)
    request = shop.ask(first, 1, late=True)
    cycle.resell(time, batch, 6)
    assert (sales(batch)[0], fresh(batch).settled_milestone, fresh(batch).status) == (10, 100, "consigning")
    with refused("ILLEGAL_STATE"):
        settle_finally(Context(), batch)
    decide(request) if decide else orders.approve_refund(cycle.root(), request)
    time.advance()
    assert fresh(batch).status == status
    assert_consistent()


def test_the_grace_deadline_does_not_wait_and_the_platform_takes_over(time, batch):
    sold = cycle.received(batch, 4)
    time.advance(days=1)
    late, held = shop.ask(sold, 1, late=True), shop.ask(cycle.received(batch, 3), 2)
    time.advance(days=37)
    assert (fresh(batch).status, sales(batch), fresh(batch).platform_assumed_inflight_qty) == (
        "buying_back",
        (4, 60),
        3,
    )
    assert_consistent()
    shop.reject(held)
    orders.approve_refund(cycle.root(), late)
    cycle.bought_back(batch)
    assert sales(batch) == (4, 60)
    assert cycle.pools(batch) == {
        "resale_sold": 3,
        "written_off": 1,
        "platform_assumed": 3,
        "platform_buyback_stock": 3,
    }
    assert_consistent()


def test_after_the_final_node_a_refund_is_the_platforms_loss(time, batch):
    order = cycle.received(batch, 10)
    time.advance(days=1)
    settled = list(batch.holdings.values()), list(batch.ledger_rows.values())
    assert shop.take_back(order, resalable=7, late=True).amount == 150
    time.advance()
    assert (list(batch.holdings.values()), list(batch.ledger_rows.values())) == settled
    assert (fresh(batch).status, sales(batch), fresh(batch.buyback_sku).stock) == ("closed", (10, 150), 7)
    assert (cycle.pools(batch), on_shelf(batch)) == ({"platform_buyback_stock": 7, "written_off": 3}, 0)
    assert_consistent()


@pytest.mark.soak
@pytest.mark.parametrize("seed", range(3))
def test_any_mix_of_sales_and_refunds_stays_consistent_to_the_end(time, seed):
    batches, dice, buyer = two_batches(time, [2, 3], [7, 1, 4]), random.Random(seed), funded_buyer()
    resales = Order.objects.filter(business_type="cloud_resale").order_by("pk")

    def act(rows, action):
        if rows:
            action(dice.choice(rows))

    def decide(request):
        fit = {part.line_id: dice.randint(0, part.quantity) for part in request.lines.all()}
        shop.reject(request) if dice.random() < 0.3 else orders.approve_refund(cycle.root(), request, resalable=fit)

    steps = [
        lambda: shop.paid({batches[0].resale_sku: dice.randint(1, 7)}, buyer, discount="3.37"),
        lambda: act(resales.filter(status="pending_shipment"), shop.ship),
        lambda: act(resales.filter(status="shipped"), partial(orders.confirm_receipt, by(buyer))),
        lambda: act(resales.all(), lambda order: shop.ask(order, dice.randint(1, 3), late=True)),
        lambda: act(AfterSale.objects.filter(status="pending_review").order_by("pk"), decide),
        lambda: time.advance(days=3),
    ]
    refusals = set()
    for _round in range(16):
        for step in dice.sample(steps, len(steps)):
            try:
                step()
            except BusinessError as error:
                refusals.add(error.code)
        assert_consistent()
    assert refusals <= {"INSUFFICIENT_STOCK", "ILLEGAL_STATE", "REFUND_OPEN", "REFUND_TOO_MANY"}
    time.advance(days=38)
    closed = [batch if fresh(batch).status == "closed" else cycle.bought_back(batch) for batch in batches]
    assert {fresh(batch).status for batch in closed} == {"closed"}
    assert RefundAllocation.objects.filter(status="completed").count() > 2
    assert_consistent()


CORRUPTIONS = [
    Corruption("allocations_are_net_of_their_refunds", Allocation, {"refunded_qty": 1}),
    Corruption("allocations_are_net_of_their_refunds", Allocation, {"recognized_sales_amount": 90}),
    Corruption(
        "allocations_are_net_of_their_refunds",
        RefundAllocation,
        {"recognized_sales_reversal": 0},
        named="resale_allocation",
    ),
    Corruption("resale_refunds_are_fully_allocated", RefundAllocation, {"status": "frozen"}),
    Corruption("resale_refunds_are_fully_allocated", AfterSaleLine, {"goods_amount": F("goods_amount") + 1}),
    Corruption("batch_sales_equal_their_allocations", Allocation, {"reversed_qty": 0}, named="batch"),
]


@pytest.mark.parametrize("corruption", CORRUPTIONS, ids=str)
def test_a_corrupted_row_is_named(time, batch, corruption):
    order = cycle.received(batch, 6)
    time.advance(days=1)
    shop.take_back(order, 2, resalable=1, late=True)
    assert_named(corruption)


@pytest.mark.parametrize("pool", ["after_sale_frozen", "written_off", "resale_observing"])
def test_a_pool_that_differs_from_its_allocations_is_named(batch, pool):
    shop.ask(cycle.received(batch, 6), 2)
    row = PoolBalance.objects.get(batch=batch, pool_code=pool)
    corrupt(row, qty=row.qty + 1)
    assert named_by("resale_pools_equal_their_allocations") == [row]


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_refunds_race_with_sales_taking_effect_and_with_new_orders(time):
    batch = cycle.consigning_batch(time, [10, 30])
    requests = [shop.ask(cycle.received(batch, 3), 1) for _ in range(3)]
    ripe = [cycle.received(batch, 3) for _ in range(3)]
    buyers, reviewer = [funded_buyer() for _ in range(2)], cycle.root()
    time.skip(days=1)
    results = race(
        [
            *(partial(orders.approve_refund, reviewer, request) for request in requests),
            *(partial(shop.refund, order, 1, late=True) for order in ripe),
            *(partial(cycle.resale_order, batch, 2, buyer=buyer) for buyer in buyers),
            *[partial(recognise_sales, Context(), batch)] * 2,
        ]
    )
    assert [result for result in results if isinstance(result, str)] == []
    time.advance()
    assert sales(batch) == (12, 180)
    assert_consistent()
