"""Every figure here is worked out by hand. A flash unit costs 10.00 and its supplier 6.00, and resells at 15.00."""

from datetime import datetime, timedelta
from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError

from apps.accounts.models import Merchant
from apps.catalog.commands import adjust_stock
from apps.catalog.models import FreightTemplate, Product, Sku, StockFlow
from apps.cloud.payables.models import Deduction
from apps.cloud.purchases.commands import choose_disposition
from apps.cloud.settlement.commands import record_cost
from apps.core import clock
from apps.core.commands import Context
from apps.orders import commands as orders
from apps.payments.commands import reconcile_again
from apps.payments.models import BEIJING, DailyBill, Payment, ProviderFee
from apps.reports.equation import equation
from apps.reports.models import Closing, DayTotal
from apps.support.commands import approve_goodwill, request_goodwill
from apps.wallets.models import Bill
from tests.cloud import cycle
from tests.cloud.payables import books
from tests.factories import SkuFactory, funded_buyer
from tests.farm import rights
from tests.helpers import WHOLE_BOOKS, by, corrupt, fresh, named_by, run_jobs
from tests.orders import shop
from tests.payments.fixtures import gateway, loopback, pay_online  # noqa: F401
from tests.reports.reading import close_days, items, printed, sums, today

pytestmark = pytest.mark.django_db


def own_goods(cost="6.00", **options):
    sku = shop.goods(merchant=Merchant.platform(), **options)
    Sku.objects.filter(pk=sku.pk).update(cost_price=Decimal(cost))
    return fresh(sku)


def test_a_batch_earns_nothing_that_its_holders_can_still_claim(time):
    batch = cycle.consigning_batch(time)
    assert items() == {"flash_sales": "100.00", "supplies": "60.00", "buyback_set_aside": "80.00"}

    # Paid, and not yet effective: 40.00 of principal and 60% of 20.00, in place of 32.00 of buyback.
    order = cycle.shipped(batch, 4)
    sold = {"flash_sales": "100.00", "resales": "60.00", "supplies": "60.00"}
    assert items() == {**sold, "holders_set_aside": "52.00", "buyback_set_aside": "48.00"}

    orders.confirm_receipt(by(order.user), order)
    time.advance(days=1)
    assert items() == {**sold, "holders": "52.00", "buyback_set_aside": "48.00"}

    record_cost(cycle.root(), fresh(batch), cost_type="other", amount=Decimal("5.00"), remark="Ice")
    time.advance(days=38)
    cycle.bought_back(fresh(batch))
    assert items() == {**sold, "holders": "52.00", "buybacks": "48.00", "operating_costs": "5.00"}
    report = printed()
    (entry,) = report["batches"]
    assert (entry["batch_no"], entry["taken_over"]) == (batch.batch_no, 6)
    for each in (report, entry, *report["lines"], *report["merchants"], *report["products"]):
        assert sums(each) == ("160.00", "165.00", "-5.00")


def test_a_later_refund_falls_in_its_own_period_and_the_overpayment_is_withheld(time):
    batch = cycle.consigning_batch(time)
    order = cycle.received(batch, 4)
    time.advance(days=1)
    then = today()
    time.skip(days=2)
    earlier = printed(last=then)

    shop.take_back(fresh(order), 1, resalable=1, late=True)
    run_jobs()

    assert printed(last=then) == earlier
    # Holders are now due 30.00 + 9.00 + 56.00, and have had 52.00. That leaves 43.00 of the 48.00 set aside.
    assert items(today(), today()) == {"refunds": "-15.00", "buyback_set_aside": "-5.00"}
    close_days()
    assert printed(last=then) == earlier
    assert printed()["result"] == "-10.00"


