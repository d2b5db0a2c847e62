from decimal import Decimal

import pytest

from apps.catalog.models import FreeFreight, FreightTemplate, Product, Sku
from apps.cloud.purchases.commands import choose_disposition, consign_by_default
from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.freight import CloudFreightOrder, FreightRefund
from apps.cloud.purchases.shipping import commands
from apps.core import clock
from apps.core.commands import Context, transact
from apps.core.freezes import Freeze, lift_freezes, place_freeze
from apps.fulfillment import commands as fulfillments
from apps.fulfillment.models import Fulfillment
from apps.orders.commands import edit_address
from apps.payments.commands import launch_payment, retry_refund
from apps.payments.models import Refund
from apps.wallets.models import Bill
from tests.cloud import cycle, offers
from tests.factories import funded_buyer
from tests.fulfillment.deliveries import BEIJING, saved_address, send
from tests.fulfillment.flash import freight_order, shipping
from tests.helpers import Api, agreed, assert_consistent, by, everything, fresh, race, refused, run_jobs
from tests.payments.fixtures import open_cashier, pay_online

pytestmark = pytest.mark.django_db


def paying(order, method="wechat_qr"):
    return commands.pay_freight(by(order.user), order, method=method)


def near_the_deadline(time, purchase, minutes):
    time.skip(seconds=(purchase.choice_deadline_at - clock.now()).total_seconds() - 60 * minutes)
    run_jobs()


def test_from_the_quote_to_the_receipt_over_the_api():
    purchase = offers.paid_with_choices(5)
    api, before = Api(purchase.user), cycle.balance(purchase.user)
    body = {"address_id": saved_address(purchase.user).pk}
    quote = api.post(f"cloud/purchases/{purchase.pk}/freight-quote", body).json()
    assert (quote["freight_amount"], quote["quantity"], CloudFreightOrder.objects.count()) == ("16.00", "5", 0)

    order = api.post(
        f"cloud/purchases/{purchase.pk}/freight-orders", {**body, "quote_hash": quote["quote_hash"]}
    ).json()
    assert (fresh(purchase).disposition, fresh(purchase).freight_status) == ("none", "unpaid")
    order = api.post(f"cloud/freight-orders/{order['id']}/pay", {"method": "balance"}).json()
    assert (order["status"], order["pay_status"], order["paid_amount"]) == ("confirmed", "paid", "16.00")
    assert cycle.balance(purchase.user) == before - 16
    assert Bill.objects.latest("pk").bill_type == "farm_cloud_freight"
    now = fresh(purchase)
    assert (now.disposition, now.freight_amount, now.batch.shipping_qty) == ("shipping", 16, 5)
    assert (now.principal_amount, now.order.pay_amount) == (purchase.principal_amount, purchase.principal_amount)

    fulfillment = Fulfillment.objects.get(pk=order["fulfillment_id"])
    first, _second = send(fulfillment, 2), send(fulfillment)
    assert api.post(f"packages/{first.pk}/receive").json()["status"] == "received"
    assert cycle.pools(now.batch) == {"activity_available": 95, "shipping_fulfillment": 3, "delivered": 2}
    assert fresh(purchase).primary_completed_at is None
    assert_consistent()
    assert api.post(f"fulfillments/{fulfillment.pk}/receive").json()["status"] == "received"
    now = fresh(purchase)
    assert (now.status, now.order.status, bool(now.primary_settlement_eligible_at)) == ("completed", "completed", True)
    assert cycle.pools(now.batch) == {"activity_available": 95, "delivered": 5}
    assert_consistent()


def test_another_buyer_finds_nothing_of_it():
    order, api = freight_order(), Api(stranger := funded_buyer())
    body = {"address_id": saved_address(stranger).pk, "method": "balance"}
    purchase = f"cloud/purchases/{order.cloud_order_item_id}"
    for path in (f"{purchase}/freight-quote", f"{purchase}/freight-orders", f"cloud/freight-orders/{order.pk}/pay"):
        assert api.post(path, body).status_code == 404
    with refused("ADDRESS_NOT_FOUND"):
        commands.ship_home(by(order.user), order.cloud_order_item, address_id=body["address_id"])
    assert fresh(order).status == "unpaid"


