"""Holders do not pay for a recall, and the supplier who answers for quality does."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.test import Client

from apps.catalog.commands import write_off_units
from apps.catalog.models import Lot, Product
from apps.cloud.activities import commands as activities
from apps.cloud.payables import commands as payables
from apps.cloud.payables.models import Adjustment, Payable, Statement
from apps.cloud.purchases.commands import choose_disposition
from apps.cloud.settlement.commands import approve_recall_credits, refuse_ledger_row
from apps.cloud.settlement.models import LedgerRow
from apps.cloud.supply import commands as supplies
from apps.core import clock
from apps.core.background.jobs import JOBS
from apps.core.display import money
from apps.core.models import Mark
from apps.incidents.commands import change_freezes
from apps.incidents.recall.claims import claim_refund
from apps.incidents.recall.commands import call_off_recall, finish_recall, recall_supply
from apps.incidents.recall.forward import Spread
from apps.notifications.models import NotificationLog
from apps.wallets import commands as wallets
from apps.wallets.holdbacks import held_back
from apps.wallets.models import MerchantWallet, Recovery
from tests.cloud import cycle, leftovers
from tests.cloud.cycle import root
from tests.cloud.payables import books
from tests.factories import staff
from tests.helpers import (
    Api,
    agreed,
    assert_consistent,
    by,
    corrupt,
    fresh,
    named_by,
    race,
    record_url,
    refused,
    run_jobs,
    signed_in,
    statements,
    submit,
)
from tests.orders import shop

pytestmark = pytest.mark.django_db


def recalled(supply):
    recall = recall_supply(root(), supply, reason="Mould", message="Do not eat it.")
    run_jobs()
    return recall


def paid_out(batch):
    cycle.bought_back(fresh(batch))
    approve_recall_credits(books.second(), fresh(batch))
    run_jobs()
    return received_by_holders(batch)


def received_by_holders(batch):
    return [
        holding.returned_principal + holding.settled_profit + holding.buyback_amount + holding.recall_credit_amount
        for holding in batch.holdings.order_by("pk")
    ]


def open_request():
    return Adjustment.objects.get(status="pending_review")


def approve_request():
    payables.approve_adjustment(books.second(), open_request())
    run_jobs()
    return Payable.objects.filter(kind="recall").latest("pk")


def refund_unfit(order):
    shop.refund(order, late=True, resalable={order.lines.get().pk: 0})


def withdraw(merchant, amount):
    payee = {"account_type": "alipay", "account_name": "Li", "account_no": "li@example.com"}
    wallet = MerchantWallet.objects.get(merchant=merchant)
    return wallets.request_merchant_withdrawal(leftovers.supplier(wallet), wallet, amount=Decimal(amount), **payee)


def dated(lot, **delta):
    sell_by_at = clock.now() + timedelta(**delta)
    Lot.objects.filter(pk=lot.pk).update(sell_by_at=sell_by_at, expire_at=sell_by_at + timedelta(days=1))
    return sell_by_at


def units_offered(batch):
    offers = Client().get(f"/api/v1/cloud/activities/{batch.activity_id}").json()["skus"]
    return [int(offer["available_qty"]) for offer in offers]


def test_holders_get_their_price_back_to_the_fen_and_a_supplier_who_was_paid_is_charged_once_for_each_unit(time):
    batch = cycle.consigning_batch(time, activity_unit_price=Decimal("10.01"), buyback_rate=7777)
    counted, refunded_early = cycle.received(batch, 2, "15.00"), cycle.received(batch, 1)
    time.advance(days=9)
    in_flight = cycle.received(batch, 1)
    assert books.earned(batch.payables.first()) == 60
    recall = recall_supply(root(), batch.supply, reason="Mould", message="Do not eat it.")
    with refused("BALANCE_HELD_BACK"):
        withdraw(batch.merchant, 1)
    refund_unfit(refunded_early)
    run_jobs()

    batch, reviewer = fresh(batch), signed_in(staff("reviewer"))
    assert (batch.status, batch.unsold_qty) == ("buying_back", 8)
    credits = list(LedgerRow.objects.filter(ledger_type="recall_credit").order_by("pk"))
    assert [(str(row.amount), row.status) for row in credits] == [
        (amount, "pending_review") for amount in ("5.33", "5.35", "7.12")
    ]
    told = NotificationLog.objects.filter(template_code="batch.recalled").values_list("receiver_id", flat=True)
    assert set(told) == {row.user_id for row in credits}
    letters = NotificationLog.objects.filter(receiver=credits[0].user)
    assert not letters.filter(template_code="recall.started")
    assert "Do not eat it." in letters.get(template_code="batch.recalled").body
    assert held_back(batch.merchant_id) == Decimal("110.08")
    operator = signed_in(root().actor)
    page = operator.get(record_url(recall)).text
    assert (page.count("Its batch is being paid out"), page.count("Paid as a holder")) == (3, 0)
    assert "and its buyback is approved" in page
    payments = recall.incident.impacts.filter(target_type__in=["purchases.purchase", "orders.orderline"])
    assert recall.incident.impacts.filter(target_type="purchases.holding", amount__gt=0)
    assert operator.get(record_url(recall.incident)).context["paid"] == money(sum(row.amount for row in payments))
    cycle.bought_back(batch)
    agreed(write_off_units, root(), batch.lot.stocks.get(), quantity=6, reason="Destroyed")
    assert Spread(batch.lot).unsold == []
    refund_unfit(in_flight)
    refund_unfit(counted)
    run_jobs()
    assert not Adjustment.objects.exists()
    with refused("HOLDERS_UNPAID") as caught:
        finish_recall(root(), recall, remark="Done")
    assert "“Recall credits to review”: 3, ¥17.80 in all" in caught.value.message
    holding = Api(credits[0].user).get(f"cloud/holdings/{credits[0].holding_id}").json()
    assert (holding["awaited_amount"], holding["batch"]["recall_message"]) == ("5.33", "Do not eat it.")
    assert holding["recall_parts"] == {"principal": "6.01", "buyback": "18.69", "credit": "5.33"}

    assert "17.80 in all" in reviewer.get(f"{record_url(batch)}do/CW_RECALL_CREDITS_APPROVE/").text
    submit(reviewer, approve_recall_credits, fresh(batch))
    run_jobs()
    prices, profits = ("30.03", "30.03", "40.04"), ("1.80", "1.80", "2.39")
    assert received_by_holders(batch) == [Decimal(a) + Decimal(b) for a, b in zip(prices, profits, strict=True)]
    holding = Api(credits[0].user).get(f"cloud/holdings/{credits[0].holding_id}").json()
    assert (holding["recall_credit_amount"], holding["batch"]["is_ended_by_recall"]) == ("5.33", True)
    assert operator.get(record_url(recall)).text.count("Paid as a holder") == 3
    assert "Less the buyback" in reviewer.get(record_url(credits[0])).text
    assert "30.03 − 6.01 − 18.69" in reviewer.get(f"/admin/explain/ledger-row/{credits[0].pk}/").text
    with refused("RECALL_COSTS_OPEN"):
        finish_recall(root(), recall, remark="Done")

    assert "110.08" in reviewer.get(record_url(open_request())).text
    portal, own_page = signed_in(leftovers.clerk(batch.merchant)), f"/merchant/incidents/recall/{recall.pk}/"
    assert "after review: about ¥110.08" in portal.get(own_page).text
    charge = approve_request()
    assert f"/merchant/payables/payable/{charge.pk}/" in portal.get(own_page).text
    assert held_back(batch.merchant_id) == Decimal("110.08")
    assert charge.settle_amount == -(8 * Decimal("10.01") + 30)
    page = portal.get(f"/merchant/payables/payable/{charge.pk}/", follow=True)
    assert "80.08 for 8 unsold units, and resale buyers were refunded ¥30.00" in page.text
    time.advance(days=2)
    assert fresh(charge).status == "eligible"
    finish_recall(root(), recall, remark="Done")
    change_freezes(root(), recall.incident, freeze_flags=[], reason="Settled")
    run_jobs()
    assert (Statement.objects.latest("pk").status, Recovery.objects.get().amount) == (
        "recovery_pending",
        Decimal("110.08"),
    )
    assert_consistent()

    corrupt(charge, settle_amount=Decimal("-110.09"))
    assert named_by("suppliers_are_charged_no_more_than_a_recall_cost") == [batch]
    corrupt(credits[0], amount=Decimal("5.32"))
    assert named_by("recall_credits_make_up_the_purchase_price") == [credits[0].holding]


def test_a_recall_ends_only_its_own_sale_and_silent_buyers_lose_nothing_while_the_supplier_stays_unpaid(time):
    activity = cycle.draft_activity(10)
    activities.add_sku(root(), activity, supply=cycle.accepted_supply(7), activity_qty=7, **cycle.RULES)
    cycle.publish(fresh(activity))
    batch, other = activity.batches.order_by("pk")
    chosen, _silent, _unpaid = cycle.paid(batch, 2), cycle.paid(batch, 3), cycle.ordered(batch)
    choose_disposition(by(chosen.user), chosen, disposition="consign")
    recall = recalled(batch.supply)
    assert (fresh(batch).status, fresh(other).status, units_offered(batch)) == ("sale_ended", "on_sale", [0, 7])

    time.advance(minutes=30)
    assert fresh(batch.supply).cloud_available_qty == 5
    agreed(supplies.write_off_supply, root(), fresh(batch.supply), reason="Destroyed")
    assert (fresh(batch.supply).spoilt_qty, fresh(batch.supply).status) == (5, "closed")
    time.advance(days=4)
    assert (fresh(activity).status, fresh(batch.resale_sku).stock) == ("closed", 0)
    assert paid_out(batch) == [20, 30]
    time.advance(days=9)
    assert (books.earned(batch.payables.first()), open_request().debit_amount) == (0, 50)
    approve_request()
    assert held_back(batch.merchant_id) == 50 - 30
    change_freezes(root(), recall.incident, freeze_flags=[], reason="Settled")
    run_jobs()
    assert (Statement.objects.get().settle_amount, books.earned(batch.payables.first())) == (30 - 50, 0)
    assert_consistent()


def test_calling_a_recall_off_leaves_the_holders_whole_and_pays_the_supplier_back(time):
    batch = cycle.batch_in_buyback(time, user_profit_rate=0)
    recall = recalled(batch.supply)
    refused_row = LedgerRow.objects.filter(ledger_type="recall_credit").earliest("pk")
    refuse_ledger_row(root(), refused_row, reason="Checking")
    assert paid_out(batch) == [Decimal("26.40"), 30, 40]
    books.adjust(fresh(refused_row), "void")
    run_jobs()
    assert received_by_holders(batch) == [30, 30, 40]
    charge = approve_request()
    payables.dispute_payable(leftovers.supplier(batch), charge, reason="It was sound")
    payables.resolve_dispute(books.second(), fresh(charge), reason="The laboratory decides")

    agreed(call_off_recall, root(), recall, reason="The second test was clean")
    run_jobs()
    assert (charge.settle_amount, approve_request().settle_amount) == (-60, 60)
    assert (fresh(batch).status, Adjustment.objects.filter(status="pending_review").count()) == ("closed", 0)
    assert_consistent()


def test_a_batch_that_had_closed_gets_no_credit_and_only_its_later_refunds_are_charged(time):
    batch = cycle.consigning_batch(time)
    first, second = cycle.received(batch, 2, "15.00"), cycle.received(batch, 1)
    time.advance(days=38)
    cycle.bought_back(fresh(batch))
    recall = recalled(batch.supply)
    assert (Adjustment.objects.count(), LedgerRow.objects.filter(ledger_type="recall_credit").count()) == (0, 0)
    for order in (first, second):
        refund_unfit(order)
        run_jobs()
    charge = approve_request()
    assert (charge.settle_amount, open_request().debit_amount) == (-30, 15)
    payables.reject_adjustment(books.second(), open_request(), reason="Our cold store failed")
    books.adjust(charge, "void")
    run_jobs()
    assert Adjustment.objects.filter(cause="recall").count() == 2
    agreed(call_off_recall, root(), recall, reason="Sound")
    run_jobs()
    assert not Adjustment.objects.filter(status="pending_review").exists()
    assert_consistent()


def test_a_finished_recall_is_worked_out_no_more_until_a_refund_adds_to_its_costs(time):
    batch = cycle.consigning_batch(time)
    order = cycle.received(batch, 2, "15.00")
    time.advance(days=38)
    cycle.bought_back(fresh(batch))
    recall = recalled(batch.supply)
    time.advance(hours=1)
    assert Mark.objects.exists()
    corrupt(recall, status="completed")
    time.advance(hours=1)
    with statements() as seen:
        assert not JOBS["payables.recall_costs"].due(clock.now()).exists()
    assert (Mark.objects.count(), len(seen)) == (0, 1)

    refund_unfit(order)
    time.advance(hours=1)
    payables.withdraw_adjustment(root(), open_request(), reason="By mistake")
    time.advance(hours=1)
    assert approve_request().settle_amount == -30
    time.advance(hours=1)
    assert not Mark.objects.exists()


def test_a_supplier_bears_the_shop_refunds_of_acquired_goods_and_cannot_withdraw_that_money(time):
    supply = cycle.accepted_supply(10)
    sku, merchant = fresh(leftovers.executed(leftovers.prepared(supply, 8))).target_sku, supply.merchant
    Product.objects.filter(pk=sku.product_id).update(is_listed=True)
    corrupt(sku, price=Decimal("9.00"))
    first, second = (shop.received({fresh(sku): units}) for units in (2, 1))
    approved, waiting = wallets.approve_withdrawal(books.second(), withdraw(merchant, 10)), withdraw(merchant, 15)
    recall, reviewer = recalled(fresh(supply)), signed_in(staff("reviewer"))
    assert "¥27.00 must stay in the balance, which is ¥15.00" in reviewer.get(record_url(waiting)).text

    for order in (first, second):
        claim_refund(by(order.user), order)
        run_jobs()
    assert "¥18.00" in open_request().reason
    assert open_request().reason in reviewer.get(record_url(open_request())).text
    charge = approve_request()
    assert (charge.settle_amount, open_request().debit_amount, held_back(merchant.pk)) == (-18, 9, 27)
    assert reviewer.get(record_url(charge)).status_code == 200
    with refused("BALANCE_HELD_BACK"):
        wallets.approve_withdrawal(books.second(), waiting)
    with refused("NOTHING_TO_PAY"):
        wallets.export_payouts(root())
    wallets.reject_withdrawal(books.second(), waiting, reason="Recall")
    with refused("BALANCE_HELD_BACK"):
        withdraw(merchant, "3.01")
    home = signed_in(leftovers.clerk(merchant)).get("/merchant/").context["money"]
    assert [(label, amount) for label, amount, _url in home[:2]] == [
        ("Can be withdrawn", 3),
        ("Held back for coming deductions", 27),
    ]
    withdraw(merchant, 3)
    assert list(wallets.export_payouts(root()).withdrawals.all()) == [approved]

    portal, own_page = signed_in(leftovers.clerk(merchant)), f"/merchant/incidents/recall/{recall.pk}/"
    assert f"/merchant/supply/supply/{supply.pk}/" in portal.get(own_page).text
    supplies.write_off_supply(leftovers.supplier(supply), fresh(supply), reason="Destroyed")
    assert "not paid for: 2 units" in portal.get(own_page).text
    assert "27.00" in portal.get(f"/merchant/wallets/merchantwallet/{merchant.wallet.pk}/").text
    agreed(call_off_recall, root(), recall, reason="Sound")
    run_jobs()
    assert (approve_request().settle_amount, held_back(merchant.pk)) == (18, 0)
    change_freezes(root(), recall.incident, freeze_flags=[], reason="Sound")
    time.advance(days=2)
    assert fresh(charge).status == "settled"
    assert_consistent()
    corrupt(charge, settle_amount=-50)
    assert named_by("suppliers_are_charged_no_more_than_a_recall_cost") == [supply]


def test_nobody_is_charged_where_the_platform_answers_for_quality(time):
    batch = cycle.consigning_batch(time)
    corrupt(batch.supply, quality_responsible_party="platform")
    time.advance(days=31)
    recalled(fresh(batch.supply))
    assert (paid_out(batch), Adjustment.objects.count()) == ([30, 30, 40], 0)


def test_a_lots_sell_by_ends_its_flash_offer_and_its_resale(time):
    batch = cycle.batch_on_sale(10)
    purchase = cycle.paid(batch, 4)
    choose_disposition(by(purchase.user), purchase, disposition="consign")
    dated(batch.lot, seconds=0)
    assert units_offered(batch) == [0]
    sell_by_at = dated(batch.lot, days=5)
    time.advance(hours=1)
    batch = fresh(batch)
    assert (batch.maturity_at, batch.maturity_grace_deadline_at) == (sell_by_at, sell_by_at + timedelta(days=7))

    sell_by_at = dated(batch.lot, days=2)
    time.advance(days=2)
    assert (fresh(batch).status, fresh(batch).maturity_at, fresh(batch.resale_sku).stock) == ("matured", sell_by_at, 0)
    time.advance(days=7)
    cycle.bought_back(fresh(batch))
    assert (received_by_holders(batch), fresh(batch.buyback_sku).stock) == ([32], 0)
    assert_consistent()


def test_a_supplier_reads_that_its_refused_units_were_written_off_too():
    supply = cycle.reserved_supply(12)
    delivery = supplies.dispatch_supply(root(), supply, quantity=12)
    supplies.inspect_delivery(root(), delivery, accepted_qty=10, rejected_qty=2)
    recall, clerk = recalled(fresh(supply)), leftovers.clerk(supply.merchant)
    supplies.write_off_supply(by(clerk), fresh(supply), reason="Destroyed")
    assert "not paid for: 12 units" in signed_in(clerk).get(f"/merchant/incidents/recall/{recall.pk}/").text


def test_a_supplier_writes_off_its_expired_units_wherever_they_lie(time):
    supply = cycle.reserved_supply(10)
    delivery = supplies.dispatch_supply(root(), supply, quantity=10)
    supplies.inspect_delivery(root(), delivery, accepted_qty=5, rejected_qty=2, pending_qty=3)
    supply, clerk = fresh(supply), leftovers.clerk(supply.merchant)
    with refused("ILLEGAL_STATE"):
        supplies.write_off_supply(by(clerk), supply, reason="Sound")
    dated(supply.lot, days=-1)
    for page in (signed_in(clerk).get("/merchant/"), signed_in(staff("operator")).get("/admin/")):
        assert "Recalled or expired supplies" in page.text
    supplies.write_off_supply(by(clerk), fresh(supply), reason="Expired")
    supply = fresh(supply)
    assert (supply.spoilt_qty, supply.rejected_discarded_qty, supply.status) == (5, 5, "closed")
    assert Spread(supply.lot).unsold == []
    assert_consistent()


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_rivals_charge_and_credit_once(time):
    batch = cycle.consigning_batch(time)
    recalled(batch.supply)
    batch = cycle.bought_back(fresh(batch))
    reviewer = books.second().actor
    race([lambda: approve_recall_credits(by(reviewer), fresh(batch))] * 2)
    race([lambda: payables.request_recall_costs(by(None), fresh(batch))] * 2)
    approved = payables.approve_adjustment(by(reviewer), open_request())
    race([lambda: payables.execute_adjustment(by(None), fresh(approved))] * 2)
    run_jobs()
    assert (received_by_holders(batch), Payable.objects.get(kind="recall").settle_amount) == ([30, 30, 40], -100)
    assert_consistent()
