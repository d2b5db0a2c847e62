"""Five flash units cost 50.00 and 16.00 of freight. Their supplier gets 6.00 for each."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from apps.cloud.purchases.shipping.commands import refund_freight_order
from apps.fulfillment import commands
from apps.fulfillment.models import ParcelLoss
from apps.orders.commands import approve_refund
from tests.cloud import offers
from tests.cloud.cycle import balance, root
from tests.factories import staff
from tests.farm.harvest import season
from tests.fulfillment import flash
from tests.fulfillment.deliveries import addressed, send
from tests.helpers import (
    Api,
    agreed,
    assert_consistent,
    awaiting,
    by,
    confirm,
    corrupt,
    fresh,
    named_by,
    record_url,
    refused,
    run_jobs,
    signed_in,
    submit,
)
from tests.orders import shop

pytestmark = pytest.mark.django_db
QUEUE = "/admin/fulfillment/package/?to_refund=True"


def shipping():
    purchase = offers.paid_with_choices()
    return purchase, flash.shipping(purchase)


def lose(package):
    return commands.return_package(by(None), package, goods_intact=False, reason="Lost")


def got_back(purchase):
    run_jobs()
    return balance(purchase.user) - (10000 - 66)


def dialog(browser, command, row):
    return browser.get(f"{record_url(row)}do/{command.code}/").text


def test_a_lost_parcel_reads_as_lost_and_is_refunded_at_the_platforms_cost(time):
    purchase, fulfillment = shipping()
    package, browser, api = send(fulfillment), signed_in(staff("operator")), Api(purchase.user)
    form = dialog(browser, commands.return_package, package)
    assert form.count('type="radio"') == 2
    assert " checked" not in form
    submit(browser, commands.return_package, package, reason="Never came")
    assert fresh(package).status == "shipped"
    submit(browser, commands.return_package, package, reason="Never came", goods_intact="False")

    page = browser.get(record_url(fulfillment)).text
    assert "Lost, in after-sales" in page
    assert commands.send_again.code not in page
    assert "Lost or spoiled</span>" in browser.get(QUEUE).text
    seen = api.get(f"fulfillments/{fulfillment.pk}").json()
    assert [(row["status"], row["is_lost"], row["status_label"]) for row in (seen, *seen["packages"])] == [
        ("after_sale", True, "Lost, in after-sales"),
        ("returned", True, "Lost or spoiled"),
    ]
    assert api.get(f"orders/{purchase.order_id}").json()["goods_status"] == "lost"
    figures = dialog(browser, commands.refund_lost_parcel, package)
    assert "¥50.00 for goods and ¥16.00 of freight. The platform shipped it, and loses goods worth ¥30.00" in figures

    approval = awaiting(commands.refund_lost_parcel, by(staff("support")), package, remark="The courier confirms")
    assert got_back(purchase) == 0
    confirm(approval)
    assert (got_back(purchase), fresh(purchase).freight_status) == (66, "refunded")
    assert fresh(fulfillment).get_status_display() == "Lost, and closed"
    assert package.package_no not in browser.get(QUEUE).text
    with refused("ILLEGAL_STATE"):
        commands.refund_lost_parcel(root(), package)

    today = timezone.localdate(purchase.created_at)
    period = {"start": today, "end": today + timedelta(days=2)}
    losses = signed_in(staff("finance")).get("/admin/month-end/", period).context["accounts"][-1]
    assert [movement.amount for movement in losses.movements.values()] == [-30, -16]
    time.advance(days=9)
    payable = purchase.payables.get()
    assert (payable.status, payable.settle_amount, payable.lost_qty) == ("settled", 30, 5)
    assert_consistent()


def test_parcels_share_the_freight_and_the_unsent_rest_goes_on():
    purchase, fulfillment = shipping()
    agreed(commands.refund_lost_parcel, root(), lose(send(fulfillment, 1)))
    assert (got_back(purchase), fresh(fulfillment).status) == (Decimal("13.20"), "pending_dispatch")
    order = fulfillment.cloud_freight_orders.get()
    assert (order.pay_status, order.refund_amount) == ("paid", Decimal("3.20"))
    second, third = send(fulfillment, 2), send(fulfillment, 2)
    agreed(refund_freight_order, root(), order, reason="Sorry")
    lose(second), lose(third)
    agreed(commands.refund_lost_parcel, root(), second)
    assert (got_back(purchase), fresh(fulfillment).status) == (46, "after_sale")
    assert_consistent()

    loss, payable = ParcelLoss.objects.earliest("pk"), purchase.payables.get()
    corrupt(payable, lost_qty=4)
    assert payable in named_by("payables_follow_their_purchases")
    assert payable in named_by("changed_purchases_await_their_payables")
    stray = ParcelLoss.objects.create(package=third, item=loss.item, quantity=2, freight_amount=13)
    assert stray in named_by("losses_are_of_lost_goods_and_fall_on_their_shipper")
    assert named_by("lost_parcels_get_no_more_freight_back_than_was_paid") == [fulfillment]
    assert named_by("freight_is_refunded_in_full") == [order]


@pytest.mark.parametrize(("merchant_ships", "due"), [(False, 18), (True, 0)])
def test_an_ordinary_request_takes_the_lost_units_first_and_follows_the_same_rule(merchant_ships, due):
    purchase, fulfillment = shipping()
    if merchant_ships:
        corrupt(fulfillment, merchant_id=purchase.batch.merchant_id)
    package = lose(send(fresh(fulfillment), 3))
    request = shop.ask(purchase.order, 3)
    assert not commands.refund_lost_parcel.applies_to(fresh(package))
    assert "¥9.60 of freight" in dialog(signed_in(staff("reviewer")), approve_refund, request)
    approve_refund(root(), request)
    assert got_back(purchase) == Decimal("39.60")
    assert commands.send_again.code in signed_in(staff("operator")).get(record_url(fulfillment)).text
    shop.refund(purchase.order, 2)
    assert (got_back(purchase), purchase.payables.get().settle_amount) == (66, due)
    assert_consistent()


def test_whoever_recorded_the_loss_does_not_grant_the_buyers_request_alone():
    purchase, fulfillment = shipping()
    commands.return_package(root(), send(fulfillment), goods_intact=False, reason="Lost")
    awaiting(approve_refund, root(), shop.ask(purchase.order))
    assert got_back(purchase) == 0


def test_goods_that_were_refunded_before_the_loss_was_known_are_not_paid_twice():
    purchase, fulfillment = shipping()
    package = send(fulfillment)
    shop.refund(purchase.order)
    lose(package)
    assert (got_back(purchase), purchase.payables.get().status) == (50, "void")
    agreed(commands.refund_lost_parcel, root(), package)
    assert (got_back(purchase), purchase.payables.get().settle_amount) == (66, 30)
    assert purchase.payables.get().status == "pending_condition"
    assert_consistent()


def test_a_lost_harvest_gets_its_freight_back_and_comes_again_free():
    allocation = season.allocated("10", freight_template=season.by_weight())
    order = addressed(allocation.fulfillment).current_freight_order
    paid = commands.pay_output_freight(by(order.user), order).paid_amount
    before, parcels = balance(order.user), (season.sent(allocation, "4"), season.sent(allocation))
    for package, share in zip(parcels, (paid * 4 / 10, paid), strict=True):
        agreed(commands.return_package, root(), package, goods_intact=False, reason="Lost")
        run_jobs()
        assert balance(order.user) - before == share
        assert not commands.refund_lost_parcel.applies_to(fresh(package))
    (again,) = season.allocate(season.passed(allocation.output_batch.production_batch, "10"))
    assert again.fulfillment.freight_payer == "platform"
    assert_consistent()
