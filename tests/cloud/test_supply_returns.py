from decimal import Decimal
from functools import partial

import pytest
from django.db.models import F

from apps.accounts.models import Merchant
from apps.cloud.supply import commands
from apps.cloud.supply.models import Acquisition, SupplyReturn
from apps.core.commands import Context, transact
from apps.core.freezes.holds import place_freeze
from apps.notifications.models import NotificationLog
from apps.places.commands import disable_warehouse
from apps.wallets.models import MerchantWallet
from tests.attachments.files import upload
from tests.cloud import cycle, leftovers
from tests.cloud.cycle import root
from tests.cloud.leftovers import source_stock, supplier
from tests.factories import MerchantFactory, SkuFactory, staff, superuser
from tests.helpers import (
    Corruption,
    agreed,
    assert_consistent,
    assert_named,
    by,
    fresh,
    race,
    record_url,
    refused,
    run_jobs,
    signed_in,
    submit,
)

pytestmark = pytest.mark.django_db


def state(supply):
    supply = fresh(supply)
    return supply.status, supply.cloud_available_qty, supply.return_pending_qty, supply.returned_qty


def earnings(supply):
    return MerchantWallet.objects.get(merchant=supply.merchant_id).balance


def freeze(row, flag):
    transact(Context(), lambda ctx: place_freeze(ctx, row, flag, reason="Recall"))


def test_the_source_gets_its_stock_only_when_the_merchant_signs():
    supply = cycle.accepted_supply(10)
    row = leftovers.sent(supply, 6)
    assert (state(supply), source_stock(supply)) == (("returning", 4, 6, 0), 0)
    assert_consistent()
    assert commands.sign_return(supplier(supply), row).restored_source_qty == 6
    assert (state(supply), source_stock(supply)) == (("accepted", 4, 0, 6), 6)
    commands.sign_return(supplier(supply), leftovers.sent(supply, 4))
    assert (state(supply), source_stock(supply)) == (("closed", 0, 0, 10), 10)
    assert fresh(supply).accepted_at == supply.accepted_at
    assert_consistent()


def test_refused_units_go_back_outside_the_returned_quantity():
    supply = leftovers.partly_refused(0, 5)
    row = leftovers.sent(supply, 3, "refused")
    assert (supply.status, fresh(supply).status) == ("exception", "returning")
    commands.sign_return(supplier(supply), row)
    assert (state(supply), source_stock(supply)) == (("exception", 0, 0, 0), 3)
    for _twice in range(2):
        supply = commands.discard_refused(supplier(supply), supply, quantity=1, reason="Rotten")
    assert (supply.status, supply.rejected_qty, source_stock(supply)) == ("closed", 5, 3)
    assert_consistent()


def test_refused_units_can_go_back_while_more_is_still_to_come():
    supply = cycle.reserved_supply(10)
    delivery = commands.dispatch_supply(root(), supply, quantity=4)
    commands.inspect_delivery(root(), delivery, accepted_qty=0, rejected_qty=4)
    leftovers.sent(supply, 4, "refused")
    commands.inspect_delivery(root(), commands.dispatch_supply(root(), supply, quantity=6), accepted_qty=6)
    assert (fresh(supply).status, fresh(supply).accepted_at is not None) == ("returning", True)
    assert_consistent()


def test_a_return_that_has_not_left_can_be_cancelled():
    supply = cycle.accepted_supply(10)
    commands.cancel_return(supplier(supply), leftovers.requested(supply), reason="Another sale")
    assert state(supply) == ("accepted", 10, 0, 0)
    assert_consistent()


def test_a_dispute_restores_nothing_until_the_missing_units_turn_up():
    supply = cycle.accepted_supply(10)
    row = leftovers.disputed(supply)
    assert (state(supply), source_stock(supply), row.difference_qty) == (("exception", 0, 10, 0), 0, 3)
    assert_consistent()
    row = commands.sign_return(supplier(supply), row)
    assert (state(supply), row.difference_qty) == (("closed", 0, 0, 10), 0)
    assert [entry["quantity"] for entry in row.evidence_snapshot["statements"]] == [10, 7, 10]
    assert_consistent()


def test_a_difference_that_never_left_is_available_again():
    supply = cycle.accepted_supply(10)
    commands.keep_difference(root(), leftovers.disputed(supply), reason="Left on the dock")
    assert (state(supply), source_stock(supply)) == (("accepted", 3, 0, 7), 7)
    assert_consistent()


def test_lost_refused_units_are_written_off_but_accepted_ones_are_not():
    supply = leftovers.partly_refused(6, 4)
    agreed(commands.write_off_difference, root(), leftovers.disputed(supply, 4, 0, "refused"), reason="Lost")
    assert (fresh(supply).rejected_discarded_qty, source_stock(supply)) == (4, 0)
    with refused("ILLEGAL_STATE"):
        commands.write_off_difference(root(), leftovers.disputed(supply, 6, 1), reason="Lost")
    assert_consistent()