def test_a_resale_earns_its_freight_but_not_its_coupon_and_each_batch_gets_its_share(time):
    source = SkuFactory(stocked=10)
    first = cycle.consigning_batch(time, [2], supply=cycle.accepted_supply(2, source))
    second = cycle.consigning_batch(time, [8], supply=cycle.accepted_supply(8, source))
    template = FreightTemplate.objects.create(merchant=Merchant.platform(), name="Flat", first_price=9, step_price=0)
    Product.objects.filter(skus=first.resale_sku).update(freight_template=template)
    time.skip(days=2)

    shop.paid({first.resale_sku: 3}, discount="3.00")

    shares = {each["batch_no"]: each["revenue"] for each in printed(today())["batches"]}
    assert shares == {first.batch_no: "34.00", second.batch_no: "17.00"}
    # The coupon counts towards the holders' profit all the same: 30.00 + 60% of 15.00.
    assert items(today()) == {
        "resales": "42.00",
        "freight": "9.00",
        "holders_set_aside": "39.00",
        "buyback_set_aside": "-24.00",
    }


def test_a_supplier_costs_its_price_at_once_and_each_later_correction_when_it_is_made(time):
    batch = cycle.batch_on_sale(10)
    purchase = cycle.paid(batch, 5)
    assert items() == {"flash_sales": "50.00", "supplies": "30.00"}  # Before it has a payable.
    run_jobs()
    time.skip(days=2)

    books.charge(batch.payables.get(), "4.00")
    shop.refund(fresh(purchase.order), 2)

    assert items(today()) == {"refunds": "-20.00", "supplies": "-12.00", "deductions": "-4.00"}
    run_jobs()
    assert printed()["cost"] == str(batch.payables.get().settle_amount) == "14.00"
    corrupt(Deduction.objects.get(), amount=3)
    assert named_by("deductions_are_on_record") == [batch.payables.get()]


def test_own_flash_goods_cost_their_supply_price_and_those_not_returned_are_written_off_beside_the_batch():
    batch = cycle.batch_on_sale(10, supply=cycle.accepted_supply(10, own_goods("1.00")))
    purchase = cycle.paid(batch, 5)
    shop.refund(purchase.order, 2, resalable={purchase.order_product_id: 1})
    choose_disposition(by(purchase.user), fresh(purchase), disposition="consign")

    assert sums(printed()["batches"][0]) == ("30.00", "42.00", "-12.00")
    assert items() == {
        "flash_sales": "50.00",
        "refunds": "-20.00",
        "own_goods": "18.00",
        "buyback_set_aside": "24.00",
        "lost_goods": "6.00",
    }


def test_a_merchants_order_earns_its_commission_less_the_coupon_by_what_was_kept_of_each_product(time):
    pears = shop.goods("10.00", commission_rate=1000, freight="8.00")
    plums = shop.goods("30.00", merchant=pears.product.merchant)
    order = shop.received({pears: 3, plums: 1}, discount="6.00")
    shop.refund(order, 2)
    assert items() == {"coupons": "4.00"}

    time.advance(days=8)

    assert items() == {"commission": "4.00", "coupons": "4.00"}
    by_product = {each["name"]: sums(each) for each in printed()["products"]}
    assert by_product == {pears.product.name: ("1.00", "1.00", "0.00"), plums.product.name: ("3.00", "3.00", "0.00")}


def test_own_goods_cost_what_they_did_when_they_were_ordered_or_lost():
    sku = own_goods(freight="8.00")
    order = shop.received({sku: 3})
    shop.placed({sku: 50})
    Sku.objects.filter(pk=sku.pk).update(cost_price=7)

    shop.take_back(order, 2, resalable=1)
    adjust_stock(Context(), fresh(sku), change=-2, reason="Rotten")

    assert items() == {
        "own_sales": "30.00",
        "freight": "12.00",
        "refunds": "-20.00",
        "own_goods": "12.00",
        "lost_goods": "14.00",
    }


def test_a_cost_price_far_above_the_price_is_a_slip():
    sku = own_goods()
    sku.cost_price = Decimal("50.01")
    with pytest.raises(ValidationError, match="more than 5 times its price"):
        sku.full_clean()


