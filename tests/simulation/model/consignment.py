"""Resale orders, and what they earn the holders."""

from collections import Counter
from dataclasses import dataclass
from datetime import timedelta

from tests.simulation.model.arithmetic import at_rate, floors, half_up, split
from tests.simulation.model.books import expect
from tests.simulation.model.lots import Item
from tests.simulation.model.orders import ParcelOrder

TYPES = ("principal", "profit", "buyback")
PERIODIC = {"final_all": (), "profit_periodic_principal_final": TYPES[1:2], "principal_profit_periodic": TYPES[:2]}


class Consignment:
    def __init__(self, batch, now):
        self.batch, self.books = batch, batch.books
        self.holders = [holder for holder in batch.holders if holder.held]
        self.weights = [holder.held for holder in self.holders]
        planned = now + timedelta(days=batch.sale_days)
        self.started_at, self.matures_at = now, max(now, min(planned, batch.lot.sell_by or planned))
        self.grace_ends_at = self.matures_at + timedelta(days=batch.grace_days)
        self.nodes_due, self.milestone, self.is_final = [], 0, False
        self.sold = self.revenue = 0
        # By holder, and for rows also by node and type.
        self.rows, self.earlier, self.buybacks = {}, {holder: Counter() for holder in self.holders}, {}
        self.closed_at, self.is_ended_by_recall, self.credits = None, False, {}
        # What the platform paid out: in buybacks before withholding, and to resale buyers after the final node.
        self.buyback_dues, self.late_refunds = {}, []
        # What its supplier was charged for a recall, and what a reviewer let them off.
        self.charged = self.let_off = 0

    @property
    def unsold(self):
        return self.books["batch"][self.batch.id, "unsold"]

    def count(self, units, amount):
        self.sold, self.revenue = self.sold + units, self.revenue + amount
        self.books["sales"].update({(self.batch.id, "units"): units, (self.batch.id, "amount"): amount})

    def step(self):
        """After each change of the units sold."""
        reached = self.sold * 4 // sum(self.weights) * 25
        if reached > self.milestone:
            self.milestone = reached
            self.nodes_due.append((reached, self.sold, self.revenue))

    def run_nodes(self, up_to=100):
        while self.nodes_due and self.nodes_due[0][0] <= up_to:
            milestone, sold, revenue = self.nodes_due.pop(0)
            for holder, kind, amount in self._gaps(PERIODIC[self.batch.mode], floors, sold, revenue):
                self.write(holder, str(milestone), kind, amount)

    def finish(self, now):
        expect(self.sold == sum(self.weights) or now >= self.grace_ends_at, "the final node ran early")
        self.step()
        self.run_nodes()
        self.is_final = True
        units = dict(zip(self.holders, split(self.unsold, self.weights), strict=True))
        for holder, kind, amount in self._gaps(TYPES, split, self.sold, self.revenue):
            if kind == "buyback":
                self.buybacks[holder] = (amount, units[holder])
            else:
                self.write(holder, "final", kind, amount)
        principal, buyback = (split(self._pools(self.sold, self.revenue)[kind], self.weights) for kind in TYPES[::2])
        for holder, *dues in zip(self.holders, principal, buyback, strict=True):
            self.buyback_dues[holder] = dues[1]
            self.credits[holder] = max(0, holder.held * self.batch.price - sum(dues))
        self._credit()

    def end_by_recall(self, now):
        expect(self.batch.lot.recalls, f"batch {self.batch.id} was ended without a recall")
        expect(
            not self.closed_before(self.batch.lot.recalled_at), f"batch {self.batch.id} was recalled after it closed"
        )
        self.is_ended_by_recall = True
        self.matures_at, self.grace_ends_at = min(self.matures_at, now), min(self.grace_ends_at, now)
        self._credit()

    def closed_before(self, moment):
        return bool(self.closed_at) and self.closed_at < moment

    def _credit(self):
        """It brings the unsold units up to their purchase price."""
        for holder, amount in self.credits.items() if self.is_ended_by_recall else ():
            self.write(holder, "final", "recall_credit", amount)

    def recall_cost(self, since):
        """Each unit counts once: if it was unsold at the end, by what its holders got."""
        ended = self.is_ended_by_recall
        refunds = [amount for at, amount, was_sold in self.late_refunds if at >= since and (was_sold or not ended)]
        return sum(refunds) + (sum(self.buyback_dues.values()) + sum(self.credits.values()) if ended else 0)

    def buy_back(self, holder):
        expect(holder in self.buybacks, "a holding was bought back twice")
        amount, units = self.buybacks.pop(holder)
        self.batch.to_platform("unsold", units)
        self.write(holder, "final", "buyback", amount)

    def write(self, holder, node, kind, amount):
        self.rows[holder, node, kind] = amount
        self.earlier[holder][kind] += amount
        self.books["wallet"][holder.buyer] += amount
        self.books["earned"][self.batch.id, holder.buyer, kind] += amount

    def void(self, holder, node, kind):
        self.write(holder, node, kind, -self.rows[holder, node, kind])

    def _pools(self, sold, revenue):
        batch = self.batch
        return {
            "principal": sold * batch.price,
            "profit": at_rate(max(0, revenue - sold * batch.price), batch.profit_rate),
            "buyback": at_rate((sum(self.weights) - sold) * batch.price, batch.buyback_rate),
        }

    def _gaps(self, kinds, share_out, sold, revenue):
        pools = self._pools(sold, revenue)
        dues = {kind: share_out(pools[kind], self.weights) for kind in kinds}
        for place, holder in enumerate(self.holders):
            gaps = {kind: dues[kind][place] - self.earlier[holder][kind] for kind in kinds}
            excess = -sum(gap for gap in gaps.values() if gap < 0)
            for kind, gap in gaps.items():
                withheld = min(excess, max(gap, 0))
                excess -= withheld
                yield holder, kind, max(gap, 0) - withheld


