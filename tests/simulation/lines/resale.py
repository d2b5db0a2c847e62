"""Consigned goods in the shop, at prices above and below what their holders paid."""

from apps.accounts.models import Merchant
from apps.catalog.models import Sku
from apps.cloud.activities.models import Batch
from apps.cloud.resale import upkeep
from apps.cloud.resale.models import Allocation, ResaleStock
from apps.orders import commands as orders
from apps.orders.models import Order
from tests.simulation.lines.freezes import frozen_ids
from tests.simulation.lines.lots import note_freezes
from tests.simulation.lines.parcels import give_up_waiting, ship_whole
from tests.simulation.lines.shop import place, usually_pay
from tests.simulation.model.books import expect
from tests.simulation.model.consignment import Consignment, ResaleOrder
from tests.simulation.model.orders import Goods
from tests.simulation.registry import Line, fen, follows, read, shown, yuan

line = Line("resale")
RESALES = {"business_type": "cloud_resale"}


@follows(Batch, "start")
def started(world, pk):
    ours = world.known[Batch, pk]
    expect(
        not any(world.books["batch"][pk, pool] for pool in ("on sale", "unpaid", "to choose")), "a batch started early"
    )
    ours.consignment = Consignment(ours, world.now)


def _selling(world, *, with_stopped=False):
    listed = set(Batch.objects.filter(status="consigning").exclude(resale_stock_id=None).values_list("pk", flat=True))
    consignments = [world.known[Batch, pk].consignment for pk in sorted(listed - frozen_ids("allocation", Batch))]
    running = [source for source in consignments if source.unsold and world.now < source.matures_at]
    return [source for source in running if source.batch.lot.is_on_sale(world.now) or with_stopped]


@line.action(10)
def buy(world):
    basket = {}
    for _line in range(world.one_of([1, 1, 2])):
        source = world.one_of(_selling(world, with_stopped=world.chance(0.1)))
        price = source.batch.price * world.random.randint(80, 190) // 100
        Sku.objects.filter(pk=source.batch.resale_sku).update(price=yuan(price))
        units = world.up_to(min(12, source.unsold)) + world.one_of([0, 0, 0, 2])
        basket[source.batch.resale_sku] = (Goods(source.batch.resale_sku, Merchant.platform().pk, price), units)

    def new_order(buyer, _seller, lines, fee):
        note_freezes(world)
        return ResaleOrder(world.books, buyer, lines, _selling(world), fee)

    usually_pay(world, place(world, basket.values(), new_order))


line.action(25)(lambda world: ship_whole(world, "cloud_resale"))
line.action(1.5)(lambda world: give_up_waiting(world, "cloud_resale"))
line.routine(25, orders.confirm_receipt, "owner", RESALES)
line.routine(0.2, upkeep.pause_resale)
line.routine(3, upkeep.resume_resale)
line.routine(0.2, upkeep.reconcile_stock)


@follows(Allocation, "take_effect")
def took_effect(world, pk):
    order, batch = read(Allocation, pk, "secondary_order", "batch")
    source = world.known[Batch, batch].consignment
    world.known[Order, order].take_effect(source, world.now)
    # All that takes effect together is one step of progress.
    world.after_steps.append(source.step)


@shown("for resale")
def stock(world):
    paused = set(ResaleStock.objects.filter(status="paused").values_list("resale_sku_value", flat=True))
    stopped, expected = frozen_ids("allocation", Batch), world.books["for resale"]
    expected.clear()
    for batch in world.all_of(Batch):
        selling = batch.consignment and world.now < batch.consignment.matures_at
        if selling and batch.id not in stopped and batch.resale_sku not in paused:
            expected[batch.resale_sku] += batch.consignment.unsold
    return Sku.objects.filter(stock_source=Sku.StockSource.CLOUD_ONLY).values_list("pk", "stock")


@shown("sales")
def sales(world):
    for pk, units, amount in Batch.objects.values_list("pk", "net_effective_sold_qty", "confirmed_sales_amount"):
        yield from (((pk, "units"), units), ((pk, "amount"), fen(amount)))
