"""A batch from its flash sale to the start of its consignment."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from tests.simulation.model.arithmetic import at_rate
from tests.simulation.model.books import Books, expect
from tests.simulation.model.lots import Lot, Shelf, share_out
from tests.simulation.model.orders import Goods, Line, Order, Refund


@dataclass
class Supply:
    id: int
    goods: Goods
    price: int
    quantity: int
    unit_charge: int = 0
    is_own: bool = False
    lot: Lot | None = None
    # The lots of its SKU that it was reserved from.
    sources: list = field(default_factory=list)
    has_arrived: bool = False
    # Of the refunds of its recalled goods that the platform sold as its own.
    charged: int = 0
    let_off: int = 0

    def reserve(self, shelf, lot, now):
        taken = shelf.reserve(self.quantity, now)
        self.lot, self.sources = lot, sorted(taken)
        lot.buyer_days = self.goods.buyer_days
        for source, units in taken.items():
            source.supplied[lot] += units
        lot.expires_at = self.expected_expiry

    @property
    def expected_expiry(self):
        """What its seller's stock said."""
        dates = [source.expires_at for source in self.sources if source.expires_at and source.supplied[self.lot]]
        return min(dates, default=self.lot.expires_at)

    def date_delivery(self, expires_at, *, is_kept):
        """The lot has the earliest date of the deliveries that were kept. Until one is, it has a guess."""
        if expires_at and is_kept and not self.has_arrived:
            self.lot.expires_at = expires_at
        elif expires_at and (is_kept or not self.has_arrived):
            self.lot.expires_at = min(expires_at, self.lot.expires_at or expires_at)
        self.has_arrived |= is_kept

    def lose(self, books, units):
        books["paid outside"]["cloud"] += self.is_own * self.price * units

    def restore(self, shelf, units):
        """Units that never arrived go back to the lots that they came from, the oldest first."""
        for source, count in share_out(units, ((each, each.supplied[self.lot]) for each in self.sources)).items():
            source.supplied[self.lot] -= count
            shelf.add(source, count)


@dataclass
class Batch:
    books: Books
    supply: Supply
    quantity: int
    price: int
    limit: int
    mode: str
    profit_rate: int
    buyback_rate: int
    sale_days: int
    grace_days: int
    primary_days: int
    secondary_days: int
    ends_at: datetime
    id: int = 0
    resale_sku: int = 0
    buyback_sku: int = 0
    purchases: list = field(default_factory=list)
    # In the order in which they were consigned.
    holders: list = field(default_factory=list)
    consignment: object = None

    @property
    def lot(self):
        return self.supply.lot

    def move(self, source, target, units):
        self.books.move("batch", self.id, source, target, units)

    @property
    def outlasts_its_goods(self):
        """Buyers have a day to choose."""
        return bool(self.lot.expires_at) and self.ends_at + timedelta(days=1 + self.sale_days) > self.lot.sell_by

    def publish(self, now):
        self.lot.sell(now)
        expect(not self.outlasts_its_goods, f"batch {self.id} would mature after its sell-by")
        self.books.move("supply", self.supply.id, "cloud_available", "allocated_activity", self.quantity)
        self.move(None, "on sale", self.quantity)

    def release(self, source, units):
        self.move(source, "released", units)
        self.books.move("supply", self.supply.id, "allocated_activity", "cloud_available", units)

    def close_inventory(self):
        self.release("on sale", self.books["batch"][self.id, "on sale"])

    def to_platform(self, source, units):
        self.move(source, "platform", units)
        Shelf(self.books, self.buyback_sku).add(self.lot, units)


