from datetime import timedelta
from decimal import Decimal

import pytest

from apps.accounts.models import Merchant, Role
from apps.cloud.payables import commands
from apps.cloud.payables.adjusting import PayableTarget
from apps.cloud.payables.jobs import drawn_up
from apps.cloud.payables.models import Adjustment, Payable, Statement
from apps.cloud.payables.rules import Terms
from apps.cloud.purchases.pickup.commands import reverse_verification
from apps.cloud.settlement.commands import freeze_batch, unfreeze_batch
from apps.cloud.supply import commands as supplies
from apps.core import clock
from apps.core.freezes import Freeze, lift_freezes, place_freeze
from apps.orders import commands as orders
from tests.cloud import cycle
from tests.cloud.cycle import root
from tests.cloud.payables import books
from tests.cloud.payables.books import charge, earned, second
from tests.factories import BuyerFactory, MerchantFactory, SkuFactory, WarehouseFactory
from tests.helpers import agreed, assert_consistent, by, corrupt, findings, fresh, refused, run_jobs, signed_in
from tests.notifications.letters import inbox

pytestmark = pytest.mark.django_db


def staff_of(merchant):
    user = BuyerFactory(kind="merchant", merchant=merchant)
    user.groups.add(Role.objects.get(name="merchant"))
    return user


def test_it_is_paid_after_the_observation_whatever_is_resold(time):
    payable = books.waiting_payable(time)
    clerk = staff_of(payable.merchant)
    assert (payable.status, payable.effective_qty, payable.settle_amount) == ("pending_condition", 5, 30)
    assert payable.eligible_at == payable.batch.consign_start_at + timedelta(days=7)
    time.advance(days=6, hours=23)
    assert fresh(payable).status == "pending_condition"
    time.advance(days=2)
    payable = fresh(payable)
    assert (payable.status, payable.eligible_reason, payable.financial_record.amount) == (
        "settled",
        "after_sale_ended",
        30,
    )
    assert (earned(payable), payable.posting.target_account_type) == (30, "merchant_mer_money")
    assert len(inbox(clerk, "statement.posted")) == 1
    assert_consistent()


def test_unpaid_orders_and_the_platforms_own_goods_have_none(time):
    cycle.ordered(cycle.batch_on_sale())
    own = SkuFactory(stocked=10, product__merchant=Merchant.platform())
    cycle.consigning_batch(time, supply=cycle.accepted_supply(10, own))
    time.advance(days=10)
    assert not Payable.objects.exists()


def test_it_waits_for_a_later_acceptance(time):
    payable = books.waiting_payable(time)
    late = clock.now() + timedelta(days=20)
    corrupt(payable.supply, accepted_at=late)
    time.advance(days=10)
    assert (fresh(payable).eligible_at, fresh(payable).eligible_reason, earned(payable)) == (
        late,
        "warehouse_accepted",
        0,
    )


def test_goods_sold_while_more_were_to_come_fall_due_when_the_last_arrive(time):
    supply = cycle.reserved_supply(8)

    def deliver(quantity):
        delivery = supplies.dispatch_supply(root(), supply, quantity=quantity)
        supplies.inspect_delivery(root(), delivery, accepted_qty=quantity)

    deliver(5)
    payable = books.waiting_payable(time, supply=fresh(supply))
    time.advance(days=10)
    assert (fresh(payable).eligible_at, earned(payable)) == (None, 0)
    deliver(3)
    time.advance(days=2)
    assert (fresh(payable).eligible_reason, earned(payable)) == ("warehouse_accepted", 30)
    assert_consistent()


def test_it_follows_a_freeze_that_was_placed_and_lifted_directly(time):
    payable = books.waiting_payable(time)
    place_freeze(root(), payable, Freeze.Flag.POSTING, reason="Checking")
    run_jobs()
    assert fresh(payable).status == "frozen"
    lift_freezes(root(), target=payable)
    run_jobs()
    assert fresh(payable).status == "pending_condition"


