from datetime import timedelta
from decimal import Decimal

import pytest

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.commands import choose_disposition
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.pickups import Pickup, PickupVerification
from apps.cloud.purchases.pickup import commands
from apps.cloud.purchases.shipping.commands import pay_freight
from apps.cloud.settlement.commands import approve_buyback, approve_buybacks
from apps.cloud.settlement.models import Buyback, LedgerRow
from apps.cloud.settlement.overdue.commands import execute_pickup_buyback, propose_pickup_buyback, reject_pickup_buyback
from apps.core import clock
from apps.core.commands import transact
from apps.core.freezes import Freeze, lift_freezes, place_freeze
from apps.fulfillment.commands import receive_package
from apps.notifications.models import NotificationLog
from apps.orders import commands as orders
from apps.orders.models import AfterSale
from tests.cloud import cycle, offers
from tests.cloud.cycle import root
from tests.cloud.pickup.desk import hand_over, statuses
from tests.factories import superuser
from tests.fulfillment import flash
from tests.fulfillment.deliveries import send
from tests.helpers import (
    Api,
    Corruption,
    agreed,
    assert_consistent,
    assert_named,
    by,
    fresh,
    record_url,
    refused,
    run_jobs,
    signed_in,
    submit,
)
from tests.orders import shop
from tests.worlds import built_once

pytestmark = pytest.mark.django_db


@pytest.fixture
@built_once
def overdue(time):
    """Two of five were collected."""
    pickup = offers.awaiting_pickup()
    hand_over(pickup, 2)
    return offers.overdue_pickup(time, pickup)


def second():
    return by(superuser("second"))


def told(code):
    return NotificationLog.objects.filter(template_code=code).count()


def test_the_buyer_is_reminded_and_then_it_is_overdue(time):
    pickup = offers.awaiting_pickup()
    time.advance(days=6, hours=1)
    time.advance(hours=1)
    assert (fresh(pickup).status, told("pickup.due")) == ("pending", 1)
    time.advance(days=1)
    assert statuses(pickup) == ("overdue", "pickup_overdue", "paid")
    assert told("pickup.overdue") == 1
    with refused("ILLEGAL_STATE"):
        hand_over(pickup, 1)
    commands.extend_pickup(root(), pickup, expires_at=clock.now() + timedelta(days=3))
    time.advance(days=2, hours=1)
    assert told("pickup.due") == 2
    assert_consistent()


def test_an_extension_makes_the_voucher_good_again(overdue, time):
    for days in (-1, 31):
        with refused("INVALID_INPUT"):
            commands.extend_pickup(root(), overdue, expires_at=clock.now() + timedelta(days=days))
    commands.extend_pickup(root(), overdue, expires_at=clock.now() + timedelta(days=2))
    hand_over(overdue, 1)
    assert statuses(overdue) == ("partially_verified", "pickup_partially_verified", "paid")
    time.advance(days=2)
    assert (fresh(overdue).status, told("pickup.overdue")) == ("overdue", 2)
    assert_consistent()


def test_a_reversal_leaves_it_overdue(overdue):
    agreed(commands.reverse_verification, root(), overdue.verifications.get(), reason="Never came")
    assert (fresh(overdue).status, fresh(overdue).remaining_qty) == ("overdue", 5)
    assert_consistent()


def test_the_remainder_is_refunded_at_the_price_paid(overdue):
    before, client = cycle.balance(overdue.user), signed_in(root().actor)
    submit(client, commands.refund_overdue_pickup, overdue, reason="Moved away", seen_version=overdue.version)
    request = AfterSale.objects.get()
    for rival in (commands.refund_overdue_pickup, propose_pickup_buyback):
        with refused("REFUND_OPEN"):
            rival(root(), overdue, reason="Also")
    orders.approve_refund(by(superuser("second")), request)
    run_jobs()
    assert cycle.balance(overdue.user) - before == Decimal("30.00")
    assert (*statuses(overdue), fresh(overdue).refunded_qty) == ("verified", "completed", "completed", 3)
    shown = Api(overdue.user).get("cloud/purchases").json()["results"][0]
    assert (shown["after_sale_ids"], shown["refundable_qty"], shown["holding_id"]) == ([request.pk], "2", None)
    assert_consistent()


def test_refunds_and_handovers_never_cover_the_same_units():
    pickup = offers.awaiting_pickup()
    order, entry = pickup.cloud_order_item.order, hand_over(pickup, 2)
    request = shop.ask(order, 1)
    with refused("REFUND_OPEN"):
        hand_over(pickup, 1)
    orders.approve_refund(by(superuser("second")), request)
    with refused("EXCEEDS_REMAINDER"):
        hand_over(pickup, 3)
    hand_over(pickup, 2)
    shop.refund(order, 1)
    with refused("REVERSAL_TOO_LATE"):
        commands.reverse_verification(root(), entry, reason="Mistake")
    assert_consistent()


def test_the_remainder_is_shipped_and_its_receipt_completes_the_purchase(overdue, time):
    freight = flash.freight_order(overdue.cloud_order_item)
    with refused("FREIGHT_OPEN"):
        propose_pickup_buyback(root(), overdue, reason="No answer")
    fulfillment = fresh(pay_freight(by(overdue.user), freight)).fulfillment
    assert statuses(overdue) == ("verified", "shipping", "paid")
    shown = Api(overdue.user).get(f"cloud/purchases/{overdue.cloud_order_item_id}").json()
    assert (shown["fulfillment_id"], shown["current_freight_order_id"]) == (fulfillment.pk, freight.pk)
    assert (shown["disposition"], shown["freight_amount"]) == ("pickup", "12.00")
    send(fulfillment)
    time.advance(days=10)
    assert statuses(overdue) == ("verified", "completed", "completed")
    assert_consistent()