def test_zero_freight_needs_no_payment():
    order = fresh(freight_order(offers.paid_with_choices(freight=("0", "0"))))
    assert (order.status, order.payment, order.cloud_order_item.disposition) == ("confirmed", None, "shipping")
    assert order.fulfillment.status == "pending_dispatch"
    assert_consistent()


def test_what_cannot_be_shipped_is_refused_and_leaves_the_current_order():
    with refused("INVALID_INPUT"):
        freight_order(cycle.paid(cycle.batch_on_sale(), 1))
    activity = offers.draft_with_choices()
    FreightTemplate.objects.update(delivery_rule="except_listed", listed_regions="110000")
    order = freight_order(cycle.paid(offers.published(activity), 5))
    purchase = order.cloud_order_item
    with refused("REGION_UNDELIVERABLE"):
        freight_order(purchase, **BEIJING)
    address = saved_address(purchase.user)
    with refused("QUOTE_CHANGED"):
        commands.ship_home(by(purchase.user), purchase, address_id=address.pk, quote_hash="0" * 64)
    with refused("VERSION_CONFLICT"):
        commands.ship_home(by(purchase.user), purchase, address_id=address.pk, choice_version=9)
    assert (fresh(order).status, fresh(purchase).current_freight_order_id) == ("unpaid", order.pk)


@pytest.mark.parametrize(
    "edit",
    [
        lambda: FreightTemplate.objects.update(first_price=500),
        lambda: FreightTemplate.objects.update(delivery_rule="only_listed", listed_regions="110000"),
        lambda: Product.objects.update(freight_template=None),
        lambda: Sku.objects.update(weight=None),
        lambda: Sku.objects.update(weight=40),
    ],
)
def test_freight_stays_as_it_was_published(edit):
    activity = offers.draft_with_choices()
    FreightTemplate.objects.update(charge_by="weight")
    Sku.objects.update(weight=Decimal("0.5"))
    purchase = cycle.paid(offers.published(activity), 5)
    edit()
    assert freight_order(purchase).freight_amount == 12  # 2.5 kg: 8.00 for the first, and twice 2.00.


def test_a_published_free_rule_compares_what_the_goods_cost():
    activity = offers.draft_with_choices(activity_unit_price=Decimal("10.00"))
    FreeFreight.objects.create(template=FreightTemplate.objects.get(), min_amount=50)
    batch = offers.published(activity)
    assert [freight_order(cycle.paid(batch, units)).freight_amount for units in (4, 5)] == [14, 0]


def test_too_little_balance_changes_nothing():
    order = freight_order(offers.paid_with_choices(freight=("900000.00", "0")))
    before = everything()
    with refused("INSUFFICIENT_BALANCE"):
        paying(order, "balance")
    assert everything() == before


def test_a_new_order_replaces_the_unpaid_one_up_to_ten_an_hour():
    first = freight_order()
    purchase, address = first.cloud_order_item, saved_address(first.user)
    for _ in range(9):
        last = commands.ship_home(by(first.user), purchase, address_id=address.pk)
    with refused("TOO_MANY_FREIGHT_ORDERS"):
        commands.ship_home(by(first.user), purchase, address_id=address.pk)
    assert list(CloudFreightOrder.objects.filter(status="unpaid")) == [last]
    assert (last.quote_version, fresh(purchase).current_freight_order_id) == (10, last.pk)
    with refused("ILLEGAL_STATE"):
        paying(first, "balance")
    edit_address(by(first.user), address, detail="Somewhere else")
    assert paying(last, "balance").fulfillment.receiver_address.endswith(cycle.ADDRESS["detail"])
    assert_consistent()


def test_a_payment_that_was_closed_for_another_network_gets_a_new_freight_order(gateway):
    old = paying(freight_order(), "wechat_h5")
    launch_payment(by(old.user, ip="10.0.0.1"), old.payment)
    with refused("PAYMENT_CLOSED"):
        launch_payment(by(old.user, ip="10.0.0.2"), old.payment)
    new = paying(old, "wechat_h5")
    assert (new != old, pay_online(gateway, new.payment).accepted) == (True, True)
    run_jobs()
    assert_consistent()


