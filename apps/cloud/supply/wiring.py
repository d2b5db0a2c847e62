from apps.cloud.supply.in_use import SuppliesInHand
from apps.places.in_use import PLACE_USES

PLACE_USES.add("supply", SuppliesInHand())