def test_opening_it_leaves_the_purchases_version_and_verify_names_a_purchase_that_was_passed_over():
    purchase = cycle.paid(cycle.batch_on_sale())
    corrupt(purchase, payable_is_behind=False)
    assert list(findings()) == ["changed_purchases_await_their_payables"]
    corrupt(purchase, payable_is_behind=True)
    run_jobs()
    assert (purchase.payables.count(), fresh(purchase).version) == (1, purchase.version)


def test_an_open_refund_blocks_it_and_a_granted_one_lowers_it(time):
    payable = books.collected_payable()
    request = books.ask_refund(payable, 2)
    time.advance(days=10)
    assert (fresh(payable).status, fresh(payable).refund_is_open) == ("pending_condition", True)
    orders.approve_refund(second(), request)
    time.advance(days=2)
    payable = fresh(payable)
    assert (payable.effective_qty, payable.eligible_reason, earned(payable)) == (3, "refund_decided", 18)
    assert not Adjustment.objects.exists()
    assert_consistent()


def test_a_full_refund_voids_it(time):
    payable = books.collected_payable()
    books.refund(payable, 5)
    time.advance(days=10)
    assert (fresh(payable).status, Statement.objects.count()) == ("void", 0)
    assert_consistent()


def test_a_reversed_handover_starts_the_wait_again(time):
    payable = books.collected_payable()
    agreed(reverse_verification, root(), payable.cloud_order_item.pickup.verifications.get(), reason="Wrong buyer")
    time.advance(days=10)
    assert (fresh(payable).status, fresh(payable).eligible_at) == ("pending_condition", None)


def test_a_refund_after_the_statement_is_deducted_in_a_later_one(time):
    payable = books.collected_payable()
    time.advance(days=9)
    books.refund(payable, 2)
    books.refund(payable, 1)
    time.advance(days=2)
    assert list(Statement.objects.order_by("pk").values_list("settle_amount", flat=True)) == [30, -18]
    assert (fresh(payable).settle_amount, earned(payable)) == (30, 12)
    deductions = dict(Adjustment.objects.values_list("pk", "debit_amount"))
    impacts = payable.cloud_order_item.refund_impacts.order_by("pk")
    assert [deductions[impact.merchant_ledger_adjustment_id] for impact in impacts] == [12, 6]
    assert_consistent()


def test_the_agreed_charge_per_unit_and_recorded_charges_are_deducted(time):
    supply = cycle.submitted_supply(5)
    supplies.approve_supply(root(), supply, approved_qty=5, warehouse=WarehouseFactory(), unit_charge=Decimal("0.50"))
    supplies.reserve_supply(root(), supply)
    supplies.inspect_delivery(root(), supplies.dispatch_supply(root(), supply, quantity=5), accepted_qty=5)
    payable = books.waiting_payable(time, supply=fresh(supply))
    charge(payable, "4.00")
    with refused("CHARGE_NOT_AGREED"):
        charge(payable, "1.00", "shipping")
    with refused("INVALID_INPUT"):
        charge(payable, "23.51")
    for amount in ("0.001", "-1", "NaN", "1e30"):
        with refused("INVALID_AMOUNT"):
            charge(payable, amount)
    time.advance(days=9)
    statement = Statement.objects.get()
    assert (statement.gross_amount, statement.deduction_amount, earned(payable)) == (
        30,
        Decimal("6.50"),
        Decimal("23.50"),
    )
    assert_consistent()