def test_a_loss_is_paid_after_review_and_a_rejection_reopens_the_dispute():
    supply = cycle.accepted_supply(10)
    row = leftovers.disputed(supply)
    loss = commands.compensate_loss(root(), row, unit_price=Decimal("6.00"), reason="Crushed")
    with refused("ILLEGAL_STATE"):
        commands.sign_return(supplier(supply), row)
    commands.reject_acquisition(by(superuser("second")), loss, reason="Half of it")
    assert (fresh(row).status, fresh(supply).status) == ("disputed", "exception")
    loss = leftovers.executed(commands.compensate_loss(root(), row, unit_price=Decimal("3.00"), reason="Crushed"))
    assert (state(supply), source_stock(supply), earnings(supply)) == (("closed", 0, 0, 7), 7, 9)
    assert (fresh(row).status, loss.target_sku, fresh(supply).platform_acquired_qty) == ("completed", None, 3)
    assert_consistent()


def test_the_platform_pays_itself_nothing():
    supply = cycle.accepted_supply(10, SkuFactory(stocked=10, product__merchant=Merchant.platform()))
    assert not commands.prepare_acquisition.applies_to(supply)
    row = commands.dispute_return(root(), leftovers.sent(supply), received_qty=9, reason="One lost")
    with refused("INVALID_INPUT"):
        commands.compensate_loss(root(), row, unit_price=Decimal("6.00"), reason="Lost")
    assert (
        leftovers.executed(commands.compensate_loss(root(), row, unit_price=Decimal(0), reason="Lost")).posting is None
    )
    assert_consistent()


def test_only_the_merchant_signs_unless_staff_hold_their_slip():
    supply = cycle.accepted_supply(10)
    row = leftovers.sent(supply)
    with refused("NOT_FOUND"):
        commands.sign_return(by(leftovers.clerk(MerchantFactory())), row)
    with refused("PROOF_REQUIRED"):
        commands.sign_return(root(), row)
    commands.sign_return(root(), row, file=upload())
    client, slip = signed_in(staff("operator")), f"{record_url(row)}file/receipt_file/"
    assert slip in client.get(record_url(row)).text
    assert client.get(slip).headers["Content-Type"] == "image/jpeg"
    assert client.get(f"{record_url(row)}file/supply/").status_code == 404
    assert signed_in(staff("operator", domains=[])).get(slip).status_code == 404


def test_a_merchant_neither_sends_nor_settles_a_return():
    supply = cycle.accepted_supply(20)
    with refused("PERMISSION_DENIED"):
        commands.dispatch_return(supplier(supply), leftovers.requested(supply), handover_method="collected")
    with refused("PERMISSION_DENIED"):
        commands.keep_difference(supplier(supply), leftovers.disputed(supply), reason="Mine")


def test_quantities_that_are_not_there_are_refused():
    supply = leftovers.partly_refused(6, 4)
    leftovers.prepared(supply, 4)
    for kind, quantity in (("accepted", 3), ("refused", 5), ("accepted", 0), ("other", 1)):
        with refused("INSUFFICIENT_SUPPLY"):
            leftovers.requested(supply, quantity, kind)
    with refused("INSUFFICIENT_SUPPLY"):
        leftovers.prepared(supply, 3)
    with refused("INVALID_INPUT"):
        leftovers.disputed(supply, 2, received=2)
    with refused("INVALID_INPUT"):
        commands.dispatch_return(root(), leftovers.requested(supply, 1, "refused"), handover_method="carrier")
    assert_consistent()


@pytest.mark.parametrize(("kind", "supply"), [("accepted", (5, 0)), ("refused", (0, 5))])
def test_a_warehouse_is_in_use_until_its_returns_are_signed_for(kind, supply):
    supply = leftovers.partly_refused(*supply)
    row = leftovers.sent(supply, 5, kind)
    with refused("PLACE_IN_USE"):
        disable_warehouse(root(), supply.warehouse, reason="Closing")
    commands.sign_return(supplier(supply), row)
    assert disable_warehouse(root(), supply.warehouse, reason="Closing").status == "disabled"