def test_another_channel_gets_a_new_number_and_money_for_the_old_one_goes_back(gateway):
    old = paying(freight_order())
    assert paying(old).pk == old.pk
    gateway.wechat.pay(payment := open_cashier(gateway, old.payment))
    new = paying(old, "alipay_qr")
    assert new.freight_order_no != old.freight_order_no
    assert (fresh(old).status, fresh(old).close_status, new.pay_status) == ("cancelled", "pending", "paying")
    pay_online(gateway, new.payment)
    gateway.wechat.notify(payment)
    run_jobs()
    old, new = fresh(old), fresh(new)
    assert (old.pay_status, old.refund_amount, old.freight_refunds.get().reason_type) == (
        "refunded",
        16,
        "stale_payment",
    )
    assert (new.status, new.callback_amount, new.cloud_order_item.freight_status) == ("confirmed", 16, "paid")
    assert [refund.amount for refund in gateway.wechat.refunds.values()] == [16]
    assert Fulfillment.objects.count() == 1
    assert_consistent()


def test_an_unpaid_order_expires_and_is_closed_at_the_provider(gateway, time):
    order = paying(freight_order())
    open_cashier(gateway, order.payment)
    time.skip(hours=1)
    with refused("FREIGHT_EXPIRED"):
        paying(order, "balance")
    run_jobs()
    order = fresh(order)
    assert (order.status, order.close_status, order.cloud_order_item.freight_status) == ("expired", "closed", "none")
    assert shipping(order.cloud_order_item).status == "pending_dispatch"
    assert_consistent()


@pytest.mark.parametrize("jobs_ran", [True, False])
def test_money_after_the_deadline_goes_back_and_the_goods_are_consigned(gateway, time, jobs_ran):
    purchase = offers.paid_with_choices()
    near_the_deadline(time, purchase, minutes=2)
    order = paying(freight_order(purchase))
    assert order.expired_at == purchase.choice_deadline_at
    gateway.wechat.pay(payment := open_cashier(gateway, order.payment))
    time.skip(minutes=3)
    if jobs_ran:
        gateway.wechat.fail("query", "SYSTEM_ERROR", times=1)
        run_jobs()
    gateway.wechat.notify(payment)
    assert fresh(order).pay_status == "late"
    run_jobs()
    order = fresh(order)
    assert (order.status, order.cloud_order_item.disposition, order.fulfillment) == ("expired", "consign", None)
    refund = order.freight_refunds.get()
    assert (refund.reason_type, refund.status, refund.refund_amount) == ("late_payment", "succeeded", 16)
    with refused("ILLEGAL_STATE"):
        freight_order(purchase)
    assert_consistent()


def test_consigning_outdates_an_unpaid_order(gateway):
    order = paying(freight_order())
    payment = open_cashier(gateway, order.payment)
    choose_disposition(by(order.user), order.cloud_order_item, disposition="consign")
    with refused("FREIGHT_OUTDATED"):
        paying(order, "balance")
    gateway.wechat.pay(payment)
    gateway.wechat.notify(payment)
    run_jobs()
    order = fresh(order)
    assert (order.status, order.pay_status, order.cloud_order_item.disposition) == ("exception", "refunded", "consign")
    assert_consistent()


def test_a_failing_refund_is_retried_under_one_number(gateway, time):
    order = paying(freight_order())
    pay_online(gateway, order.payment)
    gateway.wechat.fail("refund", "NOT_ENOUGH", times=10)
    agreed(commands.refund_freight_order, cycle.root(), order, reason="Sent late")
    row = FreightRefund.objects.get()
    with refused("ILLEGAL_STATE"):
        commands.refund_freight_order(cycle.root(), order, reason="Again")
    run_jobs()
    assert (fresh(row).status, fresh(row).attempt_count, fresh(order).pay_status) == ("failed_retry", 1, "refunding")
    for _ in range(9):
        time.advance(hours=1)
    assert fresh(row).status == fresh(order).refund_status == "manual_required"
    retry_refund(cycle.root(), Refund.objects.get())
    run_jobs()
    assert (fresh(row).status, fresh(order).cloud_order_item.freight_status) == ("succeeded", "refunded")
    assert list(gateway.wechat.refunds) == [FreightRefund.objects.get().refund.refund_no]
    assert_consistent()


