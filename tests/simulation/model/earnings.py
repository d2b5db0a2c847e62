"""What the platform has earned. An earner is a batch's id, or a line's name for what belongs to no batch."""

from collections import Counter

from tests.simulation.model.arithmetic import at_rate, split
from tests.simulation.model.consignment import TYPES, ResaleOrder
from tests.simulation.model.flash import Purchase
from tests.simulation.model.orders import ShopOrder

FEE_RATE = 60


def earners(order):
    """Each with its weight in what was paid."""
    if isinstance(order, ResaleOrder):
        return [(part.source.batch.id, part.paid) for part in order.all_parts]
    if isinstance(order, Purchase):
        return [(order.batch.id, 1)]
    return [("shop" if isinstance(order, ShopOrder) else order.key[0], 1)]


def fee_shares(fee, orders):
    """`orders` are those that a payment paid for, if any."""
    names, weights = zip(*(each for order in orders for each in earners(order)), strict=True) if orders else ((), ())
    if len(set(names)) < 2:
        return [(names[0] if names else "other", fee)]
    return zip(names, (share if fee > 0 else -share for share in split(abs(fee), weights)), strict=True)


def claim(batch, orders):
    """What its holders would still get if it were settled now."""
    consignment = batch.consignment
    if consignment and consignment.closed_at:
        return 0
    sold = revenue = written = 0
    if consignment:
        parts = [part for order in orders if isinstance(order, ResaleOrder) for part in order.all_parts]
        own = [part for part in parts if part.source is consignment]
        sold = consignment.sold if consignment.is_final else sum(part.quantity - part.refunded for part in own)
        kept = sum(part.paid + part.subsidy - part.money_back - part.subsidy_back for part in own)
        revenue = consignment.revenue if consignment.is_final else kept
        written = sum(rows[kind] for rows in consignment.earlier.values() for kind in TYPES)
    unsold = sum(holder.held for holder in batch.holders) - sold
    profit = at_rate(max(0, revenue - sold * batch.price), batch.profit_rate)
    return max(0, sold * batch.price + profit + at_rate(unsold * batch.price, batch.buyback_rate) - written)


def results(books, batches, orders, platform):
    """By earner: what was earned in money, and what costs were paid outside. `orders` are the paid ones."""
    money, outside = Counter(books["gained"]), Counter(books["paid outside"])
    for order in orders:
        if isinstance(order, ResaleOrder):
            for part in order.all_parts:
                money[part.source.batch.id] += part.paid - part.money_back
        elif isinstance(order, ShopOrder):
            money["shop"] += order.amount if order.merchant == platform else order.platforms_share
            outside["shop"] += order.cost
        else:
            money[earners(order)[0][0]] += order.amount
        if isinstance(order, Purchase):
            money[order.batch.id] -= order.owed
            outside[order.batch.id] += order.batch.supply.is_own * order.batch.supply.price * order.kept
    for batch in batches:
        rows = batch.consignment.earlier.values() if batch.consignment else ()
        money[batch.id] -= sum(sum(each.values()) for each in rows) + claim(batch, orders)
    return money, outside