def test_a_dispute_holds_it_until_the_platform_answers(time):
    payable = books.waiting_payable(time)
    clerk = staff_of(payable.merchant)
    charge(payable, "10.00")
    with refused("NOT_FOUND"):
        commands.dispute_payable(by(staff_of(MerchantFactory())), payable, reason="Not mine")
    commands.dispute_payable(by(clerk), payable, reason="It was dry")
    with refused("ILLEGAL_STATE"):
        commands.dispute_payable(by(clerk), payable, reason="Again")
    with refused("PERMISSION_DENIED"):
        commands.resolve_dispute(by(clerk), payable, reason="I am right")
    time.advance(days=10)
    assert (fresh(payable).status, earned(payable)) == ("frozen", 0)
    with refused("INVALID_INPUT"):
        commands.resolve_dispute(root(), payable, waived=Decimal("10.01"), reason="Too much")
    commands.resolve_dispute(root(), payable, waived=Decimal("4.00"), reason="Partly ours")
    time.advance(days=2)
    assert (fresh(payable).dispute_status, fresh(payable).eligible_reason, earned(payable)) == (
        "waived",
        "unfrozen",
        24,
    )
    assert [len(inbox(clerk, code)) for code in ("payable.charged", "payable.dispute_decided")] == [1, 1]
    assert_consistent()


def test_a_charge_and_its_waiver_after_the_statement_each_need_a_second_person(time):
    payable = books.settled_payable(time)
    charge(payable, "10.00")
    time.advance(days=2)
    assert earned(payable) == 30
    commands.approve_adjustment(second(), Adjustment.objects.get())
    run_jobs()
    time.advance(days=2)
    assert earned(payable) == 20
    commands.dispute_payable(root(), payable, reason="It was dry")
    commands.resolve_dispute(root(), payable, waived=Decimal("10.00"), reason="Agreed")
    commands.approve_adjustment(second(), Adjustment.objects.latest("pk"))
    run_jobs()
    time.advance(days=2)
    assert earned(payable) == 30
    assert_consistent()


@pytest.mark.parametrize("whole_batch", [False, True])
def test_a_freeze_keeps_it_out_of_statements(time, whole_batch):
    payable = books.waiting_payable(time)
    row = payable.batch if whole_batch else payable
    freeze, unfreeze = (
        (freeze_batch, unfreeze_batch) if whole_batch else (commands.freeze_payable, commands.unfreeze_payable)
    )
    freeze(root(), row, reason="Checking")
    time.advance(days=10)
    assert not Statement.objects.exists()
    unfreeze(root(), row, reason="Fine")
    time.advance(days=2)
    assert earned(payable) == 30
    assert_consistent()


def test_a_charge_or_waiver_that_is_not_approved_does_not_ride_along_with_the_next(time):
    payable = books.settled_payable(time)
    charge(payable, "10.00")
    commands.reject_adjustment(second(), Adjustment.objects.get(), reason="Not agreed")
    charge(payable, "4.00")
    assert commands.approve_adjustment(second(), Adjustment.objects.latest("pk")).debit_amount == 4
    run_jobs()
    commands.dispute_payable(root(), payable, reason="It was dry")
    commands.resolve_dispute(root(), payable, waived=Decimal("4.00"), reason="Agreed")
    commands.withdraw_adjustment(root(), Adjustment.objects.latest("pk"), reason="A mistake")
    assert fresh(payable).dispute_status == "disputed"
    with refused("NOTHING_TO_ADJUST"):
        books.ask(payable, "supplement")
    assert_consistent()


def test_a_refund_takes_back_its_whole_price_while_a_charge_awaits_review(time):
    payable = books.collected_payable()
    time.advance(days=9)
    charge(payable, "20.00")
    books.refund(payable, 5)
    assert payable.corrections.get().settle_amount == -30


@pytest.mark.parametrize(("waived", "cancelled"), [("20.00", []), ("8.00", [-12])])
def test_rejecting_a_charge_cancels_only_what_was_not_waived(time, waived, cancelled):
    payable = books.settled_payable(time)
    charge(payable, "20.00")
    commands.dispute_payable(root(), payable, reason="It was dry")
    commands.resolve_dispute(root(), payable, waived=Decimal(waived), reason="Agreed")
    with refused("PREVIEW_OUTDATED" if cancelled else "NOTHING_TO_ADJUST"):
        commands.approve_adjustment(second(), Adjustment.objects.get())
    commands.reject_adjustment(second(), Adjustment.objects.get(), reason="Not agreed")
    assert [row.amount for row in payable.charges.filter(kind="cancelled")] == cancelled
    assert PayableTarget(fresh(payable)).due == 30
    with refused("NOTHING_TO_ADJUST"):
        books.ask(payable, "supplement")