class Purchase(Order):
    """Its `held` units are in the pool `place`. The `sent` ones are with the buyer, or bound for them."""

    def __init__(self, batch, buyer, quantity, now):
        super().__init__(batch.books, buyer, [Line(batch.supply.goods.sku, quantity, batch.price)])
        self.batch, self.place, self.held, self.sent = batch, "unpaid", quantity, 0
        self.charges, self.owed, self.completed_at, self.delivery = 0, 0, None, None
        self.collected = self.bought_back = 0
        batch.lot.sell(now)
        batch.move("on sale", "unpaid", quantity)
        batch.purchases.append(self)
        expect(now < batch.ends_at, "an order was taken after the sale")
        expect(sum(each.kept for each in batch.purchases if each.buyer == buyer) <= batch.limit, "a quota was passed")

    @property
    def lots(self):
        return [self.batch.lot]

    def outside_parcels(self):
        units = Counter({"consigned" if self.place == "unsold" else "waiting": self.held})
        units.update({"with the buyer": self.collected, "waiting": self.delivery.waiting if self.delivery else 0})
        return ((self.batch.lot, place, count * 1000) for place, count in units.items())

    def recalled(self, lots):
        """Consigned goods are settled with their batch instead."""
        is_due = self.purse is not None and self.batch.lot in lots and self.place != "unsold"
        return self.kept - self.bought_back if is_due else 0

    def ask_for_recalled(self, lots, units=None):
        due = {self.batch.supply.goods.sku: self.recalled(lots)}
        expect(0 < sum((units or due).values()) <= self.recalled(lots), "a recall refunded units that are not recalled")
        self.ask(Refund(units or due))

    def ask_for_expired(self, now):
        expect(self.batch.lot.has_expired(now) and self.place != "unsold", "sound or consigned goods were refunded")
        self.ask(Refund({self.batch.supply.goods.sku: self.held + (self.delivery.waiting if self.delivery else 0)}))

    def cancel(self):
        super().cancel()
        self.go_to("on sale")
        self.batch.purchases.remove(self)

    def pay(self, online):
        super().pay(online)
        self.go_to("to choose")
        self.charge(0)

    def go_to(self, place):
        self.batch.move(self.place, place, self.held)
        self.place = place

    def consign(self):
        self.go_to("unsold")
        self.batch.holders.append(self)

    def collect(self, units):
        """A negative number takes a mistaken entry back."""
        self.hand_over(units)
        self.collected += units

    def hand_over(self, units):
        self.batch.move(self.place, "sent", units)
        self.held, self.sent = self.held - units, self.sent + units
        expect(min(self.held, self.sent) >= 0, "more was handed over than bought")

    def buy_back(self):
        """Gives what it pays."""
        units, self.held, self.bought_back = self.held, 0, self.held
        self.batch.to_platform(self.place, units)
        return at_rate(units * self.batch.price, self.batch.buyback_rate)

    def take_back(self, asked, fee, now):
        expect(not (self.place == "unsold" and self.batch.consignment), "consigned goods were refunded")
        if not asked.units:  # An amount is the platform's cost.
            expect(self.sent, "an amount was refunded for goods that the buyer never got")
            return
        units, fit = sum(asked.units.values()), sum(asked.resalable.values())
        if self.delivery and not asked.goods_back:
            self.delivery.refund(units, fit)
        sent = min(units, self.sent) if asked.goods_back else max(0, units - self.held)
        self.held, self.sent = self.held - (units - sent), self.sent - sent
        self.batch.move("sent", "written off", sent)
        self.batch.move(self.place, "written off", units - sent)
        self.batch.supply.lose(self.books, units - fit)
        if now < self.batch.ends_at:
            self.batch.move("written off", "on sale", fit)
        else:
            self.batch.release("written off", fit)
        self.charge(0)

    def charge(self, amount):
        """Add to what is held against the supplier, and work out again what they are owed."""
        supply = self.batch.supply
        self.charges += amount
        units = self.kept + (self.delivery.made_good if self.delivery and self.delivery.by_platform else 0)
        owed = 0 if supply.is_own else max(0, (supply.price - supply.unit_charge) * units - self.charges)
        self.books["merchant"][supply.goods.merchant] += owed - self.owed
        self.owed = owed

    def enter_statement(self, now):
        observed = self.completed_at and (now - self.completed_at).days >= self.batch.primary_days
        expect(observed, "a supplier was paid in the after-sale period")
        return self.owed
