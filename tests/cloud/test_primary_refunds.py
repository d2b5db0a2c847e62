"""Refunds of flash orders whose goods are undecided or consigned."""

import pytest
from django.db.models import F

from apps.cloud.purchases.commands import choose_disposition, start_batch
from apps.cloud.purchases.models import Holding, Purchase, UserQuota
from apps.cloud.purchases.models.refund_impacts import RefundImpact
from apps.core.commands import Context
from apps.orders import commands as orders
from tests.cloud import cycle, leftovers
from tests.cloud.cycle import pools, root
from tests.factories import staff
from tests.helpers import (
    Api,
    Corruption,
    assert_consistent,
    assert_named,
    by,
    everything,
    fresh,
    race,
    refused,
    run_jobs,
    signed_in,
    submit,
)
from tests.orders import shop


def consigned(batch, quantity):
    purchase = cycle.paid(batch, quantity)
    return choose_disposition(by(purchase.user), purchase, disposition="consign")


def test_during_the_sale_units_and_quota_are_free_again(db):
    batch = cycle.batch_on_sale(5, per_user_limit=5)
    purchase = cycle.paid(batch, 5)
    request = Api(purchase.user).post(f"orders/{purchase.order_id}/after-sales", {"kind": "money_only", "reason": "No"})
    assert (request.status_code // 100, fresh(purchase).primary_refund_status) == (2, "pending")
    submit(
        signed_in(staff("reviewer")),
        orders.approve_refund,
        purchase.order.after_sales.get(),
        **{f"line_{purchase.order_product_id}": 5},
    )
    assert (fresh(purchase).status, cycle.balance(purchase.user)) == ("refunded", 10000)
    assert purchase.refund_impacts.values_list("activity_return_qty", "refund_principal_amount").get() == (5, 50)
    assert (fresh(batch.source_value).stock, pools(batch)) == (0, {"activity_available": 5})
    cycle.paid(batch, 5, purchase.user)
    assert_consistent()


@pytest.mark.parametrize("inventory_closed", [False, True])
def test_after_the_sale_units_go_back_to_the_supply(time, inventory_closed):
    batch = cycle.batch_on_sale(5)
    purchase = cycle.paid(batch, 5)
    time.advance(hours=1) if inventory_closed else time.skip(hours=1)
    assert fresh(batch.supply).status == ("closed" if inventory_closed else "accepted")
    shop.refund(purchase.order, 2, resalable={purchase.order_product_id: 1})
    assert pools(batch) == {"paid_waiting_choice": 3, "released_to_source": 1, "written_off": 1}
    supply = fresh(batch.supply)
    assert (supply.status, supply.cloud_available_qty, supply.allocated_activity_qty) == ("accepted", 1, 4)
    time.advance(days=3)
    assert (fresh(batch).status, purchase.holding.initial_qty) == ("consigning", 3)
    assert_consistent()


def test_units_leave_their_holding_on_approval(time):
    batch = cycle.batch_on_sale(10)
    shrunk, gone = consigned(batch, 6), consigned(batch, 4)
    request = shop.ask(shrunk.order, 2)
    assert Holding.objects.get(cloud_order_item=shrunk).initial_qty == 6
    orders.approve_refund(root(), request)
    shop.refund(gone.order)
    assert list(Holding.objects.values_list("cloud_order_item", "active_qty", "total_principal")) == [
        (shrunk.pk, 4, 40)
    ]
    time.advance(hours=1)
    cycle.resell(time, fresh(batch), 4)
    assert (fresh(batch).status, fresh(gone).status, fresh(shrunk).status) == ("closed", "refunded", "completed")
    assert_consistent()


def test_a_batch_whose_only_holder_was_refunded_closes(time):
    batch = cycle.batch_on_sale(3)
    shop.refund(consigned(batch, 3).order)
    time.advance(hours=1)
    assert (fresh(batch).status, pools(batch)) == ("closed", {"released_to_source": 3})
    assert_consistent()


def test_the_start_rejects_unreviewed_requests_and_none_can_follow(time):
    batch = cycle.batch_on_sale(10)
    purchases = [consigned(batch, 5) for _ in range(2)]
    requests = [shop.ask(purchase.order) for purchase in purchases]
    time.advance(hours=1)
    assert [(fresh(request).status, bool(fresh(request).review_remark)) for request in requests] == [
        ("rejected", True)
    ] * 2
    assert (fresh(batch).consign_qty, fresh(purchases[0].order).status) == (10, "completed")
    with refused("CONSIGNMENT_STARTED"):
        shop.ask(purchases[0].order)
    assert not orders.open_after_sale.applies_to(fresh(purchases[0].order))
    assert_consistent()


def test_a_start_that_is_refused_rejects_nothing(time):
    batch = cycle.batch_on_sale(10)
    request = shop.ask(consigned(batch, 5).order)
    cycle.paid(batch, 5)
    time.advance(hours=1)
    with refused("CHOICES_OPEN"):
        start_batch(Context(), batch)
    assert fresh(request).status == "pending_review"


def test_a_rejected_or_withdrawn_request_leaves_the_purchase_as_it_was(db):
    purchase = cycle.paid(cycle.batch_on_sale(5), 5)
    shop.reject(shop.ask(purchase.order))
    orders.withdraw_after_sale(by(purchase.user), shop.ask(purchase.order))
    assert (fresh(purchase).primary_refund_status, pools(purchase.batch)) == ("none", {"paid_waiting_choice": 5})
    assert not RefundImpact.objects.exists()
    assert_consistent()


def test_goods_that_never_left_cannot_be_sent_back(db):
    purchase = cycle.paid(cycle.batch_on_sale(5), 5)
    before = everything()
    with refused("INVALID_INPUT"):
        shop.ask(purchase.order, kind="goods_back")
    assert everything() == before


def test_the_supplier_has_no_say_in_a_flash_refund(db):
    purchase = cycle.paid(cycle.batch_on_sale(5), 5)
    with refused("NOT_FOUND"):
        orders.reject_after_sale(leftovers.supplier(purchase.batch), shop.ask(purchase.order), reason="Mine")


CORRUPTIONS = [
    Corruption("granted_flash_refunds_have_their_impact", RefundImpact, {"refund_principal_amount": 1}, "refund_order"),
    Corruption("refund_impacts_moved_their_units", RefundImpact, {"activity_return_qty": 0, "source_return_qty": 2}),
    Corruption("refunded_counts_equal_their_impacts", UserQuota, {"refunded_qty": F("refunded_qty") + 1}),
    Corruption("refunded_counts_equal_their_impacts", Purchase, {"primary_refund_qty": 0}),
    Corruption("purchases_show_their_refunds", Purchase, {"primary_refund_status": "pending"}),
    Corruption("purchases_show_their_refunds", Purchase, {"status": "refunded"}),
]


@pytest.mark.parametrize("corruption", CORRUPTIONS, ids=str)
def test_a_corrupted_row_is_named(db, corruption):
    shop.refund(cycle.paid(cycle.batch_on_sale(5), 5).order, 2)
    assert_named(corruption)


def about_to_start(time):
    """A consigned purchase, in a batch that only the start job has not reached."""
    batch = cycle.batch_on_sale(10)
    purchase, _other = consigned(batch, 4), consigned(batch, 6)
    time.skip(hours=1)
    cycle.activities.close_inventory(root(), cycle.activities.end_activity(root(), batch.activity))
    return purchase, batch


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_an_approval_against_the_start_has_one_outcome(time):
    for _round in range(4):
        purchase, batch = about_to_start(time)
        request, reviewer = shop.ask(purchase.order), root()
        race([lambda r=request, ctx=reviewer: orders.approve_refund(ctx, r), lambda b=batch: start_batch(Context(), b)])
        outcome = (fresh(batch).status, fresh(request).status, fresh(batch).consign_qty, cycle.balance(purchase.user))
        assert outcome in [("consigning", "succeeded", 6, 10000), ("consigning", "rejected", 10, 9960)]
    run_jobs()
    assert_consistent()


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_a_request_against_the_start_is_never_left_open(time):
    for _round in range(4):
        purchase, batch = about_to_start(time)
        asked, _started = race([lambda p=purchase: shop.ask(p.order), lambda b=batch: start_batch(Context(), b)])
        run_jobs()
        assert asked == "CONSIGNMENT_STARTED" or fresh(asked).status == "rejected"
        assert (fresh(batch).status, fresh(batch).consign_qty) == ("consigning", 10)
    assert_consistent()