def test_the_merchant_hears_of_a_deduction_once_it_is_approved(time):
    payable = books.settled_payable(time)
    clerk = staff_of(payable.merchant)
    charge(payable, "10.00")
    run_jobs()
    assert len(inbox(clerk, "payable.charged")) == 0
    assert "Awaiting review" in signed_in(clerk).get("/merchant/payables/charge/").text
    commands.execute_adjustment(root(), commands.approve_adjustment(second(), Adjustment.objects.get()))
    run_jobs()
    assert len(inbox(clerk, "payable.charged")) == 1


def test_a_charge_cannot_hide_behind_a_waiver_that_awaits_review(time):
    payable = books.settled_payable(time)
    charge(payable, "10.00")
    commands.execute_adjustment(root(), commands.approve_adjustment(second(), Adjustment.objects.get()))
    commands.dispute_payable(root(), payable, reason="It was dry")
    commands.resolve_dispute(root(), payable, waived=Decimal("10.00"), reason="Agreed")
    with refused("ADJUSTMENT_OPEN"):
        charge(payable, "4.00")


def test_a_refunds_deduction_counts_only_approved_charges_and_cannot_be_voided(time):
    payable = books.collected_payable()
    time.advance(days=9)
    charge(payable, "20.00")
    commands.execute_adjustment(root(), commands.approve_adjustment(second(), Adjustment.objects.get()))
    charge(payable, "5.00")
    books.refund(payable, 2)
    deduction = payable.corrections.get(kind="refund")
    assert deduction.settle_amount == -10
    with refused("NOTHING_TO_ADJUST"):
        books.ask(deduction, "void")


def test_a_waiver_never_pays_more_than_the_goods_that_were_kept():
    assert Terms(Decimal(6), Decimal("0.50"), Decimal("-2.50")).due(2) == 12


@pytest.mark.parametrize("whole_batch", [False, True])
def test_a_freeze_after_the_statement_holds_its_posting(time, whole_batch):
    payable = books.waiting_payable(time)
    time.skip(days=9)
    commands.draw_up_statements(by(None), payable.merchant)
    row = payable.batch if whole_batch else payable
    place_freeze(root(), row, Freeze.Flag.POSTING, reason="Checking")
    with refused("FROZEN"):
        commands.post_statement(by(None), Statement.objects.get())
    assert not drawn_up(clock.now()).exists()
    lift_freezes(root(), target=row)
    commands.post_statement(by(None), drawn_up(clock.now()).get())
    assert earned(payable) == 30


def test_accepting_its_charges_empties_the_merchants_queue_until_the_next_charge(time):
    payable = books.waiting_payable(time)
    clerk = staff_of(payable.merchant)
    client = signed_in(clerk)

    def waiting():
        return sum(each["count"] for each in client.get("/merchant/").context["queues"] if "/payable/" in each["url"])

    with refused("ILLEGAL_STATE"):
        commands.accept_charges(by(clerk), payable)
    charging = f"/admin/payables/payable/{payable.pk}/do/{commands.charge_merchant.code}/?figures"
    assert "¥20.00 afterwards" in signed_in(root().actor).post(charging, {"amount": 10}).json()["figures"]
    charge(payable, "10.00")
    assert waiting() == 1
    assert client.get(f"/merchant/core/operation/bulk/{commands.accept_charges.code}/").context["total"] == "10.00"
    with refused("NOT_FOUND"):
        commands.accept_charges(by(staff_of(MerchantFactory())), payable)
    commands.accept_charges(by(clerk), payable)
    assert (waiting(), fresh(payable).settle_amount) == (0, 20)
    charge(payable, "1.00")
    assert waiting() == 1
    commands.accept_charges(by(clerk), payable)
    time.advance(days=9)
    assert earned(payable) == 19
    assert_consistent()
