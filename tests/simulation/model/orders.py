from collections import Counter
from dataclasses import dataclass, field

from tests.simulation.model.arithmetic import at_rate, freight, half_up, split
from tests.simulation.model.books import expect
from tests.simulation.model.lots import Item, Shelf, restock, share_out
from tests.simulation.model.parcels import Parcels, Round


@dataclass
class Goods:
    sku: int
    merchant: int
    price: int
    commission_rate: int = 0
    tariff: tuple = ()
    # In days. Nothing for goods that do not perish.
    shelf_life: int | None = None
    buyer_days: int = 1
    # Its seller's own.
    lots: list = field(default_factory=list)


@dataclass
class Line:
    sku: int
    quantity: int
    price: int
    subsidy: int = 0
    refunded: int = 0
    given: int = 0

    @property
    def paid(self):
        return self.quantity * self.price - self.subsidy

    def refund(self, units):
        self.refunded += units
        expect(self.refunded <= self.quantity, f"more was refunded than bought: {self}")
        return self.give(max(0, self.share(self.refunded) - self.given))

    def share(self, units):
        return half_up(self.paid * units, self.quantity)

    def give(self, amount):
        self.given += amount
        expect(self.given <= self.paid, f"more was refunded than paid: {self}")
        return amount

    @property
    def worth(self):
        """To its seller: the money that the buyer has not got back, and the coupon's share of the kept units."""
        kept_subsidy = self.subsidy - (self.refunded * self.price - self.share(self.refunded))
        return self.paid - self.given + kept_subsidy


@dataclass
class Refund:
    """Units, or amounts without units, by SKU, and what the reviewer found. With neither it is for freight alone."""

    units: dict
    resalable: dict = field(default_factory=dict)
    goods_back: bool = False
    with_freight: bool = False
    platform_pays: bool = False
    amounts: dict = field(default_factory=dict)
    # By SKU, how much less its units brought because of earlier amounts.
    cuts: dict = field(default_factory=dict)
    # By SKU, what its units did bring.
    brought: dict = field(default_factory=dict)
    # The share of the freight that goes back with lost goods, once it is known.
    lost_freight: int | None = None
    # What a recall gives back of the freight.
    recall_freight: int = 0
    # The units of a shop or resale order by item, and those of them that go back in stock.
    items: Counter = field(default_factory=Counter)
    back: Counter = field(default_factory=Counter)


class Charge:
    """Money that a buyer pays from the wallet or by card, and gets back the same way."""

    def __init__(self, books, buyer, amount):
        self.books, self.buyer, self.amount, self.purse = books, buyer, amount, None

    def pay(self, online):
        expect(self.purse is None, "it was paid twice")
        self.purse = self.books["card" if online else "wallet"]
        self.purse[self.buyer] -= self.amount

    def give_back(self, amount):
        self.amount -= amount
        expect(self.amount >= 0, "more went back than was paid")
        self.purse[self.buyer] += amount


class Order(Charge):
    """A subclass says what each step means for the goods and for the seller."""

    def __init__(self, books, buyer, lines, fee=0):
        super().__init__(books, buyer, sum(line.paid for line in lines) + fee)
        self.lines = {line.sku: line for line in lines}
        self.fee, self.shipped, self.received_at, self.request = fee, False, None, None
        # By parcel, where it is and its thousandths of each lot.
        self.sent_off, self.is_cancelled = {}, False

    @property
    def lots(self):
        """Those that were taken when it was placed."""
        return []

    def whereabouts(self):
        """In thousandths, by lot and place. A refund does not prove that what has left came back."""
        found = Counter()
        for place, contents in self.sent_off.values():
            for lot, quantity in contents:
                found[lot, place] += quantity
        for lot, place, quantity in () if self.is_cancelled else self.outside_parcels():
            found[lot, "unpaid" if self.purse is None else place] += quantity
        return found

    def outside_parcels(self):
        raise NotImplementedError

    def ask(self, asked, named=None):
        self.request = asked

    def recalled(self, lots):
        """What of these lots is still to be refunded."""
        raise NotImplementedError

    @property
    def kept(self):
        return sum(line.quantity - line.refunded for line in self.lines.values())

    def refund(self, asked, now):
        expect(self.shipped or getattr(self, "sent", 0) or asked.units, "money went back for goods that never left")
        goods = sum(self.lines[sku].give(amount) for sku, amount in asked.amounts.items())
        for sku, units in asked.units.items():
            line = self.lines[sku]
            full = line.share(line.refunded + units) - line.share(line.refunded)
            asked.brought[sku] = line.refund(units)
            asked.cuts[sku] = full - asked.brought[sku]
            goods += asked.brought[sku]
        fee = self.fee if asked.with_freight or not (self.kept or self.shipped) else 0
        fee = max(fee, asked.lost_freight or 0, asked.recall_freight)
        self.fee -= fee
        self.give_back(goods + fee)
        self.take_back(asked, fee, now)

    def take_back(self, asked, fee, now):
        raise NotImplementedError

    def cancel(self):
        self.is_cancelled = True

    def complete(self, now):
        pass