def test_an_overdue_pickup_is_shipped_after_the_choice_deadline(time):
    pickup = offers.overdue_pickup(time)
    purchase = pickup.cloud_order_item
    order = freight_order(purchase)
    assert order.expired_at > purchase.choice_deadline_at
    package = send(paying(order, "balance").fulfillment)
    assert (fresh(pickup).converted_shipping_qty, fresh(purchase).disposition) == (5, "pickup")
    assert_consistent()
    time.advance(days=10)
    assert (fresh(package).status, fresh(purchase).status) == ("received", "completed")
    assert_consistent()


def test_a_parcel_that_comes_back_waits_for_a_decision():
    fulfillment = shipping()
    fulfillments.return_package(cycle.root(), send(fulfillment), goods_intact=True, reason="Nobody home")
    with refused("ILLEGAL_STATE"):
        send(fulfillment)
    with refused("ILLEGAL_STATE"):
        fulfillments.cancel_fulfillment(cycle.root(), fulfillment, reason="Only a refund ends a purchase")
    assert_consistent()
    agreed(fulfillments.send_again, cycle.root(), fulfillment)
    package = send(fresh(fulfillment))
    fulfillments.receive_package(by(fulfillment.user), package)
    assert (fresh(fulfillment).shipped_qty, Purchase.objects.get().status) == (10, "completed")
    with refused("ILLEGAL_STATE"):
        fulfillments.return_package(cycle.root(), package, reason="That is an after-sale request")
    assert_consistent()


def test_a_frozen_batch_ships_nothing():
    fulfillment, batch = shipping(), Purchase.objects.get().batch
    transact(Context(), lambda ctx: place_freeze(ctx, batch, Freeze.Flag.SHIPPING, reason="Mould"))
    with refused("FROZEN"):
        send(fulfillment)
    transact(Context(), lambda ctx: lift_freezes(ctx, target=batch))
    assert send(fulfillment).quantity == Decimal(5)


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("method", ["balance", "wechat_qr"])
def test_freight_payment_against_the_choice_deadline_has_one_outcome(gateway, time, method):
    batch = offers.batch_with_choices()
    purchases = [cycle.paid(batch, 1) for _ in range(6)]
    near_the_deadline(time, purchases[0], minutes=5)
    calls = []
    for order in map(freight_order, purchases):
        if method == "balance":
            calls.append(lambda order=order: paying(order, method))
        else:
            gateway.wechat.pay(payment := open_cashier(gateway, paying(order).payment))
            calls.append(lambda payment=payment: gateway.wechat.notify(payment))
        calls.append(
            lambda pk=order.cloud_order_item_id: consign_by_default(Context(now=batch.choice_deadline_at), ids=[pk])
        )
    assert "BUSY" not in race(calls)
    run_jobs()
    for order in CloudFreightOrder.objects.all():
        kept, purchase = order.paid_amount - order.refund_amount, order.cloud_order_item
        outcome = (purchase.disposition, kept, bool(order.fulfillment), hasattr(purchase, "holding"))
        assert outcome in [("shipping", 8, True, False), ("consign", 0, False, True)]
    assert_consistent()


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_ordering_and_paying_many_times_at_once_pays_once():
    purchase = offers.paid_with_choices(buyer=funded_buyer())
    buyer, address = purchase.user, saved_address(purchase.user)
    race([lambda: commands.ship_home(by(buyer), purchase, address_id=address.pk)] * 5)
    order, before = CloudFreightOrder.objects.get(status="unpaid"), cycle.balance(buyer)
    assert race([lambda: paying(order, "balance")] * 4).count("ILLEGAL_STATE") == 3
    assert (cycle.balance(buyer), Fulfillment.objects.count()) == (before - 16, 1)
    assert_consistent()
