"""Lots: their dates, their recalls, and the units of each that a SKU holds."""

from collections import Counter, namedtuple
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta, timezone

from tests.simulation.model.books import expect

SHANGHAI = timezone(timedelta(hours=8))
Item = namedtuple("Item", "sku lot")


@dataclass(eq=False, repr=False)
class Lot:
    # The product's, as a name. An older lot has a lower one.
    id: int
    origin: str
    expires_at: datetime | None = None
    buyer_days: int = 0
    # As on the packs of a seller's own.
    code: str = ""
    # The ids of the recalls that stand against it.
    recalls: set = field(default_factory=set)
    recalled_at: datetime | None = None
    # By seller, what its shop buyers got back for units since it was first recalled.
    refunded_in_shop: Counter = field(default_factory=Counter)
    # Its supply or harvest is frozen. The model is told so before each sale.
    is_frozen: bool = False
    # By the lot of a supply, how many of this one's units went into it.
    supplied: Counter = field(default_factory=Counter)

    def __repr__(self):
        return f"lot {self.id}"

    def __lt__(self, other):
        return self.id < other.id

    @property
    def sell_by(self):
        return self.expires_at and self.expires_at - timedelta(days=self.buyer_days)

    @property
    def family(self):
        """A supply is one lot, so a recall reaches all of any supply that took some of this one."""
        found = [self]
        for lot in found:
            found += [supply for supply in +lot.supplied if supply not in found]
        return found

    def has_expired(self, now):
        return bool(self.expires_at) and now >= self.expires_at

    def is_past_sell_by(self, now):
        return bool(self.expires_at) and now >= self.sell_by

    def is_on_sale(self, now):
        return not (self.recalls or self.is_frozen or self.is_past_sell_by(now))

    def can_leave(self, now):
        return not (self.recalls or self.has_expired(now))

    def sell(self, now):
        """At an order, and again at its payment."""
        expect(not self.recalls, f"{self} was sold during its recall")
        expect(not self.is_past_sell_by(now), f"{self} was sold after its sell-by")

    def leave(self, now):
        """In a parcel, or over the counter."""
        expect(not self.recalls, f"{self} left during its recall")
        expect(not self.has_expired(now), f"{self} left after its expiry")


def end_of(day):
    return datetime.combine(day + timedelta(days=1), time(), SHANGHAI)


def last_good_day(shelf_life, now):
    """Of goods that are made today."""
    return now.astimezone(SHANGHAI).date() + timedelta(days=shelf_life - 1)


def share_out(units, room):
    """As many as each has room for, in turn."""
    taken = Counter()
    for key, most in room:
        taken[key] += max(0, min(most, units - taken.total()))
    return +taken


class Shelf:
    """A SKU's own stock."""

    def __init__(self, books, sku):
        self.books, self.sku = books, sku

    @property
    def held(self):
        return {item.lot: units for item, units in self.books["stock"].items() if item.sku == self.sku and units}

    def for_sale(self, now):
        return sum(units for lot, units in self.held.items() if lot.is_on_sale(now))

    def add(self, lot, units):
        self.books["stock"][Item(self.sku, lot)] += units
        self.books["sku"][self.sku] += units
        expect(self.books["stock"][Item(self.sku, lot)] >= 0, f"SKU {self.sku} gave up more of {lot} than it had")

    def cost(self, units):
        return self.books["cost price"][self.sku] * units

    def lose(self, units):
        self.books["paid outside"]["shop"] += self.cost(units)

    def on_sale(self, now):
        """The earliest sell-by first, then the older lot."""
        return [lot for lot in self._earliest_first() if lot.is_on_sale(now)]

    def sell(self, units, now):
        return {Item(self.sku, lot): count for lot, count in self._take(units, self.on_sale(now)).items()}

    def reserve(self, units, now):
        """A supply must last, so it takes the freshest. Undated lots come last here too."""
        freshest_first = self.on_sale(now)[::-1]
        return self._take(units, sorted(freshest_first, key=lambda lot: not lot.expires_at))

    def count_down(self, units):
        expect(not any(lot.recalls for lot in self.held), "recalled units may have left without a write-off")
        self._take(units, self._earliest_first())
        self.lose(units)

    def write_off(self, lot, now):
        expect(lot.has_expired(now), f"{lot} was written off before its expiry")
        self.lose(self.held.get(lot, 0))
        self.add(lot, -self.held.get(lot, 0))

    def _earliest_first(self):
        return sorted(self.held, key=lambda lot: (not lot.expires_at, lot.sell_by or 0, lot.id))

    def _take(self, units, lots):
        held = self.held
        taken = share_out(units, ((lot, held[lot]) for lot in lots))
        expect(taken.total() == units, f"SKU {self.sku} was oversold")
        for lot, count in taken.items():
            self.add(lot, -count)
        return taken


def restock(books, units):
    """`units` is by item."""
    for (sku, lot), count in units.items():
        Shelf(books, sku).add(lot, count)