class ParcelOrder(Order):
    """A shop or resale order. Its after-sale period starts when nothing is owed any more."""

    unwinds_last_first = False

    def __init__(self, books, buyer, lines, fee, taken):
        super().__init__(books, buyer, lines, fee)
        self.parcels = Parcels(taken, fee)

    @property
    def lots(self):
        return [item.lot for item in self.parcels.items()]

    @property
    def owed(self):
        return self.parcels.owed(*self.parcels.items())

    def outside_parcels(self):
        return ((item.lot, "waiting", self.parcels.waiting(item) * 1000) for item in self.parcels.items())

    def with_buyer(self, sku):
        waiting = sum(map(self.parcels.waiting, self.parcels.items(sku)))
        return max(0, self.lines[sku].quantity - self.lines[sku].refunded - waiting)

    def note_arrival(self, now):
        if not (self.owed or self.received_at):
            self.received_at = now

    def ask(self, asked, named=None):
        """The lots are settled when the request is opened. `named` is by item."""
        self.request, how = asked, {"goods_back": asked.goods_back, "last_first": self.unwinds_last_first}
        for sku, units in asked.units.items():
            asked.items.update(self.parcels.choose(sku, units, named or {}, **how))

    def recalled(self, lots):
        kept = {sku: line.quantity - line.refunded for sku, line in self.lines.items()}
        return sum((self.parcels.paid_for(sku, kept[sku], lots) for sku in kept), Counter())

    def ask_for_recalled(self, lots, units=None):
        """All of them, with the freight of the parcels that held nothing else. A remedy may give fewer `units`."""
        items = self.recalled(lots)
        self.ask(asked := Refund(units or by_sku(items)), items)
        expect(asked.items <= items, "a recall refunded units that are not recalled")
        if asked.items == items:
            parcels = [contents for place, contents in self.sent_off.values() if place != "back"]
            alone = sum(quantity for each in parcels if all(lot in lots for lot, _ in each) for _, quantity in each)
            bought, freight_paid = sum(line.quantity for line in self.lines.values()), self.parcels.rounds[0].freight
            share = half_up(freight_paid * min(items.total(), alone // 1000), bought)
            asked.recall_freight = self.fee if items.total() == self.kept else min(share, self.fee)

    def expired(self, now):
        """By round and item, the unsent units that have. A recall has its own remedies."""
        return {
            (each, item): each.unsent(item)
            for each in self.parcels.rounds
            for item in each.planned
            if each.unsent(item) and item.lot.has_expired(now) and not item.lot.recalls
        }

    def ask_for_expired(self, now):
        items = Counter()
        for (_round, item), units in self.expired(now).items():
            items[item] += units
        expect(items, "goods were refunded as expired, though they are not, or another lot could replace them")
        self.ask(Refund(by_sku(items)), items)

    def unsent_of(self, asked):
        return by_sku({item: self.parcels.on_the_shelf_of(item, units) for item, units in asked.items.items()})

    def lose(self, place, parcel):
        """The parcel's own refund. With no units and no freight left to give, no request follows."""
        its_round = self.parcels.rounds[place]
        items = {item: count for (each, item), count in its_round.missing().items() if each == parcel and count}
        lost = {key: count for key, count in its_round.lost.items() if key[0] == parcel}
        freight_back, self.request = its_round.make_good(lost, items, self.fee), None
        if items or freight_back:
            self.ask(Refund(by_sku(items), lost_freight=freight_back), items)

    def refund(self, asked, now):
        parcels = self.parcels
        asked.back = parcels.resalable(asked, now)
        if asked.lost_freight is None and not asked.goods_back:
            asked.lost_freight = parcels.make_good(asked, self.fee)
        super().refund(asked, now)
        parcels.refunded.update(asked.items)
        for item, units in asked.items.items():
            parcels.withdraw([item], parcels.owed(item) - parcels.kept(item) if asked.goods_back else units)
        for sku in asked.units:
            items, line = parcels.items(sku), self.lines[sku]
            parcels.withdraw(items, parcels.owed(*items) - (line.quantity - line.refunded))
        self.note_arrival(now)


def by_sku(units):
    """`units` is by item."""
    totals = Counter()
    for item, count in units.items():
        totals[item.sku] += count
    return totals


class ShopOrder(ParcelOrder):
    AFTER_SALE_DAYS = 7

    def __init__(self, books, buyer, lines, fee, seller, now):
        self.books = books
        super().__init__(books, buyer, lines, fee, self._take({line.sku: line.quantity for line in lines}, now))
        self.merchant, self.rate, self.locked = seller.merchant, seller.commission_rate, 0
        self.released, self.freight_borne = None, 0
        self.cost = sum(Shelf(books, line.sku).cost(line.quantity) for line in lines)

    @property
    def platforms_share(self):
        """Of a merchant's order: the commission once it is taken, less the coupon and the freight that it bore."""
        lines = self.lines.values()
        commission = 0 if self.released is None else at_rate(sum(line.worth for line in lines), self.rate)
        return commission - sum(line.worth - line.paid + line.given for line in lines) - self.freight_borne

    def _take(self, units, now):
        return {
            item: taken for sku in sorted(units) for item, taken in Shelf(self.books, sku).sell(units[sku], now).items()
        }

    def cancel(self):
        super().cancel()
        restock(self.books, self.parcels.rounds[0].planned)

    def pay(self, online):
        super().pay(online)
        self._lock(self.fee + sum(line.quantity * line.price for line in self.lines.values()))

    def take_back(self, asked, fee, now):
        restock(self.books, asked.back)
        self.cost -= sum(Shelf(self.books, item.sku).cost(units) for item, units in asked.back.items())
        self.freight_borne += fee if asked.platform_pays else 0
        for item, units in asked.items.items():
            if item.lot.recalled_at:
                item.lot.refunded_in_shop[self.merchant] += half_up(
                    asked.brought[item.sku] * units, asked.units[item.sku]
                )
        if self.released is not None:  # Only freight can be left to give, or recalled goods.
            before, self.released = self.released, self._net()
            self.books["merchant"][self.merchant] -= 0 if asked.platform_pays else before - self.released
            return
        self._lock(self.fee + sum(line.worth for line in self.lines.values()) - self.locked)
        if not self.kept:
            self._release()

    def send_again(self, units, now):
        for sku, count in units.items():
            expect(count <= self.with_buyer(sku), f"more of SKU {sku} was sent again than the buyer had")
        taken = self._take(units, now)
        self.cost += sum(Shelf(self.books, sku).cost(count) for sku, count in units.items())
        self.parcels.rounds.append(Round(taken))
        self.parcels.taken += taken
        self.request = self.received_at = None

    def change_lot(self, its_round, item, lot, units, now):
        lot.sell(now)
        its_round.change_lot(item, Item(item.sku, lot), units)
        self.parcels.taken.append(Item(item.sku, lot))
        restock(self.books, {item: units, Item(item.sku, lot): -units})

    def replace_expired(self, frozen_skus, now):
        """From the lots on sale, as far as they go."""
        for (its_round, item), units in self.expired(now).items():
            shelf = Shelf(self.books, item.sku)
            room = [(lot, shelf.held[lot]) for lot in shelf.on_sale(now) if item.sku not in frozen_skus]
            for lot, count in share_out(units, room).items():
                self.change_lot(its_round, item, lot, count, now)

    def complete(self, now):
        expect(self.received_at, "a merchant was paid while goods were owed")
        expect((now - self.received_at).days >= self.AFTER_SALE_DAYS, "a merchant was paid in the after-sale period")
        expect(not self.request, "a merchant was paid while a refund was open")
        self._release()

    def _net(self):
        """Commission is on the goods alone."""
        goods = sum(line.worth for line in self.lines.values())
        return self.fee + goods - at_rate(goods, self.rate)

    def _release(self):
        self.released = self._net()
        self.books["merchant"][self.merchant] += self.released
        self._lock(-self.locked)

    def _lock(self, change):
        self.locked += change
        self.books["locked"][self.merchant] += change


def checkout(basket, coupon, own=()):
    """`basket` is goods with their units. Gives each merchant's goods, lines and freight.

    The coupon leaves out the SKUs in `own`, whose sales the buyer earns from.
    """
    basket = sorted(basket, key=lambda entry: entry[0].sku)
    amounts = [0 if goods.sku in own else goods.price * units for goods, units in basket]
    by_merchant = {}
    for (goods, units), subsidy in zip(basket, split(min(coupon, sum(amounts)), amounts), strict=True):
        by_merchant.setdefault(goods.merchant, []).append((goods, Line(goods.sku, units, goods.price, subsidy)))
    for entries in by_merchant.values():
        tariffs = {goods.tariff for goods, _line in entries}
        fee = sum(
            freight(each, sum(line.quantity for goods, line in entries if goods.tariff == each)) for each in tariffs
        )
        yield entries[0][0], [line for _goods, line in entries], fee
