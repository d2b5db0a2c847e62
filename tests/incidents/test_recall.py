from io import BytesIO

import pytest
from django.test import Client
from openpyxl import load_workbook

from apps.catalog.commands import adjust_stock, write_off_units
from apps.catalog.models import Lot, Product
from apps.cloud.resale import shelf
from apps.cloud.supply import commands as supplies
from apps.core import clock
from apps.core.commands import transact
from apps.core.freezes import is_frozen, lift_freezes
from apps.farm.harvest.commands import close_output
from apps.incidents.closing import blockers
from apps.incidents.commands import change_freezes, close_incident, dismiss_incident
from apps.incidents.models import Incident
from apps.incidents.models.recalls import Recall
from apps.incidents.recall import commands
from apps.incidents.recall.backward import origins_of, sources_of
from apps.incidents.recall.claims import decline_refund
from apps.incidents.recall.forward import Spread
from apps.notifications.models import NotificationLog
from apps.orders import commands as orders
from apps.orders.paying import OrderPurpose
from apps.payments.models import Payment, Provider
from tests.catalog.lots import held, perishable, stocked_lot
from tests.cloud import cycle, leftovers, offers
from tests.cloud.cycle import root
from tests.cloud.pickup.desk import hand_over
from tests.factories import FarmFactory, funded_buyer, staff
from tests.farm import rights
from tests.farm.harvest import season
from tests.farm.production import running_batch
from tests.fulfillment import deliveries, flash
from tests.helpers import (
    Api,
    Corruption,
    agreed,
    assert_consistent,
    assert_named,
    by,
    corrupt,
    fresh,
    next_number,
    race,
    record_url,
    refused,
    run_jobs,
    signed_in,
)
from tests.incidents.remedies.cases import incident_on
from tests.orders import shop
from tests.trace import archives

pytestmark = pytest.mark.django_db
WORDS = {"reason": "Residue over the limit", "message": "Do not eat it."}


def bought(sku, quantity=1, *, ship=False, buyer=None):
    lines = [{"sku_id": sku.pk, "quantity": quantity}]
    group = orders.place_order(by(buyer or funded_buyer()), lines=lines, address=cycle.ADDRESS)
    orders.pay_order(by(group.user), group)
    order = group.orders.get()
    return orders.ship_order(by(None), order, carrier="Courier", tracking_no=next_number()) if ship else order


def own_lot(quantity="10"):
    return season.passed(running_batch(), quantity)


def spread_of(record):
    return Spread(fresh(record).lot)


def reached(lot):
    return [(stop.route, stop.order, stop.where.name, stop.quantity) for stop in spread_of(lot).stops]


def told(code):
    run_jobs()
    return set(NotificationLog.objects.filter(template_code=code).values_list("receiver", flat=True))


def test_an_outputs_recall_stops_the_rest_tells_everyone_and_marks_its_pages():
    garden = season.garden("4", "3")
    lot, sound = season.passed(garden.source, "20"), season.passed(garden.source, "1")
    first, second = season.allocate(lot)
    parcel = season.signed(season.sent(first))
    deliveries.addressed(fresh(second.fulfillment))
    sku = season.on_sale(lot, 10).sku
    sent, unsent = bought(sku, 2, ship=True), bought(sku)
    pages = [archives.for_lot(lot), archives.published(archives.opened(garden.source)), archives.for_lot(sound)]
    assert not any("Do not eat" in Client().get(page.public_path).text for page in pages)
    assert reached(lot) == [
        ("farm", parcel.fulfillment.order, "WITH_BUYER", 4),
        ("farm", second.fulfillment.order, "WAITING", 3),
        ("shop", sent, "ON_THE_WAY", 2),
        ("shop", unsent, "WAITING", 1),
    ]
    assert [source.record for source in sources_of(parcel)] == [lot]
    assert garden.source.place in origins_of(lot)

    recall = commands.recall_output(root(), lot, **WORDS)

    assert (fresh(sku).stock, fresh(lot).status) == (7, "frozen")
    assert recall.incident.status == Incident.Status.AWAITING_PLAN
    shown = [Client().get(page.public_path).text for page in pages]
    assert ["Do not eat it." in html for html in shown] == [True, True, False]
    assert "Residue" not in shown[0]
    assert Api().get(f"trace/{pages[0].public_code}").json()["recalls"][0]["lot_no"] == lot.output_no
    with refused("FROZEN"):
        season.sent(second)
    with refused("RECALLED"):
        orders.ship_order(by(None), unsent, carrier="Courier", tracking_no=next_number())
    with refused("INSUFFICIENT_STOCK"):
        bought(sku)
    adjust_stock(root(), sku, change=1, reason="Another lot")
    assert bought(sku, ship=True).status == "shipped"
    with refused("ILLEGAL_STATE"):
        commands.recall_output(root(), lot, **WORDS)
    assert told("recall.started") == {row.user_id for row in (*garden.rights, sent, unsent)}
    assert not told("recall.may_concern")
    assert_consistent()


