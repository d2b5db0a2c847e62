"""Stock with dates, its expiry, and where each lot has gone."""

from collections import Counter
from datetime import timedelta

from apps.catalog.commands import adjust_stock, date_lot, write_off_units
from apps.catalog.models import Lot, LotStock, Sku
from apps.cloud.supply.models import Supply
from apps.farm.harvest.models import OutputBatch
from apps.fulfillment.models import Package, PackageItem
from apps.incidents.recall.forward import Spread, Where
from apps.orders.models import Order
from tests.simulation.lines.freezes import frozen_ids
from tests.simulation.model import lots
from tests.simulation.model.books import expect
from tests.simulation.registry import Line, follows, hears, read, shown, thousandths

line = Line("lots")
PLACES = {
    Where.UNPAID: "unpaid",
    Where.WAITING: "waiting",
    Where.ON_THE_WAY: "with the courier",
    Where.WITH_BUYER: "with the buyer",
    Where.BACK: "back",
    Where.CONSIGNED: "consigned",
}


def new_lot(world, pk, origin, *dates):
    expect((Lot, pk) not in world.known, f"the units of a new lot joined lot {pk}")
    world.known[Lot, pk] = lots.Lot(pk, origin, *dates)
    return world.known[Lot, pk]


def note_freezes(world):
    """Before the model takes stock."""
    for model in (Supply, OutputBatch):
        frozen = frozen_ids("allocation", model)
        for ours in world.all_of(model):
            if ours.lot:
                ours.lot.is_frozen = ours.id in frozen


def stock_in(world, goods, units, last_day=None, code=""):
    """Tells the model. Units with the same date and code share a lot, unless it is recalled."""
    last_day = last_day or (goods.shelf_life and lots.last_good_day(goods.shelf_life, world.now))
    expires_at = last_day and lots.end_of(last_day)
    if not (
        sound := [lot for lot in goods.lots if (lot.expires_at, lot.code) == (expires_at, code) and not lot.recalls]
    ):
        goods.lots += (
            sound := [new_lot(world, Lot.objects.latest("pk").pk, "stock", expires_at, goods.buyer_days, code)]
        )
    lots.Shelf(world.books, goods.sku).add(sound[0], units)


