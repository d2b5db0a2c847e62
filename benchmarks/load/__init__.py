"""A flash sale on one SKU over HTTP, beside django-oscar's checkout and the bare statements."""

from statistics import median, quantiles

from benchmarks.load import floor, ours, peer
from benchmarks.load.driver import CLIENTS, buy
from benchmarks.rounds import ROUNDS, listed
from tests.helpers import findings

UNITS = 600
# More buyers than units, so that a shop that oversells is caught.
BUYERS = 660
WARM_UP = 150


def run():
    with ours.shop() as fengcang, peer.shop() as oscar:
        shops = {"Fengcang": fengcang, "django-oscar": oscar}
        for shop in shops.values():
            buy(shop.port, shop.open_sale(WARM_UP, WARM_UP))
        sales, floors = {name: [] for name in shops}, []
        for _round in range(ROUNDS):
            for name, shop in shops.items():
                sale = buy(shop.port, shop.open_sale(UNITS, BUYERS))
                sales[name].append((sale, shop.units_sold()))
            floors.append(floor.orders_per_second(UNITS // 3))

    for name, rounds in sales.items():
        rates = [sale.orders_per_second for sale, _sold in rounds]
        cuts = [quantiles(sale.latencies, n=100) for sale, _sold in rounds]
        latencies = ", ".join(f"p{p} {median(cut[p - 1] for cut in cuts) * 1000:.0f} ms" for p in (50, 95, 99))
        yield f"{name}, orders a second for {CLIENTS} clients", f"{listed(rates)}; {latencies}", True
        outcomes = [(dict(sale.replies), sold) for sale, sold in rounds]
        exact = all(outcome == ({"placed": UNITS, "SOLD_OUT": BUYERS - UNITS}, UNITS) for outcome in outcomes)
        yield f"{name}, {UNITS} sold in each round, and no reply but an order or sold out", outcomes, exact
    yield "our statements through bare mysqlclient, orders a second", listed(floors), True
    ratios = [a.orders_per_second / b.orders_per_second for (a, _), (b, _) in zip(*sales.values(), strict=True)]
    yield "times django-oscar's orders a second (over 3 in every round)", listed(ratios, 2), min(ratios) > 3
    problems = findings()
    yield "checks of verify that fail afterwards (none)", list(problems), not problems