def test_goods_that_were_bought_back_and_a_merchants_goods_cost_nothing_when_they_sell(time):
    batch = cycle.bought_back(cycle.batch_in_buyback(time))
    theirs = shop.goods()
    Sku.objects.update(cost_price=5)
    Product.objects.update(is_listed=True)

    shop.paid({fresh(batch.buyback_sku): 2, theirs: 1})

    assert not StockFlow.objects.exclude(cost_amount=0).exists()
    assert [sums(line) for line in printed()["lines"] if line["line"] == "shop"] == [("30.00", "0.00", "30.00")]


def test_a_plan_earns_what_was_paid_and_goodwill_belongs_to_no_line():
    right = rights.paid_right(plan := rights.land_plan(price=Decimal("600.00")))
    credit = request_goodwill(cycle.root(), user=right.user, amount=Decimal("20.00"), reason="Late")
    approve_goodwill(books.second(), credit)

    report = printed()

    assert {line["line"]: line["result"] for line in report["lines"]} == {"land": "600.00", "other": "-20.00"}
    assert [each["product"] for each in report["products"]] == [f"land.landplan:{plan.pk}"]
    assert items() == {"farm_sales": "600.00", "goodwill": "20.00"}


def test_a_fee_goes_to_what_was_paid_for_on_the_day_that_its_bill_is_read_and_only_once(time, gateway):  # noqa: F811
    now = clock.now().astimezone(BEIJING)
    time.skip(seconds=(now.replace(hour=12) - now).total_seconds())
    purchase = cycle.ordered(cycle.batch_on_sale(10), 5)
    orders.pay_order(by(purchase.user), purchase.group_order, method="alipay_qr")
    payment = pay_online(gateway, Payment.objects.get())
    run_jobs()
    time.advance(days=1)
    bill = DailyBill.objects.earliest("day")

    reconcile_again(cycle.root(), bill)
    run_jobs()

    assert bill.fee_amount > 0
    assert list(ProviderFee.objects.values_list("payment", "amount")) == [(payment.pk, bill.fee_amount)]
    assert items(today()) == {"fees": str(bill.fee_amount)}
    assert printed(today())["batches"][0]["cost"] == str(bill.fee_amount)
    assert equation()[:2] == (10_000 + 50, bill.fee_amount)


def test_days_end_at_midnight_in_beijing_and_are_stored_two_hours_later(time):
    sku, buyer, midnight = own_goods("0.00"), funded_buyer(), datetime(2040, 6, 1, tzinfo=BEIJING)
    for moment, units in ((midnight - timedelta.resolution, 1), (midnight, 2)):
        with clock.at(moment):
            shop.paid({sku: units}, buyer)

    for minutes, closed_before in ((119, "2040-05-31"), (120, "2040-06-01")):
        with clock.at(midnight + timedelta(minutes=minutes)):
            close_days()
        assert str(Closing.objects.latest("until")) == closed_before
        revenues = [printed(*days)["revenue"] for days in (["2040-05-31"] * 2, ["2040-06-01"] * 2)]
        assert [*revenues, printed("2040-05-01", "2040-06-01")["revenue"]] == ["10.00", "20.00", "30.00"]


def test_verify_names_money_without_a_source_and_a_stored_day_that_differs_which_a_recount_mends(time):
    shop.paid({own_goods(): 3})
    time.skip(days=2)
    close_days()
    assert equation() == (10_000, 0, 9_970, 30)

    DayTotal.objects.filter(item="own_sales").update(amount=31)
    assert named_by("closed_days_match_their_records")
    assert named_by(WHOLE_BOOKS)
    assert printed(None, None, "--recount")["revenue"] == "30.00"
    assert named_by("closed_days_match_their_records") == named_by(WHOLE_BOOKS) == []

    corrupt(Bill.objects.latest("pk"), amount=Decimal("-29.99"))
    assert equation().gap == Decimal("-0.01")


@pytest.mark.parametrize(
    ("first", "last", "message"),
    [("2040-05-02", "2040-05-01", "must not be after"), ("2040-02-30", "2040-05-01", "real date")],
)
def test_the_command_refuses_a_period_that_is_none(first, last, message):
    with pytest.raises(CommandError, match=message):
        printed(first, last)