def test_a_merchants_own_lot_is_recalled_from_exactly_its_buyers_and_the_other_lot_goes_on_selling(time):
    sku = perishable()
    bad, sound = stocked_lot(sku, 4, 3), stocked_lot(sku, 9, 8)
    sent, unpaid, mixed, spared = bought(sku, 2, ship=True), shop.placed({sku: 1}), bought(sku, 2), bought(sku)
    commands.recall_lot(root(), bad, **WORDS)
    assert [(stop.order, stop.where.name, stop.quantity) for stop in Spread(bad).stops] == [
        (sent, "ON_THE_WAY", 2),
        (mixed, "WAITING", 1),
        (unpaid.orders.get(), "UNPAID", 1),
    ]
    assert [sources_of(order) for order in (mixed, spared)] == [[(bad, True), (sound, True)], [(sound, True)]]
    assert told("recall.started") == {sent.user_id, mixed.user_id}
    with refused("RECALLED"):
        orders.pay_order(by(unpaid.user), unpaid)
    orders.cancel_order(by(unpaid.user), unpaid)
    assert shop.ship(spared).status == bought(sku, 7, ship=True).status == "shipped"
    assert held(sku) == {bad: 1}
    assert_consistent()
    assert_named(Corruption("lots_are_recalled_while_a_recall_covers_them", Lot, {"status": "active"}))


def test_a_parcel_of_meat_leads_to_its_animal():
    sheep = rights.animal()
    lot = season.passed(running_batch(on=sheep), "20", animal=sheep)
    assert origins_of(lot) == [lot.production_batch, sheep, sheep.enclosure, sheep.enclosure.farm]


def test_a_supplys_recall_reaches_flash_buyers_and_freezes_its_sale():
    batch = offers.batch_with_choices()
    home, collected, undecided = (cycle.paid(batch, 5) for _buyer in range(3))
    parcel = deliveries.send(flash.shipping(home))
    pickup = offers.awaiting_pickup(collected)
    hand_over(pickup, 2)
    supply, archive = batch.supply, archives.opened()
    archives.published(archive, product=archives.farm_product(archive.production_batch.farm, supply.product))
    assert reached(supply) == [
        ("flash", home.order, "ON_THE_WAY", 5),
        ("flash", collected.order, "WITH_BUYER", 2),
        ("flash", collected.order, "WAITING", 3),
        ("flash", undecided.order, "WAITING", 5),
    ]
    assert sources_of(parcel) == [(supply, True)]
    supplier = leftovers.clerk(supply.merchant)

    recall = commands.recall_supply(root(), supply, **WORDS)

    for attempt in (lambda: cycle.ordered(batch), lambda: hand_over(pickup, 1)):
        with refused("FROZEN"):
            attempt()
    with refused("RECALLED_GOODS_LEFT"):
        commands.finish_recall(root(), recall, remark="Done")
    assert told("recall.started") == {home.user_id, collected.user_id, undecided.user_id}
    assert told("recall.of_supply") == {supplier.pk}
    assert "Do not eat it." in Client().get(archive.public_path).text
    assert_consistent()


def test_a_supplys_recall_takes_its_resale_off_the_shelf(time):
    batch = cycle.consigning_batch(time, holdings=(10,))
    sent, group = cycle.received(batch, 2), cycle.resale_order(batch, 1)
    orders.pay_order(by(group.user), group)
    unsent = group.orders.get()
    assert reached(batch.supply)[:2] == [("resale", sent, "WITH_BUYER", 2), ("resale", unsent, "WAITING", 1)]
    commands.recall_supply(root(), batch.supply, **WORDS)
    assert fresh(batch.resale_sku).stock == 0
    with refused("FROZEN"):
        orders.ship_order(by(None), unsent, carrier="Courier", tracking_no=next_number())
    assert_consistent()


