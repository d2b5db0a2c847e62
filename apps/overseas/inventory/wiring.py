from apps.overseas.inventory.in_use import StockAndMoves
from apps.overseas.resources.in_use import SLOT_USES

SLOT_USES.add("inventory", StockAndMoves())
