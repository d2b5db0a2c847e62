"""Which harvests a SKU still holds, if the shop hands out its oldest stock first."""

from collections import Counter, defaultdict

from apps.catalog.models import StockFlow
from apps.catalog.stock import PUT_BACK, TAKEN
from apps.orders.stock_history import history_of

# Units by the place in the SKU's history at which their lot arrived.
Lots = Counter[int]


def _take_oldest(lots: Lots, units: int) -> Lots:
    taken = Lots()
    for age in sorted(lots):
        if not units:
            break
        taken[age] = min(lots[age], units)
        units -= taken[age]
    lots -= taken
    return taken


def harvests_in(sku_id: int) -> dict[str, int]:
    """Units by output number. What comes back from an order or a supply is as old as it was when it left."""
    held, ages = Lots(), dict[str, int]()
    left_with: dict[str, Lots] = defaultdict(Lots)
    for place, (kind, number, units, _stock) in enumerate(history_of(sku_id)):
        if kind == StockFlow.Type.HARVEST_SURPLUS:
            held[ages.setdefault(number, place)] += units
        elif kind == StockFlow.Type.HARVEST_WITHDRAWN:
            own = min(-units, held[ages[number]])
            held[ages[number]] -= own
            _take_oldest(held, -units - own)
        elif units < 0:
            gone = _take_oldest(held, -units)
            if kind in TAKEN:
                left_with[number] += gone
        else:
            back = _take_oldest(left_with[number], units) if kind in PUT_BACK else Lots()
            held += back + Lots({place: units - back.total()})
    return {number: held[age] for number, age in ages.items() if held[age]}
