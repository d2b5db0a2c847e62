"""Ordinary orders, with coupons and freight, over several merchants."""

from apps.accounts.models import Merchant
from apps.catalog.models import FreightTemplate, Product, Sku
from apps.cloud.activities.models import Batch
from apps.orders import commands
from apps.orders.models import GroupOrder, Order, UserCoupon
from tests.cloud.cycle import ADDRESS
from tests.factories import MerchantFactory, SkuFactory
from tests.orders.shop import offer
from tests.simulation.lines.lots import note_freezes, stock_in
from tests.simulation.lines.parcels import give_up_waiting, ship_whole
from tests.simulation.lines.payments import pay
from tests.simulation.model.books import expect
from tests.simulation.model.lots import Shelf
from tests.simulation.model.orders import Goods, ShopOrder, checkout
from tests.simulation.registry import Line, follows, shown, yuan

line = Line("shop")


def new_tariff(world, merchant, **options):
    tariff = (world.random.randint(300, 1200), world.random.randint(1, 299))
    prices = {"first_price": yuan(tariff[0]), "step_price": yuan(tariff[1])}
    return tariff, FreightTemplate.objects.create(merchant=merchant, name=f"Tariff {tariff}", **prices, **options)


def new_goods(world, merchant, stock=0, tariff=(), template=None, shelf_life=None):
    price, buyer_days = world.random.randint(199, 9999), world.random.randint(1, 3) if shelf_life else 1
    product = {
        "merchant": merchant,
        "freight_template": template,
        "shelf_life_days": shelf_life,
        "buyer_days": buyer_days,
    }
    sku = SkuFactory(price=yuan(price), stocked=stock, **{f"product__{name}": product[name] for name in product})
    goods = world.known[Sku, sku.pk] = Goods(
        sku.pk, merchant.pk, price, merchant.commission_rate, tariff, shelf_life, buyer_days
    )
    if stock:
        stock_in(world, goods, stock)
    return goods


@line.set_up
def catalogue(world):
    for rate, long_life, short_life in ((333, 45, None), (1250, 28, 8)):
        merchant = MerchantFactory(commission_rate=rate)
        new_goods(world, merchant, 300, *new_tariff(world, merchant), long_life)
        new_goods(world, merchant, 100, shelf_life=short_life)
    own = new_goods(world, Merchant.platform(), 300, *new_tariff(world, Merchant.platform()))
    world.books["cost price"][own.sku] = own.price * 2 // 3
    Sku.objects.filter(pk=own.sku).update(cost_price=yuan(own.price * 2 // 3))
    world.merchandise = world.all_of(Sku)


@line.action(0.5)
def list_bought_goods(world):
    """What the platform bought back or acquired is not on sale until staff price it."""
    sku = world.one_of(sku for sku, units in world.books["sku"].items() if units and (Sku, sku) not in world.known)
    world.known[Sku, sku] = goods = Goods(sku, Merchant.platform().pk, world.random.randint(199, 9999))
    Sku.objects.filter(pk=sku).update(price=yuan(goods.price))
    Product.objects.filter(skus=sku).update(is_listed=True)


def place(world, basket, new_order):
    """`new_order` makes the model's order from the buyer and what `checkout` gives."""
    buyer = world.one_of(world.buyers)
    coupon = UserCoupon.objects.filter(user=buyer, status="unused", valid_to__gt=world.now).order_by("pk").first()
    lines = [{"sku_id": goods.sku, "quantity": units} for goods, units in basket]
    group = world.send(commands.place_order, buyer, lines=lines, address=ADDRESS, coupon_id=coupon and coupon.pk)
    ids = dict(group.orders.values_list("merchant", "pk"))
    world.known[GroupOrder, group.pk] = orders = []
    own = {
        batch.resale_sku
        for batch in world.all_of(Batch)
        if coupon and buyer.pk in {holder.buyer for holder in batch.holders if holder.held}
        if not (batch.consignment and batch.consignment.closed_at)
    }
    for seller, lines, fee in checkout(basket, world.known[UserCoupon, coupon.pk] if coupon else 0, own):
        orders.append(new_order(buyer.pk, seller, lines, fee))
        world.known[Order, ids[seller.merchant]] = orders[-1]
    return group


def usually_pay(world, group):
    if world.chance(0.85):
        pay(world, group)


def order(world, basket):
    note_freezes(world)
    return place(
        world, basket, lambda buyer, seller, lines, fee: ShopOrder(world.books, buyer, lines, fee, seller, world.now)
    )


@line.action(2.5)
def buy(world):
    units = {goods.sku: Shelf(world.books, goods.sku).for_sale(world.now) for goods in world.all_of(Sku)}
    stocked = [goods for goods in world.all_of(Sku) if units[goods.sku] or world.chance(0.02)]
    chosen = world.random.sample(stocked, min(len(stocked), world.random.randint(1, 3)))
    basket = [(goods, world.up_to(min(world.random.randint(1, 7), units[goods.sku]))) for goods in chosen]
    usually_pay(world, order(world, basket))


@line.action(1.5)
def claim_a_coupon(world):
    amount = world.random.randint(1, 3000)
    coupon = world.send(commands.claim_coupon, world.one_of(world.buyers), offer_id=offer(yuan(amount)).pk)
    world.known[UserCoupon, coupon.pk] = amount


line.action(4)(lambda world: ship_whole(world, "normal"))
line.action(0.3)(lambda world: give_up_waiting(world, "normal"))
line.routine(3, commands.confirm_receipt, "owner", {"business_type": "normal"})


@follows(Order, "ship")
def shipped(world, pk):
    world.known[Order, pk].shipped = True


@follows(Order, "receive")
def received(world, pk):
    world.after_steps.append(lambda: expect(world.known[Order, pk].received_at, "received while goods were owed"))


@follows(Order, "complete")
def completed(world, pk):
    world.known[Order, pk].complete(world.now)


@shown("sku")
def stock(world):
    return Sku.objects.filter(stock_source=Sku.StockSource.NORMAL).values_list("pk", "stock")