def test_bought_back_and_acquired_stock_is_followed_into_the_shop(time):
    batch = cycle.bought_back(cycle.batch_in_buyback(time, holdings=(5,), sold=0))
    supply = cycle.accepted_supply(10)
    acquisition = leftovers.executed(leftovers.prepared(supply))
    for lot in (batch.supply, supply):
        sku = spread_of(lot).stocks.get().sku
        assert sku.flows.filter(business_no__in=[batch.batch_no, acquisition.acquisition_no]).exists()
        Product.objects.filter(pk=sku.product_id).update(is_listed=True)
        order = bought(sku, ship=True)
        assert reached(lot)[0] == ("shop", order, "ON_THE_WAY", 1)
        assert sources_of(order) == [(lot, True)]
        commands.recall_supply(root(), lot, **WORDS)
        with refused("INSUFFICIENT_STOCK"):
            bought(sku)


def test_a_resale_that_comes_back_after_the_final_node_is_followed_into_the_platforms_stock(time):
    batch = cycle.consigning_batch(time, holdings=(2,))
    time.skip(seconds=(batch.maturity_at - clock.now()).total_seconds() - 3600)
    group = cycle.resale_order(batch, 2)
    orders.pay_order(by(group.user), group)
    time.advance(seconds=(batch.maturity_grace_deadline_at - clock.now()).total_seconds() + 1)
    shop.refund(group.orders.get())
    sku = fresh(batch).buyback_sku
    assert held(sku) == {batch.lot: 2}


def test_a_supplys_recall_is_finished_once_what_went_back_to_the_source_sku_is_written_off():
    supply = leftovers.partly_refused(accepted=6, refused=4)
    sku, acquisition = supply.source_sku_value, leftovers.approved(leftovers.prepared(supply))
    before, recall = leftovers.source_stock(supply), commands.recall_supply(root(), supply, **WORDS)
    change_freezes(root(), recall.incident, freeze_flags=["allocation"], reason="It goes back")
    with refused("FROZEN"):
        supplies.execute_acquisition(root(), acquisition)
    supplies.cancel_acquisition(root(), acquisition, reason="Recalled")

    def still_held():
        with refused("RECALLED_GOODS_LEFT"):
            commands.finish_recall(root(), recall, remark="Returned")

    supplies.sign_return(leftovers.supplier(supply), leftovers.sent(supply, 6))
    still_held()
    on_its_way = leftovers.sent(supply, 4, "refused")
    still_held()
    supplies.sign_return(leftovers.supplier(supply), on_its_way)
    assert leftovers.source_stock(supply) == before + 10
    with refused("INSUFFICIENT_STOCK"):
        bought(sku, before + 1)
    still_held()
    write_off_units(root(), sku.lot_stocks.get(lot=supply.lot), quantity=9, reason="Destroyed")
    assert [words for _row, words in spread_of(supply).unsold] == ["1 box"]
    still_held()
    write_off_units(root(), sku.lot_stocks.get(lot=supply.lot), quantity=1, reason="Destroyed")
    commands.finish_recall(root(), recall, remark="The supplier destroyed it")
    dismiss_incident(root(), recall.incident, outcome="no_remedy", reason="None was sold")
    assert (fresh(recall).status, is_frozen("allocation", sku)) == ("completed", False)
    assert fresh(sku).stock == before
    adjust_stock(root(), sku, change=1, reason="Another lot")
    assert bought(sku, ship=True).status == "shipped"
    assert_consistent()


def untick_everything(recall):
    """Version 0.1 let the freeze on allocating go too, so its data may have none."""
    assert change_freezes(root(), recall.incident, freeze_flags=[], reason="Sell it").freeze_flags == ["allocation"]
    lift_freezes(root(), source=recall.incident)