def test_an_acquisition_moves_nothing_before_it_is_executed():
    supply = cycle.accepted_supply(10)
    acquisition = leftovers.prepared(supply, 4, "5.50")
    with refused("SECOND_PERSON_REQUIRED"):
        commands.approve_acquisition(root(), acquisition)
    with refused("ILLEGAL_STATE"):
        commands.execute_acquisition(root(), acquisition)
    leftovers.approved(acquisition)
    assert (fresh(supply).platform_acquired_qty, MerchantWallet.objects.count()) == (0, 0)
    sku = commands.execute_acquisition(by(staff("finance")), acquisition).target_sku
    assert (sku.stock, sku.stock_source, sku.product.is_listed) == (4, "normal", False)
    assert (sku.product.merchant, earnings(supply), source_stock(supply)) == (Merchant.platform(), 22, 0)
    leftovers.executed(leftovers.prepared(supply, 6, target_sku=sku))
    assert (fresh(sku).stock, earnings(supply), fresh(supply).status) == (10, 52, "closed")
    assert_consistent()


def test_an_acquisition_needs_a_fair_price_and_a_fitting_sku():
    supply = cycle.accepted_supply(10)
    with refused("INVALID_INPUT"):
        leftovers.prepared(supply, price="6.01")
    own = {"product__merchant": Merchant.platform()}
    for sku in (SkuFactory(), SkuFactory(**own, product__unit_code="kg"), SkuFactory(**own, stock_source="cloud_only")):
        with refused("TARGET_UNFIT"):
            leftovers.prepared(supply, target_sku=sku)


def test_a_sale_cannot_take_the_units_of_an_open_acquisition():
    supply = cycle.accepted_supply(10)
    acquisition = leftovers.approved(leftovers.prepared(supply))
    with refused("INSUFFICIENT_SUPPLY"):
        cycle.batch_on_sale(8, supply=supply)
    assert commands.cancel_acquisition(root(), acquisition, reason="On sale again").status == "cancelled"
    assert cycle.batch_on_sale(8, supply=supply).activity_qty == 8
    assert_consistent()


def test_a_frozen_supply_is_not_sent_offered_or_acquired():
    supply = cycle.accepted_supply(20)
    row, acquisition = leftovers.requested(supply), leftovers.approved(leftovers.prepared(supply))
    freeze(supply, "shipping")
    freeze(supply, "allocation")
    with refused("FROZEN"):
        commands.dispatch_return(root(), row, handover_method="collected")
    with refused("FROZEN"):
        commands.execute_acquisition(root(), acquisition)
    with refused("FROZEN"):
        cycle.batch_on_sale(2, supply=supply)


def test_each_step_tells_whoever_acts_next():
    supply = cycle.accepted_supply(10)
    merchant, keeper = leftovers.clerk(supply.merchant), staff("warehouse")
    leftovers.sent(supply)
    run_jobs()
    told = set(NotificationLog.objects.values_list("receiver", "template_code"))
    assert {(keeper.pk, "supply_return.requested"), (merchant.pk, "supply_return.dispatched")} <= told


def test_the_dialogs_take_a_return_from_request_to_dispatch():
    supply, client = leftovers.partly_refused(6, 4), signed_in(staff("operator", "warehouse"))
    submit(client, commands.request_return, supply, kind="refused", quantity=4, reason="Mouldy")
    submit(client, commands.dispatch_return, supply.returns.get(), handover_method="in_place")
    assert supply.returns.values_list("status", "dispatched_qty").get() == ("in_transit", 4)


CORRUPTIONS = [
    Corruption("supplies_match_their_returns_and_acquisitions", SupplyReturn, {"status": "in_transit"}, named="supply"),
    Corruption("returns_restore_only_what_was_signed_for", SupplyReturn, {"restored_source_qty": 1}),
    Corruption("executed_acquisitions_were_reviewed_stocked_and_paid", Acquisition, {"reviewed_by": F("prepared_by")}),
    Corruption("executed_acquisitions_were_reviewed_stocked_and_paid", Acquisition, {"stock_flow": None}),
    Corruption("executed_acquisitions_were_reviewed_stocked_and_paid", Acquisition, {"posting": None}),
]


@pytest.mark.parametrize("corruption", CORRUPTIONS, ids=str)
def test_a_corrupted_row_is_named(corruption):
    supply = cycle.accepted_supply(20)
    commands.sign_return(supplier(supply), leftovers.sent(supply))
    leftovers.executed(leftovers.prepared(supply))
    assert_named(corruption)


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_racing_signatures_and_executions_each_count_once():
    supply = cycle.accepted_supply(14)
    row, acquisition = leftovers.sent(supply), leftovers.approved(leftovers.prepared(supply))
    staff_member = superuser()
    sign = partial(commands.sign_return, by(staff_member), row, file=upload())
    results = race([sign, partial(commands.execute_acquisition, by(staff_member), acquisition)] * 2)
    assert results.count("ILLEGAL_STATE") == 2
    assert (source_stock(supply), earnings(supply), fresh(supply).status) == (10, 20, "closed")
    assert_consistent()