def test_an_order_that_a_refund_request_held_back_completes_afterwards(overdue, time):
    package = send(flash.shipping(overdue.cloud_order_item))
    request = shop.ask(overdue.cloud_order_item.order, 1)
    receive_package(by(overdue.user), package)
    time.advance(minutes=2)
    assert statuses(overdue)[1:] == ("completed", "paid")
    orders.reject_after_sale(root(), request, reason="It arrived")
    time.advance(minutes=2)
    assert statuses(overdue)[1:] == ("completed", "completed")


def test_the_remainder_is_bought_back_after_a_second_persons_review(overdue):
    before = cycle.balance(overdue.user)
    buyback = propose_pickup_buyback(root(), overdue, reason="No answer")
    run_jobs()
    assert statuses(overdue) == ("exception", "pickup_overdue", "paid")
    with refused("ILLEGAL_STATE"):
        execute_pickup_buyback(root(), overdue)
    with refused("SECOND_PERSON_REQUIRED"):
        approve_buyback(root(), buyback)
    approve_buyback(second(), buyback)
    run_jobs()

    assert cycle.balance(overdue.user) - before == Decimal("24.00")  # 3 × 10.00 × 80%
    row = LedgerRow.objects.get()
    assert (row.holding_id, row.pickup_id, fresh(buyback).status) == (None, overdue.pk, "succeeded")
    assert statuses(overdue) == ("verified", "completed", "completed")
    batch = fresh(overdue.batch)
    assert cycle.pools(batch) == {"released_to_source": 95, "delivered": 2, "platform_buyback_stock": 3}
    assert (batch.buyback_sku.stock, batch.buyback_qty) == (3, 0)
    with refused("REVERSAL_TOO_LATE"):
        commands.reverse_verification(root(), overdue.verifications.get(), reason="Late")
    client = signed_in(root().actor)
    assert [client.get(record_url(shown)).status_code for shown in (row, buyback, overdue)] == [200] * 3
    assert_consistent()


def test_a_rejected_buyback_leaves_the_other_ways_open(overdue):
    buyback = propose_pickup_buyback(root(), overdue, reason="No answer")
    with refused("ILLEGAL_STATE"):
        commands.extend_pickup(root(), overdue, expires_at=clock.now() + timedelta(days=1))
    reject_pickup_buyback(second(), buyback, reason="Call again")
    assert (fresh(buyback).status, fresh(overdue).status) == ("void", "overdue")
    propose_pickup_buyback(root(), overdue, reason="Still no answer")
    assert_consistent()


@pytest.mark.parametrize("frozen", ["batch", "cloud_order_item"])
def test_a_freeze_holds_the_buyback(overdue, frozen):
    target = getattr(overdue, frozen)
    approve_buyback(second(), propose_pickup_buyback(root(), overdue, reason="No answer"))
    transact(root(), lambda ctx: place_freeze(ctx, target, Freeze.Flag.POSTING, reason="Audit"))
    run_jobs()
    with refused("FROZEN"):
        execute_pickup_buyback(root(), overdue)
    lift_freezes(root(), target=target)
    run_jobs()
    assert fresh(overdue).exception_buyback_qty == 3


def test_it_stays_outside_the_batchs_own_buyback(time):
    pickup = offers.awaiting_pickup()
    consigned = cycle.paid(pickup.batch, 4)
    choose_disposition(by(consigned.user), consigned, disposition="consign")
    offers.overdue_pickup(time, pickup)
    buyback = propose_pickup_buyback(root(), pickup, reason="No answer")
    time.advance(days=38)
    assert approve_buybacks(second(), pickup.batch) == 1
    run_jobs()
    assert (fresh(pickup.batch).status, fresh(buyback).status) == ("closed", "pending_review")
    approve_buyback(second(), buyback)
    run_jobs()
    assert statuses(pickup) == ("cancelled", "completed", "completed")
    assert (fresh(pickup.batch).buyback_qty, fresh(pickup.batch).buyback_sku.stock) == (4, 9)
    assert_consistent()


@pytest.mark.parametrize(
    "corruption",
    [
        Corruption("pickups_equal_their_verifications", PickupVerification, {"after_qty": 1}),
        Corruption("pickups_equal_their_verifications", Pickup, {"verified_qty": 1, "remaining_qty": 4}),
        Corruption("pickups_follow_their_purchases", Purchase, {"status": "completed"}, "pickup"),
        Corruption("pickups_follow_their_purchases", Purchase, {"pickup_id": None}, "pickup"),
        Corruption("batches_hold_what_waits_for_pickup", Batch, {"pickup_qty": 4}),
        Corruption("pickup_buybacks_pay_for_the_remainder", Buyback, {"payable_amount": 30}),
        Corruption("pickup_buybacks_pay_for_the_remainder", Pickup, {"status": "overdue"}),
    ],
    ids=str,
)
def test_verify_names_a_corrupted_row(overdue, corruption):
    propose_pickup_buyback(root(), overdue, reason="No answer")
    assert_named(corruption)


def test_its_page_shows_an_open_refund_in_place_of_the_buttons_that_it_blocks(overdue):
    client, url = signed_in(superuser()), record_url(overdue)
    foretold = client.get(f"{url}do/{commands.refund_overdue_pickup.code}/").context["foretold"]
    assert propose_pickup_buyback.code in client.get(url).text
    request = commands.refund_overdue_pickup(root(), overdue, reason="Moved away")
    assert f"¥{request.amount} back" in foretold
    page = client.get(url).text
    assert f"A refund of ¥{request.amount} is open" in page
    assert record_url(request) in page
    for command in (commands.refund_overdue_pickup, commands.extend_pickup, propose_pickup_buyback):
        assert command.code not in page