@dataclass
class Part:
    """What one batch supplies of an order's line."""

    source: Consignment
    quantity: int
    paid: int
    subsidy: int
    refunded: int = 0
    # Refunded without units, and not yet set against a refund of units.
    given: int = 0
    effective: bool = False
    # Effective in time to earn its holders anything.
    is_sold: bool = False
    money_back: int = 0
    subsidy_back: int = 0

    @property
    def item(self):
        return Item(self.source.batch.resale_sku, self.source.batch.lot)

    @property
    def worth(self):
        return max(0, self.kept_of(self.paid + self.subsidy) - self.given)

    def kept_of(self, amount):
        return amount - half_up(amount * self.refunded, self.quantity)

    def count(self, units, worth_before):
        if self.effective and not self.source.is_final:
            self.source.count(-units, self.worth - worth_before)

    def note_refund(self, amount, now):
        self.money_back += amount
        if self.source.is_final:
            self.source.late_refunds.append((now, amount, self.is_sold))

    def put_back(self, units):
        batch = self.source.batch
        batch.to_platform("resold", units) if self.source.is_final else batch.move("resold", "unsold", units)


class ResaleOrder(ParcelOrder):
    unwinds_last_first = True

    def __init__(self, books, buyer, lines, selling, fee=0):
        """`selling` are the consignments that are neither matured nor frozen, of lots that are on sale."""
        self.parts, taken = {line.sku: self._allocate(line, selling) for line in lines}, Counter()
        for parts in self.parts.values():
            for part in parts:
                taken[part.item] += part.quantity
        super().__init__(books, buyer, lines, fee, taken)

    @property
    def all_parts(self):
        return [part for parts in self.parts.values() for part in parts]

    def _allocate(self, line, selling):
        taken = {}
        for source in sorted(selling, key=lambda source: (source.matures_at, source.batch.id)):
            units = min(source.unsold, line.quantity - sum(taken.values()))
            if units and source.batch.resale_sku == line.sku:
                source.batch.move("unsold", "resold", units)
                taken[source] = units
        units = list(taken.values())
        expect(sum(units) == line.quantity, f"resale SKU {line.sku} was oversold")
        shares = zip(taken, units, split(line.paid, units), split(line.subsidy, units), strict=True)
        return [Part(*part) for part in shares]

    def cancel(self):
        super().cancel()
        for part in self.all_parts:
            part.put_back(part.quantity)

    def take_effect(self, source, now):
        parts = [part for part in self.parts[source.batch.resale_sku] if part.source is source and not part.effective]
        expect(parts, f"batch {source.batch.id} counted a sale that was not its own, or counted it twice")
        expect((now - self.received_at).days >= source.batch.secondary_days, "a resale took effect early")
        disputed = {*self.request.units, *self.request.amounts} if self.request else ()
        expect(source.batch.resale_sku not in disputed, "a disputed resale took effect")
        parts[0].effective = True
        if not source.is_final:
            parts[0].is_sold = True
            source.count(parts[0].quantity - parts[0].refunded, parts[0].worth)

    def take_back(self, asked, fee, now):
        for sku, amount in asked.amounts.items():
            self._give(self._kept_parts(sku), amount, now)
        for sku in asked.units:
            self._unwind(sku, asked, now)

    def _kept_parts(self, sku):
        return [part for part in reversed(self.parts[sku]) if part.refunded < part.quantity]

    def _give(self, parts, left, now):
        for part in parts:
            amount = left if part is parts[-1] else min(left, max(0, part.kept_of(part.paid) - part.given))
            left, before = left - amount, part.worth
            if not part.source.is_final:
                part.given += amount
            part.note_refund(amount, now)
            part.count(0, before)

    def _unwind(self, sku, asked, now):
        """Within a lot, the last part unwinds first."""
        count, left, fit, cut = asked.units[sku], Counter(asked.items), Counter(asked.back), asked.cuts[sku]
        line, parts, taken = self.lines[sku], self._kept_parts(sku), []
        money = line.share(line.refunded) - line.share(line.refunded - count)
        for part in parts:
            taken.append(min(left[part.item], part.quantity - part.refunded))
            left[part.item] -= taken[-1]
        expect(sum(taken) == count, f"resale SKU {sku} refunded units of a lot that the order does not keep")
        subsidies = split(count * line.price - money, taken)
        for part, units, share, subsidy in zip(parts, taken, split(money, taken), subsidies, strict=True):
            part.subsidy_back += subsidy
            before, whole, back = part.worth, part.kept_of(part.paid + part.subsidy), min(fit[part.item], units)
            fit[part.item], part.refunded = fit[part.item] - back, part.refunded + units
            if not part.source.is_final:
                part.given -= min(cut, share, part.given, whole - part.kept_of(part.paid + part.subsidy))
            part.note_refund(share - min(cut, share), now)
            cut -= min(cut, share)
            part.put_back(back)
            part.source.batch.move("resold", "written off", units - back)
            part.count(units, before)