def add_stock(world, goods, units, last_day=None):
    code = f"A{world.random.randint(1, 9)}" if world.chance(0.2) else ""
    if goods.shelf_life and not last_day and world.chance(0.7):
        last_day = lots.last_good_day(world.random.randint(goods.shelf_life // 4, goods.shelf_life), world.now)
    pack = {"expire_at": last_day and lots.end_of(last_day), "maker_code": code}
    world.send(adjust_stock, world.maker, Sku.objects.get(pk=goods.sku), change=units, reason="Packed", **pack)
    stock_in(world, goods, units, last_day, code)


@line.action(1.5)
def fill_the_shelf(world):
    """Often with a few, so that one order takes several lots."""
    add_stock(world, world.one_of(world.merchandise), world.random.randint(1, world.one_of([6, 6, 200])))


@line.action(0.3)
def count_the_shelf(world):
    goods, units = world.one_of(world.merchandise), world.random.randint(1, 60)
    world.send(adjust_stock, world.maker, Sku.objects.get(pk=goods.sku), change=-units, reason="Counted")
    lots.Shelf(world.books, goods.sku).count_down(units)


def _write_off(world, items):
    item = world.one_of(item for item in items if world.books["stock"][item])
    units, row = world.up_to(world.books["stock"][item]), LotStock.objects.get(sku=item.sku, lot=item.lot.id)
    world.send(write_off_units, world.maker, row, quantity=units, reason="Destroyed")
    lots.restock(world.books, {item: -units})
    lots.Shelf(world.books, item.sku).lose(units)


line.action(2)(lambda world: _write_off(world, [item for item in world.books["stock"] if item.lot.recalls]))
line.action(0.1)(lambda world: _write_off(world, world.books["stock"]))


@line.action(0.2)
def correct_a_date(world):
    goods = world.one_of(goods for goods in world.merchandise if goods.shelf_life)
    lot = world.one_of(lot for lot in goods.lots if not lot.has_expired(world.now))
    expires_at = lot.expires_at + timedelta(days=world.one_of([-6, -2, 1]))
    world.send(date_lot, world.maker, Lot.objects.get(pk=lot.id), expire_at=expires_at, reason="Misread")
    lot.expires_at = expires_at


@hears("stock.expired")
def written_off(world, pk):
    sku, lot = read(LotStock, pk, "sku", "lot")
    lots.Shelf(world.books, sku).write_off(world.known[Lot, lot], world.now)


@shown("stock")
def stock(world):
    for item, units in world.books["stock"].items():
        expect(not (units and item.lot.has_expired(world.now)), f"{item} has expired, and is still in stock")
    for sku, lot, units in LotStock.objects.values_list("sku", "lot", "quantity"):
        yield lots.Item(sku, world.known[Lot, lot]), units


def a_lot_that_was_sold(world):
    """Now and then any lot. Each origin has the same chance, though most lots are a seller's."""
    sold = {lot for order in world.all_of(Order) for lot, _place in +order.whereabouts()}
    found = [lot for lot in world.all_of(Lot) if sold.intersection(lot.family) or world.chance(0.05)]
    origin = world.one_of(sorted({lot.origin for lot in found}))
    return world.one_of(lot for lot in found if lot.origin == origin)


def _reach(world, lot):
    """The model's thousandths of the lot's family, and the product's, by order, buyer, lot and place."""
    family, expected, found = lot.family, Counter(), Counter()
    for (kind, pk), order in world.known.items():
        for (each, place), quantity in order.whereabouts().items() if kind is Order else ():
            if quantity and each in family:
                expected[pk, order.buyer, each, place] += quantity
    spread = Spread(Lot.objects.get(pk=lot.id))
    for stop in spread.stops:
        key = (stop.order.pk, stop.order.user_id, world.known[Lot, stop.lot.pk], PLACES[stop.where])
        found[key] += thousandths(stop.quantity)
    return expected, found, {stop.order.user_id for stop in spread.paid_stops}


def compare_spread(world, lot):
    expected, found, named = _reach(world, lot)
    buyers = {buyer for _order, buyer, _lot, place in expected if place != "unpaid"}
    expect(named == buyers, f"a recall of {lot} names the buyers {sorted(named)}, and the model {sorted(buyers)}")
    more, fewer = dict(found - expected), dict(expected - found)
    expect(not (more or fewer), f"a recall of {lot} lists {more} too many, and {fewer} too few")
    world.mishaps["lots traced"] += 1


line.action(0.3)(lambda world: compare_spread(world, a_lot_that_was_sold(world)))


def trace_every_lot(world):
    for lot in world.all_of(Lot):
        compare_spread(world, lot)


def leave(world, lot):
    lot.leave(world.now)
    world.mishaps["shipments checked"] += 1


@follows(Package, "ship")
def left(world, pk):
    """The packer says which lots a parcel holds. Each line checks that its order is owed them."""
    rows = PackageItem.objects.filter(package=pk).order_by("pk").values_list("fulfillment_item__lot", "quantity")
    contents = [(world.known[Lot, lot], thousandths(quantity)) for lot, quantity in rows]
    for lot, _quantity in contents:
        leave(world, lot)
    world.known[Order, read(Package, pk, "fulfillment__order")].sent_off[pk] = ("with the courier", contents)


def _moved(world, pk, place):
    parcels = world.known[Order, read(Package, pk, "fulfillment__order")].sent_off
    parcels[pk] = (place, parcels[pk][1])


follows(Package, "receive")(lambda world, pk: _moved(world, pk, "with the buyer"))
follows(Package, "take_back")(lambda world, pk: _moved(world, pk, "back"))