def test_without_any_freeze_an_output_is_not_allocated_sold_paid_or_shipped_until_its_recall_is_called_off():
    lot = season.passed(season.garden("4").source, "20")
    (allocation,) = season.allocate(lot, quantity="2")
    sku, buyer = season.on_sale(lot, 10).sku, funded_buyer()
    unsent = bought(sku, buyer=buyer)
    unpaid, cancelled = (
        orders.place_order(by(buyer), lines=[{"sku_id": sku.pk, "quantity": 1}], address=cycle.ADDRESS)
        for _order in range(2)
    )
    recall = commands.recall_output(root(), lot, **WORDS)
    untick_everything(recall)
    corrupt(fresh(lot), status=lot.Status.AVAILABLE)
    orders.cancel_order(by(buyer), cancelled)
    attempts = [
        lambda: season.sent(allocation),
        lambda: season.allocate(lot),
        lambda: season.on_sale(lot, 1),
        lambda: orders.pay_order(by(buyer), unpaid),
        lambda: orders.ship_order(by(None), unsent, carrier="Courier", tracking_no=next_number()),
    ]
    for attempt in attempts:
        with refused("RECALLED"):
            attempt()
    with refused("INSUFFICIENT_STOCK"):
        bought(sku, buyer=buyer)
    # Money that arrives from a provider is not taken either, and so goes back.
    late = Payment(provider=Provider.ALIPAY)
    assert (
        transact(by(None), lambda ctx: OrderPurpose().accept(ctx, ctx.lock_row(type(unpaid), unpaid.pk), late)) is False
    )
    agreed(commands.call_off_recall, root(), recall, reason="The sample was mixed up")
    assert all(attempt() for attempt in attempts)


def test_without_any_freeze_a_supplys_flash_sale_is_not_ordered_paid_shipped_or_handed_over():
    batch = offers.batch_with_choices()
    fulfillment, pickup = flash.shipping(cycle.paid(batch, 5)), offers.awaiting_pickup(cycle.paid(batch, 5))
    unpaid = cycle.ordered(batch)
    untick_everything(commands.recall_supply(root(), batch.supply, **WORDS))
    for attempt in (
        lambda: cycle.ordered(batch),
        lambda: orders.pay_order(by(unpaid.user), unpaid.order.group_order),
        lambda: deliveries.send(fulfillment),
        lambda: hand_over(pickup, 1),
    ):
        with refused("RECALLED"):
            attempt()


def test_without_any_freeze_a_supplys_resale_is_not_ordered_paid_or_shipped(time):
    batch = cycle.consigning_batch(time, holdings=(10,))
    paid, unpaid = cycle.resale_order(batch, 1), cycle.resale_order(batch, 1)
    orders.pay_order(by(paid.user), paid)
    untick_everything(commands.recall_supply(root(), batch.supply, **WORDS))
    transact(by(None), lambda ctx: shelf.follow_freeze(ctx, batch))
    with refused("INSUFFICIENT_STOCK"):
        cycle.resale_order(batch, 1)
    with refused("RECALLED"):
        orders.pay_order(by(unpaid.user), unpaid)
    with refused("RECALLED"):
        orders.ship_order(by(None), paid.orders.get(), carrier="Courier", tracking_no=next_number())


def test_a_resale_order_obeys_the_shipping_freeze_of_its_batch(time):
    batch = cycle.consigning_batch(time, holdings=(10,))
    group = cycle.resale_order(batch, 1)
    orders.pay_order(by(group.user), group)
    incident = incident_on(batch, freeze_flags=["shipping"])
    with refused("FROZEN"):
        orders.ship_order(by(None), group.orders.get(), carrier="Courier", tracking_no=next_number())
    change_freezes(root(), incident, freeze_flags=[], reason="Sound")
    assert (
        orders.ship_order(by(None), group.orders.get(), carrier="Courier", tracking_no=next_number()).status
        == "shipped"
    )


def test_units_that_come_back_after_the_recall_is_finished_are_not_sold():
    lot, buyer = own_lot(), funded_buyer()
    sku = season.on_sale(lot, 10).sku
    sent, unsent = bought(sku, 2, ship=True, buyer=buyer), bought(sku, buyer=buyer)
    recall = commands.recall_output(root(), lot, **WORDS)
    close_output(root(), lot, reason="Destroyed")
    agreed(write_off_units, root(), sku.lot_stocks.get(), quantity=7, reason="Destroyed")
    with refused("RECALLED_GOODS_LEFT"):
        commands.finish_recall(root(), recall, remark="Destroyed")
    shop.refund(unsent, resalable={unsent.lines.get().pk: 0})
    decline_refund(by(buyer), sent)
    commands.finish_recall(root(), recall, remark="Destroyed")
    close_incident(root(), recall.incident)
    adjust_stock(root(), sku, change=5, reason="Another lot")
    assert bought(sku, ship=True, buyer=buyer).status == "shipped"
    shop.take_back(sent, resalable=2)
    with refused("INSUFFICIENT_STOCK"):
        bought(sku, 5, buyer=buyer)
    with refused("LOT_REQUIRED"):
        adjust_stock(root(), sku, change=-2, reason="Destroyed")
    assert bought(sku, 4, ship=True, buyer=buyer).status == "shipped"


def test_a_supplys_recall_waits_for_its_returns_and_buybacks(time):
    returning, batch = cycle.accepted_supply(10), cycle.batch_in_buyback(time, holdings=(5,), sold=0)
    leftovers.requested(returning, 10)
    for supply, holder in ((returning, returning), (batch.supply, batch)):
        recall = commands.recall_supply(root(), supply, **WORDS)
        assert [row for row, _quantity in spread_of(supply).unsold] == [holder]
        with refused("RECALLED_GOODS_LEFT"):
            commands.finish_recall(root(), recall, remark="Done")


def test_its_incident_stays_open_until_the_goods_are_gone_and_the_warning_outlasts_it():
    lot = own_lot()
    recall = commands.recall_output(root(), lot, **WORDS)
    assert any(recall.recall_no in sentence for sentence in blockers(recall.incident))
    with refused("RECALLED_GOODS_LEFT"):
        commands.finish_recall(root(), recall, remark="Destroyed")
    close_output(root(), lot, reason="Destroyed")
    commands.finish_recall(root(), recall, remark="Destroyed")
    assert not any(recall.recall_no in sentence for sentence in blockers(recall.incident))
    assert "Do not eat it." in Client().get(archives.for_lot(lot).public_path).text


def test_calling_it_off_takes_the_warning_down_and_tells_the_buyers():
    lot = own_lot()
    order, archive = bought(season.on_sale(lot, 5).sku), archives.for_lot(lot)
    recall = commands.recall_output(root(), lot, **WORDS)
    assert "Do not eat it." in Client().get(archive.public_path).text
    agreed(commands.call_off_recall, root(), recall, reason="The sample was mixed up")
    assert "Do not eat it." not in Client().get(archive.public_path).text
    assert told("recall.called_off") == {order.user_id}
    assert_named(Corruption("recalls_keep_their_incident_and_warning", Recall, {"status": "completed"}))


def test_the_pages_and_the_sheet_keep_to_permission_and_scope():
    allocation = season.allocated()
    parcel, lot = season.sent(allocation), allocation.output_batch
    corrupt(parcel.fulfillment, receiver_name="=1+1")
    url, lookup = commands.spread_url(lot), "/admin/incidents/recall/lookup/"
    operator, reviewer = signed_in(staff("operator")), signed_in(staff("reviewer"))
    stranger = signed_in(staff("operator", root=FarmFactory()))
    for number in (parcel.package_no.lower(), parcel.tracking_no, parcel.fulfillment.order.order_no, lot.output_no):
        found = operator.get(lookup, {"number": f" {number} "}).text
        assert url in found
        assert record_url(lot.production_batch.place) in found
        assert url not in stranger.get(lookup, {"number": number}).text
    assert "RECALL_OUTPUT" in operator.get(url).text
    assert parcel.package_no in reviewer.get(url).text
    assert [client.get(url + "?xlsx").status_code for client in (reviewer, stranger)] == [403, 404]
    assert [signed_in(staff()).get(path).status_code for path in (url, lookup)] == [403, 403]
    _header, row = load_workbook(BytesIO(operator.get(url + "?xlsx").getvalue())).active.rows
    assert [cell.value for cell in (row[3], row[6], row[8])] == [parcel.package_no, 10, "=1+1"]
    assert row[8].data_type == "s"


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_no_order_slips_past_a_recall():
    lot = own_lot()
    sku, ctx = season.on_sale(lot, 10).sku, root()
    buyers = [funded_buyer() for _buyer in range(3)]

    def recall():
        return commands.recall_output(ctx, lot, **WORDS)

    race([recall, recall, *(lambda buyer=buyer: bought(sku, buyer=buyer) for buyer in buyers)])
    if not Recall.objects.exists():  # Both met a new order, and were asked to try again.
        recall()
    assert (Recall.objects.count(), fresh(sku).stock) == (1, 10 - len(reached(lot)))
    assert_consistent()
